"""Checks for links that lead nowhere, or that could lead to several notes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from ..index.graph import is_attachment
from ..index.store import Index
from ..markdown.links import Link, retarget
from ..markdown.note import Note
from ..markdown.text import Splice, fold, plural, shared_start, shorten, splice
from ..vault.places import protection
from ..vault.resolver import name_of, stem
from ..vault.visibility import is_private
from .findings import Call, Finding, call, edit
from .likely import Names
from .survey import Reference, Survey

WANTED_BY = 3  # notes

_PERIOD = re.compile(r"\d{4}(?:-?(?:\d\d(?:-\d\d)?|w\d\d?|q\d))?(?:-summary)?")
_TEMPLATE_CODE = re.compile(r"<%|\{\{|\$\{")


class _Broken(NamedTuple):
    links: list[Reference]  # all with one name
    meant: str | None

    @property
    def sources(self) -> int:
        return len({link.source for link in self.links})


def mistyped_links(survey: Survey) -> Iterator[Finding]:
    for broken in _broken(survey):
        if broken.meant and (mends := _relink(survey, broken.links, broken.meant)):
            yield _finding("broken link", broken.links, f"may mean {broken.meant}.", mends)


def wanted_notes(survey: Survey) -> Iterator[Finding]:
    for broken in _broken(survey):
        if _is_wanted(survey, broken):
            mend = call("write_note", note=stem(broken.links[0].target), text="…", create=True)
            yield _finding("missing note", broken.links, "leads nowhere.", [mend])


def dead_ends(survey: Survey) -> Iterator[Finding]:
    """In Obsidian, such a link is as often a note to write some day as a mistake."""
    for broken in _broken(survey):
        if not broken.meant and not _is_wanted(survey, broken):
            advice = "leads nowhere. Look for what it meant, then edit the link."
            mend = call("search", query=stem(broken.links[0].target))
            yield _finding("unresolved link", broken.links, advice, [mend])


def ambiguous_links(survey: Survey) -> Iterator[Finding]:
    """Those that open a note far from their own come first."""
    groups = defaultdict(list)
    for link in survey.references:
        if len(link.candidates) > 1 and not _is_settled(link):
            source = link.source.split("/")
            nearest = max(link.candidates, key=lambda path: shared_start(source, path.split("/")))
            groups[nearest, link.candidates[0]].append(link)
    for meant, opened in sorted(groups, key=lambda key: (key[0] == key[1], -len(groups[key]))):
        links = groups[meant, opened]
        rival = links[0].candidates[1]
        advice = f"also fits {rival}" if meant == opened else f"may mean {meant}"
        if mends := _relink(survey, links, meant):
            yield _finding("ambiguous link", links, f"opens {opened}, but {advice}.", mends)


@lru_cache(maxsize=1)
def _broken(survey: Survey) -> list[_Broken]:
    """The links that resolve to nothing, by name, the most used first."""
    by_name = defaultdict(list)
    for link in survey.references:
        if not link.candidates:
            by_name[name_of(link.target)].append(link)
    names = Names(survey)
    found = [
        _Broken(links, names.likely_target(name))
        for name, all_links in by_name.items()
        if (links := [link for link in all_links if not _is_meant_so(survey.index, link)])
    ]
    return sorted(found, key=lambda broken: -broken.sources)


def _is_meant_so(index: Index, link: Reference) -> bool:
    """A day or week that has no note, a template's code, or a path into a private folder."""
    settings, periods = index.vault.settings, index.vault.periods
    name = f"{stem(link.target)}.md"
    return bool(
        _PERIOD.fullmatch(name_of(name))
        or _TEMPLATE_CODE.search(link.raw)
        or ("/" in link.target and is_private(settings, link.target.lstrip("./")))
        or periods.day_of(posixpath.join(settings.daily_folder, name))
        or periods.day_of(link.target)
        or periods.week_of(posixpath.join(settings.weekly_folder, name))
    )


def _is_wanted(survey: Survey, broken: _Broken) -> bool:
    """Where only some folders are visible, most such notes exist, and must not be made again."""
    return (
        not broken.meant
        and broken.sources >= WANTED_BY
        and not is_attachment(broken.links[0].target)
        and survey.index.vault.settings.visible_folders is None
    )


def _is_settled(link: Reference) -> bool:
    """Whether the link gives a whole path, or only one note that it fits is below its folder."""
    folder = posixpath.dirname(link.source)
    below = [path for path in link.candidates if path.startswith(f"{folder}/")]
    beside = [path for path in below if posixpath.dirname(path) == folder]
    is_whole = fold(link.candidates[0]) in (fold(link.target), fold(f"{link.target}.md"))
    return is_whole or link.candidates[:1] in (below, beside)


def _relink(survey: Survey, links: Iterable[Reference], meant: str) -> list[Call]:
    """An edit for each link that is ours to change."""
    mends = []
    for source, raws in _raws_by_source(links).items():
        if source == meant or protection(survey.index.vault, source):
            continue
        text = survey.index.read(source)
        note = Note(text)
        for link in reversed(note.links):
            if link.raw in raws and note.text.startswith(link.raw, link.start):
                before, text = text, splice(text, _pointed(survey, source, note, link, meant))
                mends.append(edit(source, before, text))
    return mends


def _pointed(survey: Survey, source: str, note: Note, link: Link, meant: str) -> list[Splice]:
    """A link by another name, such as an alias, keeps that as its label, so the sentence stands."""
    if link.raw.endswith(")"):
        return [retarget(link, posixpath.relpath(f"/{meant}", posixpath.dirname(f"/{source}")))]
    changes = [retarget(link, survey.resolver.link_text(meant))]
    is_other_name = not get_close_matches(name_of(link.target), [name_of(meant)], cutoff=0.75)
    if is_other_name and link.raw == f"[[{link.target}]]" and "#" not in link.target:
        in_table = any(start <= link.start < end for start, end in note.outline.tables)
        pipe = r"\|" if in_table else "|"
        changes.append(Splice(link.end - 2, link.end - 2, pipe + link.target))
    return changes


def _raws_by_source(links: Iterable[Reference]) -> dict[str, set[str]]:
    raws = defaultdict(set)
    for link in links:
        raws[link.source].add(link.raw)
    return raws


def _finding(kind: str, links: list[Reference], advice: str, mends: list[Call]) -> Finding:
    first = links[0]
    others = len({link.source for link in links}) - 1
    also = f", here and in {plural(others, 'other note')}," if others else ""
    message = f"{shorten(first.raw, 120)}{also} {advice}"
    return Finding(kind, first.source, first.line, message, mends)
