"""The units of memory: an entry, an excerpt of one, and a task.

Dates are ISO text, which sorts as dates do. Lines count from 1.
"""

import re
from typing import Literal, NamedTuple

from ..markdown.nesting import items_around
from ..markdown.note import BULLET, TAG_NAME
from ..markdown.text import fold
from ..patterns import regex
from .kinds import PROJECT_TAG, Kind, Status, strip_lead

TRAIL = " › "  # between the headings above an entry
ABOUT = 0  # the line of the entry that stands for a note's name and properties
ANY_TIME = "9999"  # later than any date
OMITTED = "\0"  # blots out what a reply leaves out of an entry, so that offsets into it still hold
PASSAGE_BYTES = 400

Voice = Literal["person", "assistant", "summary"]
CALLOUTS: dict[Voice, str] = {
    "person": "[!question]",
    "assistant": "[!note]",
    "summary": "[!summary]-",
}
_VOICES = {callout: voice for voice, callout in CALLOUTS.items()}
_NAMES = {"person": "User", "assistant": "Assistant", "summary": "Summary"}
TURN = regex(  # the first line of a turn in a conversation's note
    rf"(?m)^> (?P<callout>{'|'.join(map(re.escape, CALLOUTS.values()))}) [\w ]+ · "
    r"(?P<time>\d{4}-\d\d-\d\d \d\d:\d\d) *$"
)
_QUOTE_MARK = regex(r"(?m)^> ?")
_HEADED = regex(r" *(?:```|~~~|> ?\[!)|[^|\n]*+\|.*+\n[-:| \t]++\n")
_HEAD_LENGTH, _ITEM_LENGTH = 300, 100  # characters
_LINE = regex(r".*+\n?")
_SENTENCE = regex(r"[^.!?;。！？；]*+(?:[.!?;](?! )[^.!?;。！？；]*+)*+(?:[.!?;] |[。！？；])?")


class Said(NamedTuple):
    """The first line of a turn in a conversation's note."""

    speaker: Voice
    time: str  # YYYY-MM-DD HH:MM, by the vault's clock
    start: int  # of the turn's words, in its entry

    @property
    def name(self) -> str:
        """The speaker in a reply. The note has "You", which an assistant would take for itself."""
        return _NAMES[self.speaker]


class Entry(NamedTuple):
    """A top-level list item with its children, or a paragraph, table, quote or code block."""

    path: str
    line: int
    text: str  # without comments
    last_line: int = 0
    section_line: int = 0  # of the nearest heading above it
    heading: str = ""  # the trail of headings above it, without the note's title
    kind: Kind = "note"
    status: Status = ""
    date: str = ""
    projects: str = ""  # their keys, with spaces between
    intro: str = ""  # the words that introduce its list, or it alone, such as `Never do:`
    intro_line: int = 0
    ends_in_intro: bool = False  # of what follows it
    is_prose: bool = False  # a model wrote it from a week's notes
    is_pinned: bool = False
    is_undated: bool = False  # its date is only its file's time

    @property
    def holds(self) -> bool:
        """Whether it is neither superseded nor a closed task."""
        return self.status in ("", "open")

    @property
    def key(self) -> tuple[str, int]:
        return self.path, self.line

    @property
    def said(self) -> Said | None:
        """Who said it and when, if it is a turn."""
        head = TURN.match(self.text)
        return Said(_VOICES[head["callout"]], head["time"], head.end() + 1) if head else None

    @property
    def words(self) -> str:
        """The text, less the callout around it if it is a turn."""
        return Excerpt.whole(self).words if self.said else self.text


class Excerpt(NamedTuple):
    """The characters of an entry from `start` to `end`: what search ranks and a context packs."""

    entry: Entry
    start: int
    end: int

    @classmethod
    def whole(cls, entry: Entry) -> "Excerpt":
        return cls(entry, 0, len(entry.text))

    @property
    def is_whole(self) -> bool:
        return self.end - self.start == len(self.entry.text)

    @property
    def text(self) -> str:
        return self.entry.text[self.start : self.end].replace(OMITTED, "")

    @property
    def shown(self) -> str:
        """The text for a reply, in which a reversed decision says so before anything else."""
        text = unindented(self.text) if self.is_whole else self.text
        if self.entry.status != "superseded" or "superseded" in strip_lead(text)[:14].lower():
            return text
        words = strip_lead(text)
        return f"{text.removesuffix(words)}(superseded) {words}"

    @property
    def words(self) -> str:
        """What is shown, less the callout around it if it is of a turn."""
        if not (said := self.entry.said):
            return self.shown
        return _QUOTE_MARK.sub("", self._replace(start=max(self.start, said.start)).text)

    def above(self) -> list["Excerpt"]:
        """The earlier lines of its entry that it would be misread without, each perhaps cut short.

        Those are the items that it stands in, or the first line of a table, callout or code block.
        """
        text, lines = self.entry.text, list[Excerpt]()
        if not self.start or self.entry.said:
            return lines
        is_headed = _HEADED.match(text)
        for start in [0] if is_headed else items_around(text, self.start):
            end = min(text.find("\n", start) + 1 or len(text), self.start)
            if end > (most := start + (_HEAD_LENGTH if is_headed else _ITEM_LENGTH)):
                end = max(text.rfind(" ", most - 20, most), 0) or most
            lines.append(Excerpt(self.entry, start, end))
        return lines

    def split(self, size: int = PASSAGE_BYTES) -> list["Excerpt"]:
        """Excerpts of about `size` bytes that join to make this one."""
        starts, at, used, has_words = [self.start], self.start, 0, False
        for unit, length in _units(self.entry.text[self.start : self.end], size):
            is_blank = unit.isspace()
            if used + length > size and has_words and not is_blank:
                starts.append(at)
                used = 0
            at, used, has_words = at + len(unit), used + length, has_words or not is_blank
        return [Excerpt(self.entry, *span) for span in zip(starts, [*starts[1:], at], strict=True)]


class Task(NamedTuple):
    """A checkbox or a Logseq task, which may be an entry or stand anywhere within one."""

    path: str
    line: int
    last_line: int
    entry_line: int
    text: str  # with its children
    key: str  # the same for every copy. In a ledger, no two tasks share one
    status: Status
    date: str
    finished: str | None
    projects: str
    title: str  # its own words and fields, on one line
    mark: str  # the character in its checkbox, or its keyword
    due: str
    scheduled: str
    start: str
    priority: int  # from -2 to 3
    recurs: bool
    under: str  # the headings, intro and item above it, less those that only name a kind

    @property
    def last_planned(self) -> str:
        return max(self.due, self.scheduled, self.start)


def project_key(name: str) -> str:
    """A project's name as it stands in a tag."""
    return "-".join(re.findall(TAG_NAME, fold(name).replace("/", " ")))


def tagged_projects(text: str) -> str:
    """The keys of the projects that a text's tags name, with spaces between."""
    return " ".join(sorted({project_key(tag.split("/")[1]) for tag in PROJECT_TAG.findall(text)}))


def is_seen_with(projects: str, others: str) -> bool:
    """Whether something of these projects is in scope wherever something of the others is."""
    return not projects or (bool(others) and set(others.split()) <= set(projects.split()))


def in_scope(projects: str, project: str | None) -> bool:
    """Whether something of these projects holds in `project`. What has none holds in all."""
    return not projects or project is None or project_key(project) in projects.split()


def unindented(text: str) -> str:
    """A nested item, or a task in a quote, as a top-level item."""
    if text[:1] in " \t>" and re.match(rf"[ \t]*>[ \t>]*{BULLET} +\[.\] ", text):
        text = re.sub(r"(?m)^(?:[ \t]*>)+", "", text)
    if text[:1] not in " \t":
        return text
    from textwrap import dedent

    return dedent(text)


def _units(text: str, size: int, level: int = 0) -> list[tuple[str, int]]:
    """A text's lines, with their bytes. A very long one is cut between sentences, or else words."""
    if level < 2:
        parts = (_LINE, _SENTENCE)[level].findall(text)
    else:
        most = max(size * len(text) // len(text.encode()), 1)  # characters
        parts = re.split(rf"(?s)(.{{1,{most}}}(?: |$)|.{{{most}}})", text)
    units = []
    for part in filter(None, parts):
        if (length := len(part.encode())) > 1.5 * size and level < 2:
            units += _units(part, size, level + 1)
        else:
            units.append((part, length))
    return units
