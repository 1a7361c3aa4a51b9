"""Looks at a vault's files on other cores, while a new process is still loading its modules."""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .database import Database

_MANY = 15_000  # files, which two processes share
_LAST = "\U0010ffff" * 256  # which sorts after any name


class Scan:
    """A forked child that compares the files with the index. A thread would wait for the GIL.

    Only our own commands start one: a program that uses the library may not be safe to fork.
    """

    def __init__(self, root: Path) -> None:
        self._result = _forked(partial(_compare, root))

    @classmethod
    def start(cls, root: Path) -> "Scan | None":
        """A scan, if it can save time."""
        with suppress(OSError):
            if hasattr(os, "fork") and (os.cpu_count() or 1) > 1:
                return cls(root)
        return None

    def touched(self, db: "Database") -> set[str] | None:
        """The paths that may differ from the index, or None if that is many or is not known."""
        from .stamps import MAX_TOUCHED

        with suppress(EOFError, ValueError):
            generation, paths = self._result()  # which is random, so no other index has it
            if generation and generation == db.meta("generation") and len(paths) <= MAX_TOUCHED:
                return set(paths)
        return None


def _forked(job: Callable[[], Any]) -> Callable[[], Any]:
    """Start a job in a child. What is returned waits for its result, or raises an EOFError."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.closerange(0, writing)  # or whoever reads our output would wait for this child too
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(job()))
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> Any:
        with open(reading, "rb") as pipe:
            sent = pipe.read()
        with suppress(ChildProcessError):  # our own parent may have us ignore children
            os.waitpid(child, 0)
        return marshal.loads(sent)

    return result


def _compare(root: Path) -> tuple[bytes | None, set[str]]:
    """The index's generation, and the paths to look at again."""
    from .database import Database, index_path
    from .stamps import known_stamps

    if not (path := index_path(root)).exists():
        return None, set()
    with (db := Database(path)).snapshot():
        generation, known = db.meta("generation"), known_stamps(db, None)
    if len(known) < _MANY:
        return generation, _differing(root, known, "", _LAST)
    db.close()  # SQLite's files must not be open across a fork
    paths = sorted(known)
    middle = paths[len(paths) // 2]

    def among(first: str, end: str) -> set[str]:
        return _differing(root, {x: known[x] for x in paths if first <= x < end}, first, end)

    later = _forked(partial(among, middle, _LAST))
    return generation, among("", middle) | later()


def _differing(root: Path, known: dict[str, int], first: str, end: str) -> set[str]:
    """The paths to look at again, from `first` up to `end`, given the stamps that are known there.

    The settings are slow to load. So the index says which files are opened, and the parent decides
    about any folder that might hold dependencies.
    """
    from ..vault.dependencies import may_be_dependency
    from ..vault.walking import listings
    from .stamps import NEVER_READ, stamps_in

    def is_passed_over(folder: str) -> bool:
        if may_be_dependency(folder):
            undecided.add(folder)
        return folder in undecided or not (first < f"{folder}/{_LAST}" and f"{folder}/" < end)

    def opened(prefix: str, names: list[str]) -> set[str]:
        return {name for name in names if known.get(prefix + name, NEVER_READ) != NEVER_READ}

    undecided: set[str] = set()
    stamps = stamps_in(root, listings(root, is_passed_over), opened)
    if stamps == known:
        return undecided
    differing = (path for path, _ in stamps.items() - known.items()), known.keys() - stamps
    prefixes = tuple(f"{folder}/" for folder in undecided)
    return undecided | {
        path for path in chain(*differing) if first <= path < end and not path.startswith(prefixes)
    }
