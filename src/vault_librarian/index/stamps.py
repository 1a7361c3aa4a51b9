"""Stamps: numbers that change when a file does, and so tell which notes to read again."""

import os
import sys
import time
from collections.abc import Collection

from ..vault.files import Vault, has_text
from ..vault.privacy import in_private_place

NEVER_READ = 0  # an attachment, or a note in a private place
UNSURE = -1  # equals no file's stamp, so the file is read again


def is_read(vault: Vault, path: str) -> bool:
    """Whether the index opens a file, if only to find that it is marked private."""
    return has_text(path) and not in_private_place(vault.settings, path)


def stamps_of(vault: Vault, places: Collection[str] | None) -> dict[str, int]:
    """The stamps of the files at these paths, or else of all."""
    paths = vault.walk() if places is None else (path for one in places for path in vault.at(one))
    return {
        path: _stamp(_stat(vault, path)) if is_read(vault, path) else NEVER_READ for path in paths
    }


def before_reading(vault: Vault, path: str) -> tuple[int, float, bool]:
    """A file's stamp and time, and whether it has another name, which no watcher would report."""
    stat, now = _stat(vault, path), time.time()
    is_symbolic = os.path.islink(f"{vault.root}/{path}")
    if stat is None:
        return _stamp(None), now, is_symbolic
    # A file saved within a tick of its clock may change again and keep its stamp.
    tick = 0.02 if stat.st_mtime_ns % 10**9 else 2
    changed_at = stat.st_mtime if sys.platform == "win32" else stat.st_ctime  # there, its creation
    stamp = UNSURE if -tick < now - changed_at < tick else _stamp(stat)
    return stamp, stat.st_mtime, is_symbolic or stat.st_nlink > 1


def _stat(vault: Vault, path: str) -> os.stat_result | None:
    try:
        return os.stat(f"{vault.root}/{path}")
    except OSError:
        return None


def _stamp(stat: os.stat_result | None) -> int:
    return hash((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)) if stat else 1
