"""`search` and `list`: previews that say where each came from, whole passages, or whole notes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

from ..errors import InputError
from ..index.filters import Filters
from ..index.queries import Index
from ..markdown.escaping import set_apart
from ..markdown.text import plural, shorten
from ..model.asides import missing_tags
from ..model.calls import argument, tool
from ..model.caps import Cap
from ..model.entry import ABOUT, TRAIL, Entry, Excerpt, in_scope
from ..search.query import Query
from ..vault.settings import AGENTS
from .listing import Sort, listing, work_in_period
from .previews import preview

MAX_LIMIT = 10_000
_LIMIT = 10
_MAX_OFFSET = 1_000_000
_PERIOD_BUDGET = 4000
_WINDOW = 70  # hits that are varied together, whatever the limit, so that pages agree
_FROM_ONE_NOTE = 3  # further hits in a note wait until other notes have had their turn
_SORTED = 200  # the best matches, which a sort by date puts in order
_WITHOUT_A_CLIENT = Cap(2_000_000)


class Paging(NamedTuple):
    """Which of the results to return, and in what form."""

    sort: Sort | None
    offset: int
    limit: int | None
    budget: int | None
    whole_notes: bool
    cap: Cap | None


@dataclass(frozen=True)
class Hit:
    """One result, as the library and `--format json` give it."""

    path: str
    line: int
    heading: str
    date: str
    kind: str
    status: str
    text: str  # a preview, or the whole note
    is_whole: bool = False
    intro: str = ""  # the words that introduce its list, such as `Never do:`
    tags: str = ""  # of those of its projects that the rest does not name

    def __str__(self) -> str:
        if self.is_whole:
            return f"\n# {self.path} ({self.date})\n{set_apart(self.text)}"
        place = f"{self.path}{TRAIL}{shorten(self.heading, 100)}" if self.heading else self.path
        title = f"## {place} ({self.date}) {self.tags}".rstrip()
        return "\n".join(
            filter(None, [title, set_apart(self.intro), set_apart(self.text)])
        ).rstrip()


@dataclass(frozen=True)
class Results:
    """A page of results."""

    project: str | None
    results: list[Hit]
    has_more: bool
    notice: str | None
    next_offset: int | None = None
    passages: str | None = None  # within a budget: the results, under their notes' headings

    def __str__(self) -> str:
        opening = f"{plural(len(self.results), 'result')} in {self.project or 'all projects'}."
        if not self.results and argument("also") not in (self.notice or ""):  # which says as much
            wider = f", or {argument('project', 'all')}" if self.project else ""
            opening += f" Try other words or fewer filters{wider}."
        more = f"There are more, from {argument('offset', self.next_offset)}." * self.has_more
        body = [self.passages] if self.passages else map(str, self.results)
        return "\n".join(filter(None, [opening, self.notice, *body, more]))


def search(index: Index, text: str, also: list[str], filters: Filters, page: Paging) -> Results:
    """A page of what answers a query, or with no query, of what passes the filters."""
    if page.limit is not None and not 1 <= page.limit <= MAX_LIMIT:
        raise InputError(f"limit must be from 1 to {MAX_LIMIT:,}.")
    if not 0 <= page.offset <= _MAX_OFFSET:
        raise InputError(f"offset must be from 0 to {_MAX_OFFSET:,}.")
    if filters.kind and filters.status in ("open", "standing"):  # which say the same of any kind
        filters = filters._replace(status="open" if filters.kind == "task" else "standing")
    if page.budget is not None:
        from .pack import check_budget

        check_budget(page.budget)
    query, notice = Query.parse(text, also), None
    if not query.text:
        found: Iterable[Excerpt] = map(Excerpt.whole, listing(index, filters, page.sort))
    elif (work := work_in_period(index, query, filters)) is not None:
        notice = None if work else "Nothing was written in that period."
        found = map(Excerpt.whole, work[::-1] if page.sort == "newest" else work)
        page = page if page.limit else page._replace(budget=page.budget or _PERIOD_BUDGET)
    else:
        found, notice = _ranked(index, query, filters, page)
    notice = " ".join(filter(None, [notice, index.unloaded_notice()])) or None
    frame = Results(filters.project, [], True, notice, MAX_LIMIT)  # as long as it can come out
    found = islice(_once_a_note(found) if page.whole_notes else found, page.offset, None)
    if page.budget and not page.whole_notes:
        hits, has_more, passages = _packed(index, found, page, page.budget, frame)
    else:
        (hits, has_more), passages = _one_by_one(index, found, query, page, frame), None
    after = page.offset + max(len(hits), 1) if has_more else None
    return Results(filters.project, hits, has_more, notice, after, passages)


def _one_by_one(
    index: Index, found: Iterable[Excerpt], query: Query, page: Paging, frame: Results
) -> tuple[list[Hit], bool]:
    """The previews or whole notes that fit, and whether there are more."""
    cap, hits = page.cap or _WITHOUT_A_CLIENT, list[Hit]()
    cost: Callable[[str], int] = cap.size
    if page.budget:
        from .pack import cost_within

        cost = cost_within(page.budget, cap)
    room = (page.budget or cap.limit) - cost(str(frame))
    for passage in found:
        if len(hits) == (page.limit or _LIMIT):
            return hits, True
        entry, text = passage.entry, preview(passage, query)
        if page.whole_notes:
            hit = _hit(entry, _in_scope(index, entry.path, frame.project), frame, is_whole=True)
            if cost(f"{hit}\n") > room:
                hit = _hit(entry, f"{text}\n{_too_long()}", frame)
        else:
            hit = _hit(entry, text, frame)
        if (room := room - cost(f"{hit}\n")) < 0:
            return hits, True
        hits.append(hit)
    return hits, False


def _ranked(
    index: Index, query: Query, filters: Filters, page: Paging
) -> tuple[Iterable[Excerpt], str | None]:
    """The passages that answer a query, in the order asked for, and any notice about them."""
    from ..search.retrieval import retrieve  # a listing needs no NumPy

    is_by_date = page.sort in ("newest", "oldest")
    has_room = bool(page.budget) and not is_by_date
    ranked, notice = retrieve(index, query, filters, with_neighbours=has_room)
    found = (one for one in ranked if _says_something(index, query, one.entry, has_room))
    if is_by_date:
        best = islice(found, _SORTED)
        by_date = sorted(best, key=lambda one: one.entry.date, reverse=page.sort == "newest")
        return sorted(by_date, key=lambda one: one.entry.is_undated), notice
    return found if has_room else _varied(found), notice


def _says_something(index: Index, query: Query, entry: Entry, has_room: bool) -> bool:
    """Whether a hit is worth showing. The instructions are loaded already, and a name is little."""
    if entry.line != ABOUT:
        return not (has_room and entry.path == AGENTS)
    if has_room:
        return bool(entry.text) and not index.entries_in(entry.path)
    if entry.text or not (file := index.file(entry.path)):
        return True
    return not file.day and not set(query.terms).isdisjoint(index.passages.terms(file.id))


def _packed(
    index: Index, found: Iterator[Excerpt], page: Paging, budget: int, frame: Results
) -> tuple[list[Hit], bool, str]:
    """The whole passages that fit, whether there are more, and their text.

    None is skipped, so that the next page can go on.
    """
    from .blocks import speaker_line, without_bookkeeping
    from .pack import Packing, Part, cost_within, excerpts_of, tags_of_notes

    cost = cost_within(budget, page.cap)
    packing = Packing(cost, budget - cost(str(frame)), tags_of_notes(index, frame.project))
    hits, has_more = list[Hit](), False
    for passage in found:
        entry = without_bookkeeping(passage.entry, frame.project)
        passage = passage._replace(entry=entry)
        parts = excerpts_of(entry, cost, budget) if passage.is_whole else [passage]
        if not (entry.is_undated or entry.date in entry.path):
            packing.labels.setdefault(entry.path, f" ({entry.date})")
        if len(hits) != page.limit:
            packing.fill(Part.RESULTS, parts, packing.room)
        if not (held := [one for one in parts if packing.holds(one)]):
            named = _hit(entry._replace(intro=""), _too_long(), frame)
            if not hits and cost(f"{named}\n") <= packing.room:
                return [named], next(found, None) is not None, ""
            has_more = True
            break
        hits.append(_hit(entry, speaker_line(entry) + "".join(one.words for one in held), frame))
    return hits, has_more, packing.render().strip()


def _varied(passages: Iterator[Excerpt]) -> Iterator[Excerpt]:
    """The passages, with a note's further ones put off. Decisions keep their order."""
    shown: dict[str, int] = {}
    waiting = []
    for number, passage in enumerate(passages, 1):
        entry = passage.entry
        shown[entry.path] = shown.get(entry.path, 0) + 1
        if shown[entry.path] <= _FROM_ONE_NOTE or entry.kind == "decision":
            yield passage
        else:
            waiting.append(passage)
        if number % _WINDOW == 0:
            yield from waiting
            waiting = []
    yield from waiting


def _hit(entry: Entry, text: str, frame: Results, is_whole: bool = False) -> Hit:
    facts = entry.heading, entry.date, entry.kind, entry.status
    named = f"{entry.heading} {text}"
    tags = "" if frame.project else missing_tags(entry.projects, named, entry.path)
    return Hit(entry.path, entry.line, *facts, text, is_whole, entry.intro, tags)


def _too_long() -> str:
    return f"[Too long to fit here: use {tool('read_note')}.]"


def _once_a_note(passages: Iterable[Excerpt]) -> Iterator[Excerpt]:
    seen = set()
    for passage in passages:
        if passage.entry.path not in seen:
            seen.add(passage.entry.path)
            yield passage


def _in_scope(index: Index, path: str, project: str | None) -> str:
    """A note's text. If any of it may be another project's, only its entries that are not."""
    from ..generated.views import whole_note
    from ..memory.tasks import ledger

    file, entries = index.file(path), index.entries_in(path)
    owners = {entry.projects for entry in entries}
    is_shared = any(" " in keys or not in_scope(keys, project) for keys in owners)
    if not project or not (is_shared or (file and file.has_regions and file.role != "project")):
        return whole_note(index, path)
    blocks = []
    own = ledger(index).up_to_date(entries, project)
    for heading, section in groupby(own, lambda entry: entry.heading):
        blocks += [f"## {heading}"] * bool(heading)
        blocks += [Excerpt.whole(entry).shown for entry in section]
    return "\n\n".join(blocks)
