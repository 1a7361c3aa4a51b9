"""Turns one note into rows of the index."""

import re
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

from ...markdown.links import canvas_cards, find_links
from ...markdown.note import Note
from ...markdown.outline import mask
from ...markdown.resolver import linked_name, name_of
from ...markdown.text import fold
from ...model.entry import TRAIL
from ...model.headings import kind_of_heading
from ...model.marks import marks_in
from ...model.regions import PROSE, WITHHELD
from ..database import Row
from ..queries import File
from .reading import Reading
from .task_rows import task_rows


def _entry_rows(read: Reading) -> list[Row]:
    """The entries' rows. Their flags are numbers, which `sqlite3` binds far sooner than a bool."""
    id = (read.file.id,)
    return [
        id + x[1:-4] + (+x.ends_in_intro, +x.is_prose, +x.is_pinned, +x.is_undated, 0)
        for x in read.entries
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


def canvas_links(file: File, text: str) -> Iterator[Row]:
    """A canvas's rows for the table `links`."""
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
    """The headings and intros that name a kind, above the entries that are memory."""
    entries, own = read.entries, read.conventions.headings
    memory = [x for x in entries if not read.is_material or x.kind != "note" or x.is_pinned]
    headings = {*TRAIL.join({x.heading for x in memory}).split(TRAIL), *(x.intro for x in memory)}
    return [(read.file.id, one) for one in headings if one and kind_of_heading(one, own)]


def _talk_rows(read: Reading) -> Iterable[Row]:
    days: dict[str, Row] = {}
    for entry in read.entries if read.has_turns and read.file.role == "conversation" else ():
        if said := entry.said:
            *_, time, prompts = days.get(entry.date, (said.time, 0))
            if said.speaker == "person":
                time, prompts = max(time, said.time), prompts + 1
            days[entry.date] = read.file.id, entry.date, entry.projects, time, prompts
    return [(*row, read.modified) for row in days.values()]


def _mark_rows(read: Reading) -> list[Row]:
    return [(read.file.id, *mark) for region in read.regions for mark in marks_in(region)]


TABLES: dict[str, Callable[[Reading], Iterable[Row]]] = {
    "links": _link_rows,
    "tags": _tag_rows,
    "entries": _entry_rows,
    "tasks": task_rows,
    "kind_headings": _kind_heading_rows,
    "talks": _talk_rows,
    "marks": _mark_rows,
}
"""What gives a note's rows for each table, but for those of search."""
