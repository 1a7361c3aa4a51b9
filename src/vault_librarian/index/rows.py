"""Turns one note into rows of the index."""

import json
import re
import textwrap
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any

from ..markdown.dates import leading_date
from ..markdown.entries import ParsedEntry, read_entries
from ..markdown.kinds import FINISHED_ON, headline, kind_of_heading, status_of_mark
from ..markdown.links import canvas_cards, unlink
from ..markdown.note import Note
from ..markdown.regions import PROSE, find_regions, targets_in, withhold
from ..markdown.text import fold
from ..vault.resolver import linked_name, name_of, stem
from .passages import about, about_entry
from .records import Entry, File, Origin, project_key

if TYPE_CHECKING:
    from .store import Index

Row = tuple[Any, ...]

_DATE_PROPERTIES = ("updated", "modified", "date modified", "created", "date created", "date")
_LIVE_ROLES = ("daily", "weekly", "project", "index")
_TASK_METADATA = re.compile(r"[📅⏳🛫➕]\ufe0f? ?\d{4}-\d\d-\d\d|~~")


class NoteRows:
    def __init__(self, index: "Index", file: File, saved: str, modified: date) -> None:
        self.index, self.file = index, file
        self.depends: set[str] = set()
        self.note = note = Note(withhold(saved, self._is_private))
        stated = file.day or _date_property(note)
        self.date, self.is_dated = str(stated or modified), bool(stated)
        self.generated = {
            note.line_at(line.start): region.name
            for region in find_regions(note)
            for line in region.lines
            if line.is_generated
        }
        self.mentions = sorted(self._project_mentions())
        folder = index.vault.project_of(file.path)
        self.folder_projects = {project_key(folder)} if folder else set()
        self.property_projects = set(self._property_projects())
        self.entries: list[Entry] = []
        self.tasks: list[Row] = []
        if file.role not in ("conflict", "ignored"):
            self._read_entries()

    @property
    def title(self) -> str | None:
        title = self.note.title.text if self.note.title else self.note.properties.get("title")
        return title if isinstance(title, str) and fold(title) != name_of(self.file.path) else None

    @property
    def properties(self) -> str | None:
        values = self.note.properties.values
        return json.dumps(values, ensure_ascii=False) if values else None

    @property
    def links(self) -> Iterator[Row]:
        for target, raw, kind, start in [] if self.file.role == "ignored" else self.note.links:
            line = self.note.line_at(start)
            name = linked_name(target) or name_of(self.file.path)
            yield self.file.id, line, target, name, raw, kind, line in self.generated

    @property
    def tags(self) -> set[Row]:
        note = self.note
        placed = [(note.line_at(tag.start), tag.name) for tag in note.body_tags]
        placed += [(0, name) for name in note.property_tags]
        return {
            (self.file.id, line, fold(tag)) for line, tag in placed if line not in self.generated
        }

    @property
    def searched(self) -> list[Entry]:
        """The entries that search ranks. A file's own time says nothing of when things happened."""
        note = self.note
        entries = [entry for entry in self.entries if entry.origin != "copy"]
        bare = [
            heading.text
            for heading, _, end in note.sections
            if not note.text[heading.end : end].strip() and not kind_of_heading(heading.text)
        ]
        text = about(note.properties.values, bare if self.file.role != "daily" else [])
        if text or not entries:
            entries.append(about_entry(self.file.path, text, self.date))
        if self.is_dated:
            return entries
        return [one._replace(date="") if one.date == self.date else one for one in entries]

    def _read_entries(self) -> None:
        note, role = self.note, self.file.role
        is_list = role == "project" and kind_of_heading(stem(self.file.path)) == "decision"
        boxes = note.checkboxes[::-1]
        seen: Counter[str] = Counter()
        for entry in read_entries(note, "decision" if is_list else "note"):
            line, last_line = note.line_at(entry.start), note.line_at(entry.end)
            origin: Origin = "typed"
            if self.generated:
                entry, origin = self._untangle(entry, range(line, last_line + 1))
                if origin != "typed" and role != "weekly":
                    continue
            if role in ("template", "agents"):
                entry = entry._replace(kind="note", status="")
            text, _, _, place, kind, status, day = entry
            section_line = note.line_at(place.headings[-1].start) if place.headings else 0
            dated = str(day) if day else self.date
            projects = self._projects(entry, entry.start, entry.end)
            place_in_note = (self.file.path, line, last_line, section_line, place.trail)
            self.entries.append(Entry(*place_in_note, text, kind, status, dated, projects, origin))

            while boxes and boxes[-1].start < entry.end:
                box = boxes.pop()
                text = note.without_comments(box.start, box.end)
                words = fold(_TASK_METADATA.sub("", unlink(headline(text))))
                if box.start < entry.start or role == "template" or not words.strip():
                    continue
                projects = self._projects(entry, entry.start, box.end, within=box.start)
                key = f"{projects}|{' '.join(words.split())}"
                seen[key] += 1  # two in one note are two tasks, and not copies
                key += f"|{seen[key]}|{'' if role == 'daily' else self.file.path}"
                finished = FINISHED_ON.search(text.partition("\n")[0])
                where = (self.file.id, note.line_at(box.start), note.line_at(box.end), line, text)
                dates = (self.file.day or dated, finished and finished[1])
                is_live = role in _LIVE_ROLES or bool(self.property_projects)
                self.tasks.append(
                    (*where, key, status_of_mark(box.mark), *dates, projects, is_live)
                )

    def _untangle(self, entry: ParsedEntry, lines: range) -> tuple[ParsedEntry, Origin]:
        """Tell generated text from the person's, which may be typed right below it."""
        regions = [self.generated.get(line) for line in lines]
        if not any(regions):
            return entry, "typed"
        texts = self.note.text[entry.start : entry.end].split("\n")
        typed = [text for text, region in zip(texts, regions, strict=True) if not region]
        if "".join(typed).strip():
            text = textwrap.dedent("\n".join(typed)).strip("\n")
            is_remark = regions[0] and "superseded" not in text.lower()
            if is_remark:
                return entry._replace(text=text, kind="note", status=""), "typed"
            return entry._replace(text=entry.text if regions[0] else text), "typed"
        if regions[0] == PROSE:
            return entry._replace(kind="note", status=""), "prose"
        sources = targets_in(texts[0])
        is_gone = sources and not self.index.resolver.files_named(linked_name(sources[-1]))
        return entry, "kept" if is_gone else "copy"

    def _is_private(self, target: str) -> bool:
        self.depends.add(linked_name(target))
        return self.index.may_be_private(target, self.file.path)

    def _projects(self, entry: ParsedEntry, start: int, end: int, within: int | None = None) -> str:
        """An entry's own projects, or else its headings', or else its note's."""
        found: set[str] = set()
        if self.mentions:
            found = self._mentioned(within, end) if within is not None else set()
            found = found or self._mentioned(start, entry.end if within is None else end)
            for heading in reversed(entry.place.headings):
                found = found or self._mentioned(heading.start, heading.end)
        return " ".join(sorted(self.folder_projects | (found or self.property_projects)))

    def _mentioned(self, start: int, end: int) -> set[str]:
        first, last = (bisect_left(self.mentions, (at, "")) for at in (start, end))
        return {project for _, project in self.mentions[first:last]}

    def _project_mentions(self) -> Iterator[tuple[int, str]]:
        for tag in self.note.body_tags:
            if project := _project_of_tag(tag.name):
                yield tag.start, project
        for link in self.note.links if self.index.project_file_names else []:
            if project := self._project_of_link(link.target):
                yield link.start, project

    def _property_projects(self) -> Iterator[str]:
        yield from filter(None, map(_project_of_tag, self.note.property_tags))
        for value in self.note.properties.strings("project"):
            linked = (self._project_of_link(target) for target in targets_in(value))
            if project := next(linked, None) or project_key(unlink(value)):
                yield project

    def _project_of_link(self, target: str) -> str | None:
        if (name := linked_name(target)) not in self.index.project_file_names:
            return None
        self.depends.add(name)
        path = self.index.resolver.resolve(target, self.file.path)
        project = path and not self.index.is_private(path) and self.index.vault.project_of(path)
        return project_key(project) if project else None


def canvas_links(file: File, text: str) -> Iterator[Row]:
    for card in canvas_cards(text):
        if isinstance(path := card.get("file"), str):
            yield file.id, 1, path, name_of(path), path, "embed", False
        if isinstance(card.get("text"), str):
            for target, raw, kind, _ in Note(card["text"]).links:
                yield file.id, 1, target, linked_name(target), raw, kind, False


def _project_of_tag(tag: str) -> str | None:
    parent, _, rest = fold(tag).partition("/")
    return rest.partition("/")[0] if parent == "project" else None


def _date_property(note: Note) -> date | None:
    for key in _DATE_PROPERTIES if note.properties.values else ():
        value = note.properties.get(key)
        if isinstance(value, str) and (found := leading_date(unlink(value))):
            return found[0]
    return None
