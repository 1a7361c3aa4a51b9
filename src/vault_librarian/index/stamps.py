"""A stamp is a number that changes when a file does."""

import os
import time
from collections.abc import Collection

from ..vault.folder import Vault, has_text
from ..vault.visibility import is_private

NEVER_READ = 0  # an attachment, or a note in a private place
UNSURE = -1  # equals no file's stamp, so the file is read again


def is_read(vault: Vault, path: str) -> bool:
    return has_text(path) and not is_private(vault.settings, path)


def stamps_of(vault: Vault, places: Collection[str] | None) -> dict[str, int]:
    """For the files at these paths, or else for all."""
    paths = vault.walk() if places is None else (path for one in places for path in vault.at(one))
    root = f"{vault.root}/"
    return {
        path: _stamp(_stat(root + path)) if is_read(vault, path) else NEVER_READ for path in paths
    }


def stamp_before_reading(vault: Vault, path: str) -> tuple[int, int, float]:
    """With the file's identity and time."""
    stat, now = _stat(f"{vault.root}/{path}"), time.time()
    if stat is None:
        return _stamp(None), 0, now
    # A file saved within a tick of its clock may change again and keep its stamp.
    tick = 0.02 if stat.st_mtime_ns % 10**9 else 2
    stamp = UNSURE if 0 <= now - stat.st_ctime < tick else _stamp(stat)
    return stamp, _identity(stat), stat.st_mtime


def identity_of(vault: Vault, path: str) -> int | None:
    stat = _stat(f"{vault.root}/{path}")
    return _identity(stat) if stat else None


def _identity(stat: os.stat_result) -> int:
    return hash((stat.st_mtime_ns, stat.st_size, stat.st_ino))


def _stamp(stat: os.stat_result | None) -> int:
    return hash((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)) if stat else 1


def _stat(full_path: str) -> os.stat_result | None:
    try:
        return os.stat(full_path)
    except OSError:
        return None
