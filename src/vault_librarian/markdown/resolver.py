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
        return self.ranks[_starting(self.places, _folded_folder(source))]


class _Namesakes(NamedTuple):
    """The files of one name."""

    by_folded_path: dict[str, list[str]]
    backwards: list[str]  # those paths, each reversed, and sorted, to look them up by their ends


class Resolver:
    """Resolves links. It knows the names of private files too, since they can win a link.

    It remembers what each target fits, so it must not outlive a change of the files.
    """

    def __init__(self, files_named: Callable[[str], Sequence[str]]) -> None:
        self.files_named = files_named
        self._known: dict[str, _Fits] = {}
        self._by_name: dict[str, _Namesakes] = {}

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
        files, backwards = self._namesakes(name.strip().removesuffix(".md"))
        if "." not in name or not any(path.rpartition("/")[2] == name for path in files):
            wanted += ".md"
        if is_relative := bool(files) and wanted.startswith(("./", "../")):
            wanted = posixpath.normpath(f"/{_folded_folder(source)}/{wanted}").lstrip("/")

        exact = files.get(wanted.lstrip("/"), ())
        if exact[1:]:  # they differ only in letter case
            exact = sorted(exact, key=lambda path: (not path.startswith(target), path))
        is_whole = exact or wanted.startswith("/")
        fits = _Fits(tuple(exact)) if is_whole else _ending(files, backwards, wanted)
        if not is_relative:
            self._known[target] = fits
        return fits

    def _namesakes(self, name: str) -> _Namesakes:
        if name not in self._by_name:
            files: dict[str, list[str]] = {}
            for path in self.files_named(name):
                files.setdefault(fold(path), []).append(path)
            self._by_name[name] = _Namesakes(files, sorted([one[::-1] for one in files]))
        return self._by_name[name]


def _starting(texts: Sequence[str], prefix: str) -> slice:
    """Where the texts that start in some way are, among sorted ones."""
    start = bisect_left(texts, prefix)
    return slice(start, bisect_left(texts, f"{prefix}\U0010ffff", start))


def _ending(files: dict[str, list[str]], backwards: list[str], wanted: str) -> _Fits:
    """The files whose folded paths end in some way, the shortest first."""
    fitting = [one[::-1] for one in backwards[_starting(backwards, wanted[::-1])]]
    found = [(len(path), path, one) for one in fitting for path in files[one]]
    if len(found) < 2:
        return _Fits((found[0][1],) if found else ())
    _, ranked, folded = zip(*sorted(found), strict=True)
    ranks = sorted(range(len(folded)), key=folded.__getitem__)
    return _Fits(ranked, sorted(folded), ranks)


def _folded_folder(path: str) -> str:
    return _fold_folder(path.rpartition("/")[0])


_fold_folder = lru_cache(maxsize=256)(fold)
