"""Writes a reply's next step as a command to paste, where an assistant would get a tool call."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any

from ..model.calls import TOOL_SYNTAX, Call, Syntax
from .table import LIBRARIAN, Derived, Group, flag

_UNQUOTED = r"\w[\w./:-]*|--?[a-z-]*"
_IN_DOUBLE_QUOTES = r'[^"“”„$`\\!%\x00-\x1f]*'  # which sh, PowerShell and cmd all read as text


class ShellSyntax(Syntax):
    """Commands for the vault that was named with `--vault`, or else for the default one."""

    def __init__(self, vault: str | None) -> None:
        self._vault = vault

    def call(self, call: Call) -> str:
        name, row = max(_commands_for(call.tool), key=lambda one: _fit(one[1], call))
        given = {key: value for key, value in call.arguments.items() if key not in row.fixed}
        positional = []
        for key in row.positional:
            if isinstance(given.get(key), str):
                positional.append(given.pop(key))
        given |= {"vault": self._vault} if self._vault else {}
        options = [word for key, value in given.items() for word in _option(key, value)]
        is_ambiguous = any(word.startswith("-") for word in positional)
        words = [*options, "--", *positional] if is_ambiguous else [*positional, *options]
        line = _line(words)
        return TOOL_SYNTAX.call(call) if line is None else f"librarian {name} {line}".strip()

    def tool(self, name: str) -> str:
        return f"`librarian {next(_commands_for(name))[0]}`"

    def argument(self, name: str, value: Any) -> str:
        return f"`{_line(_option(name, True if value is None else value))}`"


def _commands_for(method: str, group: Group = LIBRARIAN) -> Iterator[tuple[str, Derived]]:
    """Each command that runs a method, with its row of the table."""
    for name, row in group.table.items():
        if isinstance(row, Group):
            yield from ((f"{name} {inner}", one) for inner, one in _commands_for(method, row))
        elif isinstance(row, Derived) and row.method == method:
            yield name, row


def _fit(row: Derived, call: Call) -> tuple[bool, int]:
    """Whether the call has the values that a command fixes, and how many those are."""
    same = ((call.arguments.get(key) or None) == (one or None) for key, one in row.fixed.items())
    return all(same), len(row.fixed)


def _option(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name)] * value
    return [flag(name), value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)]


def _line(words: list[str]) -> str | None:
    """The words, quoted. None on Windows if its shells would need different quotes."""
    import shlex

    quoted = []
    for word in words:
        if re.fullmatch(_UNQUOTED, word):
            quoted.append(word)
        elif re.fullmatch(_IN_DOUBLE_QUOTES, word):
            quoted.append(f'"{word}"')
        elif sys.platform == "win32":
            return None
        else:
            # Backslashes stand outside the quotes, since fish reads them as escapes even there.
            quoted.append("\\\\".join(map(shlex.quote, word.split("\\"))))
    return " ".join(quoted)
