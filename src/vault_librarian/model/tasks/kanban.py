"""The lanes of a Kanban board, where a card's place says as much as its checkbox."""

from typing import Literal, NamedTuple

from ...markdown import kanban
from ...markdown.note import Note, Section
from ...markdown.text import Splice, fold, line_end
from ...patterns import regex

_DONE = regex(
    r"[\W_]*(?:done|completed?|finished|closed|shipped|erledigt|fertig|terminée?s?|fait|hecho"
    r"|terminado|completado|feito|concluído|fatto|klaar|zrobione|готово|сделано|выполнено"
    r"|已?完成|完了|완료)[\W\d_]*"
)


class Lane(NamedTuple):
    section: Section
    holds: Literal["work", "done", "archived"]


def lanes_of(note: Note) -> list[Lane]:
    if not kanban.is_board(note):
        return []
    lanes, end = [], kanban.end_of_lanes(note)
    for one in note.sections:
        if one.heading.start > end:
            lanes.append(Lane(one, "archived"))
        else:
            is_done = kanban.is_complete(note, one) or _DONE.fullmatch(fold(one.heading.text))
            lanes.append(Lane(one, "done" if is_done else "work"))
    return lanes


def card_added(note: Note, lane: Lane, card: str) -> Splice:
    """The splice that puts a card, as it is, at the end of a lane."""
    end = kanban.span_of_cards(note, lane.section)[1]
    at = line_end(note.text, end)
    return Splice(at, at, "\n" * (1 + (end == lane.section.heading.end)) + card)
