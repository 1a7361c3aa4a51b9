"""Which list items stand within which, by their indentation."""

from bisect import bisect_left
from functools import lru_cache

from ..patterns import regex
from .note import BULLET

_ITEM = regex(rf"(?m)^([ \t>]*+){BULLET}[ \t]")


def parents_in(text: str) -> dict[int, int | None]:
    """Where each list item's parent starts, if it has one, by its own start."""
    parents, above = dict[int, int | None](), list[tuple[int, int]]()
    for item in _ITEM.finditer(text):
        depth = len(item[1].expandtabs(4))
        while above and above[-1][0] >= depth:
            above.pop()
        parents[item.start()] = above[-1][1] if above else None
        above.append((depth, item.start()))
    return parents


def items_around(text: str, at: int) -> list[int]:
    """The starts of the items that begin before an offset and hold it, the outermost first."""
    parents, starts = _items_in(text)
    before = bisect_left(starts, at)
    item = parents.get(at, starts[before - 1] if before else None)
    found = []
    while item is not None:
        found.append(item)
        item = parents[item]
    return found[::-1]


@lru_cache(maxsize=8)  # each passage of a long entry asks
def _items_in(text: str) -> tuple[dict[int, int | None], list[int]]:
    return (parents := parents_in(text)), list(parents)
