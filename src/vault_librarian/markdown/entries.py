"""Cuts a note into entries: its top-level list items, each with its children, and paragraphs."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from .dates import leading_date
from .kinds import (
    SUPERSEDED,
    Kind,
    Status,
    is_furniture,
    kind_of_heading,
    kind_of_lead,
    status_of_mark,
    strip_lead,
)
from .note import Note
from .outline import Block, Heading

TRAIL = " › "
MAX_TRAIL = 500  # every entry carries a copy

_DECORATION = " \t*_[]()`:：-–—"
_TIME = re.compile(r"\d\d?:\d\d(?::\d\d)?")


class Place(NamedTuple):
    """What the headings above an entry say about it."""

    headings: tuple[Heading, ...] = ()
    trail: str = ""  # their text, without the note's title
    kind: Kind | None = None
    day: date | None = None


class ParsedEntry(NamedTuple):
    text: str  # without comments
    start: int
    end: int
    place: Place
    kind: Kind
    status: Status
    day: date | None  # if it, or a heading above it, starts with one


def read_entries(note: Note, default: Kind = "note") -> Iterator[ParsedEntry]:
    marks = {box.start: box.mark for box in note.checkboxes}
    has_comments = bool(note.outline.comments)
    for place, (shape, start, end) in _placed_blocks(note):
        text = note.without_comments(start, end) if has_comments else note.text[start:end]
        words = strip_lead(text)
        if is_furniture(text, words):
            continue
        bare = words.lstrip(_DECORATION)
        day, lead = leading_date(bare) or (place.day, bare)
        status: Status = ""
        kind: Kind
        if start in marks:
            kind, status = "task", status_of_mark(marks[start])
        else:
            lead = lead.lstrip(_DECORATION)
            if time := _TIME.match(lead):
                lead = lead[time.end() :].lstrip(_DECORATION)
            # Only a checkbox makes a task, and a handoff's "Decided:" line stays in the handoff.
            by_place = place.kind if place.kind and place.kind != "task" else default
            kind = by_place if by_place == "handoff" else kind_of_lead(lead) or by_place
            if shape == "code":
                kind = "note"
            elif kind == "decision" and SUPERSEDED.search(text):
                status = "superseded"
        yield ParsedEntry(text, start, end, place, kind, status, day)


def _placed_blocks(note: Note) -> Iterator[tuple[Place, Block]]:
    places = [Place()]
    headings = note.outline.headings[::-1]
    for block in note.outline.blocks:
        while headings and headings[-1].start < block.start:
            heading = headings.pop()
            while places[-1].headings and places[-1].headings[-1].level >= heading.level:
                places.pop()
            above = places[-1]
            name = "" if heading is note.title else heading.text
            dated = leading_date(name.lstrip(_DECORATION))
            places.append(
                Place(
                    (*above.headings, heading),
                    TRAIL.join(filter(None, [above.trail, name]))[:MAX_TRAIL],
                    kind_of_heading(heading.text) or above.kind,
                    dated[0] if dated else above.day,
                )
            )
        yield places[-1], block
