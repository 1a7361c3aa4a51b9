"""Every passage of the vault, as arrays to score. A passage's `row` is its place in them."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..index.database import memoized
from ..index.passages import LINE_BITS, PLACE_BITS, RECORD, RECORD_FIELDS, embedded_text
from ..index.queries import Index
from ..model.entry import ABOUT, Entry, Excerpt
from ..model.languages import LANGUAGES, Language
from .arrays import NO_ROWS, Mask, Rows, Scores, best, is_among

# What a passage inherits from a match this many places before it.
_SPREAD = {-3: 0.2, -2: 0.45, -1: 0.75, 0: 1.0, 1: 0.85, 2: 0.55, 3: 0.35}
_OFFSETS = np.array(list(_SPREAD))[:, None]
_SHARES = np.array(list(_SPREAD.values()), np.float32)[:, None]
_OPAQUE = np.dtype((np.void, RECORD.size))  # copies far faster than a record with fields
_KEPT = 256  # entries, and terms' rows: a conversation comes back to the same ones


class _Loaded(NamedTuple):
    """The `passages` table as of one of its ids. Notes stand in the order they were last read."""

    epoch: bytes
    last_id: int
    files: Rows
    sizes: Scores
    counts: Rows
    records: NDArray[np.void]


def _caught_up(index: Index, old: _Loaded | None) -> _Loaded:
    """The records as they are now, from those loaded before and the notes that changed since."""
    if old is None or old.epoch != index.passages.epoch():
        kinds = (np.intp, np.float32, np.intp, _OPAQUE)
        old = _Loaded(index.passages.epoch(), 0, *(np.zeros(0, kind) for kind in kinds))
    if not (rows := index.passages.since(old.last_id)):
        return old
    ids, files, sizes, blobs = zip(*rows, strict=True)
    counts = np.fromiter(map(len, blobs), np.intp, len(blobs)) // RECORD.size
    changed = np.array(files, np.intp)
    is_stale, is_there = is_among(old.files, changed), counts > 0
    ends = old.counts.cumsum()[is_stale]
    edges = [0, *np.column_stack([ends - old.counts[is_stale], ends]).ravel().tolist(), None]
    kept = [old.records[slice(*span)].data for span in zip(edges[::2], edges[1::2], strict=True)]
    return _Loaded(
        old.epoch,
        ids[-1],
        np.append(old.files[~is_stale], changed[is_there]),
        np.append(old.sizes[~is_stale], np.array(sizes, np.float32)[is_there]),
        np.append(old.counts[~is_stale], counts[is_there]),
        np.frombuffer(b"".join(kept + list(blobs)), _OPAQUE),
    )


class Catalogue:
    """The passages as they are at one moment. A note's are adjacent."""

    def __init__(self, index: Index) -> None:
        self.index = index
        loaded = index.passages.catch_up(partial(_caught_up, index))
        # By note:
        self.files: Rows = loaded.files
        self.sizes: Scores = loaded.sizes
        self.counts: Rows = loaded.counts
        self.ends = self.counts.cumsum()
        self.starts = self.ends - self.counts
        # By row:
        self.records: NDArray[Any] = loaded.records.view(RECORD_FIELDS)
        self.count = len(self.records)
        self.note = np.arange(len(self.files)).repeat(self.counts)
        # By file id:
        self._note_of_file = np.full(self.files.max(initial=0) + 1, -1)
        self._note_of_file[self.files] = np.arange(len(self.files))
        id_to_row = np.zeros_like(self._note_of_file)
        id_to_row[self.files] = self.starts - (self.files << PLACE_BITS)

        self._entry = lru_cache(_KEPT)(partial(_entry, index))
        self._holding = lru_cache(_KEPT)(partial(_holding, index, id_to_row))

    @cached_property
    def languages(self) -> list[Language]:
        """Those that any passage is in, the commonest first."""
        counts = np.bincount(self.records["language"])
        return [LANGUAGES[one] for one in best(counts, len(counts), counts > 0)]

    @cached_property
    def relative_sizes(self) -> Scores:
        """Each note's size, as a multiple of the mean."""
        return self.sizes / max(float(self.sizes.mean()), 1)

    def holding(self, *terms: str, ending: str = "") -> Rows:
        """The passages that hold any of these terms, or with `*` any term that starts so."""
        return self._holding(terms, ending) if terms else NO_ROWS

    def spread(self, rows: Rows, scores: Scores | np.float32) -> Scores:
        """For each passage, the best share that it gets of these rows' scores, within its note."""
        shifted = rows + _OFFSETS
        is_inside = self.note.take(shifted, mode="clip") == self.note[rows]
        spread = np.zeros(self.count + max(_SPREAD), np.float32)  # with room to fall off an end
        np.maximum.at(spread, shifted.ravel(), (_SHARES * scores * is_inside).ravel())
        return spread[: self.count]

    def of_entries(self, ids: str) -> Mask:
        """The passages of the entries with these ids."""
        return is_among(self._entry_ids, _numbers(ids))

    def note_of(self, path: str) -> int | None:
        """A note's place in the arrays, if it has passages."""
        file = self.index.file(path)
        if not file or file.id >= len(self._note_of_file):
            return None
        return note if (note := self._note_of_file.item(file.id)) >= 0 else None

    def rows_of(self, path: str) -> Rows:
        note = self.note_of(path)
        return NO_ROWS if note is None else np.arange(self.starts[note], self.ends[note])

    def passages(self, rows: Iterable[int]) -> Iterator[Excerpt]:
        for row in rows:
            _, line, start, end, *_ = self.records.item(row)
            yield Excerpt(self._entry(self.files.item(self.note.item(row)), line), start, end)

    def embedded_text(self, row: int) -> str:
        (passage,), file = self.passages([row]), int(self.files[self.note[row]])
        return embedded_text(self.index.passages.name(file), passage.entry.heading, passage.text)

    @cached_property
    def _entry_ids(self) -> Rows:
        return np.asarray(self.files[self.note] << LINE_BITS | self.records["line"])


@memoized
def catalogue_of(index: Index) -> Catalogue:
    return Catalogue(index)


def _holding(index: Index, id_to_row: Rows, terms: tuple[str, ...], ending: str) -> Rows:
    if not (joined := index.passages.holding(terms, ending)):
        return NO_ROWS
    ids = _numbers(joined)
    return np.asarray(ids + id_to_row[ids >> PLACE_BITS])


def _entry(index: Index, file: int, line: int) -> Entry:
    return index.passages.about(file) if line == ABOUT else index.entry(file, line)


def _numbers(joined: str) -> Rows:
    return np.fromstring(joined, np.intp, sep=",")
