"""A sync tool's conflict copies: which note each is of, and the edit that merges it."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, groupby
from operator import itemgetter

from ..errors import LibrarianError
from ..generated.views import read_note
from ..index.queries import File
from ..markdown.diff import gaps
from ..markdown.edits import append, set_properties
from ..markdown.note import Note, parse
from ..markdown.text import Splice, line_end, normalise, plural, shared_ends, splice
from ..model.calls import Call, call
from ..model.kinds import headline, strip_lead
from ..model.merging import without_old_versions
from ..model.parsing.filler import is_filler
from ..model.regions import find_regions
from ..patterns import regex
from .findings import edit, quote, trash
from .survey import Survey

_QUOTED_LINES = 10
# A line, or a whole block of code, with the line ends above it.
_CHILD = regex(r"\n+(?:[ \t]*(`{3,}|~{3,})(?s:.*?)(?:\n[ \t]*\1.*|\Z)|.*)")


def original_of(survey: Survey, copy: File) -> str | None:
    """The note that a conflict copy is of: the one whose name it adds to, or else its day's."""
    index = survey.index
    same_day = index.files_dated("daily", copy.day, copy.day) if copy.day else []
    found = filter(None, [index.file(copy.original or ""), *same_day])
    return next((x.path for x in found if x.state == "visible" and x.role != "conflict"), None)


def merge_of(survey: Survey, copy: str, original: str) -> tuple[str, list[Call]]:
    """What only a conflict copy says, and the calls that add that to the original and delete it."""
    text, other = (normalise(read_note(survey.index, path)) for path in (original, copy))
    known = {"", *map(str.strip, text.split("\n"))}
    own = [line for line in _typed(other).split("\n") if line.strip() not in known]
    if not own:
        return f"{original} has all that it says.", [trash(copy)]
    lines = ", ".join([*map(quote, own[:_QUOTED_LINES]), *"…" * (len(own) > _QUOTED_LINES)])
    message = f"It has {plural(len(own), 'line')} that {original} lacks: {lines}."
    merged = text
    with suppress(LibrarianError):
        merged = _combined(text, other)
    if merged == text:
        return f"{message} Keep what is newer, then delete.", [trash(copy)]
    head, tail = shared_ends(text, merged)
    start = max(text.rfind("\n", 0, max(head - 1, 0)), 0)  # so that there is something to find
    change = Splice(start, len(text) - tail, merged[start : len(merged) - tail])
    merge = edit(original, text, change) if text else call("write_note", note=original, text=merged)
    return f"{message} Merge, then delete.", [merge, trash(copy)]


def _combined(text: str, other: str) -> str:
    """A note with the properties and blocks that only another version has, under their headings."""
    ours, theirs = Note(text), Note(_typed(other))
    present = {text[start:end] for _, start, end in ours.outline.blocks}
    twins = {text[x.start : line_end(text, x.start)]: x for x in reversed(ours.outline.blocks)}
    headings, children = theirs.outline.headings, list[Splice]()
    names = [heading.text if heading.text.strip("# ") else None for heading in headings]
    added: dict[str | None, list[tuple[str, str]]] = {x: [] for x in [None, *names]}
    for shape, start, end in theirs.outline.blocks:
        part = theirs.text[start:end]
        if part in present or f"~~{headline(part)}~~" in text or is_filler(part, strip_lead(part)):
            continue
        if shape == "item" and (twin := twins.get(part.partition("\n")[0])):
            children += _lacking_children(text[twin.start : twin.end], twin.start, part)
        else:
            above = bisect_left(headings, start, key=lambda heading: heading.start)
            added[names[above - 1] if above else None].append((shape, part))
    text = splice(text, children)
    for name, blocks in added.items():
        if blocks or (name and not ours.find_sections(name)):
            section = next(iter(parse(text).find_sections(name or "")), name)
            text = append(text, _joined(blocks), section)
    values = theirs.properties.values
    lacking = {key: one for key, one in values.items() if ours.properties.get(key.lower()) is None}
    return set_properties(without_old_versions(text), {k: v for k, v in lacking.items() if v})


def _lacking_children(item: str, start: int, twin: str) -> Iterator[Splice]:
    """Insertions that give the item at `start` what only its twin has, each in its place."""
    ours, theirs = ([child[0] for child in _CHILD.finditer(one)] for one in (item, twin))
    places = list(accumulate(map(len, ours), initial=start + line_end(item, 0)))
    present = {child.strip("\n") for child in ours}
    for gone, added in gaps(ours, theirs):
        more = "".join(theirs[n] for n in added if theirs[n].strip("\n") not in present)
        yield Splice(places[gone.stop], places[gone.stop], more)


def _joined(blocks: list[tuple[str, str]]) -> str:
    """Blocks with their shapes as one text, in which items that follow each other are one list."""
    return "\n\n".join(
        ("\n" if shape == "item" else "\n\n").join(text for _, text in alike)
        for shape, alike in groupby(blocks, key=itemgetter(0))
    )


def _typed(text: str) -> str:
    """A note less its regions' markers and generated lines."""
    for region in reversed(find_regions(text)):
        own = "\n".join(line.text for line in region.lines if line.role == "typed")
        text = text[: region.start] + own + text[region.end :]
    return text
