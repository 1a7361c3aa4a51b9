"""Sorts the links that people typed into those that are sound, broken or ambiguous."""

from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from ..index.queries import Index
from ..markdown.resolver import Resolver
from ..markdown.text import fold

_Below = dict[str, list[str]]  # some paths, in order, by each folder that they are in or below


class Meaning(NamedTuple):
    """What a link's target comes to, in the notes of one folder."""

    target: str  # as typed, less any heading
    opens: str | None
    fits: tuple[str, ...]  # that file, and any others that it could mean
    nearest: str | None  # of those, unless the link leaves no doubt


class Reference(NamedTuple):
    """A link that is broken or ambiguous."""

    source: str
    line: int
    raw: str
    target: str
    opens: str | None
    fits: tuple[str, ...]
    nearest: str | None


class References:
    """All typed links, read in one pass. Of a sound one, only counts are kept."""

    def __init__(self, index: Index, resolver: Resolver) -> None:
        self._resolver, self._below = resolver, cache(_by_folder)
        self.sources = set[str]()
        self.sole_targets = set[str]()  # without which some link would have nowhere to lead
        self.broken, self.ambiguous = list[Reference](), list[Reference]()
        opened, last = [], None
        by_folder = defaultdict[str, dict[str, Meaning]](dict)
        for source, line, target, raw in index.typed_links():
            if source != last:
                last, folder = source, source.rpartition("/")[0]
                known = by_folder[folder]
            if not (meaning := known.get(target)):
                meaning = known[target] = self._meaning(target, source, folder)
            name, opens, _, nearest = meaning
            if not name:  # a link to a heading of its own note
                continue
            self.sources.add(last)
            if not opens or nearest:
                link = Reference._make((source, line, raw, *meaning))
                (self.ambiguous if opens else self.broken).append(link)
            if opens != source:
                opened.append(opens)
        self.backlinks = Counter(opened)

    def _meaning(self, typed: str, source: str, folder: str) -> Meaning:
        target, nearest = typed.partition("#")[0].strip(), None
        opens, fits = self._resolver.lookup(target, source) if target else (None, ())
        if opens and len(fits) == 1:
            self.sole_targets.add(opens)
        elif opens and not _is_settled(target, folder, opens, below := self._below(fits)):
            nearest = _nearest(folder, opens, below)
        return Meaning(target, opens, fits, nearest)


def _by_folder(paths: tuple[str, ...]) -> _Below:
    below = defaultdict(list)
    for path in paths:
        place = path
        while place := place.rpartition("/")[0]:
            below[place].append(path)
    return {**below, "": list(paths)}


def _is_settled(target: str, folder: str, opens: str, below: _Below) -> bool:
    """Whether a link gives a whole path, or opens the only note in or below its folder."""
    near = below.get(folder) if folder else None
    if near and (near == [opens] or [x for x in near if x.rpartition("/")[0] == folder] == [opens]):
        return True
    is_path = "/" in target or "/" not in opens
    return is_path and fold(opens) in (fold(target), fold(f"{target}.md"))


def _nearest(place: str, opens: str, below: _Below) -> str:
    """The file that shares most of its path with a place. Among equals, the one that opens."""
    while place not in below:
        place = place.rpartition("/")[0]
    return opens if opens in below[place] else below[place][0]
