"""Finds the texts that have many clauses in common, without comparing every pair.

The clauses are cut out and hashed in NumPy, since a large vault has millions of them.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

_MIN_CLAUSE = 12  # characters
_COMMON = 6  # a clause that more texts have comes from a template
_BATCH = 200  # texts, which fit in the processor's cache
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ENDS_CLAUSE = np.zeros(1 << 16, bool)
_ENDS_CLAUSE[list(map(ord, "\n.,;:!?。，；：！？"))] = True

_Numbers = NDArray[np.int64]


def overlapping(texts: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """From names with texts, the pairs that share a third of their clauses, the largest first."""
    names, batches, rest = list[str](), [], iter(texts)
    while batch := dict(islice(rest, _BATCH)):
        hashes, holders, lengths = _clauses(list(batch.values()))
        batches.append((hashes, holders + len(names), lengths))
        names += batch
    if not names:
        return []
    shared = _shared(*map(np.concatenate, zip(*batches, strict=True)))
    found = sorted((-size, sorted((names[one], names[other]))) for one, other, size in shared)
    return [(one, other) for _, (one, other) in found]


def _clauses(texts: list[str]) -> tuple[_Numbers, _Numbers, _Numbers]:
    """For each clause of each text: a hash of it, the text's number, and its length."""
    encoded = [f"{text}\n".encode("utf-16-le") for text in texts]
    data = b"".join(encoded)
    units = np.frombuffer(data, "<u2")
    ends = np.flatnonzero(_ENDS_CLAUSE.take(units))
    lengths = np.diff(ends, prepend=-1) - 1
    ends, lengths = ends[is_long := lengths >= _MIN_CLAUSE], lengths[is_long]
    starts = ends - lengths
    holders = np.searchsorted(np.cumsum([len(one) // 2 for one in encoded]), starts, "right")

    # The sum of a clause's characters, mixed with four each from its start, middle and end.
    sums = np.add.reduceat(units, np.column_stack([starts, ends]).ravel(), dtype="<u2")[::2]
    fours = np.ndarray(max(len(units) - 3, 0), "<u8", data, strides=2)
    mixed = (lengths << 16 | sums).view(np.uint64)
    for places in (starts, starts + 4, starts + lengths // 2, ends - 4):
        mixed = (mixed ^ mixed >> 32) * _MIXER + fours[places]
    return (mixed * _MIXER).view(np.int64), holders, lengths


def _shared(hashes: _Numbers, holders: _Numbers, lengths: _Numbers) -> Iterator[list[int]]:
    """Each two texts that overlap enough, with the length of the clauses that they share."""
    # A clause's number in its hash's low bits makes a plain sort a stable one, and much quicker.
    bits = len(hashes).bit_length()
    keys = np.sort(hashes >> bits << bits | np.arange(len(hashes)))
    order = keys & (1 << bits) - 1
    clauses = np.stack([keys >> bits, holders[order], lengths[order]])
    clauses = clauses.compress(np.diff(clauses[:2], prepend=-1).any(axis=0), axis=1)  # each once
    sizes = np.bincount(clauses[1], clauses[2])
    _, counts = np.unique(clauses[0], return_counts=True)
    is_telling = np.repeat((counts > 1) & (counts <= _COMMON), counts)
    hashes, holders, lengths = clauses.compress(is_telling, axis=1)

    # The holders of one clause are now side by side, in order.
    codes, weights = [], []
    for gap in range(1, _COMMON):
        same = np.flatnonzero(hashes[gap:] == hashes[:-gap])
        codes.append(holders[same] * len(sizes) + holders[same + gap])
        weights.append(lengths[same])
    pairs, places = np.unique(np.concatenate(codes), return_inverse=True)
    one, other = np.divmod(pairs, len(sizes))
    shared = np.bincount(places, np.concatenate(weights)).astype(np.int64)
    is_enough = 3 * shared >= np.maximum(sizes[one], sizes[other])
    yield from np.column_stack([one, other, shared])[is_enough].tolist()
