"""Names what a context leaves out, and the call that fetches it."""

from collections.abc import Iterator

from ..index.database import memoized
from ..index.queries import Index
from ..markdown.resolver import stem
from ..markdown.text import abridged, plural, shorten
from ..memory.priority import STALE_DAYS
from ..memory.projects.project import ALL
from ..model.calls import call
from ..model.entry import TRAIL, Excerpt
from ..patterns import regex
from ..vault.settings import AGENTS
from .gather import Gathered
from .pack import LISTS, Packing, Part

HEADING = "\n\n# Left out\n"
# How many sections of AGENTS.md, and how many notes, a line may name: the most that fit.
_DETAIL = ((200, 5), (200, 2), (200, 1), (200, 0), (20, 0), (12, 0), (8, 0), (5, 0), (2, 0), (0, 0))
_NOTES = (Part.PROJECT, Part.HANDOFF, Part.DAYS, Part.LINKED)
_MOST_PROBLEMS = 3
_YEAR = regex(r"(?<!\d)20\d\d(?!-?W|-?Q)")


class LeftOut:
    def __init__(self, gathered: Gathered, packing: Packing) -> None:
        self._gathered, self._holds, self._taken = gathered, packing.holds, packing.taken
        self._scope = {"project": gathered.scope or ALL, "until": gathered.until}
        self._cut: dict[Part, list[Excerpt]] = {
            part: [one for one in gathered.claims.get(part, []) if not packing.holds(one)]
            for part in Part
        }
        self._cut[Part.ENDING] = []  # it is an extract anyway, under its note's path
        if not packing.spent[Part.TITLES]:  # so little room is better spent on what was written
            self._cut[Part.TITLES] = []
        self._problems, self._of_lists = _problems(gathered), list(self._lists())

    def within(self, room: int) -> str:
        """The section, in as much detail as fits the room."""
        for sections, notes in _DETAIL:
            lines = [f"- {line}" for line in (*self._instructions(sections), *self._rest(notes))]
            if not lines:
                return ""
            if self._gathered.cost(text := HEADING + "\n".join(lines)) <= room:
                return text
        parts = [part.name.lower() for part, cut in self._cut.items() if cut]
        parts = list(dict.fromkeys([*parts, *["tasks"] * bool(self._gathered.stale)])) or ["days"]
        listed = ", ".join(parts).replace("agents", AGENTS)
        for count in range(len(lines) - 1, 0, -1):
            text = HEADING + "\n".join([*lines[:count], f"- In all, some of: {listed}"])
            if self._gathered.cost(text) <= room:
                return text
        return f"{HEADING}Some of: {listed}. Use search or a larger budget."

    def _instructions(self, most: int) -> Iterator[str]:
        headings = (one.entry.heading.rpartition(TRAIL)[2] for one in self._cut[Part.AGENTS])
        if names := [shorten(one, 60) or "the opening" for one in dict.fromkeys(headings)]:
            listed = f" ({abridged(names, most, '; ')})" if most else ""
            fetch = call("read_note", note=AGENTS)
            yield f"{plural(len(names), 'section')} of {AGENTS}, or their ends{listed}: {fetch}"

    def _rest(self, most: int) -> Iterator[str]:
        gathered, cut = self._gathered, self._cut
        yield from self._of_lists
        begun = [one for part in LISTS for one in cut[part] if one.entry.key in self._taken]
        for excerpts in (*(cut[part] for part in _NOTES), begun):
            if entries := {one.entry.key for one in excerpts if one.entry.path}:
                paths = sorted({path for path, _ in entries}, reverse=True)
                calls = [str(call("read_note", note=path)) for path in paths]
                yield f"{plural(len(entries), 'entry')}: {abridged(calls, max(most, 1), '; ')}"
        if count := len(cut[Part.OVERVIEW]):
            yield f"{plural(count, 'project')}: {call('read_note', note='INDEX')}"
        if count := len(cut[Part.TITLES]):
            folder = gathered.index.vault.settings.conversations_folder
            yield f"{plural(count, 'conversation')}: {call('search', folder=folder, **self._scope)}"
        if cut[Part.WEEKS]:
            yield f"Weekly summaries, from {call('read_note', note=cut[Part.WEEKS][0].entry.path)}"
        if gathered.next_day and (gathered.days or Part.PASSAGES not in gathered.claims):
            fetch = call("load_context", date=gathered.next_day, project=gathered.scope or ALL)
            yield f"Earlier days: {fetch}"
        named = self._problems[: min(most, _MOST_PROBLEMS)]
        yield from named
        if more := len(self._problems) - len(named):
            yield f"{plural(more, 'more note')} with problems: review"

    def _lists(self) -> Iterator[str]:
        """What each list lost. `search` has them in the same order, so an offset fetches that."""
        gathered = self._gathered
        pins, tasks = (gathered.lists.get(part, []) for part in (Part.PINNED, Part.TASKS))
        if not all(map(self._holds, pins)):
            yield "Preferences and pins have outgrown their room. Tell the user, or forget some."
        preferences = [one for one in pins if one.entry.kind == "preference"]
        yield from self._fetch("preference", preferences, kind="preference")
        yield from self._fetch("pin", [one for one in pins if one.entry.is_pinned], tag="pinned")
        stale = sum(not self._holds(one) for one in gathered.stale)
        aside = f" ({stale:,} over {STALE_DAYS} days old)" * bool(stale)
        yield from self._fetch("open task", [*tasks, *gathered.stale], aside, "open", kind="task")
        for part, kind in ((Part.DECISIONS, "decision"), (Part.DISCOVERIES, "discovery")):
            yield from self._fetch(f"standing {kind}", gathered.lists.get(part, []), kind=kind)

    def _fetch(
        self, noun: str, items: list[Excerpt], aside: str = "", status: str = "standing", **by: str
    ) -> Iterator[str]:
        if missing := [n for n, item in enumerate(items) if not self._holds(item)]:
            span = {"offset": missing[0] or None, "limit": missing[-1] + 1 - missing[0]}
            fetch = call("search", **by, status=status, **self._scope, sort="relevance", **span)
            yield f"{plural(len(missing), noun)}{aside}: {fetch}"


def _problems(gathered: Gathered) -> list[str]:
    """Notes that should have been loaded, or might have been, and could not be."""
    index, after = gathered.index, gathered.next_day or ""
    copies = [
        one for one in index.files_dated("conflict", after, gathered.last_day) if one.day != after
    ]
    return [
        *(file.problem or "" for file in index.unloaded()),
        *(f"{file.path}, a sync conflict copy: review" for file in copies),
        *(f"{path}, whose name does not fit daily_format: read_note" for path in _undated(index)),
    ]


@memoized
def _undated(index: Index) -> list[str]:
    """Notes in the daily folder with a year in their name, and no date that we can read."""
    folder = index.vault.settings.daily_folder
    files = index.notes_in(folder) if folder else []
    return [file.path for file in files if _YEAR.search(stem(file.path))]
