"""The order in which memory loads when not all of it fits: by worth, and not by age alone."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from ..index.queries import Index
from ..markdown.note import BLOCK_ID
from ..markdown.resolver import name_of
from ..model.entry import Entry, Task
from ..model.kinds import PINNED, strip_lead
from ..patterns import regex

DUE_SOON_DAYS = 7
STALE_DAYS = 90

_HALF_LIFE_DAYS = 60
_USUAL_LENGTH = 80  # characters. A longer entry takes the room of several
_RULE = regex(
    r"\b(?:never|always|niemals|nie|immer|jamais|toujours|nunca|siempre|sempre|nooit|altijd"
    r"|nigdy|zawsze|никогда|всегда|нельзя)\b|永远|永不|绝不|禁止|严禁|始终|一律|必ず|絶対|常に|절대|항상"
)
_WEAK_RULE = regex(
    r"\b(?:must|mustn.t|shall|do not|don.t|only|every|avoid|forbidden|rule|policy|convention"
    r"|muss|müssen|doit|debe|deve|должн\w*)\b|必须|不要|不得|반드시"
)
_REASON = regex(
    r"\b(?:why|reason|rationale)[*_]*:|\b(?:because|so that|otherwise|turns out|root cause|weil"
    r"|parce qu|porque|потому что)|因为|原因|なぜなら|때문"
)
_MOST_DUE = 10  # tasks with which one other note may lead
_HIGH = 2  # the priority from which a task never goes stale


class Backlog(NamedTuple):
    """Open tasks, each list in the order that it loads."""

    due: list[Task]  # lately overdue, due within a week, or scheduled for today or lately
    current: list[Task]
    stale: list[Task]


def by_worth(index: Index, entries: Iterable[Entry], today: date) -> list[Entry]:
    """The entries, the one that is most worth its room first."""
    entries = sorted(entries, key=lambda one: (one.date, one.path, -one.line), reverse=True)
    links = _links_to(index, entries)
    worths = {one.key: _worth(one, today) + 0.7 * min(links[one.key], 3) for one in entries}
    places = Counter[str]()
    for one in sorted(entries, key=lambda one: -worths[one.key]):
        worths[one.key] -= 0.15 * max(places[one.path] - 5, 0)  # no one note starves the others
        places[one.path] += 1
    return sorted(entries, key=lambda one: -worths[one.key])


def backlog(index: Index, tasks: list[Task], today: date) -> Backlog:
    """Open tasks, sorted. One is stale if it is old, and nobody planned, pinned or flagged it."""
    now, old = str(today), str(today - timedelta(STALE_DAYS))
    book = Backlog([], [], [])
    for task in sorted(tasks, key=lambda task: task.date, reverse=True):
        is_kept = task.due or task.priority >= _HIGH or PINNED.search(task.text)
        if pressing_on(task, today):
            book.due.append(task)
        elif is_kept or max(task.date, task.last_planned) >= old:
            book.current.append(task)
        else:
            book.stale.append(task)

    files = map(index.file, {task.path for task in tasks} - index.daily_paths())
    elsewhere = {file.path for file in files if file and file.role == "note"}

    def rank(task: Task) -> tuple[bool, bool, int, str]:
        can_wait = task.start > now or ("" < task.due < old and task.priority < _HIGH)
        is_aside = task.path in elsewhere and task.priority < _HIGH and not task.projects
        return can_wait, is_aside, -task.priority, task.due or task.scheduled or "~"

    book.due.sort(key=lambda task: (pressing_on(task, today), -task.priority))
    places, due = Counter[str](), list[Task]()
    for task in book.due:  # no board or long list starves the days
        places[task.path] += task.path in elsewhere
        (due if places[task.path] <= _MOST_DUE else book.current).append(task)
    book.current.sort(key=rank)
    book.stale.sort(key=lambda x: -x.priority)
    return book._replace(due=due)


def pressing_on(task: Task, today: date) -> str:
    """The day that makes a task pressing: due within a week, or scheduled and come.

    One that was missed long ago is not, or a vault's leftovers would crowd out what is at hand.
    """
    old, soon = str(today - timedelta(STALE_DAYS)), str(today + timedelta(DUE_SOON_DAYS))
    days = [(task.due, soon), (task.scheduled, str(today))]
    return min((day for day, last in days if old <= day <= last), default="")


@lru_cache(maxsize=8192)
def _worth(entry: Entry, today: date) -> float:
    """Points for a lasting rule, a reason, holding everywhere, brevity and being recent."""
    text = strip_lead(entry.text).lower()
    statement = text.partition("\n")[0][:200]
    rule = _RULE.search(statement)
    worth = (
        (4.5 if rule.start() < 15 else 3.5) if rule else 1.2 * bool(_WEAK_RULE.search(statement))
    )
    worth += 10 * entry.is_pinned + bool(_REASON.search(text)) + 0.5 * (not entry.projects)
    worth -= math.log(min(max(len(text) / _USUAL_LENGTH, 1), 5))
    if entry.is_undated:  # a file's time says nothing of when this was written
        return worth - 1
    age = max((today - date.fromisoformat(entry.date)).days, 0)
    return float(worth + 2 * 0.5 ** (age / _HALF_LIFE_DAYS))


def _links_to(index: Index, entries: list[Entry]) -> Counter[tuple[str, int]]:
    """How many typed links lead to each entry's block id or, outside the days, to its note."""
    days = index.daily_paths()
    anchors = {
        one.key: found[1].lower()
        if (found := "^" in one.text and BLOCK_ID.search(one.text))
        else ""
        for one in entries
    }
    linkable = {key: one for key, one in anchors.items() if one or key[0] not in days}
    targets = Counter(
        (name, target.partition("#^")[2].lower())
        for name, target in index.typed_targets({name_of(path) for path, _ in linkable})
    )
    return Counter(
        {
            (path, line): (targets[name_of(path), anchor] if anchor else 0)
            + (path not in days and targets[name_of(path), ""] > 0)
            for (path, line), anchor in linkable.items()
        }
    )
