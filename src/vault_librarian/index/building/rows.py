"""Turns one note into rows of the index."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

from ...errors import NotFoundError, UnreadableError
from ...markdown.conflicts import without_conflicts
from ...markdown.links import canvas_cards, find_links, unlink
from ...markdown.note import Note
from ...markdown.outline import mask
from ...markdown.properties import as_strings
from ...markdown.resolver import Resolver, linked_name, name_of, stem
from ...markdown.text import fold, normalise, shared_start
from ...model.entry import ABOUT, TRAIL, TURN, Entry
from ...model.headings import kind_of_heading
from ...model.kinds import PINNED
from ...model.marks import marks_in
from ...model.parsing.parser import read_entries
from ...model.regions import FOOTER, PROSE, WITHHELD, find_regions, without_copies
from ...model.secrets import without_secrets
from ...patterns import regex
from ...periods.dates import leading_date
from ...vault.files import Vault, is_note
from ...vault.privacy import is_within
from ..database import Row
from ..queries import File
from ..stamps import UNSURE, before_reading
from .ownership import Ownership
from .passage_rows import passage_rows
from .task_rows import task_rows

_DATE_PROPERTIES = ("updated", "modified", "date modified", "created", "date created", "date")
_BOOKKEEPING = regex(
    r"(?i)(?:date[ _-]?)?(?:created|modified|updated|edited|date)|cssclass.*|private"
)
_JSON = json.JSONEncoder(ensure_ascii=False)


class Surroundings(NamedTuple):
    """All that a note's rows depend on besides its text."""

    vault: Vault
    project_names: dict[str, dict[str, str]]  # for each name in a project: its files' states
    versions: dict[str, list[str]]  # a note and its conflict copies, by the path of each
    linked_by_agents: set[str]


class Digest(NamedTuple):
    """All that the index keeps of one file."""

    file: File
    stamp: int
    is_unwatched: bool
    properties: str | None = None
    rows: dict[str, list[Row]] | None = None  # by table


def digest(around: Surroundings, file: File, drafted: str | None = None) -> Digest:
    """The digest of a file on disk, or of its `drafted` text, which is never searched."""
    vault, versions = around.vault, around.versions.get(file.path, [file.path])
    role = vault.role_of(file.path)[0] if file.role == "conflict" else file.role
    role = role if versions[0] == file.path else "conflict"
    file = File(file.id, file.path, "visible", role, file.day, file.original)
    stamp, modified, is_linked = before_reading(vault, file.path)
    try:
        if any(vault.hides(other) for other in versions if other != file.path):
            raise NotFoundError
        text = vault.read(file.path) if drafted is None else drafted
        if drafted and vault.is_private(file.path, drafted):
            raise NotFoundError
        if not is_note(file.path):
            return Digest(file, stamp, is_linked, rows={"links": list(_canvas_links(file, text))})
        text = vault.tidied(file.path, file.role, text)
        read = _NoteRows(around, file, normalise(text), vault.periods.day_at(modified))
    except NotFoundError:
        return Digest(file._replace(state="private"), stamp, is_linked)
    except (UnreadableError, ValueError, RecursionError) as error:
        is_ours = isinstance(error, UnreadableError)
        cause = str(error) if is_ours else f"{file.path} cannot be parsed: {error}."
        file = file._replace(state="unreadable", problem=cause)
        may_pass = isinstance(error.__cause__, OSError)  # as for a file that a cloud drive evicted
        return Digest(file, UNSURE if may_pass else stamp, is_linked or may_pass)

    rows: dict[str, list[Row]] = {
        "entries": [(file.id, *entry[1:], False) for entry in read.entries],
        "tasks": list(
            task_rows(file, read.note, read.entries, read.ownership, vault.settings.tasks)
        ),
        "links": list(read.links()),
        "tags": list(read.tags()),
        "kind_headings": [(file.id, heading) for heading in read.kind_headings()],
        "talks": [(*row, modified) for row in read.talks()],
        "marks": [(file.id, *mark) for region in read.regions for mark in marks_in(region)],
    }
    values = read.note.properties.values
    if drafted is None and read.is_searched:
        name = _names(file.path, read.title, values)
        rows |= passage_rows(file.id, name, read.searched(), file.role == "template")
    return Digest(read.facts(), stamp, is_linked, _JSON.encode(values) if values else None, rows)


class _NoteRows:
    def __init__(self, around: Surroundings, file: File, text: str, modified: date) -> None:
        self.around, self.file, self.conventions = around, file, around.vault.settings.conventions
        self.regions = find_regions(text)
        self.saved = text
        own = without_copies(text, self.regions) if self.regions else text
        self.conflict_line = _first_difference(own, settled := without_conflicts(own))
        self.note = note = Note(without_secrets(settled))
        self.secret_line = _first_difference(settled, note.text)
        stated = file.day or _date_property(note)
        self.date, self.is_dated = str(stated or modified), bool(stated)
        title = note.title.text if note.title else note.properties.get("title")
        self.title = title if isinstance(title, str) and fold(title) != name_of(file.path) else None
        is_record = file.role == "conversation" or "conversation" in note.properties.values
        self.has_turns = is_record and bool(TURN.search(note.text))
        self.is_searched = file.role not in ("conflict", "ignored")
        self.ownership = Ownership(note, around.vault.project_of(file.path), self._linked_project)
        self.generated: dict[int, str] = {}  # the region of each line that is not the person's
        self.remarks: set[int] = set()  # the lines that the person indented below a copy
        for region in self.regions:
            number = text.count("\n", 0, region.start) + 2
            for line in region.lines:
                numbers = range(number, number := number + line.text.count("\n") + 1)
                if line.role != "typed":
                    self.generated |= dict.fromkeys(numbers, region.name)
                elif line.text[:1] in " \t":
                    self.remarks.update(numbers)
        self.entries = list(self._entries()) if self.is_searched else []

    def facts(self) -> File:
        """The file, with what was learnt from reading it."""
        file, problem = self.file, self.note.properties.problem
        if self.conflict_line:
            problem = f"line {self.conflict_line}: a merge conflict. Neither side is loaded"
        return file._replace(
            date=self.date,
            title=self.title,
            problem=f"{file.path}, {problem}." if problem and file.role != "template" else None,
            size=len(self.saved),
            has_regions=bool(self.regions),
            is_unchecked=any(region.key is None for region in self.regions),
            conflict_line=self.conflict_line,
            secret_line=self.secret_line,
        )

    def links(self) -> Iterator[Row]:
        """Every link, copies' too: Obsidian's graph has them, and a move has to update them."""
        if self.file.role == "ignored":
            return
        links = [(self.note.line_at(link.start), link) for link in self.note.links]
        lines = self.saved.split("\n") if self.regions else []
        for number, region in self.generated.items():
            if region not in (PROSE, WITHHELD) and "[" in (text := lines[number - 1]):
                prose = mask(text, [code.span() for code in re.finditer("`[^`]+`", text)])
                links += [(number, link) for link in find_links(text, prose, [])]
        for number, (target, raw, kind, _) in sorted(links, key=lambda pair: pair[0]):
            name = linked_name(target) or name_of(self.file.path)
            if self.generated.get(number) == PROSE:  # its label may be held back with it
                raw = f"[[{target}]]"
            yield self.file.id, number, target, name, raw, kind, number in self.generated

    def tags(self) -> set[Row]:
        note, id = self.note, self.file.id
        placed = [(note.line_at(tag.start), tag.name) for tag in note.body_tags]
        placed += [(0, name) for name in note.property_tags]
        return {(id, line, fold(tag)) for line, tag in placed if line not in self.generated}

    def kind_headings(self) -> list[str]:
        trails = {entry.heading for entry in self.entries}
        headings = {heading for trail in trails if trail for heading in trail.split(TRAIL)}
        return [one for one in headings if kind_of_heading(one, self.conventions.headings)]

    def talks(self) -> Iterable[Row]:
        days: dict[str, Row] = {}
        for entry in self.entries if self.file.role == "conversation" and self.has_turns else ():
            if said := entry.said:
                *_, time, prompts = days.get(entry.date, (said.time, 0))
                if said.speaker == "person":
                    time, prompts = max(time, said.time), prompts + 1
                days[entry.date] = self.file.id, entry.date, entry.projects, time, prompts
        return days.values()

    def searched(self) -> list[Entry]:
        """The entries that search ranks."""
        note, entries = self.note, list(self.entries)
        if self.has_turns and entries:  # its properties are ours, and say nothing
            return entries
        values = ((key, ", ".join(as_strings(one))) for key, one in note.properties.values.items())
        lines = [
            f"{key}: {text}" for key, text in values if text and not _BOOKKEEPING.fullmatch(key)
        ]
        lines += [
            heading.text
            for heading, _, end in (() if self.file.role == "daily" else note.sections)
            if not note.text[heading.end : end].strip()
            if not kind_of_heading(heading.text, self.conventions.headings)
            if note.line_at(heading.start) not in self.generated
        ]
        if lines or not entries:
            about, is_undated = "\n".join(lines)[:2000], not self.is_dated
            entries.append(
                Entry(self.file.path, ABOUT, about, date=self.date, is_undated=is_undated)
            )
        return entries

    def _entries(self) -> Iterator[Entry]:
        _, path, _, role, *_ = self.file
        is_topic = role in ("note", "conversation") and path not in self.around.linked_by_agents
        is_material = is_topic and not is_within(
            path, (self.around.vault.settings.knowledge_folder,)
        )
        named = kind_of_heading(stem(path), self.conventions.headings)
        is_list = named == "preference" or (role, named) == ("project", "decision")
        is_pinned = "pinned" in map(fold, self.note.property_tags)
        pins = [self.note.line_at(at) for name, at in self.note.body_tags if fold(name) == "pinned"]
        default = named if named and is_list else "note"
        for entry in read_entries(
            self.note, path, self.date, default, self.conventions, not self.is_dated
        ):
            if turn := self.has_turns and TURN.match(entry.text):
                projects = self.ownership.of(0)
                day = self.around.vault.periods.day_by_clock(turn["time"]) or entry.date
                yield entry._replace(kind="note", status="", date=str(day), projects=projects)
                continue
            lines = range(entry.line, entry.last_line + 1) if self.generated else ()
            if lines and any(self.generated.get(line) == PROSE for line in lines):
                if not FOOTER.match(entry.text):
                    yield entry._replace(kind="note", status="", is_prose=True)
                continue
            if role in ("template", "agents") or (entry.line in self.remarks and not entry.status):
                entry = entry._replace(kind="note", status="")
            elif is_pinned or (pins and _is_pinned(entry, pins)):
                entry = entry._replace(is_pinned=True)
            if projects := self.ownership.of(entry.section_line, (entry.line, entry.last_line)):
                entry = entry._replace(projects=projects)
            if is_topic and entry.kind != "note" and not entry.status:
                is_adopted = (entry.is_pinned or projects) and entry.kind != "handoff"
                # Under `Preferences`, a note on a person or a program has theirs.
                is_foreign = entry.kind == "preference" and not is_list and bool(entry.heading)
                if (is_material or is_foreign) and not is_adopted:
                    entry = entry._replace(kind="note")
            yield entry

    def _linked_project(self, target: str) -> str | None:
        """The project whose folder a link leads into, even if its note is yet to be written."""
        vault, named, *_ = self.around
        typed = target.partition("#")[0].lstrip("./")
        if states := named.get(linked_name(target)):
            path = Resolver(lambda name: list(states)).resolve(target, self.file.path) or typed
            return None if states.get(path) == "private" else vault.project_of(path)
        return vault.project_of(typed) if "/" in typed else None


def _first_difference(text: str, other: str) -> int | None:
    """The line on which two texts part, if they do."""
    return None if text == other else text.count("\n", 0, shared_start(text, other)) + 1


def _is_pinned(entry: Entry, pins: list[int]) -> bool:
    """Whether the tag stands in an entry, or in a heading above it."""
    at = bisect_left(pins, entry.line)
    return (at < len(pins) and pins[at] <= entry.last_line) or bool(PINNED.search(entry.heading))


def _names(path: str, title: str | None, properties: dict[str, Any]) -> str:
    """A note's name, aliases and title, each spelling once."""
    lists = (value for key, value in properties.items() if key.lower() == "aliases")
    aliases = (alias for value in lists for alias in as_strings(value))
    names = [stem(path).replace("_", " "), *aliases, *filter(None, [title])]
    return ", ".join({re.sub(r"[\W_]", "", name.lower()): name for name in names}.values())[:500]


def _canvas_links(file: File, text: str) -> Iterator[Row]:
    for card in canvas_cards(text):
        if isinstance(path := card.get("file"), str):
            yield file.id, 1, path, name_of(path), path, "embed", False
        if isinstance(card.get("text"), str):
            for target, raw, kind, _ in Note(card["text"]).links:
                yield file.id, 1, target, linked_name(target), raw, kind, False


def _date_property(note: Note) -> date | None:
    values = {key.lower(): value for key, value in note.properties.values.items()}
    for value in map(values.get, _DATE_PROPERTIES):
        if isinstance(value, str) and (found := leading_date(unlink(value))):
            return found[0]
    return None
