"""The parser. Each command of the table is built or imported only when it is called."""

from importlib import import_module

import click

from .. import __version__
from .derived import build
from .shared import common_options
from .table import LIBRARIAN, Derived, Group


class Commands(click.Group):
    """A group whose commands come from the table."""

    def __init__(self, name: str, group: Group) -> None:
        super().__init__(name, params=common_options(), help=group.help)
        self.sections, self.table = group.sections, group.table

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.table)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        match row := self.table.get(cmd_name):
            case Derived():
                return build(cmd_name, row)
            case Group():
                return Commands(cmd_name, row)
            case str():
                module, _, name = row.partition(":")
                command: click.Command = getattr(import_module(f".{module}", __package__), name)
                return command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, table in self.sections.items():
            commands = {name: self.get_command(ctx, name) for name in table}
            with formatter.section(title):
                formatter.write_dl(
                    [(name, one.get_short_help_str(90)) for name, one in commands.items() if one]
                )


librarian = click.version_option(__version__)(Commands("librarian", LIBRARIAN))
