"""The next step that a reply suggests, written so that its reader can take it as it stands."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Call:
    """A tool, or the method of `Librarian` with the same name."""

    tool: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        return _syntax.get().call(self)


class Syntax:
    """How calls are written for an assistant. The command line has its own subclass."""

    def call(self, call: Call) -> str:
        return f"{call.tool}({', '.join(self.argument(*one) for one in call.arguments.items())})"

    def tool(self, name: str) -> str:
        return name

    def argument(self, name: str, value: Any) -> str:
        return f"`{name}`" if value is None else f"{name}={json.dumps(value, ensure_ascii=False)}"


TOOL_SYNTAX = Syntax()
_syntax = ContextVar("syntax", default=TOOL_SYNTAX)


@contextmanager
def written_in(syntax: Syntax) -> Iterator[None]:
    """Write calls in this syntax, within the block."""
    token = _syntax.set(syntax)
    try:
        yield
    finally:
        _syntax.reset(token)


def call(tool: str, **arguments: Any) -> Call:
    return Call(tool, {name: value for name, value in arguments.items() if value is not None})


def tool(name: str) -> str:
    """A tool's name for a sentence: `read_note`, or `librarian read`."""
    return _syntax.get().tool(name)


def argument(name: str, value: Any = None) -> str:
    """A parameter for a sentence, with or without a value: `offset=10`, or `--offset 10`."""
    return _syntax.get().argument(name, value)
