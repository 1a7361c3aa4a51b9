"""Turns a note's checkboxes and Logseq keywords into the index's tasks."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from ...markdown.kanban import is_board
from ...markdown.links import unlink
from ...markdown.nesting import parents_in
from ...markdown.note import Note
from ...markdown.text import fold, line_end, shorten
from ...model.entry import TRAIL, is_seen_with
from ...model.headings import OwnHeadings, kind_of_heading
from ...model.kinds import PROJECT_TAG, headline
from ...model.marks import statement
from ...model.tasks.fields import Plan, finished_on, plan_of, without_fields
from ...model.tasks.finding import Item, find_items
from ...model.tasks.logseq import BOOKKEEPING
from ...model.tasks.settings import TaskSettings
from ...patterns import regex
from ..database import Row
from .reading import Reading

_MOST_ABOVE, _LABEL = 3, 60  # labels for a task, and the characters of a heading or item
_LIVE_ROLES = ("daily", "weekly", "project", "index")
_NOT_IN_USE = regex(
    r"(?:^|/)[\W\d_]*(?:archiv(?:e[sd]?|os?)?|архив|归档|(?:web )?clippings?|readwise|omnivore"
    r"|templates?|vorlagen|modèles|plantillas|шаблоны|模板|テンプレート|템플릿)/"
)
_CLIPPED_IN_LOGSEQ = regex(r"(?:[\w-]++:: .*\n)*?(?:source|url):: https?://")


def task_rows(read: Reading) -> Iterator[Row]:
    """A note's rows for the table `tasks`."""
    file, note, ownership, settings = read.file, read.note, read.ownership, read.conventions.tasks
    if file.role == "template" or not (items := find_items(note, settings)):
        return
    entries, parents = read.entries[::-1], parents_in(note.prose)
    boxes = {item.box.start: item for item in items}
    is_own = file.role == "note" and not read.is_record and _is_in_use(file.path, note)
    places: dict[str, dict[int, int]] = defaultdict(dict)
    templates = {one.line for one in entries if "template:: " in one.text}
    for item in items:
        box = item.box
        line, last_line = note.line_at(box.start), note.line_at(box.end)
        while entries and entries[-1].last_line < line:
            entries.pop()
        text, keyword = note.without_comments(box.start, box.end), box.mark * item.has_keyword
        words, title, plan, finished = _described(text, keyword, settings.global_filter)
        if not (words and entries) or (entry := entries[-1]).line > line or entry.is_prose:
            continue
        projects = ownership.of(entry.section_line, (line, last_line), (entry.line, last_line))
        key = f"{projects}|{words}"
        # In a day, the same words are one task, unless they are steps of two different items.
        parent = parents.get(box.start)
        place = parent if file.role == "daily" else box.start
        number = 1 if place is None else places[key].setdefault(place, len(places[key]) + 1)
        key += f"|{number}|{'' if file.role == 'daily' else file.path}"
        is_quoted = entry.text.startswith(">") and read.is_record  # as every turn is
        if file.role in _LIVE_ROLES or (ownership.by_property and not is_quoted):
            is_live = item.is_task or (entry.line, entry.kind) == (line, "task")
        else:
            is_live = is_own and item.is_task and _is_meant(note, item, plan, settings)
        is_live = is_live and entry.line not in templates
        state = (item.status, file.day or entry.date, finished, projects)
        intro = entry.intro if is_seen_with(entry.projects, projects) else ""
        above = [*_labels(entry.heading, intro, read.conventions.headings)]
        if parent is not None and (at := note.line_at(parent)) >= entry.line:
            owners = ownership.of(entry.section_line, (at, at), (entry.line, at))
            above += [_parent(note, parent, boxes.get(parent))] * is_seen_with(owners, projects)
        facts = (title, box.mark, *plan, TRAIL.join(filter(None, above[-_MOST_ABOVE:])))
        yield file.id, line, last_line, entry.line, text, key, *state, *facts, is_live


@lru_cache(maxsize=512)  # a day is read again after each write, and its tasks seldom change
def _described(text: str, keyword: str, global_filter: str) -> tuple[str, str, Plan, str | None]:
    """The words that a task shares with its copies, its title, its plan and when it was closed."""
    said = "- " + BOOKKEEPING.sub("", text.partition(keyword)[2]).lstrip() if keyword else text
    first = without_fields(said.partition("\n")[0]).replace(global_filter, "", 1)
    words = fold(unlink(headline(first)).replace("~~", ""))
    return " ".join(words.split()), statement(said), plan_of(text), finished_on(text)


@lru_cache(maxsize=512)
def _labels(heading: str, intro: str, own: OwnHeadings) -> tuple[str, ...]:
    """The headings and intro above an entry, less tags of projects and what only names a kind."""
    headings = (shorten(PROJECT_TAG.sub("", one), _LABEL) for one in heading.split(TRAIL))
    labels = (*headings, " ".join(PROJECT_TAG.sub("", intro).split()))
    return tuple(one for one in labels if one and not kind_of_heading(one, own))


def _parent(note: Note, start: int, task: Item | None) -> str:
    """The first words of the item that a task stands in, which says so if it is a closed task."""
    line = note.without_comments(start, min(line_end(note.text, start), start + 4 * _LABEL))
    words = shorten(headline(line), _LABEL)
    return f"{words} ({task.status})" if task and task.status != "open" else words


def _is_in_use(path: str, note: Note) -> bool:
    """Whether a note may hold the person's tasks: it is not put away, nor someone else's text."""
    sources = (one for key in ("source", "url") for one in note.properties.strings(key))
    is_clipped = any(one.startswith(("http://", "https://")) for one in sources)
    is_clipped = is_clipped or "clippings" in map(fold, note.property_tags)
    is_clipped = is_clipped or bool(_CLIPPED_IN_LOGSEQ.match(note.text))
    return not (is_clipped or _NOT_IN_USE.search(fold(path)))


def _is_meant(note: Note, item: Item, plan: Plan, settings: TaskSettings) -> bool:
    """Whether an item of any other note is meant as a task, and is not just part of a checklist."""
    is_marked = settings.has_plugin and bool(settings.global_filter or any(plan))
    return is_marked or item.has_keyword or is_board(note)
