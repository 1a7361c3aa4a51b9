"""The one reader that replies may use: a note, with each region as its visible sources have it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from ..errors import ConflictError, LibrarianError
from ..index.database import memoized
from ..index.queries import Index
from ..markdown.conflicts import without_conflicts
from ..markdown.text import Splice, normalise, splice
from ..model.entry import Entry
from ..model.marks import source_of
from ..model.regions import (
    CARRIED,
    DECISIONS,
    KNOWLEDGE,
    MARKER,
    PROJECTS,
    PROSE,
    SUMMARY,
    WITHHELD,
    Region,
    find_regions,
)
from ..model.secrets import behind_masks, without_secrets
from ..patterns import regex
from ..vault.periods import Week
from . import lists, prose
from .lists import View
from .splicing import render_region
from .summary import summary
from .week import notes_of

_BLANK_LINES = regex(r"\n\n\n\n+")  # spelt out, which lets the search skip ahead


def read_note(index: Index, path: str) -> str:
    """A visible note's text. Stale copies are made afresh, and secrets and held text left out."""
    return without_secrets(as_view(index, path, index.vault.read(path)))


def whole_note(index: Index, path: str) -> str:
    """A note as memory, for a reply that holds several: no markers, and no merge conflicts."""
    text = without_conflicts(normalise(read_note(index, path)))
    if MARKER in text:
        text = "\n".join(line for line in text.split("\n") if not line.startswith(MARKER))
    return _BLANK_LINES.sub("\n\n", text.strip("\n"))


def as_view(index: Index, path: str, saved: str) -> str:
    """A note's saved text as a reply shows it. It is the same text if nothing is stale or held."""
    splices = [Splice(old.start, old.end, shown) for old, shown in _differing(index, path, saved)]
    return splice(saved, splices) if splices else saved


def through_view(index: Index, path: str, change: Callable[[str], str], saved: str) -> str:
    """The note with a change made to what a reply shows, so that none can reach what is held."""
    text, new = normalise(saved), behind_masks(change, as_view(index, path, saved))
    for region, shown in _differing(index, path, saved):
        if normalise(new).count(shown) != 1:
            raise ConflictError(
                f"That would change a generated region of {path} that holds text back. Leave its "
                "lines and markers as they are, or edit the notes that it is made from."
            )
        start = normalise(new).index(shown)
        new = splice(new, [Splice(start, start + len(shown), text[region.start : region.end])])
    return new


def current(index: Index, entries: Iterable[Entry]) -> Iterator[Entry]:
    """The entries less any prose that is held back, and with a caution on prose that needs one."""
    for entry in entries:
        if not entry.is_prose:
            yield entry
        elif (needs_caution := _prose_state(index, entry.path)) is not None:
            yield entry._replace(text=prose.with_caution(entry.text)) if needs_caution else entry


def view_of(index: Index, path: str, name: str) -> View:
    """What the region with a name should hold in a note. Out of its place, it holds nothing."""
    file = index.file(path)
    if name == PROJECTS:
        return lists.project_table(index, path)
    if name == KNOWLEDGE:
        return lists.knowledge_map(index, path)
    if name == DECISIONS:
        return lists.decision_list(index, path)
    if name == CARRIED and file and file.day:
        return lists.carried_over(index, file.day, path)
    if name == SUMMARY and (week := week_of(index, path)):
        return summary(index, week)
    return View.of_lines([])


def is_current(index: Index, path: str, region: Region, view: View) -> bool:
    """Whether a region holds its view already, and each of its links still leads somewhere."""
    return region.key == view.key and not dead_sources(index, path, region)


def dead_sources(index: Index, path: str, region: Region) -> set[str]:
    """The targets of a region's links to sources that are not visible."""
    targets = {source_of(line.text) for line in region.lines if line.role == "copy"}
    return {target for target in targets if target and not index.names.resolve(target, path)}


def week_of(index: Index, path: str) -> Week | None:
    """The week that a note summarises, even if it has been filed outside the weekly folder."""
    periods = index.vault.periods
    filed = f"{periods.settings.weekly_folder}/{path.rpartition('/')[2]}".lstrip("/")
    return periods.week_of(path) or periods.week_of(filed)


def backed_prose(index: Index, path: str, region: Region | None) -> Week | None:
    """The week that a prose region speaks of, or None if the prose is held back."""
    week = week_of(index, path)
    return week if region and week and prose.is_backed(index, path, week, region.copies) else None


def _differing(index: Index, path: str, saved: str) -> Iterator[tuple[Region, str]]:
    """Each region that a reply does not show as it is stored, with what it shows instead."""
    text = normalise(saved) if MARKER in saved else ""
    for region in find_regions(text):
        shown = _shown(index, path, region)
        if shown and shown != text[region.start : region.end]:
            yield region, shown


def _shown(index: Index, path: str, region: Region) -> str | None:
    """A region as a reply shows it, or None if it is known to be right as it is stored."""
    unmarked = [line for line in region.lines if line.role != "mark"]
    if region.name == WITHHELD:
        return render_region(WITHHELD, "")
    if region.name == PROSE:
        week = backed_prose(index, path, region)
        text = prose.as_shown(index, week, region.copies) if week else ""
        return None if text == region.copies else render_region(PROSE, text, old=unmarked)
    view = view_of(index, path, region.name)
    if unmarked == region.lines and is_current(index, path, region, view):
        return None
    return render_region(region.name, view.render(), view.key, unmarked)


@memoized
def _prose_state(index: Index, path: str) -> bool | None:
    """Whether a note's prose needs a caution, or None if it is held back."""
    with suppress(LibrarianError):
        regions = [
            one for one in find_regions(normalise(index.vault.read(path))) if one.name == PROSE
        ]
        weeks = [backed_prose(index, path, region) for region in regions]
        if weeks and all(weeks) and weeks[0]:
            return prose.needs_caution(regions[0].copies, notes_of(index, weeks[0]))
    return None
