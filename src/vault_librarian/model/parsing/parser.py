"""Cuts a note into entries, and gives each its kind, status and date."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ...markdown.bullets import bullet_section
from ...markdown.kanban import is_board
from ...markdown.note import BLOCK_ID, Note
from ...markdown.outline import Block, Heading
from ...patterns import regex
from ...periods.dates import leading_date
from ..conventions import USUAL, Conventions
from ..entry import TRAIL, Entry
from ..headings import OwnHeadings, kind_of_heading
from ..kinds import DECORATION, LASTING, PROJECT_TAG, Kind, Status, kind_of_lead, strip_lead
from ..secrets import without_secrets
from ..superseded import REPLACED, STATUS_LINE, STRUCK, SUPERSEDED, superseded_spans
from ..tasks.finding import find_items
from .filler import is_filler
from .intros import ENDINGS, intro_in

MAX_TRAIL = 500  # every entry carries a copy

_NO_INTRO = ("", 0)
_MAY_BE_DATED = regex(r"[A-Za-z,. ]{0,30}+[0-9]")  # far quicker to rule out than a date


class _Place(NamedTuple):
    """What the headings above an entry say about it."""

    level: int
    line: int
    trail: str
    kind: Kind | None
    date: str
    is_undated: bool


def read_entries(
    note: Note,
    path: str = "",
    date: str = "",
    default: Kind | None = "note",
    conventions: Conventions = USUAL,
    is_undated: bool = False,
) -> list[Entry]:
    """A note's entries. Those that state no date or kind get `date` and the `default` kind.

    If the note `is_undated`, that date is only its file's time. With no `default`, no entry but a
    checkbox gets a kind.
    """
    top = _Place(0, 0, "", None, date, is_undated)
    entries = list(_entries(note, path, top, default, conventions))
    if "decision" not in [entry.kind for entry in entries]:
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
    words = dated[1] if (dated := leading_date(heading.lstrip(DECORATION))) else heading
    is_paragraph = strip_lead(decision.text) == decision.text
    return is_paragraph and len(words.split()) > 1 and not kind_of_heading(heading, own)


def _entries(
    note: Note, path: str, top: _Place, default: Kind | None, conventions: Conventions
) -> Iterator[Entry]:
    items = {item.box.start: item for item in find_items(note, conventions.tasks)}
    own, has_lanes = conventions.headings, is_board(note)
    has_comments = bool(note.outline.comments)
    for place, blocks in _sections(note, top, own, bool(default)):
        _, section_line, trail, section_kind, _, _ = place
        labelled: Kind | None = None  # `**Decisions:**` stands for a heading
        intro, was_item = _NO_INTRO, False  # of the next block
        for shape, start, end in blocks:
            text = note.without_comments(start, end) if has_comments else note.spaced[start:end]
            is_item, line = shape == "item", note.line_at(start)
            last_line = line + note.text.count("\n", start, end)
            sentence = intro_in(text, shape) if text.endswith(ENDINGS) else ""
            # An intro holds for a whole list, or else for one block.
            own_intro = intro if is_item or not (was_item or sentence) else _NO_INTRO
            intro = (sentence, last_line) if sentence else intro if is_item else _NO_INTRO
            was_item = is_item
            words = text if text[:1].isalpha() else strip_lead(text)
            if is_filler(text, words) or (has_lanes and shape != "item" and text[:2] == "**"):
                continue
            if shape != "item" and default:
                is_label = len(text) < 40 and text.endswith((":", "：", "**"))
                labelled = kind_of_heading(text, own) if is_label else None
            by_place = labelled or section_kind
            day, is_undated, words = _dated(words, place)
            status: Status = ""
            kind: Kind = "note"
            if item := items.get(start):
                # Its place or tag does for the global filter, which version 0.1 did not write.
                is_filed = not has_lanes and (by_place == "task" or PROJECT_TAG.search(text))
                if item.is_task or is_filed:
                    kind, status = "task", item.status
            elif default:
                if shape == "item" or not (shape == "code" or labelled):
                    kind = _kind(text, words, by_place, default)
                status = "superseded" if _is_superseded(kind, text) else ""
            where = path, line, text, last_line, section_line, trail
            flags = bool(sentence), False, False, is_undated
            yield Entry(*where, kind, status, day, "", *own_intro, *flags)


def _is_superseded(kind: Kind, text: str) -> bool:
    if kind == "decision":
        return bool(SUPERSEDED.search(text))
    return bool(
        ("Superseded by" in text and REPLACED.search(text))
        or (kind in LASTING and STRUCK.match(text))
    )


def _kind(text: str, words: str, by_place: Kind | None, default: Kind) -> Kind:
    """The kind that an entry's first words give, or else its place. A handoff stays a handoff."""
    if by_place is None or by_place == "task":  # only a checkbox makes a task
        by_place = default
    kind = by_place if by_place == "handoff" else kind_of_lead(words) or by_place
    return "note" if kind == "decision" and STATUS_LINE.match(text) and "\n" not in text else kind


def _dated(words: str, place: _Place) -> tuple[str, bool, str]:
    """The date of some words or else of their place, whether it is a guess, and the other words."""
    words = words.lstrip(DECORATION)
    if _MAY_BE_DATED.match(words) and (dated := leading_date(words)):
        return str(dated[0]), False, dated[1]
    return place.date, place.is_undated, words


def _sections(
    note: Note, top: _Place, own: OwnHeadings, has_kinds: bool
) -> Iterator[tuple[_Place, list[Block]]]:
    """Each run of blocks under one heading, with what the headings say about it."""
    places, blocks = [top], list[Block]()
    headings, may_nest = note.outline.headings[::-1], " #" in note.text
    for block in note.outline.blocks:
        while headings and headings[-1].start < block.start:
            if blocks:
                yield places[-1], blocks
            heading, blocks = headings.pop(), []
            while places[-1].level >= heading.level:
                places.pop()
            kind = kind_of_heading(heading.text, own) if has_kinds else None
            places.append(_place_under(note, heading, places[-1], kind))
        nested = may_nest and bullet_section(note, block)
        if nested and (kind := kind_of_heading(nested[0].text, own)):
            yield places[-1], blocks
            yield _place_under(note, nested[0], places[-1], kind), nested[1]
            blocks = []
        elif note.text.startswith("Superseded by [", block.start) and (
            n := _remarked(note, blocks)
        ):
            blocks[-n:] = [blocks[-n]._replace(end=block.end)]
        else:
            blocks.append(block)
    yield places[-1], blocks


def _remarked(note: Note, blocks: list[Block]) -> int:
    """How many blocks back the table or code starts that a remark is about, past its id. Or 0."""
    n = 2 if blocks[1:] and BLOCK_ID.match(note.text, blocks[-1].start) else 1
    return n if blocks and blocks[-n].shape in ("table", "code", "html") else 0


def _place_under(note: Note, heading: Heading, above: _Place, kind: Kind | None) -> _Place:
    name = "" if heading is note.title else heading.text
    trail = f"{above.trail}{TRAIL}{name}" if above.trail and name else above.trail or name
    if kind is None or (above.kind == "handoff" and kind in ("note", "task")):
        kind = above.kind
    day, is_undated, _ = _dated(name, above)
    line = note.line_at(heading.start)
    return _Place(heading.level, line, trail[:MAX_TRAIL], kind, day, is_undated)
