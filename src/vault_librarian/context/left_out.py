"""Names what a context leaves out, and the call that fetches it."""

import json
from collections import Counter
from collections.abc import Iterator

from ..markdown.entries import TRAIL
from ..markdown.text import plural, shorten
from ..vault.settings import AGENTS
from .gather import Gathered
from .pack import Packing
from .pieces import Part, Piece

HEADING = "\n\n# Left out\n"
# How many sections of AGENTS.md, and how many notes, a line may name: the most that fit.
_DETAIL = ((200, 5), (200, 2), (200, 1), (200, 0), (20, 0), (12, 0), (8, 0), (5, 0), (2, 0), (0, 0))


def left_out(gathered: Gathered, packing: Packing, room: int) -> str:
    """As much detail as fits."""
    missing = {
        part: [piece for piece in pieces if not packing.holds(piece)]
        for part, pieces in gathered.claims.items()
    }
    problems = _problems(gathered)
    for sections, notes in _DETAIL:
        lines = [f"- {line}" for line in _lines(gathered, missing, problems, sections, notes)]
        if not lines:
            return ""
        if packing.cost(text := HEADING + "\n".join(lines)) <= room:
            return text
    parts = [
        AGENTS if part is Part.AGENTS else part.name.lower() for part in missing if missing[part]
    ]
    return f"{HEADING}Some of: {', '.join(parts or ['days'])}. Use search or a larger budget."


def _lines(
    gathered: Gathered, missing: dict[Part, list[Piece]], problems: list[str], count: int, few: int
) -> Iterator[str]:
    scope = {"project": gathered.project.name} if gathered.project else {}
    if cut := missing[Part.AGENTS]:
        names = list(
            dict.fromkeys(
                shorten(piece.heading.rpartition(TRAIL)[2], 60) or "the opening" for piece in cut
            )
        )
        listed = f" ({_some(names, count)})" if count else ""
        call = _call("read_note", note=AGENTS)
        yield f"{plural(len(names), 'section')} of {AGENTS}, or their ends{listed}: {call}"
    for part in (Part.PROJECT, Part.HANDOFF, Part.DAYS, Part.LINKED):
        if cut := missing.get(part, []):
            entries = Counter(
                path for path, _ in dict.fromkeys((one.path, one.entry_line) for one in cut)
            )
            paths = sorted(entries, reverse=True) if part is Part.DAYS else list(entries)
            where = _some(paths, few) if few else plural(len(entries), "note")
            yield f"{plural(entries.total(), 'entry')} of {where}: read_note"
    for part, noun in ((Part.TASKS, "open task"), (Part.DECISIONS, "standing decision")):
        if number := sum(piece.run[0] == piece.run[1] - 1 for piece in missing[part]):
            yield f"{plural(number, noun)}: {_call('search', kind=noun.split()[1], **scope)}"
    if cut := missing.get(Part.OVERVIEW, []):
        yield f"{plural(len(cut), 'project')}: {_call('read_note', note='INDEX')}"
    if cut := missing[Part.WEEKS]:
        yield f"Weekly summaries from {cut[0].path} back: read_note"
    if gathered.next_day and (gathered.days or Part.PASSAGES not in missing):
        yield f"Earlier days: {_call('load_context', date=gathered.next_day, **scope)}"
    yield from problems[: min(few, 3)]
    if len(problems) > min(few, 3):
        yield f"{plural(len(problems) - min(few, 3), 'more note')} with problems: review"


def _problems(gathered: Gathered) -> list[str]:
    """Notes that should have been loaded, or might have been, and could not be."""
    index, first = gathered.index, gathered.next_day or ""
    unreadable = index.files("problem IS NOT NULL AND state = 'unreadable'")
    copies = index.files("role = 'conflict' AND day > ? AND day <= ?", first, gathered.last_day)
    return [
        *(
            file.problem or ""
            for file in sorted(unreadable, key=lambda file: file.day or "", reverse=True)
        ),
        *(f"{file.path}, a sync conflict copy: read_note" for file in copies),
    ]


def _some(names: list[str], count: int) -> str:
    more = f" and {len(names) - count} more" if len(names) > count else ""
    return "; ".join(names[:count]) + more


def _call(tool: str, **arguments: str) -> str:
    listed = (
        f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items()
    )
    return f"{tool}({', '.join(listed)})"
