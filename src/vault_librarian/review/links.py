"""Checks for links that lead nowhere, or that could lead to several notes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..errors import LibrarianError
from ..markdown.resolver import Resolver, name_of, stem
from ..markdown.text import fold, plural, shared_start, shorten
from ..model.calls import Call, call
from ..notes.links import is_attachment
from ..vault.files import is_note
from ..vault.places import check_name, protection
from ..vault.privacy import in_private_place
from ..vault.settings import AGENTS
from .findings import Finding, Kind
from .link_targets import LinkTargets
from .relinking import can_edit, can_link_to, link_to, relink
from .scope import Reference, Survey

WANTED_BY = 3  # notes

_PERIOD = re.compile(r"\d{4}(?:-?(?:\d\d(?:-\d\d)?|w\d\d?|q\d))?(?:-summary)?")
_TEMPLATE_CODE = re.compile(r"<%|\{\{|\$\{")
_OUTSIDE = re.compile(r"\.\.(?:/|$)|\.$|~/|/(?:users|home|mnt|volumes|tmp|var|opt|etc)/")
_ESCAPE = re.compile(r"\\[.()_]")  # valid Markdown, which Obsidian may well follow


def broken_links(survey: Survey) -> Iterator[Finding]:
    """One finding for each name that resolves to nothing, the most used first."""
    by_name = defaultdict(list)
    for link in survey.references:
        if not link.candidates and not _is_meant_so(survey, link):
            by_name[name_of(link.target)].append(link)
    names = LinkTargets(survey)
    for name, links in sorted(by_name.items(), key=lambda item: -_sources(item[1])):
        if "|" not in name and (meant := names.likely_target(name)) and can_link_to(survey, meant):
            yield from _to_relink(survey, "broken link", links, f"may mean {meant}.", meant)
        elif fix := _creation(survey, links):
            kind: Kind = "missing note" if _sources(links) >= WANTED_BY else "unresolved link"
            advice = "leads nowhere. Unless it means another note, write it, with what you know."
            yield _finding(kind, links, advice, [fix])
        else:
            advice = "leads nowhere. Its owner may know where that is."
            yield _finding("unresolved link", links, advice, [])


def ambiguous_links(survey: Survey) -> Iterator[Finding]:
    """Links that fit several notes. Those that open one far from their own come first."""
    groups = defaultdict(list)
    for link in survey.references:
        is_passing = survey.leaving.intersection(link.candidates)
        if len(link.candidates) > 1 and not is_passing and not _is_settled(link):
            source = link.source.split("/")
            nearest = max(link.candidates, key=lambda path: shared_start(source, path.split("/")))
            groups[nearest, link.candidates[0]].append(link)
    for meant, opened in sorted(groups, key=lambda key: (key[0] == key[1], -len(groups[key]))):
        links = groups[meant, opened]
        rival = f"also fits {links[0].candidates[1]}" if meant == opened else f"may mean {meant}"
        yield from _to_relink(
            survey, "ambiguous link", links, f"opens {opened}, but {rival}.", meant
        )


def _is_meant_so(survey: Survey, link: Reference) -> bool:
    """Whether a link is to a day or week with no note, or to something that is no note at all.

    That is a template's code, a private place, a folder, a `Dockerfile`, or an outside file.
    """
    settings, periods = survey.index.vault.settings, survey.index.vault.periods
    name, path = f"{stem(link.target)}.md", fold(_path_of(link))
    return bool(
        _PERIOD.fullmatch(name_of(name))
        or _TEMPLATE_CODE.search(link.raw)
        or _ESCAPE.search(link.target)
        or _OUTSIDE.match(path)
        or link.target.endswith("/")
        or {path, fold(_path_of(link, is_relative=True))} & survey.folders
        or any("." not in name_of(one) and not is_note(one) for one in _namesakes(survey, link))
        or ("/" in link.target and in_private_place(settings, link.target.lstrip("./")))
        or periods.day_of(posixpath.join(settings.daily_folder, name))
        or periods.day_of(link.target)
        or periods.week_of(posixpath.join(settings.weekly_folder, name))
    )


def _path_of(link: Reference, *, is_relative: bool = False) -> str:
    """The path from the vault's root that a link gives."""
    is_relative = is_relative or link.target.startswith(("./", "../"))
    folder = posixpath.dirname(link.source) if is_relative else ""
    return posixpath.normpath(posixpath.join(folder, link.target))


def _namesakes(survey: Survey, link: Reference) -> Sequence[str]:
    return survey.resolver.files_named(name_of(link.target))


def _creation(survey: Survey, links: list[Reference]) -> Call | None:
    """The call that makes the note that some links want, as a click in Obsidian would.

    There is none for an attachment, nor with `visible_folders`, where it probably exists already,
    nor for `AGENTS.md`, which would load it as its owner's instructions.
    """
    vault, link = survey.index.vault, links[0]
    name = _path_of(link).removesuffix(".md")
    is_markdown = link.raw.endswith(")")
    is_file = is_attachment(link.target) or link.target.endswith(".canvas")
    if is_file or (is_markdown and not is_note(link.target)) or name.startswith("/"):
        return None
    path = f"{name}.md" if "/" in link.target else f"{vault.settings.knowledge_folder}/{name}.md"
    try:
        check_name(path)
    except LibrarianError:
        return None
    opens = [Resolver.over([path]).resolve(one.target, one.source) for one in links]
    is_owners = vault.settings.visible_folders is not None or AGENTS in {x.source for x in links}
    if is_owners or not all(opens) or protection(vault, path) or _namesakes(survey, link):
        return None
    sources = list(dict.fromkeys(one.source for one in links))[:WANTED_BY]
    named = ", ".join(link_to(survey, one, path) for one in sources)
    note = name if "/" not in link.target else path if "/" in path else f"./{path}"
    return call("write_note", note=note, text=f"Mentioned in {named}.", create=True)


def _sources(links: list[Reference]) -> int:
    return len({link.source for link in links})


def _is_settled(link: Reference) -> bool:
    """Whether the link gives a whole path, or only one note that it fits is below its folder."""
    folder = posixpath.dirname(link.source)
    below = [path for path in link.candidates if path.startswith(f"{folder}/")]
    beside = [path for path in below if posixpath.dirname(path) == folder]
    is_whole = fold(link.candidates[0]) in (fold(link.target), fold(f"{link.target}.md"))
    return is_whole or link.candidates[:1] in (below, beside)


def _to_relink(
    survey: Survey, kind: Kind, links: list[Reference], advice: str, meant: str
) -> Iterator[Finding]:
    """A finding for the links that a call can edit, and one for those that only the owner can."""
    if ours := [one for one in links if can_edit(survey, one.source)]:
        yield _finding(kind, ours, advice, relink(survey, ours, meant))
    if theirs := [one for one in links if not can_edit(survey, one.source)]:
        advice += " Only the vault's owner can edit it."
        yield _finding(kind, theirs, advice, [], theirs[0].source)


def _finding(
    kind: Kind, links: list[Reference], advice: str, fixes: list[Call], where: str = ""
) -> Finding:
    first = links[0]
    others = _sources(links) - 1
    also = f", here and in {plural(others, 'other note')}," if others else ""
    message = f"{shorten(first.raw, 120)}{also} {advice}"
    return Finding(kind, first.source, first.line, message, fixes, name_of(first.target) + where)
