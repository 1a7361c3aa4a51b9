"""Looks at a vault's files on another core, while a new process is still loading its modules."""

import marshal
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import LibrarianError
from ..vault.files import Vault
from .stamps import MAX_TOUCHED, known_stamps, stamps_of

if TYPE_CHECKING:
    from .database import Database


class Scan:
    """A forked child that compares the files with the index. A thread would wait for the GIL.

    Only our own commands start one: a program that uses the library may not be safe to fork.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        reading, writing = os.pipe()
        if child := os.fork():
            os.close(writing)
            self._child, self._pipe = child, reading
            return
        try:
            os.closerange(0, writing)  # or whoever reads our output would wait for this child too
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps(_compare(vault)))
        finally:
            os._exit(0)

    @classmethod
    def start(cls, root: Path) -> "Scan | None":
        """A scan, if it can save time. Any fault is left for the command itself to meet."""
        with suppress(LibrarianError, OSError):
            if hasattr(os, "fork") and (os.cpu_count() or 1) > 1:
                vault = Vault.open(root)
                return None if vault.has_pending_write() else cls(vault)
        return None

    def touched(self, vault: Vault, db: "Database") -> set[str] | None:
        """The paths whose files differ from the index, or None if that is many or is not known."""
        with open(self._pipe, "rb") as pipe:
            sent = pipe.read()
        with suppress(ChildProcessError):  # our own parent may have us ignore children
            os.waitpid(self._child, 0)
        with suppress(EOFError, ValueError):
            generation, paths = marshal.loads(sent)
            is_same = (self._vault.root, self._vault.settings) == (vault.root, vault.settings)
            if is_same and generation == db.meta("generation") and len(paths) <= MAX_TOUCHED:
                return set(paths)
        return None


def _compare(vault: Vault) -> tuple[bytes, set[str]]:
    """The index's generation, and the paths whose stamps it lacks."""
    from .database import Database, index_path

    stamps, db = stamps_of(vault, None), Database(index_path(vault.root))
    with db.snapshot():
        known = known_stamps(db, None)
        paths = set() if stamps == known else {path for path, _ in stamps.items() ^ known.items()}
        return db.meta("generation"), paths
