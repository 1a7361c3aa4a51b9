"""Learns from the system which paths changed, so that a long-lived process need not look at all."""

import os
import time
from pathlib import Path

from watchfiles._rust_notify import RustNotify

_MAX_PATHS = 500  # past this a full look is as quick, and the system may have dropped events


class Watcher:
    """Uses no CPU between calls: events queue up in a thread that sleeps in the kernel."""

    def __init__(self, root: Path) -> None:
        self._prefix = f"{root}{os.sep}"
        self._notify = RustNotify([str(root)], False, False, 0, True, True)
        self._swept_at: float | None = None
        self._written: set[str] = set()

    def touched(self) -> set[str] | None:
        """The paths that changed since the last call, or None if every file needs a look."""
        events = self._notify.watch(0, 0, 1, None)
        paths, self._written = self._written, set()
        for _, full_path in () if isinstance(events, str) else events:
            path = full_path.removeprefix(self._prefix).replace(os.sep, "/")
            if "/." not in f"/{path}" or path == self._prefix[:-1]:
                paths.add(path)
        if self._swept_at is None or len(paths) > _MAX_PATHS or any(map(os.path.isabs, paths)):
            self._swept_at = time.monotonic()
            return None
        return paths

    def add(self, paths: tuple[str, ...]) -> None:
        """Our own writes must show in the very next call, however late their events come."""
        self._written.update(path for path in paths if not path.startswith("."))

    def distrust(self, seconds: float = 0) -> bool:
        """Ask for a full look, if the last is that old. Network folders send no events."""
        if self._swept_at is not None and time.monotonic() - self._swept_at >= seconds:
            self._swept_at = None
        return self._swept_at is None

    def close(self) -> None:
        self._notify.close()
