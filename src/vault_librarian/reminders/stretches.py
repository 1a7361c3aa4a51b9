"""Scores stretches of notes by keywords.

A rule that was settled over several turns has its words spread over them. So the unit here is a
stretch of a note, and not a passage.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np

from ..search.arrays import Mask, Rows, Scores
from ..search.catalogue import Catalogue
from ..search.keywords import idf, query_terms
from ..search.query import Query
from .prompts import common_terms

_PASSAGES = 12  # in a stretch, at most
_SMALL_VAULT = 200  # stretches. Among fewer, a word is no rarer than it would be among these
_COMMON = 0.3  # what a small figure, or a word such as "fix", counts for
_RIVALS = slice(2, 10)  # the notes, by rank, that show what chance scores


class StretchScores(NamedTuple):
    """What a text's keywords find."""

    leads: Scores  # by stretch, how far its BM25 is ahead of chance
    scores: Scores  # by passage, the terms in it


class Stretches:
    """The catalogue, cut into stretches. Only the `allowed` passages count."""

    def __init__(self, catalogue: Catalogue, allowed: Mask) -> None:
        self._catalogue, self._allowed = catalogue, allowed
        counts, note, records = catalogue.counts, catalogue.note, catalogue.records
        by_note = -(-counts // _PASSAGES)
        place = (np.arange(catalogue.count) - catalogue.starts[note]) * by_note[note]
        self.of_row: Rows = (np.cumsum(by_note) - by_note)[note] + place // counts[note]
        self._edges = np.flatnonzero(np.diff(self.of_row, prepend=-1, append=-1))  # rows
        self.note = note[self._edges[:-1]]
        sizes = np.bincount(self.of_row, (records["end"] - records["start"]) * allowed)
        self._saturation = 0.25 + np.maximum(sizes, 1200) / 4000  # a stub gains nothing
        self._count = max(int(np.count_nonzero(sizes)), _SMALL_VAULT)

    def rows(self, stretch: int, among: Mask) -> Rows:
        start, end = self._edges[stretch : stretch + 2]
        return np.asarray(start + np.flatnonzero(among[start:end]))

    def peaks(self, scores: Scores) -> Scores:
        """For each stretch, the best of its passages' scores."""
        return np.maximum.reduceat(scores, self._edges[:-1])

    def holding(self, among: Mask) -> Mask:
        """The stretches that have one of these passages."""
        return np.logical_or.reduceat(among, self._edges[:-1])

    def keywords(self, text: str, most: int | None = None) -> StretchScores:
        """The scores for a text's terms, or for the first so many."""
        query, catalogue, total = Query.parse(text), self._catalogue, 0.0
        by_stretch = np.zeros(len(self.note), np.float32)
        by_row = np.zeros(catalogue.count, np.float32)
        for term, share, whole, parts in islice(query_terms(catalogue, query), most):
            rows = np.append(whole, parts) if len(parts) else whole
            rows = rows[self._allowed[rows]]
            hits = np.bincount(self.of_row[rows])
            hits = hits[stretches := hits.nonzero()[0]]
            weight = share * idf(max(len(hits), 1), self._count) / idf(1, self._count)
            weight *= _COMMON if (term.isdigit() and len(term) < 3) or term in common_terms() else 1
            weight *= min(max(query.terms.count(term), 1), 3) ** 0.5  # a word that recurs
            by_stretch[stretches] += weight * hits / (hits + self._saturation[stretches])
            by_row[rows] += weight
            total += weight
        by_note = np.zeros(len(catalogue.files), np.float32)
        np.maximum.at(by_note, self.note, by_stretch)
        rivals = np.sort(by_note)[::-1][_RIVALS].sum() / (_RIVALS.stop - _RIVALS.start)
        chance = max(rivals, min(0.08 * total, 1.2))  # a small vault has too few rivals to tell
        # A long text has more words to be ahead by.
        return StretchScores((by_stretch - chance) / (total / 10 + 0.01) ** 0.3, by_row)
