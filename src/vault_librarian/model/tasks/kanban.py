"""The lanes of a Kanban board, where a card's place says as much as its checkbox."""

import re
from typing import Literal, NamedTuple

from ...markdown.note import Note
from ...markdown.text import Splice, fold, line_end

COMPLETE = re.compile(r"\*\*[^*\n]{1,20}\*\*")  # the plugin's flag on a lane, in any language

_DONE = re.compile(
    r"[\W_]*(?:done|completed?|finished|closed|shipped|erledigt|fertig|terminée?s?|fait|hecho"
    r"|terminado|completado|feito|concluído|fatto|klaar|zrobione|готово|сделано|выполнено"
    r"|已?完成|完了|완료)[\W\d_]*"
)


class Lane(NamedTuple):
    name: str
    start: int
    end: int
    holds: Literal["work", "done", "archived"]


def is_board(note: Note) -> bool:
    return "kanban-plugin" in note.properties.values


def lanes_of(note: Note) -> list[Lane]:
    lanes, above = list[Lane](), 0
    for heading, end, _ in note.sections if is_board(note) else ():
        is_flagged = COMPLETE.match(note.text[heading.end : end].lstrip())
        is_done = is_flagged or _DONE.fullmatch(fold(heading.text))
        lane = Lane(heading.text, heading.end, end, "done" if is_done else "work")
        is_archive = end == len(note.text) and re.search(
            r"\n(?:\*\*\*|---)\Z", note.text[above : heading.start].rstrip()
        )
        lanes.append(lane._replace(holds="archived") if is_archive and lanes else lane)
        above = heading.start
    return lanes


def card_added(note: Note, lane: Lane, card: str) -> Splice:
    """The splice that puts a card at the end of a lane."""
    blocks = [one for one in note.outline.blocks if lane.start < one.start < lane.end]
    ends = [x.end for x in blocks if x.shape == "item" or COMPLETE.match(note.text, x.start)]
    at = line_end(note.text, max(ends, default=lane.start))
    is_tight = note.text[at + 1 : at + 2].strip() and not ends
    return Splice(at, at, "\n" * (1 if ends else 2) + card + "\n" * bool(is_tight))
