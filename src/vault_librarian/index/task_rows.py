"""Turns a note's checkboxes and Logseq keywords into the index's tasks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..markdown.kanban import is_board
from ..markdown.links import unlink
from ..markdown.note import Note
from ..markdown.text import fold
from ..model.entry import Entry
from ..model.kinds import headline
from ..model.marks import statement
from ..model.tasks.fields import Plan, finished_on, plan_of, without_fields
from ..model.tasks.finding import Item, find_items, parents_of
from ..model.tasks.logseq import BOOKKEEPING
from ..model.tasks.settings import TaskSettings
from .database import Row
from .ownership import Ownership
from .queries import File

_LIVE_ROLES = ("daily", "weekly", "project", "index")
_ARCHIVE = re.compile(r"(?i)(?:^|/)[\W\d_]*archive[sd]?/")


def task_rows(
    file: File, note: Note, entries: list[Entry], ownership: Ownership, settings: TaskSettings
) -> Iterator[Row]:
    items = [] if file.role == "template" else find_items(note, settings)
    entries, parents = entries[::-1], parents_of(note) if items[1:] and file.day else {}
    places: dict[str, dict[int, int]] = defaultdict(dict)
    for item in items:
        box = item.box
        line, last_line = note.line_at(box.start), note.line_at(box.end)
        while entries and entries[-1].last_line < line:
            entries.pop()
        said = text = note.without_comments(box.start, box.end)
        if item.has_keyword:
            said = "- " + BOOKKEEPING.sub("", text.partition(box.mark)[2]).lstrip()
        words = fold(unlink(headline(without_fields(said.partition("\n")[0]))).replace("~~", ""))
        if not (words.strip() and entries) or (entry := entries[-1]).line > line or entry.is_prose:
            continue
        projects = ownership.of(entry.section_line, (line, last_line), (entry.line, last_line))
        key = f"{projects}|{' '.join(words.split())}"
        # In a day, the same words are one task, unless they are steps of two different items.
        place = parents.get(box.start, -1) if file.role == "daily" else box.start
        number = 1 if place < 0 else places[key].setdefault(place, len(places[key]) + 1)
        key += f"|{number}|{'' if file.role == 'daily' else file.path}"
        plan = plan_of(text)
        is_live = file.role in _LIVE_ROLES or bool(ownership.by_property)
        is_live = is_live or _is_meant(file, note, item, plan, settings)
        is_live = is_live and item.is_task and "template:: " not in entry.text
        state = (item.status, file.day or entry.date, finished_on(text), projects)
        facts = (statement(said), box.mark, *plan)
        yield file.id, line, last_line, entry.line, text, key, *state, *facts, is_live


def _is_meant(file: File, note: Note, item: Item, plan: Plan, settings: TaskSettings) -> bool:
    """Whether an item of any other note is meant as a task, and is not just part of a checklist."""
    if file.role != "note" or _ARCHIVE.search(file.path):
        return False
    is_marked = settings.has_plugin and bool(settings.global_filter or any(plan))
    return is_marked or item.has_keyword or is_board(note)
