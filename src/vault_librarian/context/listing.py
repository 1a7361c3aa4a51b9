"""What `search` lists where nothing has to be ranked: by filters alone, or a period's work.

Every search loads this, so what only a listing needs is imported late.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Literal

from ..errors import InputError
from ..index.filters import Filters
from ..index.queries import Index
from ..model.entry import ABOUT, ANY_TIME, Entry, Task, in_scope
from ..model.kinds import Kind
from ..model.words import terms_of
from ..periods.dates import MONTHS
from ..periods.locales import WEEKDAYS
from ..search.query import Query
from ..vault.periods import Periods

Sort = Literal["relevance", "newest", "oldest"]

# The words of a question that asks for all of a period, and for no subject within it.
_OF_ANY_PERIOD = f"""{MONTHS} {" ".join(WEEKDAYS)} jan feb mar apr jun jul aug sep sept oct nov dec
    today yesterday day week month year last past ago since during between until one two three
    four five six few st nd rd th happen happened work worked done finish finished accomplish
    achieve go going went busy activity progress summary summarise summarize recap overview review
    complete change task item over within through up new far recent previous
    show tell list give everything note wrote write log"""
_CHINESE = "今昨天本上这个周月去年日号我们都做干完成了过些什么啥事情哪工作发生总结"
_OF_A_KIND: dict[Kind, str] = {
    "decision": "decide decision made make",
    "discovery": "learn learnt discover discovery lesson",
}


def listing(index: Index, filters: Filters, sort: Sort | None) -> Iterable[Entry]:
    """Entries by kind, status or pin, or else notes. By default the newest that hold come first."""
    if not (filters.kind or filters.status or filters.is_for_pins):
        return _notes(index, filters, sort)
    today = date.fromisoformat(filters.until) if filters.until else index.vault.periods.today()
    if filters.status in ("open", "done", "cancelled"):
        return _tasks(index, filters, sort, today)
    entries = _entries(index, filters)
    if sort == "relevance":
        from ..memory.priority import by_worth

        return by_worth(index, entries, today)
    entries.sort(key=lambda one: (sort or one.holds, not one.is_undated))
    return entries if sort == "oldest" else entries[::-1]


def work_in_period(index: Index, query: Query, filters: Filters) -> list[Entry] | None:
    """A period's entries and finished tasks in order, if the query asks for those and no more."""
    rest = {term for term in query.terms if not term.lstrip("w")[:1].isdigit()}
    rest -= _terms(_OF_ANY_PERIOD)
    rest -= {term for term in rest if not term.isascii() and set(term) <= set(_CHINESE)}
    kind = next((kind for kind, words in _OF_A_KIND.items() if rest & _terms(words)), None)
    rest -= _terms(_OF_A_KIND[kind] if kind else "")
    if rest or query.phrases or (query.literal and query.terms):
        return None
    by_filters = filters.since and (filters.since, filters.until or ANY_TIME)
    if not (span := span_of(index.vault.periods, query.text) or by_filters):
        return None
    from ..memory.boilerplate import is_boilerplate
    from ..memory.tasks import ledger

    since, until = max(span[0], filters.since or ""), min(span[1], filters.until or ANY_TIME)
    filters = filters._replace(kind=filters.kind or kind, since=since, until=until)
    days = {file.path for file in index.files_dated("daily", since, until)}
    work = [one for one in _entries(index, filters) if one.path in days or one.kind != "note"]
    work = [one for one in work if not (one.is_undated or is_boilerplate(index, one))]
    if filters == Filters(filters.project, since=since, until=until):
        work += [
            _as_entry(task)._replace(date=task.finished or "")
            for task in ledger(index).current
            if task.status == "done" and since <= (task.finished or "") <= until
            if task.path not in days and in_scope(task.projects, filters.project)
        ]
    return sorted(work, key=lambda one: one.date)


def span_of(periods: Periods, text: str) -> tuple[str, str] | None:
    """The first and last day of the period that a text names. A bare month is the latest such."""
    query, today = Query.parse(text), periods.today()
    spans = query.dates(periods, [today.year])
    if spans and min(spans)[0] > today:
        spans = query.dates(periods, [today.year - 1])
    return (str(min(spans)[0]), str(max(last for _, last in spans))) if spans else None


def bound(periods: Periods, day: str | date | None, side: Literal[0, 1]) -> str | None:
    """A date for `since` or `until`: the day itself, or that side of a period such as last week."""
    if not day:
        return None
    with suppress(InputError):
        return str(periods.parse_day(day))
    if re.fullmatch(r"[12]\d{3}", str(day)):
        return (f"{day}-01-01", f"{day}-12-31")[side]
    for lead in ("", "in ", "on ", "past "):  # as in March, Monday and 7 days
        if span := span_of(periods, f"{lead}{day}"):
            return span[side]
    return str(periods.parse_day(day))


@cache
def _terms(words: str) -> frozenset[str]:
    return frozenset(terms_of(words).split())


def _entries(index: Index, filters: Filters) -> list[Entry]:
    """The entries that pass the filters, less outdated copies of tasks."""
    from ..generated.views import current
    from ..memory.tasks import ledger

    found = index.entries_matching(filters)
    found = [one for one in found if not (one.is_prose and filters.project)]
    return list(ledger(index, ANY_TIME, True).up_to_date(current(index, found), filters.project))


def _tasks(index: Index, filters: Filters, sort: Sort | None, today: date) -> list[Entry]:
    """The tasks with a status, each once, as `tasks` has them. Checklists are not among them."""
    from ..memory.tasks import for_project, ledger

    book = ledger(index, filters.until or ANY_TIME)
    tasks = book.open() if filters.status == "open" else book.current
    tasks = [task for task in tasks if task.status == filters.status]
    tasks = [task for task in tasks if in_scope(task.projects, filters.project)]
    of_holders = filters._replace(project=None, kind=filters.kind or "task", status=None)
    if of_holders != Filters(kind="task"):
        keys = {one.key for one in index.entries_matching(of_holders)}
        tasks = [task for task in tasks if (task.path, task.entry_line) in keys]
    if sort == "relevance":
        from ..memory.priority import backlog

        tasks = [task for group in backlog(index, tasks, today) for task in group]
    elif sort != "oldest":
        tasks.reverse()
    return [_as_entry(for_project(task, filters.project)) for task in tasks]


def _as_entry(task: Task) -> Entry:
    entry = Entry(task.path, task.line, task.text, task.last_line, kind="task", status=task.status)
    return entry._replace(heading=task.under, date=task.date, projects=task.projects)


def _notes(index: Index, filters: Filters, sort: Sort | None) -> Iterable[Entry]:
    """Each note as its first entry in scope, by default newest first."""
    from ..memory.tasks import ledger

    for path, day in index.notes_matching(filters, sort or "newest"):
        entries = ledger(index).up_to_date(index.entries_in(path), filters.project)
        yield next(entries, Entry(path, ABOUT, ""))._replace(date=day, heading="")
