"""The commands that set up a vault and an assistant."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..clients.known import CLIENTS
from .running import progress
from .shared import Command, named_vault, show

if TYPE_CHECKING:
    from ..install.init import Share

_SHARE: click.Choice[Any] = click.Choice(["all", "memory"], case_sensitive=False)
_QUESTION = """This folder already has notes, and some may be personal. The assistant can read:
  all     every note, except in folders named private and notes with `private: true`
  memory  only new folders of its own
Share"""


@click.command(cls=Command)
@click.argument("path", required=False)
@click.option("--share", type=_SHARE, help="What the assistant may read of existing notes.")
@click.option("--git", is_flag=True, help="Make each write a git commit.")
def init(path: str | None, share: "Share | None", git: bool) -> None:
    """Make a folder a vault, adding only what is missing."""
    from ..install.init import account_of, initialise, needs_choice, next_steps
    from ..librarian import Librarian

    chosen = path or named_vault() or os.environ.get("LIBRARIAN_VAULT") or "."
    root = Path(chosen).expanduser().resolve()
    if share is None and sys.stdin.isatty() and needs_choice(root):
        share = click.prompt(_QUESTION, type=_SHARE, err=True)
    done = initialise(root, share, git) or ["Nothing was missing."]
    with Librarian(root, progress=progress) as librarian:
        show("\n".join([*done, "", account_of(librarian), "", next_steps(root)]))


@click.command(cls=Command, epilog=f"CLIENT is one of: {', '.join(CLIENTS)}.")
@click.argument("client", type=click.Choice(list(CLIENTS), case_sensitive=False), metavar="CLIENT")
@click.option("--url", metavar="URL", help="A hosted vault. Its token is asked for, or piped in.")
@click.option(
    "--read-only/--read-write",
    default=None,
    help="Offer it no tools that write. Default: as before, or read-write.",
)
@click.option(
    "--capture/--no-capture",
    default=None,
    help="Save its conversations as notes. Default: as before, or ask, or with no terminal off.",
)
@click.option(
    "--recall/--no-recall",
    default=None,
    help="Add past records to a prompt. Default: as before, or on.",
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take out what setup put in.")
def setup(client: str, url: str | None, remove: bool, dry_run: bool, **choices: Any) -> None:
    """Connect an assistant, for all your projects: the server, the hooks and the skill."""
    from ..clients.registration import installed
    from ..clients.remote import Host
    from ..clients.setup import connect, connect_hosted, disconnect

    def ask(question: str) -> bool:
        is_watched = sys.stdin.isatty() and sys.stderr.isatty()
        return is_watched and not dry_run and click.confirm(question, err=True)

    choices |= {"dry_run": dry_run, "ask": ask}
    if remove:
        show(disconnect(client, dry_run=dry_run))
    elif url is None and not named_vault() and (launch := installed(client)) and launch.is_hosted:
        host = Host(str(launch.vault), client)  # it stays, since leaving would delete its token
        show(connect_hosted(host, host.token(), **choices))
    elif url is None:
        show(connect(client, named_vault(), progress=progress, **choices))
    elif named_vault():
        raise click.UsageError("Give --url or --vault, not both. The token decides the vault.")
    else:
        host = Host.at(url, client)
        show(connect_hosted(host, _read_token(stored=host.token()), **choices))


def _read_token(stored: str) -> str:
    """A token from a hidden prompt or a pipe. An argument would show in `ps` and shell history."""
    if sys.stdin.isatty():
        question = "Token" + " (Enter keeps the stored one)" * bool(stored)
        typed = click.prompt(question, "", hide_input=True, show_default=False, err=True)
    else:  # PowerShell can put a byte order mark first
        typed = sys.stdin.buffer.readline(4096).decode("utf-8-sig", "replace")
    return str(typed).strip() or stored


@click.command(cls=Command)
@click.argument("client", type=click.Choice(list(CLIENTS)), required=False)
@click.option("--part", type=click.IntRange(1), default=1, help="Which part of the context.")
@click.option("--of", "count", type=click.IntRange(1), default=1, help="How many hooks share it.")
def hook(client: str | None, part: int, count: int) -> None:
    """Print the context for an assistant's start hook."""
    from ..clients.hooks.start import answer

    click.echo(answer(client, named_vault(), part, count), nl=False)


@click.command(cls=Command)
def doctor() -> None:
    """Check the vault, the index, the assistants and the schedule, and say how to fix each."""
    from ..install.doctor import examine

    report = examine(named_vault(), progress)
    show(report)
    click.get_current_context().exit(not report.is_healthy)
