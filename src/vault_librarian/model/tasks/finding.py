"""Finds a note's checkboxes and Logseq keywords, and says what each means in this vault."""

from bisect import bisect_left
from typing import NamedTuple

from ...markdown.note import Checkbox, Note
from ...markdown.text import line_end
from ...patterns import regex
from ..kinds import Status
from .kanban import lanes_of
from .logseq import KEYWORD, KEYWORDS
from .settings import TaskSettings

_BLOCK = regex(rf"(?m)^([ \t]*+)[-*+] ++(?:#++ )?({KEYWORD})")


class Item(NamedTuple):
    """A list item that has a status."""

    box: Checkbox  # whose mark may be a keyword
    status: Status
    is_task: bool  # or else it lacks the global filter, or is archived on a board

    @property
    def has_keyword(self) -> bool:
        return len(self.box.mark) > 1


def find_items(note: Note, settings: TaskSettings) -> list[Item]:
    """A note's items, in its own order."""
    if not (note.checkboxes or settings.logseq_keyword):
        return []
    lanes, items = lanes_of(note), []
    for box in note.checkboxes:
        status = settings.symbol(box.mark).status
        line = note.spaced[box.mark_at + 2 : line_end(note.text, box.mark_at)]
        above = bisect_left(lanes, box.start, key=lambda lane: lane.section.heading.start)
        place = lanes[above - 1].holds if above and status == "open" else "work"
        is_task = place != "archived" and (bool(lanes) or settings.global_filter in line)
        if status:
            items.append(Item(box, "done" if place == "done" else status, is_task))
    if settings.logseq_keyword:
        items += [Item(box, KEYWORDS[box.mark], True) for box in note.marked_items(_BLOCK)]
    return sorted(items, key=lambda item: item.box.start)
