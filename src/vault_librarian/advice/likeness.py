"""How likely two entries are to settle the same question, as log-odds: above 0 is likely.

Rivals have one subject, and differ in words of one sort: two tools, two days, two figures.
Entries that only share words have the tool or the figure in common, and differ in their subjects.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from heapq import nlargest
from itertools import permutations
from math import log

from ..model.entry import Entry
from ..patterns import regex
from .statements import Statement, key_terms, statement

Similarity = Callable[[str, str], float]

# What each signal is worth. `benchmarks/rivals.py fit` prints these.
BY_WORDS = {
    "base": -1.54,
    "words": 0.2,
    "subject": 4.2,
    "change": 2.5,
    "swap": 0.8,
    "same_figures": -1.8,
}
BY_MEANING = {
    "base": -3.95,
    "words": -5.8,
    "subject": 3.5,
    "change": 2.7,
    "swap": 0.8,
    "same_figures": -2.2,
    "meaning": 4.7,
    "on_subject": 5.1,
    "differences": 5.5,
}

_COMMON = 0.5  # off the score, for each e-fold of the peers that have the shared words
_MAX_HOLDERS = 40  # a word in more entries than this names no one subject
_PATH = regex(r"(?=.*[./\\]\w)[!-~]+")  # alone on a line, it states nothing
_CHANGE = regex(
    r"(?i)\b(?:instead|rather|now|not?|never|stop|drop|cut|raise|lower|increase|reduce"
    r"|(?:switch|mov|migrat|replac|remov|chang)(?:e|es|ed|ing)?)\b(?![=(])|n['’]t\b"
)


class Peers:
    """The entries that a new one is compared with, by their terms."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._statements: list[Statement] = []
        self._holders: dict[str, set[int]] = defaultdict(set)
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        said = statement(entry.text)
        if _PATH.fullmatch(said.text):
            return
        for term in said.terms:
            self._holders[term].add(len(self.entries))
        self.entries.append(entry)
        self._statements.append(said)

    def sharing_words(self, new: Statement, count: int) -> list[Entry]:
        """Those with the most of a statement's rare words for their length, then the newest."""
        shares: dict[int, float] = defaultdict(float)
        for holders in (self._holders[term] for term in sorted(new.terms)):
            for n in holders if len(holders) < _MAX_HOLDERS else ():
                shares[n] += 1 / len(holders) / (len(self._statements[n].terms) + len(new.terms))
        return [self.entries[n] for n in nlargest(count, shares, key=lambda n: (shares[n], n))]

    def likeness(self, peer: Entry, new: Statement, similarity: Similarity | None = None) -> float:
        """A pair's score, less something if many peers have the words that the two share."""
        old = statement(peer.text)
        weights = BY_MEANING if similarity else BY_WORDS
        score = sum(weights[name] * value for name, value in signals(old, new, similarity).items())
        shared = [self._holders[term] for term in old.terms & new.terms]
        return score - _COMMON * sum(log(len(one)) for one in shared) / max(len(shared), 1)


def signals(old: Statement, new: Statement, similarity: Similarity | None) -> dict[str, float]:
    """What a pair has in common: in words, and with a `similarity` in meaning too."""
    subjects = key_terms(old.subject) - new.names, key_terms(new.subject) - old.names
    words = _overlap(old.terms, new.terms)
    other_names = old.names - new.terms and new.names - old.terms
    other_figures = old.figures - new.figures and new.figures - old.figures
    found = {
        "base": 1,
        "words": words,
        "subject": _overlap(*subjects) ** 2,  # one word of several counts for little
        "change": words if _CHANGE.search(new.text) else 0,
        "swap": bool(other_names or other_figures),
        "same_figures": bool(old.figures) and old.figures == new.figures,
    }
    if similarity:
        differences = old.without(new), new.without(old)
        found["meaning"] = similarity(old.text, new.text)
        found["on_subject"] = max(  # how much either speaks of the other's subject
            similarity(one.subject or one.text, other.text)
            for one, other in permutations([old, new])
        )
        found["differences"] = similarity(*differences) if all(differences) else 0.6
    return found


def _overlap(one: Set[str], other: Set[str]) -> float:
    """Dice's coefficient of terms' first letters, which makes up for stems in other languages."""
    one, other = ({term[:4] for term in terms} for terms in (one, other))
    return 2 * len(one & other) / max(len(one) + len(other), 1)
