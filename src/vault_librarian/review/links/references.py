"""Sorts the links that people typed into those that are sound, broken or ambiguous."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from typing import NamedTuple

from ...index.queries import Index
from ...markdown.resolver import Resolver, name_of, stem
from ...markdown.text import fold
from ...patterns import regex
from ...vault.files import is_note
from ...vault.privacy import in_private_place

_DIGIT = regex(r"\d")
_PERIOD = regex(r"\d{4}(?:-?(?:\d\d(?:-\d\d)?|w\d\d?|q\d))?(?:-summary)?")
_TEMPLATE_CODE = regex(r"<%|\{\{|\$\{")
_OUTSIDE = regex(r"\.\.(?:/|$)|\.$|~/|/(?:users|home|mnt|volumes|tmp|var|opt|etc)/")
_ESCAPE = regex(r"\\[.()_]")  # valid Markdown, which Obsidian may well follow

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

    @property
    def start(self) -> str:
        """The folder that its target is relative to, with a final slash unless it is the root."""
        is_relative = self.target.startswith(("./", "../"))
        return self.source[: self.source.rfind("/") + 1] if is_relative else ""

    @property
    def path(self) -> str:
        """The path from the vault's root that the link gives."""
        return posixpath.normpath(self.start + self.target)


class References:
    """All typed links, read in one pass. Of a sound one, only counts are kept."""

    def __init__(self, index: Index, resolver: Resolver, paths: Iterable[str]) -> None:
        self._vault, self._resolver, self._below = index.vault, resolver, cache(_by_folder)
        self.sources = set[str]()
        self.sole_targets = set[str]()  # without which some link would have nowhere to lead
        self.ambiguous = list[Reference]()
        unresolved, opened, last = list[Reference](), [], None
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
                (self.ambiguous if opens else unresolved).append(link)
            if opens != source:
                opened.append(opens)
        self.backlinks = Counter(opened)
        self.broken = self._broken(unresolved, _folder_names(paths))

    def _meaning(self, typed: str, source: str, folder: str) -> Meaning:
        target, nearest = typed.partition("#")[0].strip(), None
        opens, fits = self._resolver.lookup(target, source) if target else (None, ())
        if opens and len(fits) == 1:
            self.sole_targets.add(opens)
        elif opens and not _is_settled(target, folder, opens, below := self._below(fits)):
            nearest = _nearest(folder, opens, below)
        return Meaning(target, opens, fits, nearest)

    def _broken(self, unresolved: list[Reference], folders: set[str]) -> dict[str, list[Reference]]:
        """The links that should lead to a file and do not, by the name that they give.

        A link to a folder or out of the vault is meant so, and so is a template's code.
        """

        @cache
        def name_wanted(target: str, folder: str) -> str | None:
            path = fold(posixpath.normpath(folder + target))
            is_meant_so = path in folders or _OUTSIDE.match(path) or self._is_no_note(target)
            return None if is_meant_so else name_of(target)

        by_name = defaultdict(list)
        for link in unresolved:
            name = name_wanted(link.target, link.start)
            if name is not None and not _TEMPLATE_CODE.search(link.raw):
                by_name[name].append(link)
        return by_name

    def _is_no_note(self, target: str) -> bool:
        """Whether a target is a day or week with no note, a private place or a `Dockerfile`."""
        namesakes = self._resolver.files_named(name_of(target))
        return bool(
            _ESCAPE.search(target)
            or target.endswith("/")
            or any("." not in name_of(one) and not is_note(one) for one in namesakes)
            or ("/" in target and in_private_place(self._vault.settings, target.lstrip("./")))
            or (_DIGIT.search(target) and self._is_period(target))
        )

    def _is_period(self, target: str) -> bool:
        settings, periods, name = self._vault.settings, self._vault.periods, f"{stem(target)}.md"
        return bool(
            _PERIOD.fullmatch(name_of(name))
            or periods.day_of(posixpath.join(settings.daily_folder, name))
            or periods.day_of(target)
            or periods.week_of(posixpath.join(settings.weekly_folder, name))
        )


def _folder_names(paths: Iterable[str]) -> set[str]:
    """Each way to name a folder that some files are in: any run of its path, folded."""
    folders = {path.rpartition("/")[0] for path in paths} - {""}
    return {
        "/".join(parts[start:end])
        for parts in (fold(path).split("/") for path in folders)
        for start, end in combinations(range(len(parts) + 1), 2)
    }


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
