"""Adds marks, a block id or a sub-bullet to an entry where it stands."""

import re
import textwrap
from zlib import crc32

from ..errors import NotFoundError
from ..markdown.bullets import entry_blocks
from ..markdown.note import BLOCK_ID, BULLET, Note
from ..markdown.text import Splice, line_end, splice
from ..model.entry import Entry
from ..model.merging import distinct_comment, is_laid_out
from ..model.parsing.parser import as_indexed
from ..patterns import regex

_PAST_LEAD = regex(rf"\n[ \t]*(?:\n|{BULLET}[ \t]|```|~~~|[>|])")
_ITEM = regex(rf"\s*{BULLET}\s")
_ID_BELOW = regex(r"\s*\n\^[A-Za-z0-9-]+[ \t]*(?=\n|\Z)")  # where a table or code block has its id


def block_id_of(decision: Entry) -> str:
    """The decision's own block id, or else the one that `annotate` gives it."""
    found = _own_id(decision.text)
    return found[1] if found else f"d-{crc32((decision.path + decision.text).encode()):08x}"[:8]


def annotate(saved: str, decision: Entry, remark: str) -> str:
    """The note with a remark added to an entry, and a block id for others to link to."""
    marks = "" if _own_id(decision.text) else f"^{block_id_of(decision)}"
    if is_laid_out(saved) and "\n" not in decision.text:  # the other machine may reverse it too
        comment = distinct_comment(decision.text + remark)
        marks, remark = marks and f"{comment} {marks}", f"{remark} {comment}"
    return with_marks(saved, decision, marks, remark)


def with_marks(saved: str, entry: Entry, marks: str, child: str) -> str:
    """The note with `marks` at the end of an entry's first paragraph, and a `child` below it."""
    note = Note(saved)
    same = [one for one in entry_blocks(note) if as_indexed(note, *one[1:]) == entry.text]
    if not same:
        raise NotFoundError(f"The {entry.kind} has just changed in its note. Try again.")
    shape, start, end = min(same, key=lambda block: abs(note.line_at(block.start) - entry.line))
    lead_end, marks = (
        start + _lead_end(note.text[start:end]),
        marks and f" {marks}".replace(" \n", "\n"),
    )
    if entry.kind == "task":  # whose fields count only on its first line
        lead_end = start + len(note.text[start : line_end(note.text, start)].rstrip())
    if shape in ("table", "code", "html"):  # which would swallow a line right below it
        end = below.end() if (below := _ID_BELOW.match(note.text, end)) else end
        gap = "\n" * bool(note.text[end + 1 : line_end(note.text, end + 1)].strip())
        return splice(saved, [Splice(end, end, f"\n\n{child}{marks}{gap}")])
    if own_id := BLOCK_ID.search(note.text, start, lead_end if shape == "item" else end):
        is_last = own_id.end() >= end  # it has to stay at the end
        lead_end = len(note.text[: own_id.start()].rstrip())
        end = lead_end if is_last and shape != "item" else end
    if shape != "item":  # the child joins the paragraph or quote
        gap = "\n>\n> " if shape == "quote" else "\n"
        return splice(saved, [Splice(end, end, (gap + child) * bool(child) + marks)])
    if child:
        other = re.search(rf"\n([ \t]+)({BULLET}) ", entry.text)
        bullet = other[2] if other else entry.text.lstrip()[0]
        bullet = bullet if bullet in ("*", "+") else "-"
        lead = re.findall(rf"\s*{BULLET} *", entry.text)[0]
        indent = other[1] if other else re.sub(r"\S", " ", lead)
        # Above a last child, a merge could put another machine's entry.
        end = line_end(note.text, lead_end if other and is_laid_out(note.text) else end)
        saved = splice(saved, [Splice(end, end, textwrap.indent(f"\n{bullet} {child}", indent))])
    return splice(saved, [Splice(lead_end, lead_end, marks)])


def _own_id(text: str) -> re.Match[str] | None:
    """An entry's block id: that of its first paragraph, or else, but for an item, its last line."""
    last_line = len(text) if _ITEM.match(text) else text.rfind("\n") + 1
    return BLOCK_ID.search(text, 0, _lead_end(text)) or BLOCK_ID.search(text, last_line)


def _lead_end(text: str) -> int:
    """Where an entry's first paragraph ends, which is where Obsidian looks for its id."""
    found = _PAST_LEAD.search(text)
    return len(text[: found.start() if found else None].rstrip())
