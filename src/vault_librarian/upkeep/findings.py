"""What a check reports: something amiss, and the calls that mend it."""

import json
from dataclasses import dataclass
from typing import Any

from ..markdown.text import normalise, shared_start, shorten


@dataclass(frozen=True)
class Call:
    """A tool, or the method of `Librarian` with the same name."""

    tool: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        arguments = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in self.arguments.items())
        return f"{self.tool}({', '.join(arguments)})"


@dataclass(frozen=True)
class Finding:
    kind: str
    note: str
    line: int | None
    message: str
    mends: list[Call]


def call(tool: str, **arguments: Any) -> Call:
    return Call(tool, {name: value for name, value in arguments.items() if value is not None})


def trash(path: str) -> Call:
    return call("move_note", note=path, to=".trash/")


def edit(path: str, before: str, after: str) -> Call:
    """The edit between two texts of a note: whole words, and as few as are found only once."""
    before, after = normalise(before), normalise(after)
    start = shared_start(before, after)
    end = len(before) - shared_start(before[start:][::-1], after[start:][::-1])
    while True:
        while start and not before[start - 1].isspace():
            start -= 1
        while end < len(before) and not before[end].isspace():
            end += 1
        find = before[start:end]
        is_unique = find.strip() and before.find(find) == before.rfind(find)
        if is_unique or find == before:
            text = after[start : end + len(after) - len(before)]
            return call("edit_note", note=path, find=find, text=text)
        start, end = max(start - 1, 0), min(end + 1, len(before))


def quote(text: str) -> str:
    return f"“{shorten(text, 100)}”"
