"""Looks at a vault's files on another core, while a new process is still loading its modules."""

import marshal
import os
from contextlib import suppress
from pathlib import Path

from ..errors import LibrarianError
from ..vault.files import Vault
from .stamps import MAX_TOUCHED, stamps_of


class Scan:
    """The stamps of all files, from a forked child. A thread would wait for the interpreter.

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
                pipe.write(marshal.dumps(stamps_of(vault, None), 2))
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

    def is_of(self, vault: Vault) -> bool:
        return (self._vault.root, self._vault.settings) == (vault.root, vault.settings)

    def differences(self, known: dict[str, int]) -> set[str] | None:
        """The paths whose stamps are not those known, or None if they are many or unknown."""
        with open(self._pipe, "rb", buffering=0) as pipe:
            sent = pipe.readall()
        with suppress(ChildProcessError):  # our own parent may have us ignore children
            os.waitpid(self._child, 0)
        with suppress(EOFError, ValueError):
            stamps: dict[str, int] = marshal.loads(sent)
            paths = set() if stamps == known else {one for one, _ in stamps.items() ^ known.items()}
            return paths if len(paths) <= MAX_TOUCHED else None
        return None
