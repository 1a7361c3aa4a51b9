"""Tasks. Each lives where it was written, and copies made from day to day count once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from operator import attrgetter

from ..index.database import memoized
from ..index.queries import Index
from ..model.entry import (
    ANY_TIME,
    OMITTED,
    Entry,
    Task,
    in_scope,
    tagged_projects,
)
from ..model.marks import original_of
from ..patterns import regex
from ..vault.periods import Periods
from .boilerplate import is_routine

_LINE = attrgetter("line")
_DAYS = attrgetter("due", "scheduled")
_BOX = regex(r"\[.\](?=\s|$)")
_FORWARDED = ">"


class Ledger:
    """The tasks as they stand: the newest copy of each, oldest first."""

    def __init__(self, copies: dict[str, list[Task]], routine: list[Task]) -> None:
        self.copies = copies  # every line of each task, oldest first, by key
        self.routine = routine  # what a template put in a day, and nobody ticked
        self.current: list[Task] = []
        self.outdated: dict[str, list[Task]] = defaultdict(list)  # the older copies, by path

    @cached_property
    def since(self) -> dict[str, str]:
        """The date of each task's first copy, by key."""
        return {key: copies[0].date for key, copies in self.copies.items()}

    def open(self, project: str | None = None) -> list[Task]:
        """The open tasks. One that stands within another open task is part of that one."""
        found: list[Task] = []
        for task in self.current:
            if task.status == "open" and in_scope(task.projects, project):
                above = found[-1] if found else task
                if above.path == task.path and above.line < task.line <= above.last_line:
                    found[-1] = _with_plan_of(above, task)
                else:
                    found.append(task)
        return found

    def up_to_date(self, entries: Iterable[Entry], project: str | None) -> Iterator[Entry]:
        """The entries in scope, with outdated task copies and other projects' lines omitted."""
        for entry in entries:
            text = self.omit_outdated(entry.path, entry.line, entry.last_line, entry.text)
            if project and " " in entry.projects:
                text = _omit_other_projects(text, project)
            if in_scope(entry.projects, project) and text.strip(f"{OMITTED} \n"):
                yield entry if text is entry.text else entry._replace(text=text)

    def omit_outdated(self, path: str, line: int, last_line: int, text: str) -> str:
        """Some lines of a note, with the task copies omitted that a newer one replaces."""
        copies = self.outdated.get(path, [])
        first, last = (bisect_left(copies, at, key=_LINE) for at in (line, last_line + 1))
        if first == last:
            return text
        rest, kept = f"\n{text}\n", ""
        for copy in copies[first:last]:
            before, found, after = rest.partition(f"\n{copy.text}\n")
            if found:
                kept, rest = kept + before + OMITTED * (len(found) - 1), f"\n{after}"
        return (kept + rest)[1:-1]


def ledger(index: Index, until: str = ANY_TIME, checklists: bool = False) -> Ledger:
    """The tasks up to a day. With `checklists`, every other checkbox is one too."""
    return _ledger(index, until, checklists)


@memoized
def _ledger(index: Index, until: str, checklists: bool) -> Ledger:
    written, routine, copies = index.tasks(until, checklists), [], {}
    alike = defaultdict[str, list[Task]](list)
    periodic = index.daily_paths() | {file.path for file in index.files("weekly")}
    for task in written:
        if task.status == "open" and task.path in periodic and is_routine(index, task):
            routine.append(task)
        else:
            alike[task.key].append(task)
    for key, lines in alike.items():
        for n, own in enumerate(_told_apart(lines, index.vault.periods) if lines[1:] else [lines]):
            copies[f"{key}|{n}" if n else key] = own
    marked = list(_ticked_in_lists(index, written, until))
    by_line = {line: own for own in copies.values() for line in own} if marked else {}
    for source, ticked in marked:
        last = by_line.get(source, [ticked])[-1]
        if last.status == "open" and last.date <= (ticked.finished or ""):
            by_line[source].append(ticked)
    book = Ledger(copies, routine)
    outdated = [one for own in copies.values() for one in own[:-1]]
    outdated += [one for one in routine if one.line == one.last_line]
    for older in sorted(outdated, key=_LINE):
        book.outdated[older.path].append(older)
    for key, (*earlier, task) in copies.items():
        text = book.omit_outdated(task.path, task.line + 1, task.last_line, task.text)
        if earlier or text != task.text:
            text = _with_remarks(text.replace(OMITTED, ""), earlier)
            task = task._replace(text=text, finished=_finished(task, earlier))
        book.current.append(task if key == task.key else task._replace(key=key))
    book.current.sort(key=lambda task: (task.date, task.path, task.line))
    return book


def _told_apart(alike: list[Task], periods: Periods) -> list[list[Task]]:
    """Lines with the same words, oldest first, as the copies of each task that they come to."""
    tasks: list[list[Task]] = []
    by_day: dict[str, list[Task]] = {}
    days: dict[Task, str] = {}  # the day that each task is planned for, by its first copy
    for line in alike:
        day = line.due or (line.last_planned if line.recurs else "")
        for copies in filter(None, [by_day.get(day), *tasks[-1:]]):
            is_moved = day and days.get(copies[0], day) != day and copies[-1].mark != _FORWARDED
            if not is_moved and _is_copy(line, copies, periods):
                copies.append(line)
                break
        else:
            tasks.append(copies := [line])
        if day:
            by_day[day], days[copies[0]] = copies, day
    return tasks


def _is_copy(line: Task, copies: list[Task], periods: Periods) -> bool:
    """Whether a line carries a task on, and does not stand for doing the same thing again."""
    last = copies[-1]
    if last.status == "open":  # but the next occurrence stands beside the one that was done
        return not (line.recurs and line.path == last.path and line.status != "open")
    if line.status != last.status:
        return False
    ticked = copies[bisect_left(copies, True, key=lambda one: one.status != "open")]
    if line.finished or line.date == last.date:
        return line.finished in (None, last.finished or ticked.finished or ticked.date)
    # Whoever carried it on while it was open may well copy the ticked line too, for some days.
    week = periods.week(date.fromisoformat(ticked.date))
    return copies[0].status == "open" and line.date <= str(week.end)


def _with_plan_of(task: Task, step: Task) -> Task:
    """A task that is as pressing as a step within it."""
    due, scheduled = (
        min(filter(None, x), default="") for x in zip(_DAYS(task), _DAYS(step), strict=True)
    )
    return task._replace(
        due=due, scheduled=scheduled, priority=max(task.priority, step.priority or task.priority)
    )


def _ticked_in_lists(index: Index, tasks: list[Task], until: str) -> Iterator[tuple[Task, Task]]:
    """Each task whose line in a generated list was ticked or struck, and then as if it had been.

    One that recurs stays open if ticked, since nothing would write its next occurrence.
    """
    for source, day, mark in index.marks():
        status = index.vault.settings.tasks.symbol(mark.box or " ").status
        task = original_of(mark, (one for one in tasks if one.path == source))
        if task and status == "open" and mark.words.count("~~") > task.title.count("~~"):
            status = "cancelled"
        closing = ("cancelled",) if task and task.recurs else ("cancelled", "done")
        if task and status in closing and day <= until:
            text = _BOX.sub("[-]" if status == "cancelled" else "[x]", task.text, count=1)
            finished = mark.finished or max(day, task.date)  # a week's note has its first day
            yield task, task._replace(text=text, status=status, finished=finished)


def for_project(task: Task, project: str | None) -> Task:
    """The task without the children that are tagged only for other projects."""
    text = _omit_other_projects(task.text, project) if project else task.text
    return task._replace(text=text.replace(OMITTED, ""))


def _omit_other_projects(text: str, project: str) -> str:
    """An entry of several projects, with the children omitted that are tagged only for others."""
    kept, *rest = text.split("\n")
    omitted_at = None
    for line in rest:
        indent = len(line) - len(line.lstrip())
        if omitted_at is None or (line.strip() and indent <= omitted_at):
            omitted_at = None if in_scope(tagged_projects(line), project) else indent
        kept += f"\n{line}" if omitted_at is None else OMITTED * (len(line) + 1)
    return kept


def _with_remarks(text: str, earlier: Iterable[Task]) -> str:
    """A task's text, with the sub-bullets of its earlier copies that were not copied along."""
    lines = text.split("\n")
    seen = {line.strip() for line in lines}
    for line in (line for task in earlier for line in task.text.split("\n")[1:]):
        if line.strip() not in seen and not _BOX.search(line):
            seen.add(line.strip())
            lines.append(line)
    return "\n".join(lines)


def _finished(task: Task, earlier: list[Task]) -> str | None:
    """The day a task was closed: the one it states, or the first whose copy shows it closed."""
    first = task
    for copy in reversed(earlier):
        if copy.status != task.status:
            break
        first = copy
    return None if task.status == "open" else task.finished or first.finished or first.date
