"""Finishes or cancels the tasks that a caller names."""

from collections.abc import Sequence
from datetime import timedelta

from ..errors import ConflictError, InputError, NotFoundError, RefusedError
from ..index.queries import Index
from ..markdown.note import Note
from ..markdown.text import line_end, shorten, splice
from ..model.calls import Call, call
from ..model.entry import ANY_TIME, Entry, Task, in_scope
from ..model.parsing.parser import as_indexed
from ..model.tasks.closing import Closing
from ..model.tasks.finding import find_items
from ..vault.draft import Draft
from .matching import MAX_BATCH, MAX_OFFERED, PLACE, fitting_better, matching, name_among, pick
from .projects.project import ALL, list_projects
from .tasks import ledger

_MAX_LINES = 5


def finish(
    draft: Draft, index: Index, names: Sequence[str], cancelled: bool, project: str | None
) -> str:
    """Tick tasks of the project in scope, or of no project: all that are named, or none."""
    if not 0 < len(names) <= MAX_BATCH:
        raise InputError(f"Name 1 to {MAX_BATCH} tasks, each by some of its words.")
    lines = []
    tasks = {_named(index, names, one, cancelled, project): one for one in names}
    lines_to_tick = {line for task in tasks for line in _open_lines(index, task)}
    still_open = sorted(lines_to_tick, reverse=True)  # so that no line moves before its turn
    remarks = {task: close(draft, task, cancelled) for task in still_open}
    for task, words in tasks.items():
        if task.status == "open":
            place = task.path + (f", for {task.projects}" if task.projects else "")
            verb = "Cancelled" if cancelled else "Done"
            lines += [f"{verb}, in {place}: {shorten(task.title, 300)}", *remarks[task]]
        else:
            lines.append(_already(task))
            others = [one for one in ledger(index).open(project) if one not in tasks]
            for one in (found := matching(others, words))[-MAX_OFFERED:]:
                name = name_among(found, one)
                again = call("finish_task", task=name, cancelled=cancelled or None, project=project)
                lines.append(f"If you mean this one, which is open: {again}")
    return "\n".join(lines)


def close(draft: Draft, task: Task | Entry, cancelled: bool) -> list[str]:
    """Tick or cancel a task where it stands, and return what else that did."""
    settings, periods, remarks = draft.vault.settings.tasks, draft.vault.periods, list[str]()
    now = periods.now().replace(tzinfo=None)
    closing = Closing("cancelled" if cancelled else "done", settings, now, periods.today())
    first_line = task.text.partition("\n")[0].rstrip()

    def tick(saved: str) -> str:
        note = Note(saved)
        items = [item for item in find_items(note, settings) if item.status == "open"]
        for item in sorted(items, key=lambda item: abs(note.line_at(item.box.start) - task.line)):
            if as_indexed(note, item.box.start, line_end(note.text, item.box.start)) == first_line:
                splices, remarks[:] = closing.of(note, item, periods.day_of(task.path))
                return splice(saved, splices)
        raise NotFoundError(f"The task has just changed in {task.path}. Try again.")

    draft.edit(task.path, tick)
    return remarks


def _already(task: Task) -> str:
    return f"That task is already {task.status}, in {task.path}: {shorten(task.title, 300)}"


def _open_lines(index: Index, task: Task) -> list[Task]:
    """An open task, and the lines on which it stands again in the same day."""
    earlier = [] if task.recurs else ledger(index).copies.get(task.key, [])[-_MAX_LINES:-1]
    return [task, *(one for one in earlier if one.path == task.path)] * (task.status == "open")


def _named(
    index: Index, names: Sequence[str], words: str, cancelled: bool, project: str | None
) -> Task:
    """The task in scope that some words name: an open one, unless a closed one fits better.

    The call is a retry if that was closed since yesterday, or is named by its place. Otherwise
    either may be meant.
    """

    def retry(better: str, project: str | None = project) -> Call:
        task = [better if one == words else one for one in names] if names[1:] else better
        return call("finish_task", task=task, cancelled=cancelled or None, project=project)

    tasks = ledger(index).current
    own = [task for task in tasks if in_scope(task.projects, project)]
    still_open = [task for task in own if task.status == "open"]
    found = exact = matching(still_open, words, exactly=True)
    if not exact:
        routine = _routine(index)
        found = matching(routine, words, exactly=True) or matching(still_open, words)
        found = found or matching(routine, words) or _checklist_items(index, words, project)
    others = [] if found else matching([task for task in tasks if task.status == "open"], words)
    closed = [task for task in own if task.status != "open"]
    since = (
        "" if PLACE.fullmatch(words.strip()) else str(index.vault.periods.today() - timedelta(1))
    )
    better = fitting_better(closed, found, words)
    if retried := [task for task in better if (task.finished or task.date) >= since]:
        return retried[-1]
    if others and not fitting_better(closed, others, words):
        owner = others[0].projects.split()[0]
        is_saved = any(one.key == owner for one in list_projects(index.vault))
        raise RefusedError(
            f"That task belongs to {owner}, and not to {project}. To finish it all the same: "
            f"{retry(words, owner if is_saved else ALL)}"
        )
    if better and found and not exact:
        calls = [f"- {retry(name_among(found, one))}" for one in found[-MAX_OFFERED:]]
        advice = "Nothing was written. If you mean one of these, which are open:"
        raise ConflictError("\n".join([_already(better[-1]), advice, *calls]))
    if better and not found:
        latest = {(one.projects, one.title): one for one in better}  # done many times is still one
        return pick(list(latest.values()), words, "closed task", retry)
    return pick(found or still_open, words, "open task", retry)


def _routine(index: Index) -> list[Task]:
    """What the templates have put in this day and week, and is yet to be ticked."""
    book, periods = ledger(index, ANY_TIME, checklists=True), index.vault.periods
    today, first, days = periods.today(), periods.week(periods.today()).start, index.daily_paths()
    return [x for x in book.routine if x.date == str(today if x.path in days else first)]


def _checklist_items(index: Index, words: str, project: str | None) -> list[Task]:
    """The open items of checklists that have just these words, if no task has."""
    if matching(ledger(index).current, words, exactly=True):  # a call that is sent again
        return []
    book = ledger(index, ANY_TIME, checklists=True)
    items = [x for x in book.current if x.status == "open" and in_scope(x.projects, project)]
    return matching(items, words, exactly=True)
