"""Finds where two lists of texts differ, by patience diff.

`difflib` takes minutes on a long list with repeats, and `patiencediff` is under the GPL.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .text import shared_ends

_REACH = 10  # repeats, either way. Pairing each with all the others would take quadratic time

Pair = tuple[int, int]  # the places of one item in the old list and in the new


class Gap(NamedTuple):
    """A stretch of the old list, and the stretch of the new one that takes its place."""

    gone: range
    added: range


def gaps(old: list[str], new: list[str]) -> Iterator[Gap]:
    """The stretches that differ, between items that stand only once. Repeats may lie in them."""
    whole = _trimmed(old, new, range(len(old)), range(len(new)))
    return _split(old, new, whole, _unique_pairs)


def narrow_gaps(old: list[str], new: list[str]) -> Iterator[Gap]:
    """The same, split further at the repeats that both sides have."""
    return (one for gap in gaps(old, new) for one in _split(old, new, gap, _near_pairs))


def _split(
    old: list[str],
    new: list[str],
    gap: Gap,
    pairs_in: Callable[[list[str], list[str], Gap], list[Pair]],
) -> Iterator[Gap]:
    """What is left of a gap, once as many of its pairs are matched as keep their order."""
    old_start, new_start = gap.gone.start, gap.added.start
    for old_at, new_at in [*_longest_run(pairs_in(old, new, gap)), (gap.gone.stop, gap.added.stop)]:
        if any(left := _trimmed(old, new, range(old_start, old_at), range(new_start, new_at))):
            yield left
        old_start, new_start = old_at + 1, new_at + 1


def _trimmed(old: list[str], new: list[str], gone: range, added: range) -> Gap:
    """Two stretches, less the items that they share at either end."""
    head, tail = shared_ends(old[gone.start : gone.stop], new[added.start : added.stop])
    return Gap(gone[head : len(gone) - tail], added[head : len(added) - tail])


def _unique_pairs(old: list[str], new: list[str], gap: Gap) -> list[Pair]:
    """The items that stand once on each side, in the new list's order."""
    had, has = Counter(old[n] for n in gap.gone), Counter(new[n] for n in gap.added)
    places = {old[n]: n for n in gap.gone}
    return [(places[new[n]], n) for n in gap.added if had[new[n]] == has[new[n]] == 1]


def _near_pairs(old: list[str], new: list[str], gap: Gap) -> list[Pair]:
    """Each item's nth place in the new list, with about its nth in the old.

    The old places come last first, so that no run can take two of them.
    """
    places, seen, pairs = defaultdict[str, list[int]](list), Counter[str](), []
    for n in gap.gone:
        places[old[n]].append(n)
    for n in gap.added:
        nth = seen[new[n]]
        near = places[new[n]][max(nth - _REACH, 0) : nth + _REACH + 1]
        pairs += [(place, n) for place in reversed(near)]
        seen[new[n]] += 1
    return pairs


def _longest_run(pairs: list[Pair]) -> list[Pair]:
    """The most of these pairs that are in the old list's order too."""
    ends: list[Pair] = []  # the best last pair for a run of each length
    previous = {}
    for pair in pairs:
        length = bisect_left(ends, pair[:1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
