"""Daily notes: which days have content, the latest handoff, and the note to write a day in."""

import os
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from ..errors import NotFoundError, RefusedError
from ..index.queries import Index
from ..model.calls import tool
from ..model.entry import Entry, in_scope
from ..model.headings import HEADINGS, heading_for
from ..model.regions import CARRIED, MARKER
from ..patterns import regex
from ..vault.layout.found import DAILY_FOLDER
from .boilerplate import is_boilerplate
from .tasks import ledger

if TYPE_CHECKING:
    from ..vault.draft import Draft

_HABIT = 3  # days that show how the owner's start
_TIMED = regex(r"[-*+] (\d\d:\d\d) ")


def content_of_days(index: Index, first: str, last: str) -> list[Entry]:
    """The entries of some days, less what their template put there."""
    entries = index.entries_of_days(first, last)
    return [entry for entry in entries if not is_boilerplate(index, entry)]


def days_with_content(
    index: Index, until: str, project: str | None
) -> Iterator[tuple[str, list[Entry]]]:
    """Each day and its entries in scope, newest first."""
    for day in index.days("daily", until):
        if entries := sorted(
            ledger(index, until).up_to_date(content_of_days(index, day, day), project)
        ):
            yield day, entries


def latest_handoff(index: Index, until: str, project: str | None) -> list[Entry]:
    """The last handoff: one entry that starts with its time, or several typed by hand."""
    found = [
        entry
        for entry in index.entries_of_kind("handoff")
        if entry.date <= until and in_scope(entry.projects, project)
        if not entry.status and not is_boilerplate(index, entry)
    ]
    found.sort(key=lambda entry: not entry.is_undated)  # a file's time never outranks a date
    if not found:
        return []
    last = found[-1]
    if not time_of(last):
        place = last.path, last.section_line
        beside = takewhile(lambda one: (one.path, one.section_line) == place, reversed(found))
        return list(takewhile(lambda one: not time_of(one), beside))[::-1]
    if not index.vault.settings.git_commit:
        return [last]
    # A merge orders a day's handoffs by machine, and not by time.
    timed = [one for one in reversed(found) if one.path == last.path and time_of(one)]
    return [max(timed, key=lambda one: minutes_into_day(index, time_of(one)))]


def time_of(handoff: Entry) -> str:
    """The `HH:MM` that a handoff starts with, or an empty string."""
    return timed[1] if (timed := _TIMED.match(handoff.text)) else ""


def minutes_into_day(index: Index, time: str) -> int:
    """How long after `day_starts` an `HH:MM` is, so that the small hours come last. None is 0."""
    start = index.vault.settings.day_starts.seconds // 60
    return (int(time[:2]) * 60 + int(time[3:]) - start) % (24 * 60) if time else 0


def daily_note(draft: "Draft", index: Callable[[], Index], day: date) -> str:
    """The path of a day's note, which is made if need be. Only that needs the index."""
    path = draft.vault.periods.day_path(day)
    try:
        if draft.read(path) is not None:
            return path
    except NotFoundError:
        whose = "Today" if day == draft.vault.periods.today() else day
        raise RefusedError(
            f"{whose}'s note is private. Use {tool('write_note')} on another note."
        ) from None
    for file in index().files_dated("daily", str(day), str(day)):
        is_same = file.path.lower().endswith(os.path.basename(path).lower())
        if is_same or draft.vault.periods.is_day_alone(file.path):
            return file.path
    from ..rendering.templates import create_period, own_template

    if _starts_bare(index(), day) and not own_template(draft.vault, "daily"):
        return draft.create(path, "", is_scaffold=True)
    return create_period(draft, "daily", path, day, _values(index(), path, day))


def _starts_bare(index: Index, day: date) -> bool:
    """Whether the owner keeps days in a place of their own, and the latest lack our layout."""
    settings = index.vault.settings
    days = list(islice(index.days("daily", str(day)), _HABIT))
    if len(days) < _HABIT or (settings.daily_folder == DAILY_FOLDER and not settings.days_source):
        return False
    paths = [file.path for file in index.files_dated("daily", days[-1], days[0])]
    return not any("← " in link.raw for link in index.links(sources=paths))


def _values(index: Index, path: str, day: date) -> dict[str, object]:
    """The variables of a day's template. The write fills in its list of carried-over tasks."""
    periods, link = index.vault.periods, partial(index.names.link, source=path)
    after, week = day + timedelta(1), periods.week(day)
    before = next(iter(index.days("daily", str(day - timedelta(1)))), str(day - timedelta(1)))
    notes = [file.path for file in index.files_dated("daily", before, before)]
    previous = min(notes, key=len, default=periods.day_path(date.fromisoformat(before)))
    is_carrying = any(task.date < str(day) for task in ledger(index).open())
    return {
        "day": day,
        "week": week,
        "headings": {kind: heading_for(kind, index.vault.settings.headings) for kind in HEADINGS},
        "previous_link": link(previous, f"← {before}"),
        "next_link": link(periods.day_path(after), f"{after} →"),
        "week_link": link(periods.week_path(week), week.label),
        "carried_over": f"{MARKER}begin {CARRIED} -->\n\n{MARKER}end {CARRIED} -->" * is_carrying,
    }
