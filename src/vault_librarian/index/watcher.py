"""Learns from the system which paths changed, so that a long-lived process need not look at all.

No CPU is used between calls: events wait in a queue until one asks.
"""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_MAX_PATHS = 500  # past this a full look is as quick
_EVERYTHING = ""


class Watcher:
    def __init__(self, root: Path) -> None:
        self._events = (KernelEvents if sys.platform == "linux" else PortableEvents)(root)
        self._swept_at: float | None = None
        self._written: set[str] = set()

    def touched(self) -> set[str] | None:
        """The paths that changed since the last call, or None if every file needs a look."""
        paths = {path for path in (*self._written, *self._events.drain()) if "/." not in f"/{path}"}
        self._written = set()
        if self._swept_at is None or _EVERYTHING in paths or len(paths) > _MAX_PATHS:
            self._swept_at = time.monotonic()
            return None
        return paths

    def add(self, paths: Iterable[str]) -> None:
        """Our own writes must show in the very next call, however late their events come."""
        self._written.update(paths)

    def distrust(self, seconds: float = 0) -> bool:
        """Ask for a full look, if the last is that old. Network folders send no events."""
        if self._swept_at is not None and time.monotonic() - self._swept_at >= seconds:
            self._swept_at = None
        return self._swept_at is None

    def close(self) -> None:
        self._events.close()


class KernelEvents:
    """Linux queues an event before the write that caused it returns, so none is ever late."""

    def __init__(self, root: Path) -> None:
        from inotify_simple import INotify, flags

        self._root, self._flags, self._inotify = root, flags, INotify()
        self._folders: dict[int, str] = {}  # by watch, each with its final slash
        self._is_whole = True
        self._watch("")

    def drain(self) -> Iterable[str]:
        flags = self._flags
        for watch, mask, _, name in self._inotify.read(0):
            if mask & flags.IGNORED:
                self._folders.pop(watch, None)
            elif mask & flags.Q_OVERFLOW or (not name and not self._folders.get(watch)):
                self._watch("")
                yield _EVERYTHING
            elif name and name[0] != "." and watch in self._folders:
                yield (path := self._folders[watch] + name)
                if mask & flags.ISDIR:
                    self._watch(f"{path}/")
        if not self._is_whole or "" not in self._folders.values():
            yield _EVERYTHING

    def close(self) -> None:
        self._inotify.close()

    def _watch(self, folder: str) -> None:
        """A folder that was moved keeps its watch, which this files under its new path."""
        flags, full = self._flags, f"{self._root}/{folder}"
        changes = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE
        moves = flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        try:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                self._folders[self._inotify.add_watch(full, changes | moves)] = folder
                with os.scandir(full) as listing:
                    inner = [one.name for one in listing if one.is_dir(follow_symlinks=False)]
                for name in inner:
                    if name[0] != ".":
                        self._watch(f"{folder}{name}/")
        except OSError:  # out of watches
            self._is_whole = False


class PortableEvents:
    """Elsewhere a thread collects events, which may come a moment after the write."""

    def __init__(self, root: Path) -> None:
        from watchfiles._rust_notify import RustNotify

        self._prefix = f"{root}{os.sep}"
        self._notify = RustNotify([str(root)], False, False, 0, True, True)

    def drain(self) -> Iterable[str]:
        events = self._notify.watch(0, 0, 1, None)
        for _, path in () if isinstance(events, str) else events:
            is_inside = path.startswith(self._prefix)
            yield path.removeprefix(self._prefix).replace(os.sep, "/") if is_inside else _EVERYTHING

    def close(self) -> None:
        self._notify.close()
