"""Cuts a note into entries, and gives each its kind, status and date."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ...markdown.bullets import bullet_section
from ...markdown.kanban import is_board
from ...markdown.note import Note
from ...markdown.outline import Block, Heading
from ...patterns import regex
from ...periods.dates import leading_date
from ..conventions import USUAL, Conventions
from ..entry import TRAIL, Entry
from ..headings import OwnHeadings, kind_of_heading
from ..kinds import LASTING, PROJECT_TAG, Kind, Status, kind_of_lead, strip_lead
from ..secrets import without_secrets
from ..superseded import REPLACED, STATUS_LINE, STRUCK, SUPERSEDED, superseded_spans
from ..tasks.finding import find_items
from .filler import is_filler

MAX_TRAIL = 500  # every entry carries a copy

_DECORATION = " \t*_[]()`:：-–—"
_TIME = regex(r"\d\d?:\d\d(?::\d\d)?")


class _Place(NamedTuple):
    """What the headings above an entry say about it."""

    level: int
    line: int
    trail: str
    kind: Kind | None
    date: str


def read_entries(
    note: Note,
    path: str = "",
    date: str = "",
    default: Kind = "note",
    conventions: Conventions = USUAL,
) -> list[Entry]:
    """A note's entries. Those that state no date or kind get `date` and the `default` kind."""
    entries = list(_entries(note, path, date, default, conventions))
    if not any(entry.kind == "decision" for entry in entries):
        return entries
    spans = sorted(superseded_spans(note))
    starts, ends = [start for start, _ in spans], [*accumulate((end for _, end in spans), max)]
    # The paragraphs below a heading such as `2026-03-01: Use Rust` are one decision.
    sections = {
        one.section_line
        for one in entries
        if one.status == "superseded" and is_titled(one, conventions.headings)
    }

    def is_superseded(entry: Entry) -> bool:
        before = bisect_right(starts, start := note.start_of(entry.line))
        return entry.section_line in sections or (before > 0 and start < ends[before - 1])

    return [
        one._replace(status="superseded") if one.kind == "decision" and is_superseded(one) else one
        for one in entries
    ]


def as_indexed(note: Note, start: int, end: int) -> str:
    """Some of a note's text as an entry or task holds it, for finding that one again."""
    return without_secrets(note.without_comments(start, end))


def is_titled(decision: Entry, own: OwnHeadings = ()) -> bool:
    """Whether a decision is a paragraph under a heading that is more than a date or a kind."""
    heading = decision.heading.rpartition(TRAIL)[2]
    words = dated[1] if (dated := leading_date(heading.lstrip(_DECORATION))) else heading
    is_paragraph = strip_lead(decision.text) == decision.text
    return is_paragraph and len(words.split()) > 1 and not kind_of_heading(heading, own)


def _entries(
    note: Note, path: str, date: str, default: Kind, conventions: Conventions
) -> Iterator[Entry]:
    items = {item.box.start: item for item in find_items(note, conventions.tasks)}
    own, has_lanes = conventions.headings, is_board(note)
    has_comments = bool(note.outline.comments)
    label: tuple[_Place, Kind | None] | None = None  # `**Decisions:**` stands for a heading
    for place, (shape, start, end) in _placed_blocks(note, date, own):
        text = note.without_comments(start, end) if has_comments else note.spaced[start:end]
        words = strip_lead(text)
        if is_filler(text, words) or (has_lanes and shape != "item" and text[:2] == "**"):
            continue
        if shape != "item":
            is_label = len(text) < 40 and text.endswith((":", "：", "**"))
            label = (place, kind_of_heading(text, own)) if is_label else None
        by_place = (label and label[0] is place and label[1]) or place.kind
        bare = words.lstrip(_DECORATION)
        day, lead = leading_date(bare) or (place.date, bare)
        status: Status = ""
        kind: Kind = "note"
        if item := items.get(start):
            # Its place or tag does for the global filter, which version 0.1 did not write.
            is_filed = not has_lanes and (by_place == "task" or PROJECT_TAG.search(text))
            kind, status = ("task", item.status) if item.is_task or is_filed else (kind, status)
        elif shape != "code" and not (label and label[1] and shape != "item"):
            # Only a checkbox makes a task.
            kind = _kind(lead, by_place if by_place and by_place != "task" else default)
        if kind == "decision" and STATUS_LINE.match(text) and "\n" not in text:
            kind = "note"
        if not item and _is_superseded(kind, text):
            status = "superseded"
        line, last_line = note.line_at(start), note.line_at(end)
        yield Entry(path, line, text, last_line, place.line, place.trail, kind, status, str(day))


def _is_superseded(kind: Kind, text: str) -> bool:
    if kind == "decision":
        return bool(SUPERSEDED.search(text))
    return bool(
        ("Superseded by" in text and REPLACED.search(text))
        or (kind in LASTING and STRUCK.match(text))
    )


def _kind(lead: str, by_place: Kind) -> Kind:
    """The kind that an entry's first words give, except that all of a handoff stays a handoff."""
    lead = lead.lstrip(_DECORATION)
    if time := _TIME.match(lead):
        lead = lead[time.end() :].lstrip(_DECORATION)
    return by_place if by_place == "handoff" else kind_of_lead(lead) or by_place


def _placed_blocks(note: Note, date: str, own: OwnHeadings) -> Iterator[tuple[_Place, Block]]:
    places = [_Place(0, 0, "", None, date)]
    headings = note.outline.headings[::-1]
    for block in note.outline.blocks:
        while headings and headings[-1].start < block.start:
            heading = headings.pop()
            while places[-1].level >= heading.level:
                places.pop()
            places.append(_place_under(note, heading, places[-1], own))
        if (nested := bullet_section(note, block)) and kind_of_heading(nested[0].text, own):
            place = _place_under(note, nested[0], places[-1], own)
            yield from ((place, child) for child in nested[1])
        else:
            yield places[-1], block


def _place_under(note: Note, heading: Heading, above: _Place, own: OwnHeadings) -> _Place:
    name = "" if heading is note.title else heading.text
    dated = leading_date(name.lstrip(_DECORATION))
    trail = TRAIL.join(filter(None, [above.trail, name]))[:MAX_TRAIL]
    kind = kind_of_heading(heading.text, own) or above.kind
    if above.kind == "handoff" and kind in ("note", "task"):
        kind = above.kind
    day = str(dated[0]) if dated else above.date
    return _Place(heading.level, note.line_at(heading.start), trail, kind, day)
