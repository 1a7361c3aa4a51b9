"""Collects the paths that change in a vault, so that a server need not scan it for each call."""

import os
import re
import select
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial
from io import FileIO
from pathlib import Path

from ..patterns import regex
from .database import identity
from .stamps import MAX_TOUCHED

_EVERYTHING = ""  # the path of the vault itself
_MOUNTS = "/proc/self/mounts"
# File systems that another machine can change, with no event here. WSL and Docker use some.
_REMOTE = regex("nfs|cifs|smb|9p|drvfs|virtiofs|vboxsf|prl_fs|fakeowner|ceph|afs|fuse(?!blk)")


class Watcher:
    def __init__(self, root: Path) -> None:
        self._mounting = _MountEvents()
        self._root, self._place = root, (identity(root), _mounts(root))
        self._events = (InotifyEvents if sys.platform == "linux" else WatchdogEvents)(root)
        self._scanned_at: float | None = None
        self._is_remote = any(_REMOTE.match(kind) for _, kind in self._place[1])
        self._changed: set[str] = set()

    def is_misplaced(self) -> bool:
        """Whether the vault's path leads to other folders than those watched. No event says so."""
        return (identity(self._root), _mounts(self._root)) != self._place

    def touched(self) -> set[str] | None:
        """The paths that changed since the last call, or None if a full scan is needed."""
        self.add(self._events.drain())
        paths, self._changed = self._changed, set()
        is_unsure = self._is_remote or self._scanned_at is None
        if is_unsure or _EVERYTHING in paths or len(paths) > MAX_TOUCHED:
            self._scanned_at = time.monotonic()
            return None
        return paths

    def is_quiet(self) -> bool:
        """Whether `touched` would return no path, and the vault is still where it was."""
        self.add(self._events.drain())
        is_unsure = self._is_remote or self._scanned_at is None
        may_have_moved = self._mounting.has_any() or identity(self._root) != self._place[0]
        return not (self._changed or is_unsure or may_have_moved)

    def add(self, paths: Iterable[str]) -> None:
        """Count paths as changed at once, since the events for our own writes may come late."""
        self._changed.update(path for path in paths if "/." not in f"/{path}")

    def distrust(self, seconds: float = 0) -> bool:
        """Ask for a full scan if the last is `seconds` old, and return whether one is due."""
        if self._scanned_at is not None and time.monotonic() - self._scanned_at >= seconds:
            self._scanned_at = None
        return self._scanned_at is None

    def close(self) -> None:
        self._events.close()
        self._mounting.close()


class _MountEvents:
    """Tells that anything was mounted or unmounted, far sooner than a reading of the table does."""

    def __init__(self) -> None:
        self._table: FileIO | None = None
        if sys.platform == "linux":
            with suppress(OSError):  # a container may have no /proc
                self._table, self._poll = FileIO(_MOUNTS), select.poll()
                self._poll.register(self._table, select.POLLPRI)

    def has_any(self) -> bool:
        """Whether that happened since the last call."""
        return bool(sys.platform == "linux" and self._table and self._poll.poll(0))

    def close(self) -> None:
        if self._table:
            self._table.close()


def _mounts(root: Path) -> list[tuple[bytes, str]]:
    """The path and type of each file system mounted above a folder or in it. Only Linux says."""
    try:
        with open(_MOUNTS, "rb", buffering=0) as table:
            return _mounts_in(table.readall(), root)
    except OSError:
        return []


@lru_cache(maxsize=8)
def _mounts_in(table: bytes, root: Path) -> list[tuple[bytes, str]]:
    rows = [line.split() for line in table.splitlines()]
    own = re.sub(rb"[ \t\n\\]", lambda one: b"\\%03o" % ord(one[0]), os.fsencode(root)) + b"/"
    mounts = ((row[1].rstrip(b"/") + b"/", os.fsdecode(row[2])) for row in rows)
    return [(path, kind) for path, kind in mounts if own.startswith(path) or path.startswith(own)]


class InotifyEvents:
    """Changes on Linux, read from the kernel's queue on demand, so that none is ever late."""

    def __init__(self, root: Path) -> None:
        from inotify_simple import INotify, flags

        self._root, self._flags, self._inotify = root, flags, INotify()
        self._folders: dict[int, str] = {}  # by watch descriptor, each with its final slash
        self._is_out_of_watches = False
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
        if self._is_out_of_watches or "" not in self._folders.values():
            yield _EVERYTHING

    def close(self) -> None:
        self._inotify.close()

    def _watch(self, folder: str) -> None:
        """Watch a folder and those below it. One that has moved keeps its watch descriptor."""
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
        except OSError:
            self._is_out_of_watches = True


class WatchdogEvents:
    """Changes on any system, collected by a thread. They may come a moment after the write."""

    def __init__(self, root: Path) -> None:
        from watchdog.events import FileSystemEvent, FileSystemEventHandler
        from watchdog.observers import Observer

        paths: set[str] = set()

        class Recorder(FileSystemEventHandler):
            def on_any_event(self, event: FileSystemEvent) -> None:
                # A folder is "modified" when a file in it is, and that file has its own event.
                ignored = ("modified",) if event.is_directory else ("opened", "closed_no_write")
                if event.is_directory and event.event_type == "moved":
                    paths.add(_EVERYTHING)  # a new folder inside it may never have been watched
                elif event.event_type not in ignored:
                    paths.update(os.fsdecode(p) for p in (event.src_path, event.dest_path) if p)

        self._prefix, self._paths, self._observer = f"{root}{os.sep}", paths, Observer()
        self._watch = partial(self._observer.schedule, Recorder(), str(root), recursive=True)
        self._watch()
        self._observer.start()

    def drain(self) -> Iterable[str]:
        """The paths that changed. If any may have been missed, watch afresh and report all."""
        paths = [self._paths.pop() for _ in range(len(self._paths))]
        is_watching = any(emitter.is_alive() for emitter in self._observer.emitters)
        if is_watching and all(path.startswith(self._prefix) for path in paths):
            return [path.removeprefix(self._prefix).replace(os.sep, "/") for path in paths]
        self._observer.unschedule_all()
        with suppress(OSError, RuntimeError):  # the next call tries again
            self._watch()
        return [_EVERYTHING]

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
