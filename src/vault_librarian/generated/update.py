"""Keeps the regions on disk current, as part of the write that would put them out of date."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ..errors import LibrarianError
from ..index.queries import Index
from ..index.refresh import previewing
from ..markdown.links import LINK, target_of, unlink
from ..markdown.note import parse
from ..markdown.resolver import name_of
from ..markdown.text import Splice, normalise, shared_start, splice
from ..memory.projects.project import FILES
from ..model.kinds import headline
from ..model.marks import source_of
from ..model.parsing.parser import read_entries
from ..model.regions import (
    DECISIONS,
    FOOTER,
    KNOWLEDGE,
    MARKER,
    PROJECTS,
    PROSE,
    SOURCE,
    SUMMARY,
    WITHHELD,
    Line,
    Region,
    find_region,
    find_regions,
)
from ..model.secrets import MASK
from ..vault.draft import Draft
from ..vault.files import is_note
from ..vault.settings import INDEX
from . import prose
from .lists import project_contexts
from .splicing import as_markdown, set_region, withheld_lines
from .views import backed_prose, is_current, view_of
from .week import weekly_path


def affects_regions(draft: Draft) -> bool:
    """Whether a draft may put a region out of date. Most writes do not, and are spared the work."""
    periods = draft.vault.periods
    summary = draft.vault.root / periods.week_path(periods.week(periods.today()))
    return _affects_lists(draft) or bool(draft.changes and os.path.exists(summary))


def update_regions(draft: Draft, index: Index) -> None:
    """Add to a draft the lists that are out of date, and the summaries that it puts out of date."""
    periods = index.vault.periods
    touched = [*draft.changes, *draft.origins, *draft.origins.values()]
    days = {path: day for path in touched if (day := periods.day_of(path))}
    with previewing(index, draft):
        if days.keys() != set(touched):  # no day is a source of the index
            update_index(draft, index)
        if _affects_lists(draft):
            update_lists(draft, index)
        links = index.links(names=map(name_of, touched))
        quoting = {link.source for link in links if link.is_generated}
        if not draft.origins:  # a past day's list is left as it was, unless a source moves
            quoting = set(filter(periods.week_of, quoting))
        weeks = (periods.week(day) for day in (*days.values(), periods.today()))
        # A view depends on its note's path, and the draft lists a moved note by the old one.
        (texts, vacated), changes = draft.outcome(), draft.changes
        edited = (path for path in texts if draft.origins.get(path, path) in changes)
        notes = {*quoting, *edited, *(weekly_path(index, week) for week in weeks)}
        for path in sorted(notes.difference(vacated)):
            update_note(draft, index, path)


def update_index(draft: Draft, index: Index) -> None:
    """Update `INDEX.md`, which the first project brings with it."""
    with suppress(LibrarianError):
        if draft.read(INDEX) is None and project_contexts(index):
            from ..rendering.templates import render

            draft.create(INDEX, render(draft.vault, INDEX, {}), is_scaffold=True)
    update_note(draft, index, INDEX, add=PROJECTS)


def update_lists(draft: Draft, index: Index) -> None:
    """Update each project's decisions, and today's carried-over tasks."""
    for context in project_contexts(index):
        update_note(draft, index, context.removesuffix(FILES[0]) + FILES[1], add=DECISIONS)
    today = str(index.vault.periods.today())
    for file in index.files_dated("daily", today, today):
        update_note(draft, index, file.path)


def update_note(draft: Draft, index: Index, path: str, add: str | None = None) -> None:
    """Update a note's regions, if it is there and ours to change. Replies are right either way."""
    with suppress(LibrarianError):
        if is_note(path) and (saved := draft.read(path)) is not None and (add or MARKER in saved):
            draft.edit(path, partial(updated, index, path, add=add))


def updated(index: Index, path: str, saved: str, add: str | None = None) -> str:
    """A note with its regions current. Only the one to `add` comes back once it is deleted."""
    regions = {region.name: region for region in reversed(find_regions(normalise(saved)))}
    for name in dict.fromkeys([*regions, *filter(None, [add])]):
        region = regions.get(name)
        if name == PROSE:
            saved = _with_prose_as_shown(index, path, saved)
        elif name != WITHHELD:
            view = view_of(index, path, name)
            if not (region and is_current(index, path, region, view)):
                hold = partial(_must_hold, index, path, name)
                saved = set_region(saved, name, view.render(), view.key, hold)
    return saved


def with_prose(index: Index, path: str, saved: str, text: str) -> str:
    """The note with new prose. The old is kept if it was edited, or outlived one of its days."""
    old = find_region(normalise(saved), PROSE)
    has_outlived = old is not None and None in prose.sources_of(index, path, old.copies)

    def hold(item: list[Line]) -> bool:
        return (has_outlived or not item[0].is_unedited) and not FOOTER.match(item[0].text)

    return set_region(saved, PROSE, text, hold=hold)


def held_regions(index: Index, path: str, saved: str) -> Iterator[Region]:
    """The regions of a note, once it is updated, that no reply shows."""
    for region in find_regions(normalise(saved)):
        is_held_prose = region.name == PROSE and not backed_prose(index, path, region)
        if region.name == WITHHELD or (is_held_prose and region.copies):
            yield region


def with_held_text_kept(index: Index, path: str, saved: str) -> str:
    """The note with all that it holds back as the person's own text, outside any region."""
    splices = []
    for region in held_regions(index, path, saved):
        if region.name == WITHHELD:
            text = as_markdown(withheld_lines(region))
        else:
            text = "\n".join(line.text for line in region.lines if not FOOTER.match(line.text))
        text = SOURCE.sub(lambda source: unlink(source[0]), text).strip("\n")
        splices.append(Splice(region.start, region.end, text))
    return splice(saved, splices)


def _affects_lists(draft: Draft) -> bool:
    """Whether a draft does more than add to today's note what no list has."""
    periods, changes = draft.vault.periods, draft.changes
    path = periods.day_path(periods.today())
    if draft.origins or list(changes) != [path]:
        return bool(draft.origins or changes)
    saved = changes[path].after or ""
    before, after = normalise(changes[path].before or ""), normalise(saved)
    start = shared_start(before, after)
    if not (before and after.endswith(before[start:])):
        return True
    if "project" not in after.lower() and "Carried over" not in after:
        return False
    note = parse(saved)
    first, last = note.line_at(start), note.line_at(start + len(after) - len(before))
    entries = read_entries(note, conventions=draft.vault.settings.conventions)
    added = (x for x in entries if x.line <= last and x.last_line >= first and x.text not in before)
    return any(
        one.kind == "decision" or (one.kind == "task" and headline(one.text) in before)
        for one in added
    )


def _with_prose_as_shown(index: Index, path: str, saved: str) -> str:
    """The note with its prose cautioned, or in the present format, unless the person edited it."""
    region = find_region(normalise(saved), PROSE)
    if not region or not all(line.is_unedited for line in region.lines if line.role != "typed"):
        return saved
    week = backed_prose(index, path, region)
    text = prose.as_shown(index, week, region.copies) if week else region.copies
    return saved if region.key and text == region.copies else set_region(saved, PROSE, text)


def _must_hold(index: Index, path: str, name: str, item: list[Line]) -> bool:
    """Whether a copy that is no longer generated may be the only record of some words."""
    link = LINK.search(item[0].text)
    target = source_of(item[0].text) or (link and target_of(link[0])) or ""
    source = index.names.resolver.resolve(target, path) if target else None
    file = index.file(source or "")
    is_readable = file is not None and file.state == "visible" and file.role != "ignored"
    if all(line.is_unedited for line in item):
        is_gone = not is_readable and not index.names.is_private(source or "")
        return name == SUMMARY and bool(target) and is_gone
    if name == KNOWLEDGE:  # such a line is a link and no more
        return not is_readable
    return not (source and is_readable and all(_stands_in(index, source, one.text) for one in item))


def _stands_in(index: Index, source: str, copy: str) -> bool:
    """Whether a line's words all stand, in their order, in one entry or the source's properties."""
    from ..model.words import words_of

    bare = re.sub(r"^\W*(?:Superseded|Why):|\w*…", "", SOURCE.sub("", copy).replace(MASK, ""))
    words = words_of(LINK.sub("", bare) if bare.startswith("|") else unlink(bare))
    properties = index.properties([source])[source]
    texts = [f"{entry.heading} {entry.intro} {entry.text}" for entry in index.entries_in(source)]
    texts.append(f"{properties.get('status') or 'active'} {properties.get('summary')}")
    return any(
        all(word in rest for word in words) for rest in (iter(words_of(one)) for one in texts)
    )
