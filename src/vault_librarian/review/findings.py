"""What a check reports: something amiss, and the calls that fix it."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass, field
from typing import Literal, NamedTuple

from ..markdown.resolver import name_of
from ..markdown.text import Splice, shorten
from ..model.calls import Call, call
from ..model.regions import digest

_CONTEXT = 10  # characters

Kind = Literal[
    "secret",
    "merge conflict",
    "overwritten write",
    "sync conflict copy",
    "unreadable note",
    "broken properties",
    "long instructions",
    "too many pins",
    "held-back text",
    "rival decisions",
    "recurring lesson",
    "unknown project",
    "stale project",
    "old task",
    "broken link",
    "duplicate",
    "ambiguous link",
    "missing note",
    "orphan",
    "unresolved link",
]


@dataclass
class Finding:
    kind: Kind
    note: str
    line: int | None
    message: str
    mends: list[Call]
    subject: InitVar[str] = ""  # what it is about, in words that last. By default, its note
    id: str = field(init=False)

    def __post_init__(self, subject: str) -> None:
        self.id = _id_of(self.kind, self.note, subject)

    def finished(self) -> "Finding":
        return self


Advice = tuple[str, list[Call]]  # a finding's message and mends


class Sketch(NamedTuple):
    """A finding whose advice is worked out only if it is shown, since that takes reading notes."""

    kind: Kind
    note: str
    line: int | None
    advice: Callable[[], Advice]
    subject: str = ""

    @property
    def id(self) -> str:
        return _id_of(self.kind, self.note, self.subject)

    def finished(self) -> Finding:
        return Finding(self.kind, self.note, self.line, *self.advice(), self.subject)


Found = Finding | Sketch


def _id_of(kind: Kind, note: str, subject: str) -> str:
    return digest(f"{kind} {subject or name_of(note)}".encode())


def trash(path: str) -> Call:
    return call("move_note", note=path, to=".trash/")


def edit(path: str, text: str, change: Splice) -> Call:
    """The call for a change to a note's text, with as much around it as makes it unique."""
    start, end = change.start, change.end
    while text.find(text[start:end]) != text.rfind(text[start:end]):
        start, end = max(start - _CONTEXT, 0), end + _CONTEXT
    new = text[start : change.start] + change.text + text[change.end : end]
    return call("edit_note", note=path, find=text[start:end], text=new)


def quote(text: str) -> str:
    return f"“{shorten(text, 100)}”"
