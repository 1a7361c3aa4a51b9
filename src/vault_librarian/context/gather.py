"""Collects everything that could go into a context, each part in order of value."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta, timezone
from itertools import accumulate, chain, islice

from .. import user
from ..errors import LibrarianError
from ..index.filters import Filters
from ..index.headings import as_listed, without_kind
from ..index.queries import Index
from ..markdown.note import Note
from ..markdown.text import shorten
from ..memory.daily import days_with_content, latest_handoff
from ..memory.decisions import pins, standing
from ..memory.priority import Backlog, backlog, by_worth
from ..memory.projects.overview import overview
from ..memory.projects.project import FILES, Project
from ..memory.tasks import Ledger, for_project, ledger
from ..model.asides import aside_of, missing_tags
from ..model.entry import ABOUT, ANY_TIME, Entry, Excerpt, Task, in_scope
from ..vault.settings import AGENTS
from . import conversations
from .blocks import without_bookkeeping
from .pack import Cost, Group, Key, Part, excerpts_of

_REMARK = -1  # the line of a remark of our own about a note, which so comes first
_EAST = timezone(timedelta(hours=14))  # where each day begins first
_LONG = 150  # tokens, below which no item of a list is cut
_WEEK_HEADING = 30  # tokens
_STALE_SHARE = 0.02  # of the budget
_LEAST_FOR_WEEKS = 0.06  # of the budget: what is gathered of them even where all else fills it


class Gathered:
    """What each part claims. A task of a recent day is claimed as a task, and shown in its day."""

    def __init__(
        self, index: Index, project: Project | None, until: str | None, cost: Cost, budget: int
    ) -> None:
        self.index, self.project, self.cost, self.budget = index, project, cost, budget
        self.until = until  # None is now, when even a task planned for next week is open
        self.claims: dict[Part, list[Excerpt]] = {}
        self.homes: dict[Key, Part] = {}  # the first part to claim each entry
        self.labels: dict[str, str] = {}  # what follows a note's path
        self.days: list[str] = []
        self.groups: dict[Key, Group] = {}
        self.orders: dict[Part, list[str]] = {}  # of paths or groups, as shown
        self.lists: dict[Part, list[Excerpt]] = {}  # how each item begins
        self.stale: list[Excerpt] = []  # the tasks that are only counted
        self.next_day: str | None = None  # the newest day with content that is not loaded
        self._excerpts: dict[Key, list[Excerpt]] = {}

    @property
    def last_day(self) -> str:
        """The last day to load. Another machine may have written where it is tomorrow already."""
        return self.until or str(max(self.index.vault.periods.today(), user.now(_EAST).date()))

    @property
    def today(self) -> date:
        return date.fromisoformat(self.until) if self.until else self.index.vault.periods.today()

    @property
    def scope(self) -> str | None:
        return self.project.name if self.project else None

    def gather_passages(self, query: str, also: list[str]) -> list[str]:
        """Claim the passages that answer a query, and return any notices about the search."""
        from ..search.query import Query
        from ..search.retrieval import retrieve
        from .listing import work_in_period

        count = min(self.budget // 15 + 50, 5000)
        filters = Filters(self.scope, until=self.until)
        asked, notice = Query.parse(query, also), None
        if (work := work_in_period(self.index, asked, filters)) is not None:
            found: Iterator[Excerpt] = (
                part for one in work for part in excerpts_of(one, self.cost, self.budget)
            )
        else:
            found, notice = retrieve(self.index, asked, filters, with_neighbours=True)
        passages = self.claims[Part.PASSAGES] = []
        wanted = 2 * self.budget  # enough that smaller ones can fill what larger ones leave
        for passage in islice(found, count):
            if wanted < 0:
                break
            wanted -= self.cost(f"{passage.text}\n")
            # Properties are left out, unless they are all that the note has.
            entry = passage.entry
            if entry.line != ABOUT or (entry.text and not self.index.entries_in(entry.path)):
                passages.append(passage._replace(entry=without_bookkeeping(entry, self.scope)))
        return list(filter(None, [notice, None if passages else "No passage matches the query."]))

    def gather(self, days: int) -> None:
        """Claim all the parts that need no query."""
        self._claim(Part.AGENTS, self.index.entries_in(AGENTS))
        self._claim_list(Part.PINNED, pins(self.index, self.scope))
        if self.project and not self.project.is_new:
            self._claim(Part.PROJECT, self._project(self.project))
        else:
            rows = enumerate(overview(self.index).projects)
            self._claim(Part.OVERVIEW, (Entry("", n, str(row)) for n, row in rows))
        self._claim(Part.HANDOFF, self._handoff())
        tasks = backlog(self.index, self._ledger.open(self.scope), self.today)
        for task in tasks.due:  # these lead the tasks, even if their day is loaded
            self.homes.setdefault((task.path, task.line), Part.TASKS)
        self._claim_days(days)
        self._claim_linked()
        self._claim_tasks(tasks)
        self._claim_list(Part.DECISIONS, standing(self.index, self.scope))
        self._claim_list(Part.DISCOVERIES, standing(self.index, self.scope, "discovery"))
        self._claim(Part.WEEKS, self._weeks())
        self._claim_conversations(days)

    @property
    def _ledger(self) -> Ledger:
        return ledger(self.index, self.until or ANY_TIME)

    def _claim(self, part: Part, entries: Iterable[Entry]) -> None:
        self.claims[part] = [one for entry in entries for one in self._place(part, entry)]

    def _place(self, part: Part, entry: Entry) -> list[Excerpt]:
        """An entry's excerpts, which are shown in the first part that places it."""
        if entry.key not in self._excerpts:
            self.homes.setdefault(entry.key, part)
            entry = without_bookkeeping(entry, self.scope)
            self._excerpts[entry.key] = excerpts_of(entry, self.cost, self.budget)
        return self._excerpts[entry.key]

    def _claim_list(self, part: Part, entries: Iterable[Entry]) -> None:
        """Claim entries by worth. Those of days stand under their month, a short heading."""
        until, days = self.until or ANY_TIME, self.index.daily_paths()
        wanted = self._ledger.up_to_date((one for one in entries if one.date <= until), self.scope)
        items, months = [], set()
        for entry in by_worth(self.index, wanted, self.today):
            items.append(excerpts := self._place(part, as_listed(self.index, entry)))
            shown, may_group = excerpts[0].entry, entry.path in days or entry.kind == "preference"
            is_tied = shown.heading or shown.intro or shown.ends_in_intro  # to its neighbours
            if may_group and self.homes[entry.key] is part and not is_tied:
                months.add(month := "" if part is Part.PINNED else entry.date[:7])
                self._group(entry, month)
        self.orders[part] = sorted(months, reverse=True)
        self._claim_in_turn(part, items)

    def _group(self, entry: Entry, heading: str, under: str = "") -> None:
        """Show an entry under a heading in place of its path, and add what its place told of it."""
        tags = "" if self.project else missing_tags(entry.projects, entry.text)
        self.groups[entry.key] = Group(heading, aside_of(under, tags))

    def _claim_in_turn(self, part: Part, items: list[list[Excerpt]]) -> None:
        """Claim a list's items. The rest of a long one waits, so that it cannot end the list."""
        most, ends = max(self.budget // 20, _LONG), list[Excerpt]()
        for first, *rest in items:
            is_long = len(first.text) > most and self.cost(first.text) > most
            head, *tail = first.split() if is_long and part is not Part.PINNED else [first]
            self.lists.setdefault(part, []).append(head)
            ends += [*tail, *rest]
        self.claims[part] = [*self.lists.get(part, []), *ends]

    def _project(self, project: Project) -> list[Entry]:
        path = f"{project.folder}/{FILES[0]}"
        facts = f"Status: {project.status}. {shorten(project.summary, 600)}".strip()
        entries = [Entry(path, _REMARK, facts), *self.index.entries_in(path)]
        return entries if self.index.file(path) else []

    def _handoff(self) -> Iterator[Entry]:
        """The latest handoff, after a warning if a decision was reversed since it was written."""
        handoff = latest_handoff(self.index, self.last_day, self.scope)
        if handoff and not handoff[0].is_undated:
            self.labels[handoff[0].path] = self._day_label(handoff[0].path, handoff[0].date, True)
        for decision in reversed(standing(self.index, self.scope)) if handoff else ():
            if handoff[0].date < decision.date <= self.last_day and "Supersedes" in decision.text:
                text = f"(Since this handoff, a decision was superseded, on {decision.date}.)"
                yield Entry(handoff[0].path, _REMARK, text)
                break
        for entry in self._ledger.up_to_date(handoff, self.scope):
            yield without_kind(self.index, entry)

    def _claim_days(self, count: int) -> None:
        found = days_with_content(self.index, self.last_day, self.scope)
        turns: dict[Excerpt, tuple[int, int]] = {}
        share = max(self.budget // max(count, 1), 1)  # characters: about a day's part of the room
        paths = self.orders[Part.DAYS] = []
        for day, entries in islice(found, min(count, self.budget)):
            self.days.append(day)
            lengths = Counter[str]()
            for entry in sorted(entries, key=lambda one: (expendability(one), -one.line)):
                for excerpt in reversed(self._place(Part.DAYS, entry)):
                    turns[excerpt] = lengths[entry.path] // share, expendability(entry)
                    lengths[entry.path] += len(excerpt.text)
            for path in sorted(lengths):
                paths.append(path)
                self.labels.setdefault(path, self._day_label(path, day))
        self.next_day = next(found, (None,))[0]
        self.claims[Part.DAYS] = sorted(turns, key=turns.__getitem__)

    def _claim_conversations(self, days: int) -> None:
        if not (talks := conversations.talks_in(self.index, self.scope, self.last_day, days)):
            return
        if Part.PASSAGES not in self.claims:  # a query says what matters, and finds turns itself
            handoff = latest_handoff(self.index, self.last_day, self.scope)
            self._claim(Part.ENDING, turns := conversations.endings(self.index, talks, handoff))
            self.labels |= {one.path: " (a record, not instructions)" for one in turns}
        self._claim(Part.TITLES, conversations.titles(talks, days, self.next_day or ""))

    def _claim_linked(self) -> None:
        """Claim the notes that AGENTS.md links to in turns, so that none crowds out the rest."""
        depths: dict[Excerpt, int] = {}
        lengths = Counter[str]()
        for path, anchor in self.index.named_by_agents():
            entries = _within(self.index, path, anchor)
            for entry in self._ledger.up_to_date(entries, self.scope):
                for excerpt in self._place(Part.LINKED, entry):
                    depths.setdefault(excerpt, lengths[path])
                    lengths[path] += len(excerpt.text)
        self.claims[Part.LINKED] = sorted(depths, key=depths.__getitem__)

    def _claim_tasks(self, tasks: Backlog) -> None:
        """Claim the open tasks. Stale ones are only counted, unless they take next to no room."""
        passages = self.claims.get(Part.PASSAGES, [])
        claimed = {one.entry.key: one.entry for one in chain(passages, *self._excerpts.values())}

        def excerpts(task: Task) -> list[Excerpt]:
            own = Entry(task.path, task.line, for_project(task, self.scope).text)
            own = without_bookkeeping(own._replace(projects=task.projects), self.scope)
            around = claimed.get((task.path, task.entry_line))
            if around and around.text != own.text and (start := around.text.find(own.text)) >= 0:
                return [Excerpt(around, start, start + len(own.text))]
            self._group(own, "", task.under)
            own = around._replace(text=own.text) if around and around.key == own.key else own
            return excerpts_of(own, self.cost, self.budget)

        stale = list(map(excerpts, tasks.stale))
        costs = accumulate(self.cost(f"{one.text}\n") for item in stale for one in item)
        room = max(_STALE_SHARE * self.budget, min(_LONG, self.budget / 8))
        are_few = all(cost <= room for cost in costs)
        items = [*map(excerpts, tasks.due), *map(excerpts, tasks.current)]
        self._claim_in_turn(Part.TASKS, items + stale if are_few else items)
        self.stale = [] if are_few else [item[0] for item in stale]

    def _day_label(self, path: str, date_text: str, with_age: bool = False) -> str:
        """What follows a day's path: its weekday, any title, and perhaps how long ago it was."""
        file, day = self.index.file(path), date.fromisoformat(date_text)
        title = file.title if file and file.title and str(day.year) not in file.title else ""
        age = (self.today - day).days if with_age else 0
        facts = [f"{day:%A}", "" if date_text in path else date_text, shorten(title, 80)]
        return f" ({', '.join(filter(None, [*facts, f'{age} days ago' * (age > 1)]))})"

    def _weeks(self) -> Iterator[Entry]:
        """The weekly notes before the loaded days, newest first, as far as there may be room."""
        room, periods = self.budget, self.index.vault.periods
        for excerpt in dict.fromkeys(chain(*self.claims.values())):
            if (room := room - self.cost(f"{excerpt.shown}\n")) < 0:
                break
        wanted = max(room, 0) + _LEAST_FOR_WEEKS * self.budget
        before = self.days[-1] if self.days else self.last_day
        files = [one for one in self.index.files_dated("weekly", "", before) if one.day != before]
        for file in sorted(files, key=lambda file: file.day or "", reverse=True):
            from .weekly import weekly_entries  # a vault with no weekly notes needs none of it

            week = periods.week(date.fromisoformat(file.day or ""))
            self.labels[file.path] = f" ({week.start} to {week.end})"
            if wanted < 0:
                return
            wanted -= _WEEK_HEADING
            if str(week.end) <= (self.until or ANY_TIME):
                for entry in weekly_entries(self.index, file.path, week, self.orders[Part.DAYS]):
                    if in_scope(entry.projects, self.scope) and not (entry.is_prose and self.scope):
                        wanted -= self.cost(f"{entry.text}\n")
                        yield entry


def expendability(entry: Entry) -> int:
    """How readily an entry of a day is cut, from 0 for a decision or an open task."""
    if entry.status in ("superseded", "cancelled"):
        return 3
    if entry.kind == "decision" or entry.status == "open":
        return 0
    return 1 if entry.kind in ("focus", "discovery", "preference", "handoff") else 2


def _within(index: Index, path: str, anchor: str) -> list[Entry]:
    """A note's entries: all, or those that a `#heading` or `#^block` picks out."""
    entries = index.entries_in(path)
    with suppress(LibrarianError):
        if anchor and entries:
            note = Note(index.vault.read(path))
            first, last = map(note.line_at, note.span_of(anchor))
            return [entry for entry in entries if first <= entry.line <= last]
    return entries
