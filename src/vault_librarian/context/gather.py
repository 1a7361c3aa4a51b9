"""Collects everything that could go into a context, each part in order of value."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice

from ..errors import LibrarianError
from ..index.records import Entry, in_scope
from ..index.store import Index
from ..journal.days import days_with_content
from ..journal.decisions import standing
from ..journal.projects import FILES, Project, overview
from ..journal.tasks import OUTSTANDING, ledger, unindented
from ..markdown.note import Note
from ..markdown.regions import targets_in
from ..markdown.text import shorten
from ..vault.settings import AGENTS
from .pieces import Cost, Part, Piece

_TIMED = re.compile(r"- \d\d:\d\d ")


@dataclass
class Gathered:
    """What each part claims. A task of a recent day is claimed as a task, and shown in its day."""

    index: Index
    project: Project | None
    until: str | None  # None is now, when even a task planned for next week is open
    cost: Cost
    budget: int
    claims: dict[Part, list[Piece]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    days: list[str] = field(default_factory=list)
    day_pieces: list[Piece] = field(default_factory=list)  # in the order shown
    next_day: str | None = None  # the newest day with content that is not loaded
    _placed: dict[tuple[str, int], list[Piece]] = field(default_factory=dict)

    def gather(self, days: int) -> None:
        """An entry is shown in the first part that places it."""
        self.claims[Part.AGENTS] = self.document(Part.AGENTS, self.index.entries_in(AGENTS))
        self._gather_project()
        self.claims[Part.HANDOFF] = self._place(Part.HANDOFF, self._handoff())
        self._gather_days(days)
        self._gather_linked()
        self.claims[Part.TASKS] = list(self._tasks())
        decisions = [
            one for one in standing(self.index, self._name) if one.date <= (self.until or "9999")
        ]
        self.claims[Part.DECISIONS] = self._place(Part.DECISIONS, reversed(decisions))
        self.claims[Part.WEEKS] = self._place(Part.WEEKS, self._weeks())

    def document(self, part: Part, entries: Iterable[Entry]) -> list[Piece]:
        book = self.index.cached(ledger, self.until or "9999")
        return self._place(
            part,
            (
                entry._replace(text=text)
                for entry in entries
                if (part is Part.AGENTS or in_scope(entry.projects, self._name))
                and (
                    text := book.without_outdated(
                        entry.path, entry.line, entry.last_line, entry.text
                    )
                )
            ),
        )

    @property
    def last_day(self) -> str:
        return self.until or str(self.index.vault.periods.today())

    @property
    def _name(self) -> str | None:
        return self.project.name if self.project else None

    def _place(self, part: Part, entries: Iterable[Entry]) -> list[Piece]:
        pieces = []
        for entry in entries:
            if (key := (entry.path, entry.line)) not in self._placed:
                whole = Piece.of(part, entry)
                # Half of a reversed decision could pass for a current one.
                is_whole = entry.status == "superseded"
                self._placed[key] = [whole] if is_whole else whole.fragments(self.cost, self.budget)
            pieces += self._placed[key]
        return pieces

    def _gather_project(self) -> None:
        if self.project:
            path = f"{self.project.folder}/{FILES[0]}"
            facts = f"Status: {self.project.status}. {shorten(self.project.summary, 600)}".strip()
            lead = [Piece(Part.PROJECT, path, 0, 0, 0, "", facts)] if self.index.file(path) else []
            self.claims[Part.PROJECT] = lead + self.document(
                Part.PROJECT, self.index.entries_in(path)
            )
        else:
            rows = overview(self.index).projects
            pieces = [Piece(Part.OVERVIEW, "", n, 0, 0, "", str(row)) for n, row in enumerate(rows)]
            self.claims[Part.OVERVIEW] = pieces

    def _handoff(self) -> list[Entry]:
        """The last one that `remember` wrote, or else the last run of lines typed as one."""
        where = "e.kind != 'note' AND e.kind = 'handoff' AND e.date <= ? AND e.origin = 'typed'"
        found = [
            one
            for one in self.index.entries(where, self.last_day)
            if in_scope(one.projects, self._name)
        ]
        handoff: list[Entry] = []
        for entry in reversed(found):
            is_elsewhere = handoff and (entry.path, entry.section_line) != (
                handoff[0].path,
                handoff[0].section_line,
            )
            if is_elsewhere or (
                handoff and (_TIMED.match(entry.text) or _TIMED.match(handoff[0].text))
            ):
                break
            handoff.insert(0, entry)
        return handoff

    def _gather_days(self, count: int) -> None:
        found = days_with_content(self.index, self.last_day, self._name)
        ranked: list[Entry] = []
        for day, entries in islice(found, count):
            self.days.append(day)
            self.day_pieces += self._place(Part.DAYS, entries)
            ranked += reversed(entries)
            for path in {entry.path for entry in entries}:
                self.labels[path] = _day_label(self.index, path, date.fromisoformat(day))
        self.next_day = next(found, (None,))[0]
        ranked.sort(key=expendability)
        self.claims[Part.DAYS] = [
            one for entry in ranked for one in reversed(self._placed[entry.path, entry.line])
        ]

    def _tasks(self) -> Iterator[Piece]:
        for task in reversed(self.index.cached(ledger, self.until or "9999").open(self._name)):
            key = task.path, task.entry_line
            placed, text = self._placed.get(key, []), unindented(task.text)
            if len(placed) == 1 and task.line == task.entry_line:
                yield placed[0]._replace(text=text)
            elif placed:
                yield placed[0]._replace(
                    position=task.line - task.entry_line, text=text, run=(0, 1)
                )
            else:
                whole = Piece(Part.TASKS, *key, task.line - task.entry_line, 0, "", text)
                yield from whole.fragments(self.cost, self.budget)

    def _gather_linked(self) -> None:
        """The notes take turns, so that a long one cannot crowd out the rest."""
        sql = "SELECT target FROM links JOIN files ON id = file WHERE path = ? ORDER BY links.rowid"
        pieces: dict[Piece, None] = {}
        for target in dict.fromkeys(self.index.column(sql, AGENTS)):
            if (path := self.index.resolve(target, AGENTS)) and path != AGENTS:
                entries = _within(self.index, path, target.partition("#")[2])
                pieces |= dict.fromkeys(self.document(Part.LINKED, entries))
        depth, lengths = {}, Counter[str]()
        for piece in pieces:
            depth[piece] = lengths[piece.path]
            lengths[piece.path] += len(piece.text)
        self.claims[Part.LINKED] = sorted(pieces, key=depth.__getitem__)

    def _weeks(self) -> Iterator[Entry]:
        """Summaries, less the lines that their sources already speak for."""
        before = self.days[-1] if self.days else self.last_day
        weeks = self.index.files("role = 'weekly' AND day < ?", before)
        loaded, size = {piece.path for piece in self.day_pieces}, 0
        for file in sorted(weeks, key=lambda file: file.day or "", reverse=True):
            start = date.fromisoformat(file.day or "")
            self.labels[file.path] = f" ({start} to {start + timedelta(6)})"
            if self.until and str(start + timedelta(6)) > self.until:
                continue
            if size > 8 * self.budget:  # no budget holds more characters than this
                return
            for entry in self.index.entries_in(file.path):
                if entry.origin == "copy":
                    sources = targets_in(entry.text.partition("\n")[0])
                    is_elsewhere = entry.kind == "decision" or entry.heading.startswith(OUTSTANDING)
                    if (
                        is_elsewhere
                        or not sources
                        or self.index.resolve(sources[-1], file.path) in loaded
                    ):
                        continue
                # Prose may speak of any project.
                is_aside = entry.origin == "prose" and (
                    self.project or entry.text.startswith("*Written from")
                )
                if in_scope(entry.projects, self._name) and not is_aside:
                    size += len(entry.text)
                    yield entry


def expendability(entry: Entry) -> int:
    if entry.status in ("superseded", "cancelled"):
        return 3
    if entry.kind == "decision" or entry.status == "open":
        return 0
    return 1 if entry.kind in ("focus", "discovery", "handoff") else 2


def _day_label(index: Index, path: str, day: date) -> str:
    file = index.file(path)
    title = file.title if file and file.title and str(day.year) not in file.title else ""
    facts = [f"{day:%A}", "" if str(day) in path else str(day), shorten(title, 80)]
    return f" ({', '.join(filter(None, facts))})"


def _within(index: Index, path: str, anchor: str) -> list[Entry]:
    """A note's entries: all, or those that a `#heading` or `#^block` picks out."""
    entries = index.entries_in(path)
    with suppress(LibrarianError):
        if anchor and entries:
            note = Note(index.read(path))
            first, last = map(note.line_at, note.span_of(anchor))
            return [entry for entry in entries if first <= entry.line <= last]
    return entries
