"""Lists the names of the newest dated notes in a folder. Every command does, so it reads few."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ...markdown.text import fold
from ...patterns import regex

_MOST = 400  # a year of days, which has every month's name
_MOST_FOLDERS = 60
_DEEPEST = 4
_YEAR = regex(r"(?<!\d)(?:19|20|[^\D0-9]{2})\d\d")
_DIGIT = regex(r"\d")


def dated_names(root: Path, folder: str, pattern: str = "") -> tuple[str, ...]:
    """Notes' paths from the folder, without `.md`, roughly newest first.

    Only names decide, and never a file's time, so that every machine gets the same list.
    """
    found: list[str] = []
    for place in _spellings(root, folder):
        for names in islice(_listings(place, "", pattern), _MOST_FOLDERS):
            found += names
            if len(found) >= 2 * _MOST:
                break
    return newest_first(tuple(found))


@lru_cache(maxsize=32)
def newest_first(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(paths, key=_age, reverse=True)[:_MOST])


def _age(path: str) -> tuple[str, str, str]:
    """A sort key: the year, and then the name if that starts with it, or else the whole path."""
    name = path.rpartition("/")[2]
    year = found[0] if (found := _YEAR.search(name) or _YEAR.search(path)) else ""
    return year, name if name.startswith(year) else path, path


def _spellings(root: Path, folder: str) -> list[str]:
    """The folders that have a path, in any letter case."""
    places = [str(root)]
    for part in filter(None, fold(folder).split("/")):
        places = [f"{up}/{one}" for up in places for one in _listing(up)[0] if fold(one) == part]
    return places


def _listings(place: str, prefix: str, pattern: str) -> Iterator[list[str]]:
    """The dated notes of a folder, and then of each folder in it that a format could have made."""
    folders, notes = _listing(place)
    yield [prefix + name for name in notes]
    level, is_in_date = pattern.partition("/")[0] * ("/" in pattern), _DIGIT.search(prefix)
    for name in folders if prefix.count("/") < _DEEPEST else ():
        if is_in_date or _DIGIT.search(name) or "MMM" in level or f"[{name}" in level:
            yield from _listings(f"{place}/{name}", f"{prefix}{name}/", pattern.partition("/")[2])


def _listing(place: str) -> tuple[list[str], list[str]]:
    """A folder's folders, and its notes that have a digit, last first."""
    with suppress(OSError):
        stat = os.stat(place)
        # A folder changed within a tick of its clock may change again and keep its time.
        read = _list if time.time() - stat.st_ctime > 2 else _list.__wrapped__
        return read(place, (stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns))
    return [], []


@lru_cache(maxsize=256)
def _list(place: str, stamp: object) -> tuple[list[str], list[str]]:
    with os.scandir(place) as listing:
        entries = [one for one in listing if one.name[0] != "."]
    folders = [one.name for one in entries if one.is_dir(follow_symlinks=False)]
    notes = [one.name[:-3] for one in entries if one.name[-3:] == ".md" and _DIGIT.search(one.name)]
    return sorted(folders, reverse=True), sorted(notes, reverse=True)[: 10 * _MOST]
