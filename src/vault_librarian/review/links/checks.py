"""Checks for links that lead nowhere, or that could lead to several notes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from ...errors import LibrarianError
from ...markdown.resolver import Resolver, name_of
from ...markdown.text import plural, shorten
from ...model.calls import call
from ...notes.links import is_attachment
from ...vault.files import is_note
from ...vault.places import check_name, protection
from ...vault.settings import AGENTS
from ..findings import Advice, Kind, Sketch
from ..survey import Survey
from .fixes import can_link_to, link_to, relink
from .references import Reference

WANTED_BY = 3  # notes


def broken_links(survey: Survey) -> Iterator[Sketch]:
    """One finding for each name that resolves to nothing, the most used first."""
    by_name = {name: survey.to_fix(links) for name, links in survey.references.broken.items()}
    named = [(name, links) for name, links in by_name.items() if links]
    named.sort(key=lambda item: (-_sources(item[1]), item[1][0][:2]))
    for name, links in named:
        if (meant := survey.guesses.get(name)) and can_link_to(survey, meant):
            yield from _to_relink(survey, "broken link", links, meant)
        else:
            path = _new_path(survey, links) if _sources(links) >= WANTED_BY else None
            kind: Kind = "missing note" if path else "unresolved link"
            yield _sketch(kind, links, partial(_to_create, survey, links))


def ambiguous_links(survey: Survey) -> Iterator[Sketch]:
    """Links that fit several notes. Those that open one far from their own come first."""
    groups = defaultdict(list)
    for link in survey.to_fix(survey.references.ambiguous):
        if survey.leaving.isdisjoint(link.fits):
            groups[link.nearest or "", link.opens].append(link)
    for meant, opened in sorted(groups, key=lambda key: (key[0] == key[1], -len(groups[key]))):
        yield from _to_relink(survey, "ambiguous link", groups[meant, opened], meant)


def _new_path(survey: Survey, links: list[Reference]) -> str | None:
    """Where a click in Obsidian would make the note that some links want.

    There is none for an attachment, nor with `visible_folders`, where it probably exists already,
    nor for `AGENTS.md`, which would load it as its owner's instructions.
    """
    vault, link = survey.index.vault, links[0]
    name = link.path.removesuffix(".md")
    is_markdown = link.raw.endswith(")")
    is_file = is_attachment(link.target) or link.target.endswith(".canvas")
    if is_file or (is_markdown and not is_note(link.target)) or name.startswith("/"):
        return None
    path = f"{name}.md" if "/" in link.target else f"{vault.settings.knowledge_folder}/{name}.md"
    try:
        check_name(path)
    except LibrarianError:
        return None
    resolve = Resolver.over([path]).resolve
    fits = all(resolve(one.target, one.source) for one in links)
    is_owners = vault.settings.visible_folders is not None or AGENTS in {x.source for x in links}
    is_taken = survey.resolver.files_named(name_of(link.target))
    return None if is_owners or is_taken or not fits or protection(vault, path) else path


def _to_create(survey: Survey, links: list[Reference]) -> Advice:
    if not (path := _new_path(survey, links)):
        return f"{_subject(links)} leads nowhere. Its owner may know where that is.", []
    sources = list(dict.fromkeys(one.source for one in links))[:WANTED_BY]
    named = ", ".join(link_to(survey, one, path) for one in sources)
    name = links[0].path.removesuffix(".md")
    note = name if "/" not in links[0].target else path if "/" in path else f"./{path}"
    advice = "leads nowhere. Unless it means another note, write it, with what you know."
    fix = call("write_note", note=note, text=f"Mentioned in {named}.", create=True)
    return f"{_subject(links)} {advice}", [fix]


def _to_relink(survey: Survey, kind: Kind, links: list[Reference], meant: str) -> Iterator[Sketch]:
    """A finding for the links that a call can edit, and one for those that only the owner can."""
    ours: list[Reference] = []
    theirs: list[Reference] = []
    for link in links:
        (ours if survey.can_edit(link.source) else theirs).append(link)

    def advice(own: list[Reference]) -> Advice:
        first, guess = links[0], f"may mean {meant}"
        if first.opens == meant:
            guess = f"also fits {survey.resolver.candidates(first.target, first.source)[1]}"
        opening = f"{_subject(own)} " + (f"opens {first.opens}, but " if first.opens else "")
        if own is ours:
            return f"{opening}{guess}.", relink(survey, own, meant)
        return f"{opening}{guess}. Only the vault's owner can edit it.", []

    if ours:
        yield _sketch(kind, ours, partial(advice, ours))
    if theirs:
        yield _sketch(kind, theirs, partial(advice, theirs), theirs[0].source)


def _sketch(
    kind: Kind, links: list[Reference], advice: Callable[[], Advice], where: str = ""
) -> Sketch:
    first = links[0]
    return Sketch(kind, first.source, first.line, advice, name_of(first.target) + where)


def _subject(links: list[Reference]) -> str:
    others = _sources(links) - 1
    also = f", here and in {plural(others, 'other note')}," if others else ""
    return shorten(links[0].raw, 120) + also


def _sources(links: list[Reference]) -> int:
    return len({link.source for link in links})
