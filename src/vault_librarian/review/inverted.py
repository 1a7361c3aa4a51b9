"""Finds what shares terms with a text, without comparing that with everything."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from typing import Generic, TypeVar

T = TypeVar("T")


class InvertedIndex(Generic[T]):
    def __init__(self, items: Iterable[T], terms_of: Callable[[T], Iterable[str]]) -> None:
        self._holders: dict[str, list[T]] = defaultdict(list)
        for item in items:
            for term in terms_of(item):
                self._holders[term].append(item)

    def candidates(self, terms: Collection[str]) -> list[T]:
        """The items with any of the rarest third of some terms, those with the most first.

        Whatever has two thirds of the terms is among them.
        """
        known = sorted(filter(None, map(self._holders.get, sorted(terms))), key=len)
        counts = Counter(chain.from_iterable(known[: len(terms) // 3 + 1]))
        return [item for item, _ in counts.most_common()]
