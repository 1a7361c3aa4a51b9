"""The two ways into a vault: `read` runs a job on a fresh index, and `write` applies a plan."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from .errors import InputError, StorageError
from .index.database import Database, delete_index, index_path, is_damage, is_unwritable
from .index.queries import File, Index
from .index.refresh import Progress, quietly, refresh
from .index.stamps import UNSURE, has_unwatched, stamps_of_settings
from .vault.files import Vault

if TYPE_CHECKING:
    from .index.scan import Scan
    from .index.watcher import Watcher
    from .vault.draft import Draft
    from .vault.writer import Receipt

T = TypeVar("T")
Plan = Callable[["Draft", Callable[[], Index]], str]
"""Fills a draft, and says what it did. The index is refreshed only if the plan calls for it."""


class Session:
    """One open vault. Threads may share it: they take turns, as they would for the interpreter."""

    def __init__(self, root: Path, *, watch: bool = False, progress: Progress = quietly) -> None:
        self.root, self.progress = root, progress
        self.is_in_memory = False  # the index is, since the cache cannot be written
        self.scan: Scan | None = None  # under way since the process began, for its first read
        self._turn = threading.RLock()
        self._vault = Vault.open(root)
        self._db: Database | None = None
        self._watcher: Watcher | None = None
        self._wants_watcher = watch
        # The index's generation and the settings' stamps, as a read found them while all was quiet.
        self._checked: tuple[bytes, list[int]] | None = None

    def vault(self) -> Vault:
        """The vault, with its settings as they are this instant."""
        if (vault := Vault.open(self.root)).settings != self._vault.settings:
            self._vault = vault
        return self._vault

    def read(self, job: Callable[[Index], T], only: Callable[[File], bool] | None = None) -> T:
        """Run a job on the notes as they are now. Those that fail `only` may be missing."""
        with self._turn:
            return self._rebuilding(lambda stack: job(self._to_read(stack, only)))

    def if_current(self, reads: Callable[[], T]) -> T | None:
        """Run some reads, unless they might wait for a thread, a process or any indexing."""
        if not self._turn.acquire(blocking=False):
            return None
        try:
            checked = self._checked
            if checked and self._is_quiet() and checked[1] == stamps_of_settings(self._vault):
                return reads()
            self._checked = None  # a watcher tells of a mount only once
            return None
        finally:
            self._turn.release()

    def write(self, action: str, plan: Plan) -> Receipt:
        """Apply a plan under the vault's lock, with the regions that it puts out of date."""
        from .generated.update import affects_regions, update_regions
        from .vault import writer

        def attempt(draft: Draft, stack: ExitStack) -> str:
            draft.clear()
            index = cache(lambda: self._fresh(draft.vault, stack))
            message = plan(draft, index)
            if not draft.has_current_regions and affects_regions(draft):
                update_regions(draft, index())
            return "\n".join([message, *draft.remarks])

        with self._turn:
            vault, self.scan = self.vault(), None  # a plan goes by the files as they are locked
            receipt = writer.write(
                vault, action, lambda one: self._rebuilding(partial(attempt, one))
            )
            if self._watcher:
                self._watcher.add(receipt.paths)
            return receipt

    def sweep(self, older_than: float) -> None:
        """Look at every file, in case events were missed, unless that was done recently."""
        if self._watcher and self._watcher.distrust(older_than):
            self.read(lambda index: None)

    def rebuild(self) -> None:
        with self._turn:
            self._disconnect()
            self.is_in_memory = not delete_index(self.root)

    def close(self) -> None:
        with self._turn:
            self._disconnect()
            if self._watcher:
                self._watcher.close()
                self._watcher = None

    def _rebuilding(self, job: Callable[[ExitStack], T], may_rebuild: bool = True) -> T:
        """Run a job. If the index proves damaged or unwritable, run it again on a new one."""
        try:
            with ExitStack() as stack:
                return job(stack)
        except UnicodeEncodeError:
            raise InputError("An argument is not valid Unicode. Send it as UTF-8.") from None
        except sqlite3.DatabaseError as error:
            if is_unwritable(error) and not self.is_in_memory:
                self._disconnect()
                self.is_in_memory = True
            elif may_rebuild and is_damage(error):
                self.rebuild()
            else:
                folder = index_path(self.root).parent
                raise StorageError(f"The index in {folder} failed: {error}.") from error
        return self._rebuilding(job, may_rebuild=False)

    def _to_read(self, stack: ExitStack, only: Callable[[File], bool] | None) -> Index:
        """The index for a read. While a watcher is quiet, the last one's checks still hold."""
        state = None
        if self._db and self._is_quiet():
            stack.enter_context(self._db.snapshot())
            state = self._db.meta("generation"), stamps_of_settings(self._vault)
            if state == self._checked:
                return Index(self._db, self._vault)
            if UNSURE in state[1] or has_unwatched(self._db):
                state = None
            stack.close()
        self._checked = None
        if (vault := self.vault()).has_pending_write():
            from .vault.writer import recover

            recover(vault)
            self.scan = None
        index, self._checked = self._fresh(vault, stack, only), state
        return index

    def _is_quiet(self) -> bool:
        """Whether a watcher has seen no change, and the index's file is still the one we have."""
        watcher, db = self._watcher, self._db
        return bool(watcher and db and watcher.is_quiet() and not db.is_deleted())

    def _fresh(
        self, vault: Vault, stack: ExitStack, only: Callable[[File], bool] | None = None
    ) -> Index:
        """The refreshed index, on a snapshot that lasts as long as the stack."""
        if self._watcher and self._watcher.is_misplaced():
            self._watcher.close()
            self._watcher, self._wants_watcher = None, True
        if self._wants_watcher:
            from .index.watcher import Watcher

            self._wants_watcher = False
            with suppress(OSError, RuntimeError):  # out of watches: every call looks at every file
                self._watcher = Watcher(self.root)
        if self._db is None or self._db.is_deleted():
            self._disconnect()
            try:
                self._db = Database(None if self.is_in_memory else index_path(self.root))
            except OSError:
                self._db, self.is_in_memory = Database(None), True
        index = Index(self._db, vault)
        try:
            refresh(index, self._touched(self._db), only, self.progress)
        except BaseException:
            self._disconnect()
            raise
        if only and self._watcher:
            self._watcher.distrust()
        stack.enter_context(self._db.snapshot())
        return index

    def _touched(self, db: Database) -> set[str] | None:
        """The paths that may differ from the index, or None if every file has to be looked at."""
        scan, self.scan = self.scan, None
        if scan:
            return scan.touched(db)
        return self._watcher.touched() if self._watcher else None

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None
        if self._watcher:
            self._watcher.distrust()
