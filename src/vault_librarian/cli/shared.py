"""What every command has: `--vault`, `--format`, and one way to print a result."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from ..patterns import regex

if TYPE_CHECKING:
    from ..librarian import Librarian

_CONTROL = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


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


def open_librarian() -> "Librarian":
    from ..librarian import Librarian

    context, librarian = click.get_current_context(), Librarian(named_vault(), progress=progress)
    librarian.session.scan = context.obj
    return context.with_resource(librarian)


def show(result: object) -> None:
    """Print a result as text, as JSON, or by its own method for another format."""
    form = click.get_current_context().meta.get("format", "text")
    if form == "json":
        data = {"text": result} if isinstance(result, str) else _plain(result)
        click.echo(json.dumps(data, ensure_ascii=False, default=str))
    else:
        text = str(result) if form == "text" else getattr(result, form)()
        # A note's control characters would be commands to a terminal, and are only text to a pipe.
        click.echo(_CONTROL.sub("\ufffd", text) if sys.stdout.isatty() else text, color=True)


def progress(jobs: list[Any], label: str) -> Iterable[Any]:
    """The jobs, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty() or len(jobs) < 2:
        return jobs
    from tqdm import tqdm

    return tqdm(jobs, desc=label, leave=False, delay=0.3, unit="")


def _plain(value: Any) -> Any:
    """A result as dictionaries and lists, for JSON."""
    if dataclasses.is_dataclass(value):
        value = {one.name: getattr(value, one.name) for one in dataclasses.fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
