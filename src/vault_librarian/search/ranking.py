"""Scores passages for a query. A score is roughly the log odds that one holds the answer.

Only the rows that are asked about get a score, since most of a vault has no word of any query.
"""

import math
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ..index.database import memoized
from ..index.passages import Flag
from ..index.queries import Index
from ..markdown.links import find_links
from ..model.words import label_term
from .arrays import NO_ROWS, Mask, Rows, Scores, best, best_first, best_of, mask_of
from .catalogue import Catalogue, catalogue_of
from .dates import Span
from .keywords import keywords
from .model import Model
from .prior import Signals, prior, weighed
from .query import Query
from .weights import LINKED, NAMED, REACH, weights_for

if TYPE_CHECKING:
    from .meaning import Meaning

_ALL = slice(None)
_RESCORED = 300
_ENOUGH_WORDS = 0.4  # a share, by rarity
_BRIEF = 30  # bytes
_SMALL_VAULT, _FULL_FLOOR = 200, 3000  # passages


class Ranking:
    """The scores for a query, which are the mean of those for it and for its rewordings."""

    def __init__(self, index: Index, query: Query, allowed: Mask | None = None) -> None:
        self._catalogue = catalogue = catalogue_of(index)
        self._allowed = allowed
        self._keys = catalogue.records["key"]  # break ties, so the index's history plays no part
        meaning, self.notice = None, None
        if catalogue.count and Model.configured():
            from .meaning import meaning_of

            meaning, self.notice = meaning_of(index)
        self._wordings = [Wording(index, one, meaning, allowed) for one in (query, *query.also)]
        self._answered = [one for one in self._wordings if one.evidence]
        self.evidence = max((one.evidence for one in self._answered), default=0.0)
        self._matches = self._matches_of_any(self._answered)
        scores = self._before_links(self._matches)
        self._top = best_of(self._matches, scores, 3, self._keys)
        self._linked = _linked_from(catalogue, self._top)
        self._scores = self._with_links(self._matches, scores)

    def matches(self) -> Iterator[int]:
        """The passages that answer the query themselves, best first."""
        return best_first(self._matches, self._scores, self._keys)

    def related(self) -> Iterator[int]:
        """Those and the ones around them, best first, less any that are far behind."""
        is_related = mask_of(self._matches, self._catalogue.count)
        for wording in self._answered:
            is_related |= wording.reach()
        rows, scores = self._scored(is_related)
        top = self._scores[self._matches.searchsorted(self._top)].max(initial=-np.inf)
        is_close = scores > top - REACH
        return best_first(rows[is_close], scores[is_close], self._keys)

    def ordered(self, among: Mask) -> Iterator[int]:
        """Any passages that are allowed, best first."""
        return best_first(*self._scored(among), self._keys)

    def _scored(self, among: Mask) -> tuple[Rows, Scores]:
        rows = (among if self._allowed is None else among & self._allowed).nonzero()[0]
        return rows, self._with_links(rows, self._before_links(rows))

    def _matches_of_any(self, wordings: list["Wording"]) -> Rows:
        if len(wordings) < 2:
            return wordings[0].matches if wordings else NO_ROWS
        rows = np.concatenate([one.matches for one in wordings])
        return mask_of(rows, self._catalogue.count).nonzero()[0]

    def _before_links(self, rows: Rows) -> Scores:
        scores: Scores = prior(self._catalogue.index)[rows]
        for wording in self._wordings:
            scores += wording.scores(rows) / len(self._wordings)
        return scores

    def _with_links(self, rows: Rows, scores: Scores) -> Scores:
        """The scores of some rows in order, raised in the notes that the best passages link to."""
        starts, ends = self._catalogue.starts, self._catalogue.ends
        for note in self._linked:
            scores[rows.searchsorted(starts[note]) : rows.searchsorted(ends[note])] += LINKED
        return scores


class Wording:
    """The signals of one wording of a query, and the passages that it matches.

    `rarity` sums the query's terms in or near a passage, and `coverage` is that as a share of all.
    `closeness` is its cosine. The others are scaled to the best passage's: `own`, `nearby` and
    `note` for terms, and `alike` and `near_alike` for meaning. `strength` is their weighted sum.
    """

    def __init__(self, index: Index, query: Query, meaning: "Meaning | None", allowed: Mask | None):
        self._catalogue = catalogue = catalogue_of(index)
        self._found = found = keywords(catalogue, query)
        self._tops = [_top(one) for one in (found.own, found.nearby, found.note)]
        self._others: Signals = {}  # of every passage: those that only some queries have
        self._chance: dict[str, float] = {}  # what makes a high cosine likelier for no reason
        self.weights, is_match = weights_for(None), found.matches
        if len(labelled := _labelled(catalogue, query)):
            self._others["label"] = mask_of(labelled, catalogue.count)
        if spans := query.dates(index.vault.periods, _years(index), catalogue.languages[:3]):
            self._others["in_period"] = _dated(catalogue, spans, 0)
            self._others["soon_after"] = _dated(catalogue, spans, 7)
            is_match = is_match | self._others["in_period"]
        if meaning and query.terms and meaning.encoder.can_read(query.text):
            is_match = is_match | self._add_meaning(meaning, query.text, allowed)
        self.matches: Rows = (is_match if allowed is None else is_match & allowed).nonzero()[0]
        self._of_matches = self.signals(self.matches)
        self.evidence = self._evidence()

    def signals(self, rows: Rows | slice) -> Signals:
        found, (own, nearby, note) = self._found, self._tops
        rarity = found.nearby[rows]
        signals = {
            "rarity": rarity,
            "coverage": rarity / (found.total or 1),
            "own": found.own[rows] / own,
            "nearby": rarity / nearby,
            "note": found.note[self._catalogue.note[rows]] / note,
        } | {name: values[rows] for name, values in self._others.items()}
        signals["strength"] = weighed(signals, self.weights.match)
        return signals

    def scores(self, rows: Rows) -> Scores:
        """What this wording adds to some rows' prior."""
        signals = self._of_matches if rows is self.matches else self.signals(rows)
        if self._others.keys().isdisjoint(NAMED):
            return signals["strength"]
        return signals["strength"] + weighed(signals, NAMED)

    def reach(self) -> Mask:
        """The passages that are near enough to a term or a likeness to gain by it."""
        return (self._found.nearby > 0) | (self._others.get("near_alike", 0) > 0)

    def of_evidence(self, rows: Rows) -> Signals:
        """The signals of some rows, with those that make a high cosine likelier by chance."""
        signals = self.signals(rows)
        if self._chance:
            signals |= {name: np.full(len(rows), value) for name, value in self._chance.items()}
            is_scrap = self._catalogue.records["flags"][rows] & (Flag.FRAGMENT | Flag.ABOUT) > 0
            signals["scrap"] = self._chance["vault_size"] * is_scrap
        return signals

    @property
    def _floor(self) -> float:
        """The least evidence of a match. Among few passages, little comes close by chance."""
        return self.weights.floor * math.pow(min(self._catalogue.count / _FULL_FLOOR, 1), 0.075)

    def _evidence(self) -> float:
        """How surely its best matches answer it, whatever the others score. 0 if they do not."""
        if not len(self.matches):
            return 0.0
        signals, floor = self._of_matches, self._floor
        rows = best_of(self.matches, signals["strength"], 10)
        evidence = _top(weighed(self.of_evidence(rows), self.weights.evidence))
        # What has much of the query's words or its date is shown, whatever the model makes of it.
        if evidence >= floor or _top(signals["coverage"]) >= _ENOUGH_WORDS:
            return max(evidence, floor)
        return floor if "in_period" in signals and signals["in_period"].any() else 0.0

    def _add_meaning(self, meaning: "Meaning", text: str, allowed: Mask | None) -> Mask:
        """Compare a text with the rows that keywords or sign bits nominate, and return matches."""
        catalogue, vector = self._catalogue, meaning.encoder.query(text, self._found.rarity)
        by_keywords = weighed(self.signals(_ALL), self.weights.match | NAMED)
        is_nominee = mask_of(meaning.nearest(vector, _RESCORED, allowed), catalogue.count)
        is_nominee[best(by_keywords + prior(catalogue.index), _RESCORED, allowed)] = True
        cosines = meaning.cosines(rows := is_nominee.nonzero()[0], vector)
        typical = meaning.typical_cosine(vector)
        above_typical = np.maximum(cosines - typical, 0)
        above_typical /= _top(above_typical)
        # Less the best match, which makes up much of what is typical in a small vault.
        others = typical - (cosines.max(initial=0) - typical) / max(catalogue.count - 1, 1)
        size = math.log(max(catalogue.count / _SMALL_VAULT, 1))
        self._chance = {
            "vault_size": size,
            "no_word": size * (not self._found.matches.any()),
            "brevity": math.log(max(_BRIEF / len(text.encode()), 1)),
            "typical": max(meaning.model.closeness(float(others)), 0),
        }
        closeness, alike = np.zeros((2, catalogue.count), np.float32)
        closeness[rows], alike[rows] = meaning.model.closeness(cosines), above_typical
        near_alike = catalogue.spread(rows, above_typical)
        self._others |= {"closeness": closeness, "alike": alike, "near_alike": near_alike}
        self.weights = weights_for(meaning.model)
        is_nominee[rows] = weighed(self.of_evidence(rows), self.weights.evidence) >= self._floor
        if len(missing := meaning.missing):  # keywords speak for what is not embedded yet
            signals = self.signals(missing)
            closeness[missing], alike[missing] = signals["coverage"], signals["own"]
            near_alike[missing] = signals["nearby"]
        return is_nominee


def warm_up(index: Index) -> None:
    """Load what the next query would have to, but for the model, which is large."""
    from .meaning import current_meaning, model_for

    prior(index)
    if model := model_for(index):
        current_meaning(index, model)


def _labelled(catalogue: Catalogue, query: Query) -> Rows:
    """The passages that start with a label that the query names."""
    terms = query.terms[:40]
    labels = {label_term(terms[at : at + n]) for at in range(len(terms)) for n in (1, 2, 3)}
    return catalogue.holding(*labels)


def _dated(catalogue: Catalogue, spans: list[Span], slack: int) -> Mask:
    """The passages that are dated within a span, or up to `slack` days after it."""
    days, within = catalogue.records["day"].copy(), np.zeros(catalogue.count, bool)
    for first, last in set(spans):
        within |= (days >= first.toordinal()) & (days <= last.toordinal() + slack)
    return within


def _linked_from(catalogue: Catalogue, rows: Rows) -> set[int]:
    """The other notes that these passages' entries link to, up to five for each."""
    found = set()
    for entry, *_ in (one for one in catalogue.passages(rows.tolist()) if "[" in one.text):
        links = islice(find_links(entry.text, entry.text, []), 5)
        paths = (catalogue.index.names.resolve(link.target, entry.path) for link in links)
        found |= {path for path in paths if path and path != entry.path}
    return {note for note in map(catalogue.note_of, found) if note is not None}


@memoized
def _years(index: Index) -> range:
    """The years that the passages span, up to the last fifty."""
    days = catalogue_of(index).records["day"].copy()
    if not len(days := days[days > 0]):
        return range(0)
    return range(date.fromordinal(days.min()).year, date.fromordinal(days.max()).year + 1)[-50:]


def _top(scores: Scores) -> float:
    """The highest of some scores, and enough to divide by."""
    return max(scores.item(scores.argmax()), 1e-9) if len(scores) else 1e-9
