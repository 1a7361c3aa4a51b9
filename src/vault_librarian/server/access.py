"""A vault that the server keeps open, and what one request may do with it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import anyio

from .. import user
from ..errors import LibrarianError, StorageError
from ..librarian import Librarian
from ..memory.projects.repositories import Folder
from ..model.caps import Cap

T = TypeVar("T")

_QUIET_SECONDS = 2  # background work starts once calls have stopped for this long
_IDLE_SECONDS = 8  # and this much later the model goes, since each conversation has its own server
_SWEEP_SECONDS = 60
_THREADS = 8


class ServedVault:
    """An open vault, and a thread that does its slow work after calls. Idle, it uses no CPU."""

    def __init__(self, root: Path | str | None) -> None:
        self._name = root
        self._path: Path | None = None  # as it was named, which may be through links
        self._librarian: Librarian | None = None
        self._opening = threading.Lock()
        self.threads = anyio.CapacityLimiter(_THREADS)  # its own, so it cannot hold up another
        self._called = threading.Event()
        self.note_call()
        threading.Thread(target=self._work, daemon=True).start()

    def open(self) -> Librarian:
        """The vault, opened on first use so that a failure reaches the assistant as an error."""
        with self._opening:
            self._path = self._path or user.vault_name(self._name)
            if self._librarian and self._is_elsewhere(self._librarian):
                self._librarian.close()
                self._librarian = None
            self._librarian = self._librarian or Librarian(self._path, watch=True)
            return self._librarian

    def if_current(self, reads: Callable[[], T]) -> T | None:
        """Run some reads, unless another call is running or they might have to wait."""
        librarian = self._librarian
        if not librarian or self.threads.borrowed_tokens or self._is_elsewhere(librarian):
            return None
        return librarian.session.if_current(reads)

    def note_call(self) -> None:
        """Put off the slow work. Its thread sleeps on, since waking it would slow the reply."""
        self._quiet_at = time.monotonic() + _QUIET_SECONDS
        self._called.set()

    def _is_elsewhere(self, librarian: Librarian) -> bool:
        """Whether a link on the way to the vault has come to lead to another folder."""
        return str(librarian.root) != os.path.realpath(self._path or "")

    def _work(self) -> None:
        while self._called.wait():
            while (seconds := self._quiet_at - time.monotonic()) > 0:
                time.sleep(seconds)
            self._called.clear()
            from ..search.embedding import embed_in_background
            from ..search.encoder import unload_encoders
            from ..search.ranking import warm_up

            with suppress(LibrarianError, OSError):  # the next call meets the fault, and reports it
                session = self.open().session
                session.sweep(_SWEEP_SECONDS)
                session.read(warm_up)
                embed_in_background(session, self._called.is_set)
            if not self._called.wait(_IDLE_SECONDS):
                unload_encoders(_IDLE_SECONDS)


def session_id(client: str, nonce: str) -> str:
    """An `Mcp-Session-Id` that carries the client's name, since the server keeps no sessions."""
    return f"{quote(client[:100], errors='replace')}:{nonce}"


@dataclass(frozen=True)
class Access:
    """The vault that one request reaches, and on what terms."""

    vault: ServedVault
    is_read_only: bool
    client: str | None  # its name, which decides the size limit on replies
    writes: set[str] | None  # the ids of its connection's, if that can be told from others
    cwd: Folder | None = None  # whose repository names the project
    redact: Callable[[str], str] = str  # applied to our own messages, and never to notes

    @contextmanager
    def librarian(self, cap: Cap | None = None) -> Iterator[Librarian]:
        """The vault for one call. Any failure becomes a `LibrarianError` that is safe to send."""
        try:
            yield self.vault.open().for_client(cap, self.cwd)
        except LibrarianError as error:
            raise LibrarianError(self.redact(str(error))) from error
        except OSError as error:
            raise StorageError(f"The system refused: {error.strerror}.") from error
        except Exception as error:  # the SDK would pass its text on, and that may name anything
            logging.getLogger(__name__).exception("A request failed.")
            raise LibrarianError("Vault Librarian has a fault. See the server's log.") from error
        finally:
            self.vault.note_call()
