"""Stamps: numbers that change when a file does, and so tell which notes to read again."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISLNK
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..vault.files import Vault
    from ..vault.walking import Listing
    from .database import Database

NEVER_READ = 0  # an attachment, or a note in a private place
UNSURE = -1  # equals no file's stamp, so the file is read again
MAX_TOUCHED = 500  # paths. Past this, it is as quick to look at every file
_UNREACHABLE = 1


def stamps_of(vault: Vault, places: Collection[str] | None) -> dict[str, int]:
    """The stamps of the files at these paths, or else of all."""
    listings = vault.listings() if places is None else _listings_at(vault, places)
    return stamps_in(vault.root, listings, vault.opened_in)


def stamps_in(
    root: Path, listings: Iterable[Listing], opened: Callable[[str, list[str]], set[str]]
) -> dict[str, int]:
    """The stamps of the listed files, given which are `opened`. Every command waits for this."""
    stamps = {}
    for prefix, names in listings:
        wanted = opened(prefix, names)
        with _descriptor_of(f"{root}/{prefix}") as (descriptor, start):
            for name in names:
                if name not in wanted:
                    stamps[prefix + name] = NEVER_READ
                    continue
                try:
                    stamps[prefix + name] = _stamp(os.stat(start + name, dir_fd=descriptor))
                except OSError:
                    stamps[prefix + name] = _UNREACHABLE
    return stamps


def known_stamps(db: Database, places: Collection[str] | None) -> dict[str, int]:
    """The stamps that the index has for the files at these paths, or else for all."""
    if places is None:
        return dict(db.execute("SELECT path, stamp FROM files"))
    sql = """SELECT path, stamp FROM files
        WHERE path = ?1 OR path BETWEEN ?1 || '/' AND ?1 || '/\U0010ffff'"""
    return {path: stamp for place in places for path, stamp in db.execute(sql, (place,))}


def has_unwatched(db: Database) -> bool:
    """Whether any file can change with no event, so that it has to be looked at each time."""
    return bool(db.column("SELECT 1 FROM files WHERE is_unwatched LIMIT 1"))


def before_reading(vault: Vault, path: str) -> tuple[int, float, bool]:
    """A file's stamp and time, and whether it has another name, which no watcher would report."""
    is_symbolic = False
    try:
        stat = os.lstat(full := f"{vault.root}/{path}")
        if is_symbolic := S_ISLNK(stat.st_mode):
            stat = os.stat(full)
    except OSError:
        return _UNREACHABLE, time.time(), is_symbolic
    return _sure_stamp(stat), stat.st_mtime, is_symbolic or stat.st_nlink > 1


def stamps_of_settings(vault: Vault) -> list[int]:
    """The stamps of the vault's folder, `AGENTS.md`, and the hidden sources of settings."""
    from ..vault.settings import AGENTS

    stamps = []
    for path in ("", AGENTS, *vault.settings.sources):
        try:
            stamps.append(_sure_stamp(os.stat(f"{vault.root}/{path}")))
        except OSError:
            stamps.append(_UNREACHABLE)
    return stamps


def _listings_at(vault: Vault, places: Collection[str]) -> Iterator[Listing]:
    for path in (path for place in places for path in vault.at(place)):
        folder, slash, name = path.rpartition("/")
        yield folder + slash, [name]


@contextmanager
def _descriptor_of(folder: str) -> Iterator[tuple[int | None, str]]:
    """A descriptor and a prefix by which to name a folder's files. A short path is found sooner."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError:  # Windows opens no folder
        descriptor = None
    try:
        yield descriptor, folder if descriptor is None else ""
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _sure_stamp(stat: os.stat_result) -> int:
    """A stamp, or `UNSURE` for a file saved so lately that it may change again and keep it."""
    tick = 0.02 if stat.st_mtime_ns % 10**9 else 2
    changed_at = stat.st_mtime if sys.platform == "win32" else stat.st_ctime  # there, its creation
    return UNSURE if abs(time.time() - changed_at) < tick else _stamp(stat)


def _stamp(stat: os.stat_result) -> int:
    return hash((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino))
