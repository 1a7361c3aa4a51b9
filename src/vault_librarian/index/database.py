"""The index's SQLite file, in the user's cache. Every process that uses the vault shares it."""

import os
import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from .. import user
from ..errors import StorageError

VERSION = 17
IN_LIST = "IN (SELECT value FROM json_each(?))"  # its parameter is a JSON array

_BUSY_SECONDS = 300
_MAX_MEMO = 200_000
_IN_USE_ON_WINDOWS = 32

Memo = dict[Hashable, Any]
Row = tuple[Any, ...]


class _HasMemo(Protocol):
    memo: Memo


Owner = TypeVar("Owner", bound=_HasMemo)
P = ParamSpec("P")
T = TypeVar("T")


def memoized(compute: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Cache a function of the index, by its positional arguments, until the notes change."""

    @wraps(compute, updated=())
    def cached(owner: Owner, /, *arguments: P.args, **named: P.kwargs) -> T:
        if (key := (compute, arguments)) not in owner.memo:
            if len(owner.memo) > _MAX_MEMO:
                owner.memo.clear()
            owner.memo[key] = compute(owner, *arguments, **named)
        result: T = owner.memo[key]
        return result

    return cached


class Database(sqlite3.Connection):
    """A connection, and a memo of what was worked out from its present content."""

    def __init__(self, path: Path | None) -> None:
        """Open the index at a path, or else a new one in memory."""
        self.path = path
        if path:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = path or ":memory:"
        super().__init__(name, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        self.memo: Memo = {}
        self.loaded: Any = None  # what search has in memory, which catches up with changes
        self._generation = None
        self._uses_wal = False
        try:
            self._set_up()
        except (sqlite3.Error, OSError):
            self.close()
            raise
        self._file = path and identity(path)

    def is_deleted(self) -> bool:
        return self.path is not None and identity(self.path) != self._file

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Keep other processes' refreshes out of one answer."""
        if not self._uses_wal:
            self._use_wal()
        self.execute("BEGIN")
        try:
            if (generation := self.meta("generation")) != self._generation:
                self.memo.clear()
                self._generation = generation
            yield
        finally:
            self.rollback()

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def meta(self, key: str) -> Any:
        return next(iter(self.column("SELECT value FROM meta WHERE key = ?", key)), None)

    def _use_wal(self) -> None:
        """Let readers and a writer work at once. Only now: a first build would be written twice."""
        try:
            self.execute("PRAGMA journal_mode = WAL")
            self._uses_wal = True
        except sqlite3.OperationalError as error:
            if not _is_one_of(error, "BUSY"):  # it waits for no writer. The next snapshot tries
                raise

    def _set_up(self) -> None:
        if self.column("PRAGMA user_version") != [VERSION]:
            schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
            self.executescript(
                "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"
                f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {VERSION}; COMMIT"
            )
            if self.path:
                _delete_other_versions(self.path)
        self.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000;"
            "PRAGMA cache_size = -6000; PRAGMA temp_store = MEMORY"  # no note goes to /tmp
        )


def index_path(root: Path) -> Path:
    return user.folder("cache") / f"{user.vault_key(root)}-{VERSION}.sqlite"


def identity(path: Path) -> tuple[int, int] | None:
    """What tells a file or folder from another that takes its place, or None if it is gone."""
    with suppress(OSError):
        return (stat := os.stat(path)).st_dev, stat.st_ino
    return None


def delete_index(root: Path) -> bool:
    """Delete a vault's index, and return whether its folder allowed that."""
    try:
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{index_path(root)}{suffix}").unlink(missing_ok=True)
    except OSError as error:
        if getattr(error, "winerror", None) != _IN_USE_ON_WINDOWS:
            return False
        _overwrite(index_path(root))
    return True


def _overwrite(path: Path) -> None:
    """Put an empty index in place of one that a server has open, and leave none of its bytes."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as old:
        with closing(Database(None)) as empty:
            empty.backup(old)
        is_busy, *_ = old.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_busy:
            return
    raise StorageError("Cannot rebuild the index. Stop the servers that use it.")


def _delete_other_versions(path: Path) -> None:
    for old in path.parent.glob(path.name.replace(f"-{VERSION}.", "-*.") + "*"):
        with suppress(OSError):  # an earlier version's index holds text that may be gone
            if not old.name.startswith(path.name):
                old.unlink()


def is_damage(error: sqlite3.Error) -> bool:
    """Whether starting the index afresh would help."""
    return not (is_unwritable(error) or _is_one_of(error, "BUSY", "LOCKED"))


def is_unwritable(error: sqlite3.Error) -> bool:
    """Whether the fault is with the place where the file is kept."""
    return _is_one_of(error, "FULL", "READONLY", "CANTOPEN", "PERM")


def _is_one_of(error: sqlite3.Error, *names: str) -> bool:
    return getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(names)
