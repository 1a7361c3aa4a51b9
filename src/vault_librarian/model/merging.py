"""Lays a day out for git's union merge, and tidies what that merge leaves behind.

Where two changes touch, a union merge writes one side's lines and then the other's. Lines that
both sides have at either end are written once, and changes up to three lines apart count as one.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count

from ..errors import InputError
from ..markdown.conflicts import find_conflicts
from ..markdown.edits import append
from ..markdown.note import BLOCK_ID, BULLET, Note, Section
from ..markdown.outline import Block
from ..markdown.text import Splice, line_end, normalise, splice
from ..patterns import regex
from .headings import HEADINGS, OwnHeadings, heading_for, kind_of_heading
from .regions import CARRIED, MARKER, digest, find_regions
from .tasks.fields import FINISHED_ON, due_on, plan_of

APPENDED_ROLES = ("daily", "weekly", "index")
APPENDED_IN_PROJECT = ("decisions.md", "notes.md")

_GAP = 4  # line ends above a heading: with it, more lines than git would join changes across
_SIGNATURE = regex(r"(?m)^<!-- [a-z2-7]{6} -->\r?\n")
_NAVIGATION = regex(r"(?m)^\[(?:\[[^\]]*\|)?← .* →\](?:\]|\(\S+\))\n")
_CREATED = regex(r"\A(---\r?\ncreated: .*\n)(?:created: .*\n)+")
_TICK = regex(rf"\A({BULLET} +)\[[xX-]\]")
_STAMP = regex(
    rf"  ?(?:{FINISHED_ON.pattern}|#pinned\b|📅 [\d-]{{10}}|\[due:: [\d-]{{10}}\]"
    r"|(?:<!-- \w{6} --> )?\^d-[0-9a-f]{6}$)"
)
_LAST_CHILD = regex(r"(?m)^[ \t]+\S.* (<!-- [a-z2-7]{6} -->)$")
_REPEATABLE = regex(rf"(?m)^(?:#|{BULLET}|{MARKER}begin) .*")


def is_appended(role: str, path: str) -> bool:
    """Whether a note is one that two machines add to, so that git keeps the lines of both."""
    name = path.rpartition("/")[2]
    return role in APPENDED_ROLES or (role == "project" and name in APPENDED_IN_PROJECT)


def is_laid_out(text: str) -> bool:
    """Whether a day has been made `ready_to_merge`."""
    return bool(_SIGNATURE.search(text))


def ready_to_merge(saved: str, item: str, own: OwnHeadings) -> tuple[str, str]:
    """A day and its new entry, such that a merge leaves the entry whole and under its heading."""
    saved = without_leftovers(saved)
    note = Note(saved)
    present = {kind_of_heading(one.heading.text, own) for one in kind_sections(note, own)}
    others = [one.text for one in note.outline.headings]
    with suppress(InputError):  # the note ends in an open code block
        for name in (heading_for(kind, own, others) for kind in HEADINGS if kind not in present):
            saved = append(saved, "", name)
    note = Note(saved)
    sections = kind_sections(note, own)
    starts = {at for one in sections for at in (one.heading.start, one.own_end)}
    splices = []
    for n, at in enumerate(sorted(starts - {len(note.text)})):
        above = note.text[max(at - _GAP - 1, 0) : at]
        lacking = _GAP - (len(above) - len(above.rstrip("\n")))
        lacking += at == note.outline.headings[-1].start  # no blank line need follow that one
        if n:
            splices.append(Splice(at, at, "\n" * lacking))
        elif not is_laid_out(note.text):
            # If both sides start this day, they differ from here on, and so share no heading.
            splices.append(Splice(at, at, distinct_comment(item) + "\n" * (_GAP - 1)))
    return splice(saved, splices), _distinct(item, note.text)


def without_leftovers(saved: str) -> str:
    """A note less what a merge doubled: its opening, and the entries that one side changed.

    No entry moves, since the next merge could not follow that.
    """
    saved = _with_children_returned(saved)
    text = normalise(saved)
    lines = list(map(as_first_written, _REPEATABLE.findall(text)))
    if len(set(lines)) < len(lines) and not find_conflicts(text):  # most notes need no parsing
        for step in (_second_opening, _second_regions):
            saved = splice(saved, step(Note(saved)))
        saved = without_old_versions(saved)
    for once in (_SIGNATURE, _NAVIGATION):
        repeats = list(once.finditer(normalise(saved)))[1:]
        saved = splice(saved, [Splice(*one.span(), "") for one in repeats])
    return _CREATED.sub(r"\1", saved)


def without_old_versions(saved: str) -> str:
    """A note with each entry once, where it also stands as it was before a tick or a reversal.

    `remember` repeats no entry, so in the sections that it laid out an exact repeat goes too.
    """
    note, splices = Note(saved), list[Splice]()
    ours = kind_sections(note) if is_laid_out(note.text) else []
    headings = [heading.start for heading in note.outline.headings]
    lists: dict[int, dict[str, list[Block]]] = defaultdict(lambda: defaultdict(list))
    for block in (one for one in note.outline.blocks if one.shape == "item"):
        if not plan_of(line := _first_line(note, block)).recurs:  # or it is open again
            lists[bisect_left(headings, block.start)][as_first_written(line)].append(block)
    for entries in lists.values():
        repeated = [
            blocks
            for blocks in entries.values()
            if len(blocks) > 1 and len({due_on(_first_line(note, x)) for x in blocks} - {None}) < 2
        ]
        is_merged = any(_was_changed([_first_line(note, x) for x in one]) for one in repeated)
        for blocks in repeated:
            is_same = len({note.text[one.start : one.end].rstrip() for one in blocks}) == 1
            is_ours = any(one.heading.start < blocks[0].start < one.own_end for one in ours)
            splices += _as_one(note, blocks) if is_merged or (is_same and is_ours) else ()
    return splice(saved, splices)


def _with_children_returned(saved: str) -> str:
    """A note in which each reworded child stands under its own entry, below its old version.

    A merge writes it after what the other side changed or added next, so under another entry. Its
    comment tells whose it is. An entry that was copied by hand has no comment of its own or twin.
    """
    found = list(_LAST_CHILD.finditer(text := normalise(saved)))
    if len({one[1] for one in found}) == len(found) or find_conflicts(text):
        return saved
    note, splices = Note(saved), list[Splice]()
    items = [one for one in note.outline.blocks if one.shape == "item"]
    heads = [as_first_written(_first_line(note, one)) for one in items]
    counts, owners = Counter(heads), dict[str, tuple[str, int]]()
    for head, block in zip(heads, items, strict=True):
        children = list(_LAST_CHILD.finditer(text, block.start, line_end(text, block.end)))
        for child in children:
            owner, end = owners.setdefault(child[1], (head, child.end()))
            is_same = head.partition(" <!--")[0] == owner.partition(" <!--")[0]
            if not is_same and (len(children) > 1 or counts[head] > 1):
                splices += [
                    Splice(end, end, f"\n{child[0]}"),
                    Splice(child.start() - 1, child.end(), ""),
                ]
    return splice(saved, splices)


def distinct_comment(words: str) -> str:
    """A comment by which a line differs from one that the other machine may write."""
    return f"<!-- {digest(words.encode())} -->"


def _distinct(item: str, text: str) -> str:
    """The item, numbered if an earlier one reads the same, and with a last line of its own."""
    first, newline, rest = item.partition("\n")
    written = set(map(as_first_written, text.split("\n")))
    numbered = (f"{first} <!-- {number} -->" for number in count(2))
    first = next(line for line in chain([first], numbered) if line not in written)
    if "```" in rest and not first.startswith("- [ ]"):  # or two would share a fence
        first += f" {distinct_comment(rest)}"
    last = rest.rpartition("\n")[2]
    must_end_line = BLOCK_ID.search(last) or last.lstrip().startswith(("```", "~~~", "|", "$$"))
    ending = ("\n  " if must_end_line else " ") + distinct_comment(item)
    return first + (newline and f"\n{rest}{ending}")


def kind_sections(note: Note, own: OwnHeadings = ()) -> list[Section]:
    """The sections that entries are added to."""
    regions = find_regions(note.text)
    return [
        one
        for one in note.sections
        if kind_of_heading(one.heading.text, own) and "#project/" not in one.heading.text
        if not any(region.start < one.heading.start < region.end for region in regions)
    ]


def _second_opening(note: Note) -> Iterator[Splice]:
    """Drops the properties and title where they come again, if both sides made the note."""
    first = next(iter(note.outline.headings), None)
    if first and first.level == 1:
        opening = note.text[: line_end(note.text, first.start) + 1]
        for found in re.finditer(f"(?m)^{re.escape(opening)}", note.text):
            if found.start() and note.prose[found.start() + first.start] == "#":
                yield Splice(*found.span(), "")


def _second_regions(note: Note) -> Iterator[Splice]:
    """Moves a region next to an earlier one of its name, with which it is then read as one."""
    ends: dict[str, int] = {}
    comments = {end for _, end in note.outline.comments}  # and not quoted in code
    for name, start, end, *_ in find_regions(note.text):
        if name != CARRIED and end in comments and (at := ends.setdefault(name, end)) != end:
            yield Splice(at, at, f"\n\n{note.text[start:end]}")
            yield Splice(len(note.text[:start].rstrip("\n")), end, "")


def _first_line(note: Note, block: Block) -> str:
    return note.text[block.start : line_end(note.text, block.start)]


def as_first_written(line: str) -> str:
    """An entry's first line as it was before it was ticked, pinned, dated or given an id."""
    return _TICK.sub(r"\1[ ]", _STAMP.sub("", line.rstrip()))


def _was_changed(lines: list[str]) -> bool:
    """Whether lines look like versions of one entry, and not like a chore that is listed often."""
    return any(map(_STAMP.search, lines)) or len(lines) == len(set(lines)) == 2


def _as_one(note: Note, blocks: list[Block]) -> Iterator[Splice]:
    """Keeps the latest version of an entry, with the children of them all."""
    heads, children = [], ""
    for block in blocks:
        head, *rest = note.text[block.start : line_end(note.text, block.end)].split("\n")
        heads.append(head)
        known = children.split("\n")
        children += "".join(f"\n{line}" for line in rest if line not in known or not line)
    latest = min(heads, key=lambda head: (head == as_first_written(head), -len(head), head))
    yield Splice(blocks[0].start, line_end(note.text, blocks[0].end), latest + children)
    for block in blocks[1:]:
        yield Splice(block.start - 1, line_end(note.text, block.end), "")
