"""Finishes or cancels the tasks that a caller names."""

from collections.abc import Sequence

from ..errors import InputError, NotFoundError, RefusedError
from ..index.queries import Index
from ..markdown.note import Note
from ..markdown.text import line_end, shorten, splice
from ..model.calls import Call, call
from ..model.entry import ANY_TIME, Entry, Task, in_scope
from ..model.parsing.parser import as_indexed
from ..model.tasks.closing import Closing
from ..model.tasks.finding import find_items
from ..vault.draft import Draft
from .matching import MAX_BATCH, matching, pick
from .projects.project import ALL, list_projects
from .tasks import ledger

_MAX_LINES = 5


def finish(
    draft: Draft, index: Index, names: Sequence[str], cancelled: bool, project: str | None
) -> str:
    """Tick tasks of the project in scope, or of no project: all that are named, or none."""
    if not 0 < len(names) <= MAX_BATCH:
        raise InputError(f"Name 1 to {MAX_BATCH} tasks, each by a piece of its text.")
    lines = []
    tasks = dict.fromkeys(_named(index, names, one, cancelled, project) for one in names)
    lines_to_tick = {line for task in tasks for line in _open_lines(index, task)}
    still_open = sorted(lines_to_tick, reverse=True)  # so that no line moves before its turn
    remarks = {task: close(draft, task, cancelled) for task in still_open}
    for task in tasks:
        if task.status == "open":
            place = task.path + (f", for {task.projects}" if task.projects else "")
            verb = "Cancelled" if cancelled else "Done"
            lines += [f"{verb}, in {place}: {shorten(task.title, 300)}", *remarks[task]]
        else:
            lines.append(f"That task is already {task.status}, in {task.path}.")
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


def _open_lines(index: Index, task: Task) -> list[Task]:
    """An open task, and the lines on which it stands again in the same day."""
    earlier = [] if task.recurs else ledger(index).copies.get(task.key, [])[-_MAX_LINES:-1]
    return [task, *(one for one in earlier if one.path == task.path)] * (task.status == "open")


def _named(
    index: Index, names: Sequence[str], words: str, cancelled: bool, project: str | None
) -> Task:
    """The task in scope that some words name: an open one, or else a closed one."""

    def retry(better: str, project: str | None = project) -> Call:
        task = [better if one == words else one for one in names] if names[1:] else better
        return call("finish_task", task=task, cancelled=cancelled or None, project=project)

    tasks = ledger(index).current
    own = [task for task in tasks if in_scope(task.projects, project)]
    still_open = [task for task in own if task.status == "open"]
    if not matching(still_open, words):
        if matching(unlisted := _unlisted(index, words, project), words):
            return pick(unlisted, words, "open task", retry)
        if others := matching([task for task in tasks if task.status == "open"], words):
            owner = others[0].projects.split()[0]
            is_saved = any(one.key == owner for one in list_projects(index.vault))
            raise RefusedError(
                f"That task belongs to {owner}, and not to {project}. To finish it all the same: "
                f"{retry(words, owner if is_saved else ALL)}"
            )
        if closed := matching(own, words):  # one that was done many times is still one
            latest = {(one.projects, one.title): one for one in closed}
            return pick(list(latest.values()), words, "closed task", retry)
    return pick(still_open, words, "open task", retry)


def _unlisted(index: Index, words: str, project: str | None) -> list[Task]:
    """What can be ticked besides: the routine at hand, and a checklist's item by its whole name."""
    book, periods = ledger(index, ANY_TIME, checklists=True), index.vault.periods
    today, first, days = periods.today(), periods.week(periods.today()).start, index.daily_paths()
    routine = [x for x in book.routine if x.date == str(today if x.path in days else first)]
    if matching(ledger(index).current, words, exactly=True):  # a call that is sent again
        return routine
    items = [x for x in book.current if x.status == "open" and in_scope(x.projects, project)]
    return routine + matching(items, words, exactly=True)
