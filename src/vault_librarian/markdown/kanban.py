"""Boards of the Kanban plugin: each heading is a lane, and the items of its first list are cards.

The plugin drops all other text when it saves, and reads its settings only at the very end.
"""

import re

from ..patterns import regex
from .note import BULLET, Note, Section
from .text import fold

_SETTINGS = regex(r"^%% kanban:settings", re.MULTILINE)
_RULE_AT_END = regex(r"^(?:\*{3,}+|-{3,}+|_{3,}+)\s*+\Z", re.MULTILINE)
_COMPLETE = regex(r"\s*+\*\*[^*\n]++\*\*[ \t]*+$", re.MULTILINE)  # in the app's language
_LIMIT = regex(r" ?\(\d+\)\Z")
_CARD_LEAD = regex(rf"[ \t]*+(?:{BULLET}(?:[ \t]++|$))?(?:(\[.\])(?:[ \t]++|$))?")


def is_board(note: Note) -> bool:
    return note.properties.get("kanban-plugin") is not None


def lane_called(note: Note, name: str) -> str:
    """A lane's whole name, which may end in a limit on its cards: `Doing (3)`."""
    limited = (one.text for one in note.outline.headings if _LIMIT.search(one.text))
    return next((one for one in limited if fold(_LIMIT.sub("", one)) == fold(name)), name)


def end_of_lanes(note: Note) -> int:
    """Where a new lane goes: above the archive, which is the last lane if a rule precedes it."""
    end = _end_of_board(note)
    last = note.outline.headings[-1].start if note.outline.headings else 0
    archive = _RULE_AT_END.search(note.text, note.properties.end, last)
    return len(note.text[: archive.start() if archive else end].rstrip())


def span_of_cards(note: Note, lane: Section) -> tuple[int, int]:
    """What a lane holds below its heading and its `**Complete**`, to the end of its first list."""
    start = end = _start_of_cards(note, lane)
    limit = min(lane.own_end, _end_of_board(note))
    for block in note.outline.blocks:
        if start < block.start < limit:
            if block.shape == "item":
                end = len(note.text[: min(block.end, limit)].rstrip())
            elif end > start:
                break
    return start, end


def is_complete(note: Note, lane: Section) -> bool:
    """Whether the lane ticks the cards that are put in it."""
    return _start_of_cards(note, lane) > lane.heading.end


def as_cards(text: str, is_done: bool = False) -> str:
    """Text with a card for each of its list items and paragraphs. Its headings are lanes."""
    note, parts = Note(f"\n{text}"), []
    for heading in note.outline.headings:
        parts.append((heading.start, f"\n## {heading.text}\n"))
    for shape, start, end in note.outline.blocks:
        first, *rest = note.text[start:end].split("\n")
        lead = _CARD_LEAD.match(first)
        box = (lead and lead[1]) or ("[x]" if is_done else "[ ]")
        rest = [line if shape == "item" and line[:1] in " \t" else f"\t{line}" for line in rest]
        parts.append((start, "\n".join([f"- {box} {_CARD_LEAD.sub('', first, 1)}", *rest])))
    return "\n".join(part for _, part in sorted(parts))


def _start_of_cards(note: Note, lane: Section) -> int:
    complete = _COMPLETE.match(note.text, lane.heading.end)
    return complete.end() if complete else lane.heading.end


def _end_of_board(note: Note) -> int:
    settings = _SETTINGS.search(note.text, note.properties.end)
    return settings.start() if settings else len(note.text)
