"""The rows of a table, each of which says something of its own."""

from functools import lru_cache

from ..markdown.note import Note
from ..model.entry import Entry
from ..patterns import regex

_BODY = regex(r"(?m)^[ \t>]*+(?=.*\|)[|: ]*+-[-|: \t]*+$((?:\n.*\|.*)++)")
_CELL = regex(r"(?:\\.|[^|\s>])(?:\s*+(?:\\.|[^|\s]))*+")


@lru_cache(maxsize=8)  # each way of matching asks
def rows_of(entry: Entry) -> list[Entry]:
    """The rows below an entry's table headers, if it has several. A turn is only ever one thing."""
    if "|" not in entry.text or entry.said or not (bodies := list(_BODY.finditer(entry.text))):
        return []
    note, rows = Note(entry.text), []
    prose = note.prose
    for body in (one for one in bodies if "-" in prose[one.start() : one.start(1)]):  # not in code
        first = entry.line + note.line_at(body.start(1))
        texts = enumerate(body[1].split("\n")[1:], first)
        rows += [entry._replace(line=line, last_line=line, text=text) for line, text in texts]
    return rows if rows[1:] else []


def struck(row: Entry) -> str:
    """A row with each of its cells struck through."""
    return _CELL.sub(lambda cell: f"~~{cell[0].replace('~~', '')}~~", row.text)
