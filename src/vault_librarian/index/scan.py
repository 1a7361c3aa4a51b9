"""Looks at a vault's files on another core, while a new process is still loading its modules."""

import marshal
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .database import Database


class Scan:
    """A forked child that compares the files with the index. A thread would wait for the GIL.

    Only our own commands start one: a program that uses the library may not be safe to fork.
    """

    def __init__(self, root: Path) -> None:
        reading, writing = os.pipe()
        if child := os.fork():
            os.close(writing)
            self._child, self._pipe = child, reading
            return
        try:
            os.closerange(0, writing)  # or whoever reads our output would wait for this child too
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(_compare(root)))
        finally:
            os._exit(0)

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

        with open(self._pipe, "rb") as pipe:
            sent = pipe.read()
        with suppress(ChildProcessError):  # our own parent may have us ignore children
            os.waitpid(self._child, 0)
        with suppress(EOFError, ValueError):
            generation, paths = marshal.loads(sent)  # which is random, so no other index has it
            if generation and generation == db.meta("generation") and len(paths) <= MAX_TOUCHED:
                return set(paths)
        return None


def _compare(root: Path) -> tuple[bytes | None, set[str]]:
    """The index's generation, and the paths to look at again.

    The settings are slow to load. So the index says which files are opened, and the parent decides
    about any folder that might hold dependencies.
    """
    from ..vault.dependencies import may_be_dependency
    from ..vault.walking import listings
    from .database import Database, index_path
    from .stamps import NEVER_READ, known_stamps, stamps_in

    if not (path := index_path(root)).exists():
        return None, set()
    with (db := Database(path)).snapshot():
        generation, known = db.meta("generation"), known_stamps(db, None)

    def is_undecided(folder: str) -> bool:
        if may_be_dependency(folder):
            undecided.add(folder)
        return folder in undecided

    def opened(prefix: str, names: list[str]) -> set[str]:
        return {name for name in names if known.get(prefix + name, NEVER_READ) != NEVER_READ}

    undecided: set[str] = set()
    stamps = stamps_in(root, listings(root, is_undecided), opened)
    if stamps == known:
        return generation, undecided
    prefixes = tuple(f"{folder}/" for folder in undecided)
    differing = (path for path, _ in stamps.items() ^ known.items())
    return generation, undecided | {path for path in differing if not path.startswith(prefixes)}
