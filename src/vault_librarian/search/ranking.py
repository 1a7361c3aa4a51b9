"""Scores every passage for a query. A score is roughly the log odds that it holds the answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..index.database import memoized
from ..index.passages import Flag
from ..index.queries import Index
from ..markdown.links import find_links
from ..model.words import label_term
from .catalogue import Catalogue, Mask, Rows, Scores, best, catalogue_of
from .dates import Span
from .keywords import keywords
from .meaning import Meaning, current_meaning, meaning_of, model_for
from .query import Query
from .vectors import Vector
from .weights import LINKED, NAMED, PRIOR, REACH, weights_for

Signals = dict[str, NDArray[Any]]  # each has a value for every passage, and a weight of that name

_LONG_AGO = date(2020, 1, 1).toordinal()
_RESCORED = 300
_ENOUGH_WORDS = 0.4  # a share, by rarity
_BRIEF = 30  # bytes
_SMALL_VAULT, _FULL_FLOOR = 200, 3000  # passages


@dataclass(frozen=True)
class Ranking:
    scores: Scores
    matches: Mask  # passages that answer the query themselves
    related: Mask  # those, and the ones around them
    evidence: float  # of the best match of any wording, or 0 if nothing matches
    notice: str | None  # why meaning played less of a part than it might


class Wording:
    """The signals of one wording of a query, and the passages that it matches.

    `rarity` sums the query's terms in or near a passage, and `coverage` is that as a share of all.
    `closeness` is its cosine. The others are scaled to the best passage's: `own`, `nearby` and
    `note` for terms, and `alike` and `near_alike` for meaning. `strength` is their weighted sum.
    """

    def __init__(self, index: Index, query: Query, meaning: Meaning | None, allowed: Mask | None):
        self._catalogue = catalogue = catalogue_of(index)
        found = keywords(catalogue, query)
        self.matches, self.weights = found.matches, weights_for(None)
        self._shares_no_word, self._typical = not found.matches.any(), 0.0
        self._brevity = math.log(max(_BRIEF / len(query.text.encode() or b" "), 1))
        self.signals: Signals = {
            "rarity": found.nearby,
            "coverage": found.nearby / np.float32(found.total or 1),
            "own": _scaled(found.own),
            "nearby": _scaled(found.nearby),
            "note": _scaled(found.note)[catalogue.note],
        }
        if len(labelled := _labelled(catalogue, query)):
            self.signals["label"] = np.bincount(labelled, minlength=catalogue.count) > 0
        if spans := query.dates(index.vault.periods, _years(index), catalogue.languages[:3]):
            self.signals["in_period"] = _dated(catalogue, spans, 0)
            self.signals["soon_after"] = _dated(catalogue, spans, 7)
            self.matches |= self.signals["in_period"]
        if meaning and query.terms and meaning.encoder.can_read(query.text):
            self._add_meaning(meaning, meaning.encoder.query(query.text, found.rarity), allowed)
        if allowed is not None:
            self.matches &= allowed
        self.strength = _weighed(self.signals, self.weights.match)

    def evidence(self) -> float:
        """How surely its best matches answer it, whatever the others score. 0 if they do not."""
        rows, floor = best(self.strength, 10, self.matches), self.floor
        evidence = _weighed(self.of_evidence(rows), self.weights.evidence).max(initial=0)
        # What has much of the query's words or its date is shown, whatever the model makes of it.
        is_named = self.signals["coverage"][self.matches].max(initial=0) >= _ENOUGH_WORDS
        if is_named or (self.matches & self.signals.get("in_period", False)).any():
            return max(float(evidence), floor)
        return float(evidence) if evidence >= floor else 0.0

    @property
    def floor(self) -> float:
        """The least evidence of a match. Among few passages, little comes close by chance."""
        return self.weights.floor * math.pow(min(self._catalogue.count / _FULL_FLOOR, 1), 0.075)

    def of_evidence(self, rows: Rows) -> Signals:
        """The signals of some rows, with those that make a high cosine likelier by chance."""
        catalogue, each = self._catalogue, np.ones(len(rows))
        size = math.log(max(catalogue.count / _SMALL_VAULT, 1))
        return {name: values[rows] for name, values in self.signals.items()} | {
            "vault_size": each * size,
            "no_word": each * size * self._shares_no_word,
            "brevity": each * self._brevity,
            "typical": each * self._typical,
            "scrap": size * (catalogue.records["flags"][rows] & (Flag.FRAGMENT | Flag.ABOUT) > 0),
        }

    def _add_meaning(self, meaning: Meaning, vector: Vector, allowed: Mask | None) -> None:
        """Compare the query with the rows that keywords or sign bits nominate."""
        catalogue, signals = self._catalogue, self.signals
        by_keywords = _weighed(signals, self.weights.match | NAMED) + _prior(catalogue.index)
        nearest = meaning.nearest(vector, _RESCORED, allowed)
        rows = np.union1d(nearest, best(by_keywords, _RESCORED, allowed))
        cosines = meaning.cosines(rows, vector)
        typical = meaning.typical_cosine(vector)
        above_typical = _scaled(np.maximum(cosines - typical, 0))
        # Less the best match, which makes up much of what is typical in a small vault.
        others = typical - (cosines.max(initial=0) - typical) / max(catalogue.count - 1, 1)
        self._typical = max(meaning.model.closeness(float(others)), 0)
        signals["closeness"], signals["alike"] = np.zeros((2, catalogue.count), np.float32)
        signals["closeness"][rows] = meaning.model.closeness(cosines)
        signals["alike"][rows] = above_typical
        signals["near_alike"] = catalogue.spread(rows, above_typical)
        self.weights = weights = weights_for(meaning.model)
        self.matches[rows[_weighed(self.of_evidence(rows), weights.evidence) >= self.floor]] = True
        # Keywords speak for what is not embedded yet.
        for name, keyword in ("closeness", "coverage"), ("alike", "own"), ("near_alike", "nearby"):
            signals[name][meaning.missing] = signals[keyword][meaning.missing]


def rank(index: Index, query: Query, allowed: Mask | None = None) -> Ranking:
    """Every passage's score, which is the mean of those for the query and its rewordings."""
    catalogue = catalogue_of(index)
    matches, related = np.zeros((2, catalogue.count), bool)
    if not catalogue.count:
        return Ranking(np.zeros(0, np.float32), matches, related, 0.0, None)
    (meaning, notice), scores, evidence = meaning_of(index), _prior(index).copy(), 0.0
    for one in (query, *query.also):
        wording = Wording(index, one, meaning, allowed)
        match, signals = wording.strength, wording.signals
        scores += (match + _weighed(signals, NAMED)) / (1 + len(query.also))
        if surest := wording.evidence():
            evidence = max(evidence, surest)
            matches |= wording.matches
            related |= (signals["nearby"] > 0) | (signals.get("near_alike", 0) > 0)
    for path in _linked_from(catalogue, top := best(scores, 3, matches, catalogue.records["key"])):
        scores[catalogue.rows_of(path)] += LINKED
    related = (related | matches) & (scores > scores[top].max(initial=-np.inf) - REACH)
    return Ranking(scores, matches, related, evidence, notice)


def traits(catalogue: Catalogue) -> Iterator[tuple[str, NDArray[Any]]]:
    """The signals that no query changes."""
    records = catalogue.records
    # The floors keep a stub from gaining by being tiny.
    yield "note_size", np.log(np.maximum(catalogue.sizes, 500))[catalogue.note]
    yield "size", np.log(np.maximum(records["end"] - records["start"], 50), dtype=np.float32)
    yield "first", np.bincount(catalogue.starts, minlength=catalogue.count) > 0
    flags = records["flags"].copy()
    for name in ("asks", "about", "template", "superseded", "fragment", "assistant", "person"):
        yield name, flags & getattr(Flag, name.upper()) > 0


def warm_up(index: Index) -> None:
    """Load what the next query would have to, but for the model, which is large."""
    _prior(index)
    if model := model_for(index):
        current_meaning(index, model)


def _weighed(signals: Signals, weights: dict[str, float]) -> Scores:
    terms = (np.float32(weights[name]) * one for name, one in signals.items() if name in weights)
    return np.asarray(sum(terms), np.float32)


def _labelled(catalogue: Catalogue, query: Query) -> Rows:
    terms = query.terms[:40]
    labels = {label_term(terms[at : at + n]) for at in range(len(terms)) for n in (1, 2, 3)}
    return catalogue.holding(*labels) if labels else np.arange(0)


def _dated(catalogue: Catalogue, spans: list[Span], slack: int) -> Mask:
    days, within = catalogue.records["day"].copy(), np.zeros(catalogue.count, bool)
    for first, last in set(spans):
        within |= (days >= first.toordinal()) & (days <= last.toordinal() + slack)
    return within


def _linked_from(catalogue: Catalogue, rows: Rows) -> set[str]:
    """The other notes that these passages' entries link to, up to five for each."""
    found = set()
    for entry, *_ in (one for one in catalogue.passages(rows.tolist()) if "[" in one.text):
        links = islice(find_links(entry.text, entry.text, []), 5)
        paths = (catalogue.index.names.resolve(link.target, entry.path) for link in links)
        found |= {path for path in paths if path and path != entry.path}
    return found


@memoized
def _prior(index: Index) -> Scores:
    """Each passage's score before any query."""
    catalogue = catalogue_of(index)
    prior, records = _weighed(dict(traits(catalogue)), PRIOR), catalogue.records
    # Ties go to the newer passage.
    prior += (np.maximum(records["day"], _LONG_AGO) - _LONG_AGO) * np.float32(4e-6)
    return prior


@memoized
def _years(index: Index) -> range:
    days = catalogue_of(index).records["day"]
    first, last = days.min(where=days > 0, initial=days.max()), days.max()
    return (
        range(date.fromordinal(first).year, date.fromordinal(last).year + 1)[-50:]
        if last
        else range(0)
    )


def _scaled(scores: Scores) -> Scores:
    return np.asarray(scores / max(float(scores.max(initial=0)), 1e-9), np.float32)
