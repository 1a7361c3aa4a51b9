"""Runs a row of the table, and prints its result. None of this needs the parser."""

import dataclasses
import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..model.calls import TOOL_SYNTAX, written_in
from ..patterns import regex
from .shell import ShellSyntax
from .table import Derived

if TYPE_CHECKING:
    from ..index.scan import Scan

_CONTROL = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Invocation(NamedTuple):
    """What any command may be given."""

    vault: str | None
    format: str
    scan: "Scan | None"


def run(row: Derived, values: dict[str, Any], given: Invocation, view: str | None = None) -> None:
    """Call a row's method and print its result, with next steps as commands except in JSON."""
    from ..librarian import Librarian

    syntax = TOOL_SYNTAX if given.format == "json" else ShellSyntax(given.vault)
    with written_in(syntax), Librarian(given.vault, progress=progress) as librarian:
        librarian.session.scan = given.scan
        result = getattr(librarian, row.method)(**{**values, **row.fixed})
        print_result(getattr(result, view)() if view else result, given.format)


def print_result(result: object, format: str) -> None:
    """Print a result as text, as JSON, or by its own method for another format."""
    if format == "json":
        data = {"text": result} if isinstance(result, str) else _plain(result)
        print(json.dumps(data, ensure_ascii=False, default=str), flush=True)
    else:
        text = str(result) if format == "text" else getattr(result, format)()
        # A note's control characters would be commands to a terminal, and are only text to a pipe.
        print(_CONTROL.sub("\ufffd", text) if sys.stdout.isatty() else text, flush=True)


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
