"""Finds the file that a link means, by Obsidian's rules."""

import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from .text import fold


def name_of(path: str) -> str:
    """A file's folded name without `.md`, which every link that could mean it shares."""
    return fold(path.rpartition("/")[2].strip()).removesuffix(".md")


def linked_name(target: str) -> str:
    return name_of(target.partition("#")[0])


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def relative_path(path: str, source: str) -> str:
    """The way to a file from the folder of the note `source`."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


class _Fits(NamedTuple):
    """The files that a link fits."""

    ranked: tuple[str, ...]
    places: Sequence[str] = ()  # their folded paths, sorted, if nearness can decide
    ranks: Sequence[int] = ()  # of each of those

    def nearby(self, source: str) -> Sequence[int]:
        """The ranks of those whose path starts as the source's folder does. They come first."""
        folder = _folded_folder(source)
        start = bisect_left(self.places, folder)
        return self.ranks[start : bisect_left(self.places, f"{folder}\U0010ffff", start)]


class Resolver:
    """Resolves links. It knows the names of private files too, since they can win a link.

    It remembers what each target fits, so it must not outlive a change of the files.
    """

    def __init__(self, files_named: Callable[[str], Sequence[str]]) -> None:
        self.files_named = files_named
        self._known: dict[str, _Fits] = {}
        self._folded: dict[str, dict[str, list[str]]] = {}

    @classmethod
    def over(cls, paths: Iterable[str]) -> "Resolver":
        by_name = defaultdict(list)
        for path in paths:
            by_name[name_of(path)].append(path)
        return cls(lambda name: by_name.get(name, ()))

    def resolve(self, target: str, source: str = "") -> str | None:
        return self.lookup(target, source)[0]

    def lookup(self, target: str, source: str = "") -> tuple[str | None, tuple[str, ...]]:
        """The file that a link opens, and all that it fits, with no regard to which is nearest."""
        fits = self._known.get(target) or self._fits(target, source)
        if fits.places and (nearby := fits.nearby(source)):
            return fits.ranked[min(nearby)], fits.ranked
        return fits.ranked[0] if fits.ranked else None, fits.ranked

    def candidates(self, target: str, source: str = "") -> list[str]:
        """Every file that the link fits, the one that Obsidian opens first."""
        fits = self._known.get(target) or self._fits(target, source)
        nearby = [fits.ranked[rank] for rank in sorted(fits.nearby(source))]
        return list(dict.fromkeys([*nearby, *fits.ranked]))

    def link_text(self, path: str) -> str:
        """How Obsidian writes a new link to `path`: by name if that is unique, else by path."""
        is_unique = all(other == path for other in self.files_named(name_of(path)))
        return stem(path) if is_unique else path.removesuffix(".md")

    def _fits(self, target: str, source: str) -> _Fits:
        wanted = fold(target.partition("#")[0]).strip()
        if not wanted:
            return _Fits((source,) if source else ())
        name = wanted.rpartition("/")[2]
        files = self._by_folded_path(name.strip().removesuffix(".md"))
        if "." not in name or not any(path.rpartition("/")[2] == name for path in files):
            wanted += ".md"
        if is_relative := bool(files) and wanted.startswith(("./", "../")):
            wanted = posixpath.normpath(f"/{_folded_folder(source)}/{wanted}").lstrip("/")

        exact = files.get(wanted.lstrip("/"), ())
        if exact[1:]:  # they differ only in letter case
            exact = sorted(exact, key=lambda path: (not path.startswith(target), path))
        fits = _Fits(tuple(exact)) if exact or wanted.startswith("/") else _ending(files, wanted)
        if not is_relative:
            self._known[target] = fits
        return fits

    def _by_folded_path(self, name: str) -> dict[str, list[str]]:
        if name not in self._folded:
            files = self._folded[name] = {}
            for path in self.files_named(name):
                files.setdefault(fold(path), []).append(path)
        return self._folded[name]


def _ending(files: dict[str, list[str]], wanted: str) -> _Fits:
    """The files whose folded paths end in some way, the shortest first."""
    found = [(len(path), path, one) for one in files if one.endswith(wanted) for path in files[one]]
    if len(found) < 2:
        return _Fits((found[0][1],) if found else ())
    _, ranked, folded = zip(*sorted(found), strict=True)
    ranks = sorted(range(len(folded)), key=folded.__getitem__)
    return _Fits(ranked, sorted(folded), ranks)


def _folded_folder(path: str) -> str:
    return _fold_folder(path.rpartition("/")[0])


_fold_folder = lru_cache(maxsize=256)(fold)
