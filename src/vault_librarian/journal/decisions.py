"""Decisions, and how a later one replaces an earlier."""

import re
from zlib import crc32

from ..errors import NotFoundError
from ..index.records import Entry, in_scope
from ..index.store import Index
from ..markdown.kinds import strip_lead
from ..markdown.note import BLOCK_ID, BULLET, Note
from ..markdown.text import Splice, line_end, splice
from .tasks import unindented

_REASON = re.compile(
    rf"(?im)^[ \t]+{BULLET} +[*_]*(?:why|because|reason|rationale)[*_]*:[*_]* *(.*)"
)


def decisions(index: Index) -> list[Entry]:
    """Every decision, oldest first. A summary's line stands in for one whose day is gone."""
    return index.entries(
        "e.kind != 'note' AND e.kind = 'decision' AND e.origin IN ('typed', 'kept')"
    )


def standing(index: Index, project: str | None = None) -> list[Entry]:
    return [
        decision
        for decision in index.cached(decisions)
        if decision.status != "superseded" and in_scope(decision.projects, project)
    ]


def reason_of(decision: Entry) -> str | None:
    found = _REASON.search(decision.text)
    return found[1] if found else None


def as_shown(entry: Entry) -> str:
    """An entry's text for a reply. A reversed decision says so before anything else."""
    text = unindented(entry.text)
    if entry.status != "superseded" or "superseded" in strip_lead(text)[:14].lower():
        return text
    words = strip_lead(text)
    return f"{text.removesuffix(words)}(superseded) {words}"


def new_block_id(seed: str) -> str:
    return f"d-{crc32(seed.encode('utf-8', 'replace')):08x}"[:8]


def block_id_of(decision: Entry) -> str:
    found = BLOCK_ID.search(decision.text.partition("\n")[0])
    return found[1] if found else new_block_id(f"{decision.path}:{decision.line}{decision.text}")


def mark_superseded(saved: str, decision: Entry, link: str) -> str:
    """Give the decision a block id for the new one to link to, and a line that links back."""
    note = Note(saved)
    same = [
        block
        for block in note.outline.blocks
        if note.without_comments(block.start, block.end) == decision.text
    ]
    if not same:
        raise NotFoundError(f"The decision has just changed in {decision.path}. Try again.")
    shape, start, end = min(same, key=lambda block: abs(note.line_at(block.start) - decision.line))
    anchor = (
        "" if BLOCK_ID.search(decision.text.partition("\n")[0]) else f" ^{block_id_of(decision)}"
    )
    if shape != "item":
        return splice(saved, [Splice(end, end, f"\nSuperseded by {link}{anchor}")])
    first_end = start + len(note.text[start : line_end(note.text, start)].rstrip())
    child = re.search(rf"\n([ \t]+){BULLET} ", decision.text)
    indent = child[1] if child else " " * (len(decision.text) - len(strip_lead(decision.text)))
    line = f"\n{indent}- Superseded by {link}"
    end = line_end(note.text, end)
    if first_end == end:
        return splice(saved, [Splice(end, end, anchor + line)])
    return splice(saved, [Splice(first_end, first_end, anchor), Splice(end, end, line)])
