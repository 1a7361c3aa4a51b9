"""`search` and `list`: previews that say where each came from, whole passages, or whole notes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice

from ..errors import InputError
from ..index.filters import Filters
from ..index.queries import Index
from ..markdown.escaping import set_apart
from ..markdown.text import plural, shorten
from ..memory.tasks import ledger, unloaded_notice
from ..model.caps import Cap
from ..model.entry import ABOUT, TRAIL, Entry, Excerpt, in_scope, unindented
from ..model.words import unaccented
from ..search.query import Query
from ..vault.settings import AGENTS
from .listing import Sort, listing, work_in_period
from .pack import Packing, Part, check_budget, cost_within, excerpts_of, without_bookkeeping

MAX_LIMIT = 10_000
_LIMIT = 10
_MAX_OFFSET = 1_000_000
_PERIOD_BUDGET = 4000
_PREVIEW = 280
_WINDOW = 70  # hits that are varied together, whatever the limit, so that pages agree
_FROM_ONE_NOTE = 3  # further hits in a note wait until other notes have had their turn
_SORTED = 200  # the best matches, which a sort by date puts in order
_WITHOUT_A_CLIENT = Cap(2_000_000)


@dataclass(frozen=True)
class Page:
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

    def __str__(self) -> str:
        if self.is_whole:
            return f"\n# {self.path} ({self.date})\n{set_apart(self.text)}"
        place = TRAIL.join(filter(None, [self.path, shorten(self.heading, 100)]))
        return f"## {place} ({self.date})\n{set_apart(self.text)}".rstrip()


@dataclass(frozen=True)
class Results:
    project: str | None
    results: list[Hit]
    has_more: bool
    notice: str | None
    next_offset: int | None = None
    passages: str | None = None  # within a budget: the results, under their notes' headings

    def __str__(self) -> str:
        opening = f"{plural(len(self.results), 'result')} in {self.project or 'all projects'}."
        if not self.results:
            wider = ', or project="all"' if self.project else ""
            opening += f" Try other words or fewer filters{wider}."
        more = f"There are more, from offset={self.next_offset}." * self.has_more
        body = [self.passages] if self.passages else map(str, self.results)
        return "\n".join(filter(None, [opening, self.notice, *body, more]))


def search(index: Index, text: str, also: list[str], filters: Filters, page: Page) -> Results:
    if page.limit is not None and not 1 <= page.limit <= MAX_LIMIT:
        raise InputError(f"limit must be from 1 to {MAX_LIMIT:,}.")
    if not 0 <= page.offset <= _MAX_OFFSET:
        raise InputError(f"offset must be from 0 to {_MAX_OFFSET:,}.")
    if filters.kind and filters.status in ("open", "standing"):  # which say the same of any kind
        filters = replace(filters, status="open" if filters.kind == "task" else "standing")
    if page.budget is not None:
        check_budget(page.budget)
    query, notice = Query.parse(text, also), None
    if not query.text:
        found: Iterable[Excerpt] = map(Excerpt.whole, listing(index, filters, page.sort))
    elif (work := work_in_period(index, query, filters)) is not None:
        notice = None if work else "Nothing was written in that period."
        found = map(Excerpt.whole, work[::-1] if page.sort == "newest" else work)
        page = page if page.limit else replace(page, budget=page.budget or _PERIOD_BUDGET)
    else:
        found, notice = _ranked(index, query, filters, page)
    notice = " ".join(filter(None, [notice, unloaded_notice(index)])) or None
    empty = Results(filters.project, [], False, notice)
    if page.budget and not page.whole_notes:
        return _packed(islice(found, page.offset, None), page, page.budget, empty)

    hits: Iterator[Hit] = (_hit(excerpt, query) for excerpt in found)
    cap = page.cap or _WITHOUT_A_CLIENT
    room = page.budget or cap.limit
    cost = cost_within(room, cap) if page.budget else cap.size
    room -= cost(str(replace(empty, has_more=True, next_offset=MAX_LIMIT)))
    if page.whole_notes:
        hits = _once_a_note(hits)
    results = list[Hit]()
    for hit in islice(hits, page.offset, None):
        if page.whole_notes and len(results) != (page.limit or _LIMIT):
            whole = replace(hit, text=_in_scope(index, hit.path, filters.project), is_whole=True)
            short = replace(hit, text=f"{hit.text}\n[Too long to fit here: use read_note.]")
            hit = whole if cost(f"{whole}\n") <= room else short
        room -= cost(f"{hit}\n")
        if len(results) == (page.limit or _LIMIT) or room < 0:
            after = page.offset + max(len(results), 1)
            return replace(empty, results=results, has_more=True, next_offset=after)
        results.append(hit)
    return replace(empty, results=results)


def _ranked(
    index: Index, query: Query, filters: Filters, page: Page
) -> tuple[Iterable[Excerpt], str | None]:
    """The passages that answer a query, in the order asked for, and any notice about them."""
    from ..search.retrieval import retrieve  # a listing needs no NumPy

    is_by_date = page.sort in ("newest", "oldest")
    wanted = page.offset + (page.limit or (page.budget // 15 if page.budget else _LIMIT))
    count = (min(wanted * (30 if page.whole_notes else 2), 10 * MAX_LIMIT) // _WINDOW + 1) * _WINDOW
    count = _SORTED if is_by_date else count
    has_room = bool(page.budget) and not is_by_date
    ranked, notice = retrieve(index, query, filters, count, with_neighbours=has_room)
    found = (
        one for one in islice(ranked, count) if _says_something(index, query, one.entry, has_room)
    )
    if is_by_date:
        by_date = sorted(found, key=lambda one: one.entry.date, reverse=page.sort == "newest")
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


def _packed(found: Iterable[Excerpt], page: Page, budget: int, empty: Results) -> Results:
    """As many whole passages as fit. None is skipped, so that the next page can go on."""
    cost = cost_within(budget, page.cap)
    frame = cost(str(replace(empty, has_more=True, next_offset=MAX_LIMIT)))
    packing, hits, has_more = Packing(cost, budget - frame), list[Hit](), False
    for passage in found:
        entry = without_bookkeeping(passage.entry, empty.project)
        passage = passage._replace(entry=entry)
        parts = excerpts_of(entry, cost, budget) if passage.is_whole else [passage]
        if not (entry.is_undated or entry.date in entry.path):
            packing.labels.setdefault(entry.path, f" ({entry.date})")
        if len(hits) != page.limit:
            packing.fill(Part.RESULTS, parts, packing.room)
        if not (held := [one for one in parts if packing.holds(one)]):
            has_more = True
            break
        facts = entry.heading, entry.date, entry.kind, entry.status
        hits.append(Hit(entry.path, entry.line, *facts, "".join(one.shown for one in held)))
    after = page.offset + max(len(hits), 1) if has_more else None
    return Results(empty.project, hits, has_more, empty.notice, after, packing.render().strip())


def _varied(passages: Iterator[Excerpt]) -> Iterator[Excerpt]:
    """The passages, with a note's further ones put off. Decisions keep their order."""
    shown, waiting = Counter[str](), []
    for number, passage in enumerate(passages, 1):
        shown[passage.entry.path] += 1
        if shown[passage.entry.path] <= _FROM_ONE_NOTE or passage.entry.kind == "decision":
            yield passage
        else:
            waiting.append(passage)
        if number % _WINDOW == 0:
            yield from waiting
            waiting = []
    yield from waiting


def _hit(excerpt: Excerpt, query: Query) -> Hit:
    entry, text = excerpt.entry, " ".join(unindented(excerpt.shown).split())
    if len(text) > _PREVIEW:
        start = 0 if entry.kind == "decision" else _best_start(text, query)
        text = "…" * bool(start) + shorten(text[start:], _PREVIEW)
    return Hit(entry.path, entry.line, entry.heading, entry.date, entry.kind, entry.status, text)


def _best_start(text: str, query: Query) -> int:
    """Where a preview has to start to show the most of what was asked for."""
    plain = unaccented(text)
    wanted = {*query.phrases, *filter(None, [query.literal])} or set(query.terms)
    places = [at for word in wanted if (at := plain.find(word.removesuffix("i") or word)) >= 0]
    reach = _PREVIEW - 60
    starts = [0, *(max(at - 40, 0) for at in sorted(places))]
    start = max(starts, key=lambda start: sum(start <= at < start + reach for at in places))
    space = text.find(" ", start, start + 20)
    return space + 1 if start and space > 0 else start


def _once_a_note(hits: Iterable[Hit]) -> Iterator[Hit]:
    seen = set()
    for hit in hits:
        if hit.path not in seen:
            seen.add(hit.path)
            yield hit


def _in_scope(index: Index, path: str, project: str | None) -> str:
    """A note's text. If any of it may be another project's, only its entries that are not."""
    from ..generated.views import whole_note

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
