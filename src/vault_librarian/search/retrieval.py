"""The passages that answer a query, best first. Both `search` and `load_context` draw on this."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee

import numpy as np

from ..index.database import memoized
from ..index.filters import Filters
from ..index.languages import languages_line
from ..index.passages import Flag
from ..index.queries import Index
from ..model.calls import argument
from ..model.entry import ABOUT, ANY_TIME, Entry, Excerpt, in_scope, project_key
from ..model.words import UNSPACED, terms_of
from ..patterns import regex
from .arrays import Mask, mask_of
from .catalogue import Catalogue, catalogue_of
from .query import Query, plain
from .ranking import Ranking
from .weights import STRONG

_LONGEST_TURN = 10  # passages
_CHECKBOX = regex(r"\[.\]")
_TURN = Flag.PERSON | Flag.STARTS_TURN
_REWORDINGS = "two rewordings, in the words and language that the notes would use."


def retrieve(
    index: Index, query: Query, filters: Filters, *, with_neighbours: bool
) -> tuple[Iterator[Excerpt], str | None]:
    """The passages, read on demand, and a notice if they are weak or found without meaning."""
    retrieval = Retrieval(index, query, filters)
    return retrieval.excerpts(with_neighbours=with_neighbours), retrieval.notice


class Retrieval:
    """What a query finds in the passages that pass the filters."""

    def __init__(self, index: Index, query: Query, filters: Filters) -> None:
        self._index, self._query, self._filters = index, query, filters
        self._catalogue, self._allowed = catalogue_of(index), allowed_by(index, filters)
        self._ranking = Ranking(index, query, self._allowed)
        self._places = self._find_places()

    @cached_property
    def evidence(self) -> float:
        """How surely the best match answers: 0 if there is none, and `STRONG` or more if it does.

        The scale is the same for every query and model, so a caller can set its own threshold.
        """
        evidence = self._ranking.evidence
        return STRONG if evidence < STRONG and any(self._exact()) else evidence

    @property
    def notice(self) -> str | None:
        """A line for the reply, if meaning played less of a part or the matches are weak."""
        advice = None
        if self.evidence < STRONG and self._query.also:
            advice = "The matches are weak: the notes may not say." if self.evidence else None
        elif self.evidence < STRONG and not self._query.phrases:
            verdict = "The matches are weak." if self.evidence else "Nothing is close."
            advice = f"{verdict} Try again with {argument('also')}: {_REWORDINGS}"
            advice = " ".join(filter(None, [advice, languages_line(self._index)]))
        if advice and self._filters.project:
            advice += f" {argument('project', 'all')} searches the other projects too."
        return " ".join(filter(None, [self._ranking.notice, advice])) or None

    def excerpts(self, *, with_neighbours: bool) -> Iterator[Excerpt]:
        """The passages, best first. Those `with_neighbours` are for reading, not for previews."""
        rows = self._rows(with_neighbours)
        if with_neighbours:
            rows = (one for row in rows for one in _with_its_turn(self._catalogue, row))
        return _distinct(fit_to_show(self._index, self._catalogue.passages(rows), self._filters))

    def _rows(self, with_neighbours: bool) -> Iterator[int]:
        query, ranking, is_exact = self._query, self._ranking, False
        for rows in self._exact():
            is_exact = True
            yield from rows if with_neighbours else rows[:1]
        # A context has room for what is near a quoted phrase, or close to it. A search does not.
        if with_neighbours or not (query.phrases or (is_exact and not query.also)):
            yield from ranking.related() if with_neighbours else ranking.matches()

    def _exact(self) -> Iterator[range]:
        """The places, each of which is looked for only once, and only if it is wanted."""
        self._places, copy = tee(self._places)
        return copy

    def _find_places(self) -> Iterator[range]:
        """The rows of each place that has the query's phrases, which may run over several."""
        query, catalogue = self._query, self._catalogue
        if not (phrases := query.phrases or list(filter(None, [query.literal]))):
            return
        patterns = list(map(_pattern, phrases))
        sizes = (len(one.encode()) for one in query.phrases if re.search(f"[ {UNSPACED}]", one))
        reach = max((1 + size // 100 for size in sizes), default=0)  # passages after the first

        def has_all(passages: list[Excerpt]) -> bool:
            entry = passages[0].entry
            parts = (one.text if one.start else f"\n{one.text}" for one in passages)
            text = plain(f"{entry.path} {entry.heading} {''.join(parts)}")
            return all(pattern.search(text) for pattern in patterns)

        for row in self._ranking.ordered(_may_hold(catalogue, phrases, reach)):
            passages: list[Excerpt] = []
            end = catalogue.ends.item(catalogue.note[row])
            for last in range(row, min(row + reach + 1, end)):
                if self._allowed is not None and not self._allowed[last]:
                    break
                passages += catalogue.passages([last])
                if has_all(passages):
                    if last == row or not has_all(passages[1:]):
                        yield range(row, last + 1)
                    break


def fit_to_show(index: Index, found: Iterable[Excerpt], filters: Filters) -> Iterator[Excerpt]:
    """The passages as they stand now, each reversed decision after its successor."""
    return _as_they_stand(index, _successors_first(index, found, filters), filters.project)


def _with_its_turn(catalogue: Catalogue, row: int) -> Iterator[int]:
    """A row, and then the rest of the person's turn that it is in, unless that is very long."""
    yield row
    flags, note = catalogue.records["flags"], catalogue.note[row]
    if flags[row] & Flag.PERSON:
        first, end = row, row + 1
        while not flags[first] & Flag.STARTS_TURN and first > catalogue.starts[note]:
            first -= 1
        while end < catalogue.ends[note] and flags[end] & _TURN == Flag.PERSON:
            end += 1
        yield from range(first, end) if end - first <= _LONGEST_TURN else ()


def allowed_by(index: Index, filters: Filters) -> Mask | None:
    """The passages that pass the filters, or None for all."""
    allowed = _in_project(index, filters.project) if filters.project else None
    if filters == Filters(filters.project):
        return allowed
    mask = catalogue_of(index).of_entries(index.passages.entries_matching(filters))
    return mask if allowed is None else allowed & mask


@memoized
def _in_project(index: Index, project: str) -> Mask:
    """The passages of a project, or of none."""
    folders = {file.id: index.vault.project_of(file.path) or "" for file in index.files("project")}
    foreign = [id for id, name in folders.items() if not in_scope(project_key(name), project)]
    return ~catalogue_of(index).of_entries(index.passages.entries_outside(project, foreign))


def _may_hold(catalogue: Catalogue, phrases: list[str], reach: int) -> Mask:
    """The passages that have all the terms of these phrases, there or within `reach` after."""
    terms = set(terms_of(" ".join(phrases)).split())
    if reach:  # a break may part any two characters
        terms = {one for one in terms if not re.fullmatch(f"[{UNSPACED}]{{2,3}}", one)}
    if not terms:
        word = max(" ".join(phrases).split(), key=len, default="")
        return catalogue.of_entries(catalogue.index.passages.entries_holding(word))
    has_all = np.ones(catalogue.count, bool)
    for term in terms:
        near = np.maximum(catalogue.holding(term) - np.arange(reach + 1)[:, None], 0)
        has_all &= mask_of(near, catalogue.count)
    return has_all


def _pattern(phrase: str) -> re.Pattern[str]:
    """A pattern for a phrase that does not start or end within a word."""
    letter = rf"[^\W_{UNSPACED}]"
    before = f"(?<!{letter})" if re.match(letter, phrase) else ""
    after = f"(?!{letter})" if re.match(letter, phrase[-1:]) else ""
    return re.compile(before + re.escape(phrase) + after)


def _successors_first(
    index: Index, found: Iterable[Excerpt], filters: Filters
) -> Iterator[Excerpt]:
    """The passages, each reversed decision after what replaced it, whatever that one's words."""
    for passage in found:
        if passage.entry.status == "superseded":
            from ..memory.decisions import last_successor

            latest = last_successor(index, passage.entry)
            if latest and in_scope(latest.projects, filters.project):
                yield from [Excerpt.whole(latest)] * (latest.date <= (filters.until or ANY_TIME))
        yield passage


def _as_they_stand(
    index: Index, found: Iterable[Excerpt], project: str | None
) -> Iterator[Excerpt]:
    """The passages, less outdated copies of tasks, other projects' lines and held-back prose."""
    for passage in found:
        entry = passage.entry
        if entry.is_prose:
            from ..generated.views import current

            for shown in current(index, [entry]):
                yield passage if shown == entry else Excerpt.whole(shown)
        elif entry.line != ABOUT and (" " in entry.projects or _may_hold_task(index, entry)):
            from ..memory.tasks import ledger

            for shown in ledger(index).up_to_date([entry], project):
                if (passage := passage._replace(entry=shown)).text.strip():
                    yield passage
        else:
            yield passage


def _may_hold_task(index: Index, entry: Entry) -> bool:
    """Whether it is worth reading the ledger for. Logseq's tasks have no checkbox."""
    return bool(index.vault.settings.tasks.logseq_keyword or _CHECKBOX.search(entry.text))


def _distinct(passages: Iterable[Excerpt]) -> Iterator[Excerpt]:
    """Each text once. A short one means something else under another heading, or on another day."""
    seen: set[tuple[str, str, str]] = set()
    for passage in passages:
        entry, text = passage.entry, passage.text
        place = f"{entry.path}#{entry.heading}" if len(text) < 40 else ""
        if (key := (text.strip(), entry.projects, place)) not in seen:
            seen.add(key)
            yield passage
