"""What every command has: `--vault` and `--format`."""

from collections.abc import Sequence
from typing import Any

import click

from .running import Invocation, print_result


class Command(click.Command):
    """A command that also takes the common options."""

    def __init__(self, *arguments: Any, formats: Sequence[str] = (), **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params += common_options(formats)


def common_options(formats: Sequence[str] = ()) -> list[click.Parameter]:
    """`--vault` and `--format`. Their values go in the context, so they may precede a command."""

    def keep(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta[option.name or ""] = value

    kept: dict[str, Any] = {"expose_value": False, "callback": keep}
    choice = click.Choice(["text", "json", *formats], case_sensitive=False)
    default = "Default: $LIBRARIAN_VAULT, or the first one initialised."
    return [
        click.Option(["--vault"], metavar="PATH", help=default, **kept),
        click.Option(["--format"], type=choice, **kept),
    ]


def named_vault() -> str | None:
    return click.get_current_context().meta.get("vault")


def invocation() -> Invocation:
    context = click.get_current_context()
    return Invocation(named_vault(), context.meta.get("format", "text"), context.obj)


def show(result: object) -> None:
    print_result(result, invocation().format)
