"""Turns one file into rows of the index."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from ...errors import NotFoundError, UnreadableError
from ...markdown.links import canvas_cards, find_links
from ...markdown.note import Note
from ...markdown.outline import mask
from ...markdown.properties import as_strings
from ...markdown.resolver import linked_name, name_of, stem
from ...markdown.text import fold, normalise
from ...model.entry import ABOUT, TRAIL, Entry
from ...model.headings import kind_of_heading
from ...model.marks import marks_in
from ...model.regions import PROSE, WITHHELD
from ...patterns import regex
from ...vault.files import is_note
from ..database import Row
from ..queries import File
from ..stamps import UNSURE, before_reading
from .passage_rows import passage_rows
from .reading import Reading, Surroundings
from .task_rows import task_rows

_MAX_ABOUT = 2_000  # characters
_MAX_NAMES = 500
_BOOKKEEPING = regex(r"(?:date[ _-]?)?(?:created|modified|updated|edited|date)|cssclass.*|private")
_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False)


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
        if versions[1:] and any(vault.hides(one) for one in versions if one != file.path):
            raise NotFoundError
        text = vault.read(file.path) if drafted is None else drafted
        if drafted and vault.is_private(file.path, drafted):
            raise NotFoundError
        if not is_note(file.path):
            return Digest(file, stamp, is_linked, rows={"links": list(_canvas_links(file, text))})
        text = vault.tidied(file.path, file.role, text)
        read = Reading(around, file, normalise(text), modified)
    except NotFoundError:
        return Digest(file._replace(state="private"), stamp, is_linked)
    except (UnreadableError, ValueError, RecursionError) as error:
        is_ours = isinstance(error, UnreadableError)
        cause = str(error) if is_ours else f"{file.path} cannot be parsed: {error}."
        file = file._replace(state="unreadable", problem=cause)
        may_pass = isinstance(error.__cause__, OSError)  # as for a file that a cloud drive evicted
        return Digest(file, UNSURE if may_pass else stamp, is_linked or may_pass)

    file, values = _with_facts(read), read.note.properties.values
    rows: dict[str, list[Row]] = {
        "entries": _entry_rows(read),
        "tasks": list(task_rows(read)),
        "links": list(_link_rows(read)),
        "tags": list(_tag_rows(read)),
        "kind_headings": _kind_heading_rows(read),
    }
    if read.has_turns and role == "conversation":
        rows["talks"] = [(*row, modified) for row in _talk_rows(read)]
    if read.regions:
        rows["marks"] = [(file.id, *mark) for one in read.regions for mark in marks_in(one)]
    if drafted is None and read.is_searched:
        name = _names(file, read.note)
        rows |= passage_rows(file.id, name, [*read.entries, *_about(read)], role == "template")
    return Digest(file, stamp, is_linked, _JSON.encode(values) if values else None, rows)


def _with_facts(read: Reading) -> File:
    """The file, with what was learnt from reading it."""
    file, note, problem = read.file, read.note, read.note.properties.problem
    if read.conflict_line:
        problem = f"line {read.conflict_line}: a merge conflict. Neither side is loaded"
    title = note.title.text if note.title else note.properties.get("title")
    return File(
        *file[:6],
        date=read.date,
        title=title if isinstance(title, str) and fold(title) != name_of(file.path) else None,
        problem=f"{file.path}, {problem}." if problem and file.role != "template" else None,
        size=len(read.saved),
        has_regions=bool(read.regions),
        is_unchecked=None in [region.key for region in read.regions],
        conflict_line=read.conflict_line,
        secret_line=read.secret_line,
    )


def _entry_rows(read: Reading) -> list[Row]:
    """The entries' rows. Their flags are numbers, which `sqlite3` binds far sooner than a bool."""
    id = (read.file.id,)
    return [
        id + entry[1:-3] + (+entry.is_prose, +entry.is_pinned, +entry.is_undated, 0)
        for entry in read.entries
    ]


def _link_rows(read: Reading) -> Iterator[Row]:
    """Every link, copies' too: Obsidian's graph has them, and a move has to update them."""
    file, note, generated = read.file, read.note, read.generated
    if file.role == "ignored":
        return
    links = [(note.line_at(link.start), link) for link in note.links]
    lines = read.saved.split("\n") if generated else []
    for number, region in generated.items():
        if region not in (PROSE, WITHHELD) and "[" in (text := lines[number - 1]):
            prose = mask(text, [code.span() for code in re.finditer("`[^`]+`", text)])
            links += [(number, link) for link in find_links(text, prose, [])]
    for number, (target, raw, kind, _) in sorted(links, key=itemgetter(0)):
        name = linked_name(target) or name_of(file.path)
        if generated.get(number) == PROSE:  # its label may be held back with it
            raw = f"[[{target}]]"
        yield file.id, number, target, name, raw, kind, int(number in generated)


def _canvas_links(file: File, text: str) -> Iterator[Row]:
    for card in canvas_cards(text):
        if isinstance(path := card.get("file"), str):
            yield file.id, 1, path, name_of(path), path, "embed", False
        if isinstance(card.get("text"), str):
            for target, raw, kind, _ in Note(card["text"]).links:
                yield file.id, 1, target, linked_name(target), raw, kind, False


def _tag_rows(read: Reading) -> set[Row]:
    rows = {(read.file.id, 0, fold(name)) for name in read.note.property_tags}
    for name, start in read.note.body_tags:
        if (line := read.note.line_at(start)) not in read.generated:
            rows.add((read.file.id, line, fold(name)))
    return rows


def _kind_heading_rows(read: Reading) -> list[Row]:
    trails, own = {entry.heading for entry in read.entries}, read.conventions.headings
    headings = set(TRAIL.join(trails).split(TRAIL))
    return [(read.file.id, one) for one in headings if one and kind_of_heading(one, own)]


def _talk_rows(read: Reading) -> Iterable[Row]:
    days: dict[str, Row] = {}
    for entry in read.entries:
        if said := entry.said:
            *_, time, prompts = days.get(entry.date, (said.time, 0))
            if said.speaker == "person":
                time, prompts = max(time, said.time), prompts + 1
            days[entry.date] = read.file.id, entry.date, entry.projects, time, prompts
    return days.values()


def _about(read: Reading) -> list[Entry]:
    """An entry for a note's properties and its headings that stand alone, if search needs one."""
    note, lines = read.note, []
    if read.has_turns and read.entries:  # its properties are ours, and say nothing
        return []
    for key, value in note.properties.values.items():
        if (
            value is not None
            and not _is_bookkeeping(key)
            and (text := ", ".join(as_strings(value)))
        ):
            lines.append(f"{key}: {text}")
    if note.outline.headings and read.file.role != "daily":
        lines += [
            heading.text
            for heading, _, end in note.sections
            if not note.text[heading.end : end].strip()
            if not kind_of_heading(heading.text, read.conventions.headings)
            if note.line_at(heading.start) not in read.generated
        ]
    if read.entries and not lines:
        return []
    text = "\n".join(lines)[:_MAX_ABOUT]
    return [Entry(read.file.path, ABOUT, text, date=read.date, is_undated=read.is_undated)]


@lru_cache(maxsize=1024)
def _is_bookkeeping(key: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(key.lower()))


def _names(file: File, note: Note) -> str:
    """A note's name, aliases and title, each spelling once."""
    names = [stem(file.path).replace("_", " "), *as_strings(note.properties.get("aliases"))]
    names += [file.title] if file.title else []
    if names[1:]:
        names = list({re.sub(r"[\W_]", "", name.lower()): name for name in names}.values())
    return ", ".join(names)[:_MAX_NAMES]
