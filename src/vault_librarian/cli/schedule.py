"""`librarian schedule`, which has the system run `rotate`."""

import os

import click

from ..install import schedule as scheduling
from ..librarian import Librarian
from ..user import find_vault
from ..vault.runs import recording_failure
from .shared import Command, common_options, named_vault, show


@click.group(params=common_options())
def schedule() -> None:
    """Have the system rotate the vault every day."""


@schedule.command(cls=Command)
@click.option(
    "--scheduler",
    type=click.Choice(list(scheduling.SCHEDULERS), case_sensitive=False),
    help="Default: this system's own. On Linux, systemd if it is running, or else cron.",
)
@click.option("--dry-run", is_flag=True, help="Print the entry, and install nothing.")
def install(scheduler: str | None, dry_run: bool) -> None:
    """Install the schedule, or replace it."""
    act = scheduling.preview if dry_run else scheduling.install
    show(act(Librarian(named_vault()).root, scheduler))


@schedule.command(cls=Command)
def status() -> None:
    """Show the schedule, the last run and any failure."""
    show(scheduling.status(find_vault(named_vault())))


@schedule.command(cls=Command)
def remove() -> None:
    """Remove the schedule, even of a vault that is gone."""
    show(scheduling.remove(find_vault(named_vault())))


@schedule.command(cls=Command, hidden=True)
@click.option("--env", multiple=True, metavar="NAME=VALUE")
def rotate(env: tuple[str, ...]) -> None:
    """Rotate for the scheduler. It is silent unless it fails, since cron mails any output."""
    os.environ.update(pair.partition("=")[::2] for pair in env)
    with recording_failure(root := find_vault(named_vault())), Librarian(root) as librarian:
        librarian.rotate()
