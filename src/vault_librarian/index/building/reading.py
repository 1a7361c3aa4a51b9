"""A note as the index reads it: without copies, conflicts or secrets, and cut into entries."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from ...markdown.conflicts import without_conflicts
from ...markdown.links import unlink
from ...markdown.note import Note
from ...markdown.resolver import Resolver, linked_name, name_of, stem
from ...markdown.text import fold, shared_start
from ...model.entry import TURN, Entry, is_seen_with
from ...model.headings import kind_of_heading
from ...model.kinds import PINNED, Kind
from ...model.parsing.parser import read_entries
from ...model.regions import FOOTER, PROSE, find_regions, without_copies
from ...model.secrets import without_secrets
from ...model.superseded import mentions_superseding
from ...model.tasks.finding import find_items
from ...periods.dates import leading_date
from ...vault.files import Vault
from ...vault.privacy import is_within
from ..queries import File
from .ownership import Ownership

_DATE_PROPERTIES = ("updated", "modified", "date modified", "created", "date created", "date")


@dataclass
class Surroundings:
    """All that a note's rows depend on besides its text."""

    vault: Vault
    project_names: dict[str, dict[str, str]]  # for each name in a project: its files' states
    versions: dict[str, list[str]]  # a note and its conflict copies, by the path of each
    linked_by_agents: set[str]

    @cached_property
    def resolver(self) -> Resolver:
        """Resolves the links that may lead into a project."""
        return Resolver.over(path for states in self.project_names.values() for path in states)


class Reading:
    """What one note says, given its normalised text and the time when it was last modified."""

    def __init__(self, around: Surroundings, file: File, text: str, modified: float) -> None:
        self.around, self.vault, self.file, self.saved = around, around.vault, file, text
        self.modified, self.conventions = modified, self.vault.settings.conventions
        self.regions = find_regions(text)
        own = without_copies(text, self.regions) if self.regions else text
        self.conflict_line = _first_difference(own, settled := without_conflicts(own))
        self.note = note = Note(without_secrets(settled))
        self.secret_line = _first_difference(settled, note.text)
        stated = file.day or _date_property(note)
        self.date, self.is_undated = str(stated or self.vault.periods.day_at(modified)), not stated
        title = note.title.text if note.title else note.properties.get("title")
        self.title = title if isinstance(title, str) and fold(title) != name_of(file.path) else None
        self.is_record = file.role == "conversation" or "conversation" in note.properties.values
        self.has_turns = self.is_record and bool(TURN.search(note.text))
        is_linked = file.path in around.linked_by_agents
        self._is_topic = file.role in ("note", "conversation") and not is_linked
        knowledge = (self.vault.settings.knowledge_folder,)
        self.is_material = self._is_topic and not is_within(file.path, knowledge)
        self.is_searched = file.role not in ("conflict", "ignored")
        self.generated: dict[int, str] = {}  # the region of each line that is not the person's
        self._remarks: set[int] = set()  # the lines that the person indented below a copy
        for region in self.regions:
            number = text.count("\n", 0, region.start) + 2
            for line in region.lines:
                numbers = range(number, number := number + line.text.count("\n") + 1)
                if line.role != "typed":
                    self.generated |= dict.fromkeys(numbers, region.name)
                elif line.text[:1] in " \t":
                    self._remarks.update(numbers)

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.note, self.vault.project_of(self.file.path), self._linked_project)

    @cached_property
    def entries(self) -> list[Entry]:
        return list(self._entries()) if self.is_searched else []

    def _entries(self) -> Iterator[Entry]:
        """The parser's entries, with what their note's place in the vault changes about them."""
        note, path, role = self.note, self.file.path, self.file.role
        is_pinned = "pinned" in map(fold, note.property_tags)
        pins = [note.line_at(at) for name, at in note.body_tags if fold(name) == "pinned"]
        # Material keeps a kind in few cases, and without them its headings need not be read.
        is_plain = self.is_material and self.ownership.is_empty and not (is_pinned or pins)
        default = None if is_plain and not self._may_have_status() else self._default_kind()
        found = read_entries(note, path, self.date, default, self.conventions, self.is_undated)
        introducing = 0, 0  # the lines of the last entry that ends in an intro
        for entry in found:
            if entry.intro and not self._may_show_intro(entry, introducing):
                entry = entry._replace(intro="")
            if entry.ends_in_intro:
                introducing = entry.line, entry.last_line
            if self.has_turns and (turn := TURN.match(entry.text)):
                projects = self.ownership.of(0)
                day = self.vault.periods.day_by_clock(turn["time"]) or entry.date
                yield entry._replace(kind="note", status="", date=str(day), projects=projects)
                continue
            if self.generated and self._is_prose(entry):
                if not FOOTER.match(entry.text):
                    yield entry._replace(kind="note", status="", ends_in_intro=False, is_prose=True)
                continue
            if role in ("template", "agents") or (entry.line in self._remarks and not entry.status):
                entry = entry._replace(kind="note", status="")
            elif is_pinned or (pins and _is_pinned(entry, pins)):
                entry = entry._replace(is_pinned=True)
            if projects := self.ownership.of(entry.section_line, (entry.line, entry.last_line)):
                entry = entry._replace(projects=projects)
            if entry.kind != "note" and not self._keeps_kind(entry, default):
                entry = entry._replace(kind="note")
            yield entry

    def _may_show_intro(self, entry: Entry, span: tuple[int, int]) -> bool:
        """Whether an intro is neither prose, which may be held back, nor another project's."""
        owners = self.ownership.of(entry.section_line, span)
        own = self.ownership.of(entry.section_line, (entry.line, entry.last_line))
        return entry.intro_line not in self.generated and is_seen_with(owners, own)

    def _default_kind(self) -> Kind:
        """The kind that a list such as `Preferences.md` or a project's `decisions.md` is of."""
        named = kind_of_heading(stem(self.file.path), self.conventions.headings)
        is_list = named == "preference" or (self.file.role, named) == ("project", "decision")
        return named if named and is_list else "note"

    def _may_have_status(self) -> bool:
        note = self.note
        return bool(find_items(note, self.conventions.tasks)) or mentions_superseding(note.text)

    def _keeps_kind(self, entry: Entry, default: Kind | None) -> bool:
        """Whether an entry is memory. In material it has to be pinned, or belong to a project."""
        if entry.status or ((entry.is_pinned or entry.projects) and entry.kind != "handoff"):
            return True
        # Under `Preferences`, a note on a person or a program has theirs.
        is_foreign = entry.kind == "preference" and default == "note" and bool(entry.heading)
        return not (self.is_material or (self._is_topic and is_foreign))

    def _is_prose(self, entry: Entry) -> bool:
        return PROSE in map(self.generated.get, range(entry.line, entry.last_line + 1))

    def _linked_project(self, target: str) -> str | None:
        """The project whose folder a link leads into, even if its note is yet to be written."""
        states = self.around.project_names.get(linked_name(target))
        if not states and "/" not in target:
            return None
        typed = target.partition("#")[0].lstrip("./")
        if not states:
            return self.vault.project_of(typed)
        path = self.around.resolver.resolve(target, self.file.path) or typed
        return None if states.get(path) == "private" else self.vault.project_of(path)


def _first_difference(text: str, other: str) -> int | None:
    """The line on which two texts part, if they do."""
    return None if text == other else text.count("\n", 0, shared_start(text, other)) + 1


def _is_pinned(entry: Entry, pins: list[int]) -> bool:
    """Whether the tag stands in an entry, or in a heading above it."""
    at = bisect_left(pins, entry.line)
    return (at < len(pins) and pins[at] <= entry.last_line) or bool(PINNED.search(entry.heading))


def _date_property(note: Note) -> date | None:
    for value in map(note.properties.get, _DATE_PROPERTIES):
        if isinstance(value, str) and (found := leading_date(unlink(value))):
            return found[0]
    return None
