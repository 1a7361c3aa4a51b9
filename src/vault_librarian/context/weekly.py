"""A week for a model to read: as a part of a context, or whole, to write prose from."""

from collections.abc import Collection

from ..generated.summary import COMPLETED, HIGHLIGHTS, summary_lines
from ..generated.views import current
from ..generated.week import WeekNotes
from ..index.queries import Index
from ..markdown.text import plural
from ..model.caps import Cap
from ..model.entry import TRAIL, Entry, Excerpt
from ..model.regions import SOURCE
from ..vault.periods import Week
from .gather import expendability
from .pack import Packing, Part, cost_within, excerpts_of

_PAST_ANY_LINE = 1 << 30


def weekly_entries(index: Index, path: str, week: Week, loaded: Collection[str]) -> list[Entry]:
    """A weekly note's prose and typed entries, then the lines of its summary as entries.

    Lines from the `loaded` days are left out, as are the kinds that have a part of their own.
    """
    entries = sorted([*current(index, index.prose_in(path)), *index.entries_in(path)])
    file, sections = index.file(path), dict[str, int]()
    lines = summary_lines(index, week) if file and file.has_regions else []
    for number, line in enumerate(lines, _PAST_ANY_LINE):
        if line.title in (COMPLETED, HIGHLIGHTS) and line.source not in loaded:
            heading = TRAIL.join(filter(None, [line.title, line.tags]))
            text = SOURCE.sub("", line.text)
            place = sections.setdefault(heading, number), heading
            entries.append(Entry(path, number, text, number, *place, projects=line.projects))
    return entries


def whole_week(notes: WeekNotes, opening: str, budget: int, cap: Cap | None) -> str:
    """A week's entries, the least valuable cut if need be."""
    cost = cost_within(budget, cap)
    packing = Packing(cost, budget - cost(opening) - cost(_cut_note(10**6)) - 10)
    days = dict.fromkeys(entry.path for entry in notes.entries)
    packing.reserve_order(Part.WEEK, days)
    tasks = (*notes.completed, *notes.outstanding)
    entries = [Entry(task.path, task.line, task.text) for task in tasks if task.path not in days]
    # Taking the same place in each day in turn keeps every day represented.
    entries += sorted(notes.entries, key=lambda entry: (expendability(entry), entry.line))
    excerpts = [one for entry in entries for one in excerpts_of(entry, cost, budget)]
    packing.fill(Part.WEEK, excerpts, budget)
    lines = (
        f"- {one.day} {one.title} {one.projects and f'({one.projects})'}".rstrip()
        for one in notes.talks
    )
    titles = [Excerpt.whole(Entry("", n, line)) for n, line in enumerate(lines)]
    packing.fill(Part.WEEK_TITLES, titles, budget)
    cut = sum(not packing.holds(excerpt) for excerpt in (*excerpts, *titles))
    return opening + packing.render() + (_cut_note(cut) if cut else "")


def _cut_note(count: int) -> str:
    return f"\n\n{plural(count, 'entry')} did not fit. read_note has each day whole."
