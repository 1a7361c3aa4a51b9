"""The arrays that search works on, and the few operations on them that NumPy is slow at.

Its own set routines load `numpy.ma`, which takes longer than a search.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # places in the catalogue's arrays
Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

NO_ROWS: Rows = np.arange(0)


def mask_of(rows: Rows, length: int) -> Mask:
    mask = np.zeros(length, bool)
    mask[rows] = True
    return mask


def is_among(values: NDArray[Any], others: NDArray[Any]) -> Mask:
    """Which of the values are among the others."""
    if not len(others := np.sort(others)):
        return np.zeros(len(values), bool)
    return np.asarray(others.take(others.searchsorted(values), mode="clip") == values)


def best(scores: NDArray[Any], count: int, among: Mask | None = None) -> Rows:
    """The places of the highest scores, best first."""
    if among is None:
        return best_of(np.arange(len(scores)), scores, count)
    return best_of(rows := among.nonzero()[0], scores[rows], count)


def best_of(rows: Rows, scores: NDArray[Any], count: int, ties: NDArray[Any] | None = None) -> Rows:
    """The best of some rows, each with its score, best first. Equal ones go by `ties`, if given."""
    if len(rows) > count:
        is_high = (scores >= _threshold(scores, count)).nonzero()[0]
        rows, scores = rows[is_high], scores[is_high]
    return rows[np.lexsort((rows if ties is None else ties[rows], -scores))[:count]]


def best_first(rows: Rows, scores: Scores, ties: NDArray[Any]) -> Iterator[int]:
    """All of some rows, best first. They are sorted as they are read, since few readers go far."""
    start, end = 0, 100
    while start < len(rows):
        yield from best_of(rows, scores, end, ties)[start:].tolist()
        start, end = end, 10 * end


def _threshold(scores: NDArray[Any], count: int) -> Any:
    """The lowest of the `count` best scores. `np.partition` crawls where scores tie."""
    if len(scores) > 64 * count:  # the best of a sample are no higher than the best of all
        scores = scores[scores >= _threshold(scores[::8], count)]
    (scores := scores.copy()).sort()
    return scores[-count]
