"""Stores passages' vectors by a hash of their text, in a file that outlives the index.

The file is a header and then records of one size. It is mapped into memory, so it opens at once,
and all processes share one copy. Windows cannot replace or shorten a mapped file, so it only grows.
"""

import math
import mmap
import os
import struct
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

_HEADER = struct.Struct("<12sI")  # `_FORMAT`, and a vector's length
_FORMAT = b"vectors 1\n\0\0"


class Vectors:
    """The file's records, each a key and a vector of 8-bit numbers. A wiped one has the key 0."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp: object = None
        self._is_in_memory = False  # since the file cannot be written
        self._take(np.zeros(0, _record(0)))

    def catch_up(self) -> None:
        """Take in what any process has changed since the last call."""
        with suppress(OSError):
            stat = self.path.stat()
            stamp = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
            if stamp != self._stamp and not self._is_in_memory:
                self._take(_mapped(self.path))
                self._stamp = stamp

    def add(self, vectors: Iterable[tuple[int, Vector]]) -> None:
        if not (rows := [(key, _sign_bits(one), _quantised(one)) for key, one in vectors]):
            return
        records = np.array(rows, _record(len(rows[0][2])))
        try:
            _append(self.path, records)
        except OSError:
            self._is_in_memory = True
        if self._is_in_memory:
            self._take(np.append(self._records, records) if len(self.keys) else records)

    def values(self, places: NDArray[Any]) -> NDArray[np.float32]:
        """The unit vectors at these places in `keys`, as near as eight bits allow."""
        values = self._records["values"][places]
        return np.asarray(values / np.float32(_scale(values)), np.float32)

    def distances(self, vector: Vector) -> NDArray[np.int16]:
        """For each key, how many signs differ from `vector`'s: a cheap measure of distance."""
        distances = np.zeros(len(self.keys), np.int16)
        for row, bits in zip(self._signs, _sign_bits(vector), strict=True):
            distances += np.bitwise_count(row ^ bits)
        return distances

    def _take(self, records: NDArray[Any]) -> None:
        self._records = records
        self.keys: NDArray[np.int64] = records["key"].copy()
        self._signs = records["signs"].copy().T.copy()  # a row for each 64 dimensions


def keep_only(path: Path, keys: NDArray[np.int64]) -> None:
    """Overwrite all other vectors in a file with zeros."""
    with _writing(path):
        if not len(records := _mapped(path, mmap.ACCESS_WRITE)):
            path.unlink(missing_ok=True)  # it may hold vectors in another format
            return
        records[~np.isin(records["key"], keys)] = np.zeros((), records.dtype)
        with path.open("r+b") as file:  # a write through a map may leave the file's time as it was
            file.write(_FORMAT)


def _record(width: int) -> np.dtype[Any]:
    return np.dtype([("key", "<i8"), ("signs", "<u8", (-(-width // 64),)), ("values", "i1", width)])


def _mapped(path: Path, access: int = mmap.ACCESS_READ) -> NDArray[Any]:
    """A file's whole records. One in another format has none."""
    # Unbuffered, since on Windows mapping moves the position, and a buffer would then seek wrongly.
    with path.open("rb" if access == mmap.ACCESS_READ else "r+b", buffering=0) as file:
        format, width = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        if format != _FORMAT or width > 1 << 16:
            return np.zeros(0, _record(0))
        content, record = mmap.mmap(file.fileno(), 0, access=access), _record(width)
    count = (len(content) - _HEADER.size) // record.itemsize
    return np.frombuffer(content, record, count, _HEADER.size)


def _append(path: Path, records: NDArray[Any]) -> None:
    """Write after the last whole record, or begin again if the file is of another kind."""
    header = _HEADER.pack(_FORMAT, records["values"].shape[1])
    with _writing(path):
        with suppress(FileNotFoundError), path.open("r+b") as file:
            if file.read(_HEADER.size) == header:
                end = file.seek(0, os.SEEK_END)
                file.seek(end - (end - _HEADER.size) % records.itemsize)
                file.write(records.tobytes())
                return
        path.unlink(missing_ok=True)  # to shorten it would crash a process that has it mapped
        path.write_bytes(header + records.tobytes())


def _writing(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(f"{path}.write-lock")


def _sign_bits(vector: Vector) -> NDArray[np.uint64]:
    """One bit for each dimension, packed into 64-bit words."""
    return np.packbits(np.append(vector > 0, np.zeros(-len(vector) % 64, bool))).view(np.uint64)


def _quantised(vector: Vector) -> NDArray[np.int8]:
    return np.round(vector * _scale(vector)).clip(-127, 127).astype(np.int8)


def _scale(vectors: NDArray[Any]) -> float:
    """The factor that fits a component of up to six times the typical size into eight bits."""
    return 20.4 * math.sqrt(vectors.shape[-1])
