"""What a week's summary, and any prose about it, is made from."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from ..index.database import memoized
from ..index.queries import Index, Talk
from ..markdown.text import fold
from ..memory.daily import content_of_days
from ..memory.tasks import ledger
from ..model.entry import TRAIL, Entry, Task
from ..model.headings import kind_of_heading
from ..vault.periods import Week, is_in_calendar
from .lists import closed_on, in_steady_order, steady_order

_MAX_OLDER_TASKS = 5
_MAX_TALKS = 25


class WeekNotes(NamedTuple):
    week: Week
    entries: list[Entry]
    completed: list[Task]
    outstanding: list[Task]  # still open now, so that an old summary never shows a closed one
    has_more_outstanding: bool
    talks: list[Talk]  # the longest conversations, each on its first day of the week
    has_more_talks: bool

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.completed or self.talks)

    @property
    def sources(self) -> dict[str, str]:
        """The date of each note drawn on, by path, oldest first."""
        used: list[Entry | Task] = [*self.completed, *self.outstanding, *reversed(self.entries)]
        dates = {one.path: one.date for one in used} | {one.path: one.day for one in self.talks}
        return dict(sorted(dates.items(), key=lambda source: source[::-1]))


@memoized
def notes_of(index: Index, week: Week) -> WeekNotes:
    first, last = str(week.start), str(week.end)
    entries = [*content_of_days(index, first, last), *_filed_away(index, week)]
    older = [task for since, task in _open_in_days(index) if since < first]
    own = [task for since, task in _open_in_days(index) if first <= since <= last]
    prompts, talks = Counter[str](), dict[str, Talk]()
    for talk in index.talks(first, last):
        prompts[talk.path] += talk.prompts
        talks[talk.path] = talk
    longest = (talks[path] for path, _ in prompts.most_common(_MAX_TALKS))
    return WeekNotes(
        week,
        sorted(entries, key=steady_order),
        completed_by_week(index).get(week, []),
        older[-_MAX_OLDER_TASKS:] + own,
        len(older) > _MAX_OLDER_TASKS,
        sorted(longest, key=lambda talk: talk.last_prompt),
        len(talks) > _MAX_TALKS,
    )


@memoized
def weekly_path(index: Index, week: Week) -> str:
    """The path of a week's note, wherever it is filed, or else where it would go."""
    usual = index.vault.periods.week_path(week)
    found = [file.path for file in index.files_dated("weekly", str(week.start), str(week.start))]
    return found[0] if found and usual not in found else usual


@memoized
def completed_by_week(index: Index) -> dict[Week, list[Task]]:
    """Tasks by the week they were finished in, which outside a daily note they have to state.

    What was done several times in a week is there once.
    """
    weeks: dict[Week, dict[tuple[str, str], Task]] = defaultdict(dict)
    done = [task for task in ledger(index).current if task.status == "done"]
    done = in_steady_order(index, (one._replace(finished=closed_on(index, one)) for one in done))
    for task in sorted(done, key=lambda task: task.finished or task.date):
        stated = task.finished or (task.date if task.path in index.daily_paths() else "")
        with suppress(ValueError):  # it has none, or one was typed that is no date
            if is_in_calendar(day := date.fromisoformat(stated)):
                weeks[index.vault.periods.week(day)].setdefault(
                    (task.projects, fold(task.title)), task
                )
    return {week: list(tasks.values()) for week, tasks in weeks.items()}


def _filed_away(index: Index, week: Week) -> Iterator[Entry]:
    """The entries of days that the summary links to, and that have left the daily folder."""
    periods, path = index.vault.periods, weekly_path(index, week)
    targets = {link.target for link in index.links(sources=[path]) if link.is_generated}
    for source in {index.names.resolve(one, path) for one in targets} - index.daily_paths():
        if not source or not (file := index.file(source)) or file.role == "conversation":
            continue
        name = posixpath.join(periods.settings.daily_folder, posixpath.basename(source))
        if (day := periods.day_of(name)) and periods.week(day) == week:
            for entry in index.entries_in(source):  # which is material there, and has no kind
                kind = kind_of_heading(
                    entry.heading.rpartition(TRAIL)[2], periods.settings.headings
                )
                is_sorted = entry.kind == "note" and kind in ("decision", "discovery")
                yield entry._replace(date=str(day), kind=kind if kind and is_sorted else entry.kind)


@memoized
def _open_in_days(index: Index) -> list[tuple[str, Task]]:
    """The open tasks of daily notes, each after the day on which it first appeared."""
    book = ledger(index)
    return [
        (book.since[task.key], task)
        for task in sorted(book.open(), key=steady_order)
        if task.path in index.daily_paths()
    ]
