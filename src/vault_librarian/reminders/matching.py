"""Finds the notes that bear on a text, and says how surely.

Keywords and stored vectors nominate a few stretches. The model then reads those beside the text,
token by token, which tells the same matter from the same topic far better than one vector does.
"""

import math
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import StorageError
from ..index.passages import Flag
from ..index.queries import Index
from ..markdown.resolver import stem
from ..search.arrays import Mask, Rows, Scores, best
from ..search.catalogue import catalogue_of
from ..search.meaning import Meaning, current_meaning, model_for
from ..search.vectors import Vector
from .stretches import Stretches, StretchScores

_CANDIDATES = 20  # stretches, by keywords
_NOMINEES, _BY_KEYWORDS_ALONE = 4, 2  # notes that the model reads. A new one has no vectors yet
_CLOSENESS = 2.5  # what that counts for in nominating, beside the lead by keywords
_GIST = 1100  # characters, which are about as many as the model reads
# A nominee's score is how well it covers the text, plus its lead, plus the log of its length:
# a line that only names a topic is close to everything on that topic, and has little to tell.
_LEAD, _SUBSTANCE = 0.1, 0.05
_UNRELATED, _ENOUGH = 0.2, 0.515  # the scores that count as evidence of 0 and of 1
_LEAST_LEAD, _ENOUGH_LEAD = 0.1, 0.92  # where there is no model
_SUBJECT, _TERMS = 800, 120  # characters, and terms: Chinese has four times as many as English


class Match(NamedTuple):
    evidence: float  # 1 is enough for a conversation's first prompt
    rows: Rows  # of a note's best stretch, the best first
    scores: Scores  # of every passage


class Matcher:
    """Matches texts against the `allowed` passages."""

    def __init__(self, index: Index, allowed: Mask) -> None:
        self.catalogue = catalogue_of(index)
        self.is_shown = allowed & (self.catalogue.records["flags"] & Flag.ABOUT == 0)
        self._stretches = Stretches(self.catalogue, allowed)

    def matches(self, text: str) -> list[Match]:
        """The few notes that are likeliest to bear on a text, the surest first."""
        found = self._stretches.keywords(text)
        leading = best(found.leads, _CANDIDATES, self._stretches.holding(self.is_shown)).tolist()
        if leading and (meaning := _meaning_for(self.catalogue.index, text)):
            return _surest_first(self._read(text, found, leading, meaning))
        leading = [one for one in self._one_of_each_note(leading) if found.leads[one] > _LEAST_LEAD]
        return [self._match(one, found.leads[one] / _ENOUGH_LEAD, found.scores) for one in leading]

    def sequels(self, match: Match) -> list[Match]:
        """The later notes that go back to a match's subject, and so may amend it.

        An amendment is short, and has few of the rule's words. But the rule has many of its own.
        """
        top, days, note = match.rows[0], self.catalogue.records["day"], self.catalogue.note
        is_later = self.is_shown & (days >= days[top]) & (note != note[top])
        stretches, found = self._stretches, []
        scores = stretches.keywords(self._gist(match, _SUBJECT), _TERMS).scores * is_later
        peaks = stretches.peaks(scores)
        for stretch in self._one_of_each_note(best(peaks, _CANDIDATES, peaks > 0).tolist())[:3]:
            one = self._match(stretch, 0, scores)
            leads = stretches.keywords(self._gist(one, _SUBJECT // 2), _TERMS // 2).leads
            found.append(one._replace(evidence=leads[stretches.of_row[top]] / _ENOUGH_LEAD))
        return _surest_first(found)

    def _nominate(
        self, found: StretchScores, leading: list[int], meaning: Meaning, vector: Vector
    ) -> list[int]:
        """The stretches that are worth a reading. Their passages' scores gain by closeness."""
        promise = {one: float(found.leads[one]) for one in leading}
        if meaning.share:
            nearest = meaning.nearest(vector, 3 * _CANDIDATES, self.is_shown)
            for stretch in {*leading, *self._stretches.of_row[nearest].tolist()}:
                rows = self._stretches.rows(stretch, self.is_shown)
                each, whole = _closeness(meaning, rows, vector)
                promise[stretch] = found.leads[stretch] + _CLOSENESS * (each.max() + whole)
                found.scores[rows] += _CLOSENESS * each
        ranked = sorted(promise, key=lambda one: -promise[one])
        return self._one_of_each_note([*leading[:_BY_KEYWORDS_ALONE], *ranked])

    def _read(
        self, text: str, found: StretchScores, leading: list[int], meaning: Meaning
    ) -> Iterator[Match]:
        """The nominees, each with the evidence that the model finds in it."""
        asked = meaning.encoder.read(text, is_query=True)
        nominees = self._nominate(found, leading, meaning, asked.vector)
        matches = [self._match(one, 0, found.scores) for one in nominees]
        gists = [self._gist(one, _GIST) for one in matches]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            readings = pool.map(meaning.encoder.read, gists)
        leads = found.leads[nominees].tolist()
        for match, lead, gist, reading in zip(matches, leads, gists, readings, strict=True):
            score = meaning.model.closeness(asked.coverage_by(reading)) + _LEAD * lead
            score += _SUBSTANCE * math.log(2 * (len(gist) + 1) / _GIST)
            yield match._replace(evidence=(score - _UNRELATED) / (_ENOUGH - _UNRELATED))

    def _one_of_each_note(self, stretches: list[int]) -> list[int]:
        """The first of these stretches in each note, for the first few notes."""
        found: dict[int, int] = {}
        for stretch in stretches:
            found.setdefault(self._stretches.note.item(stretch), stretch)
        return list(found.values())[:_NOMINEES]

    def _match(self, stretch: int, evidence: float, scores: Scores) -> Match:
        rows = self._stretches.rows(stretch, self.is_shown)
        return Match(float(evidence), rows[np.argsort(-scores[rows], kind="stable")], scores)

    def _gist(self, match: Match, size: int) -> str:
        """The words of a match's best passages, in their order, up to some characters."""
        taken: dict[int, str] = {}
        room = size
        for row, one in zip(match.rows, self.catalogue.passages(match.rows.tolist()), strict=True):
            if len(words := one.words) <= room or not taken:
                taken[row], room = words, room - len(words)
        name = "" if one.entry.said else stem(one.entry.path)
        return " ".join([name, *(taken[row] for row in sorted(taken))])[:size]


def _meaning_for(index: Index, text: str) -> Meaning | None:
    """The vault's vectors and model, if that is on this machine, loads, and can read a text."""
    with suppress(StorageError):
        if (model := model_for(index)) and model.is_here:
            meaning = current_meaning(index, model)
            return meaning if meaning.encoder.can_read(text) else None
    return None


def _closeness(meaning: Meaning, rows: Rows, vector: Vector) -> tuple[Scores, float]:
    """How close each of some passages is to a vector, and how close they are together."""
    each = meaning.cosines(rows, vector)
    length = np.linalg.norm(meaning.vectors.values(meaning.places[rows]).sum(axis=0))
    closeness = meaning.model.closeness
    return np.maximum(closeness(each), 0), max(closeness(float(each.sum() / (length or 1))), 0)


def _surest_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda one: -one.evidence)
