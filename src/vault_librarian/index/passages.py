"""Passages, the excerpts that search ranks: how they are stored, and the queries that find them.

Each is a packed record, so that all of a vault's load in one quick scan. A query returns its
numbers as one string, which crosses from SQLite many times faster than a tuple for each.
"""

import json
import re
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ..model.entry import ABOUT, TRAIL, Entry, in_scope
from ..patterns import regex
from .database import IN_LIST, Database
from .filters import Filters

PLACE_BITS = 21  # a passage's id is its file's, followed by its place in the file
LINE_BITS = 24  # an entry's id is its file's, followed by its line
RECORD = struct.Struct("<8sIIIIBBB")
RECORD_FIELDS = [
    ("key", "<i8"),
    *((n, "<u4") for n in ("line", "start", "end", "day")),
    *((n, "u1") for n in ("language", "flags", "note_language")),
]

T = TypeVar("T")

_LINK_ADDRESS = regex(r"\]\((?:[^()\s]++|\([^()\s]*+\))*+\)")


class Flag:
    ASKS = 1
    ABOUT = 2
    SUPERSEDED = 4
    TEMPLATE = 8
    PERSON = 16  # said it, in a conversation
    ASSISTANT = 32
    STARTS_TURN = 64
    FRAGMENT = 128


class Passages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def catch_up(self, update: Callable[[Any], T]) -> T:
        """Pass what was loaded before, or None, through `update`, and keep the result."""
        self._db.loaded = loaded = update(self._db.loaded)
        return loaded

    def epoch(self) -> bytes:
        """A value that changes when the index is emptied, so that ids start again."""
        return bytes(self._db.meta("epoch"))

    def since(self, id: int) -> list[tuple[int, int, int, bytes]]:
        """The id, file, size and records of each note that was read or removed after `id`."""
        sql = "SELECT id, file, size, records FROM passages WHERE id > ?"
        return self._db.execute(sql, (id,)).fetchall()

    def languages(self) -> Counter[int]:
        """How many notes are in each language, by its place in `LANGUAGES`. Not templates."""
        sql = "SELECT language, count(*) FROM passages GROUP BY language"
        return Counter(dict(self._db.execute(sql)))

    def holding(self, terms: Sequence[str], ending: str = "") -> str:
        """The ids of the passages that hold any of these terms, or with `*` any that starts so."""
        match = " OR ".join(f'"{term}"{ending}' for term in terms)
        return self._numbers("SELECT rowid AS n FROM search WHERE search MATCH ?", match)

    def entries_matching(self, filters: Filters) -> str:
        """The ids of the entries that pass the filters, whatever their project."""
        found = self._entries(*filters.on_entries(self._db))
        return found if filters.kind else self._with_abouts(found, *filters.on_files(self._db))

    def entries_holding(self, text: str) -> str:
        """The ids of the entries that have a text, or at least its start, in any letter case."""
        pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", text[:100]) + "%"
        return self._entries(r"e.text LIKE ?1 ESCAPE '\' OR e.heading LIKE ?1 ESCAPE '\'", pattern)

    def entries_outside(self, project: str, foreign_files: list[int]) -> str:
        """The ids of other projects' entries and notes, and of prose, which may speak of any."""
        keys = self._db.column("SELECT DISTINCT projects FROM entries WHERE projects != ''")
        others = json.dumps([one for one in keys if not in_scope(one, project)])
        found = self._entries(f"e.projects != '' AND e.projects {IN_LIST}", others)
        found = ",".join(filter(None, [found, self._entries("e.is_prose")]))
        return self._with_abouts(found, f"f.id {IN_LIST}", json.dumps(foreign_files))

    def about(self, file: int) -> Entry:
        """The entry that stands for a note's name and properties."""
        sql = "SELECT path, about, date FROM wordings JOIN files ON id = file WHERE file = ?"
        path, text, day = self._db.execute(sql, (file,)).fetchone()
        return Entry(path, ABOUT, text, date=day)

    def name(self, file: int) -> str:
        """A note's name, with its title and aliases."""
        return str(self._db.column("SELECT name FROM wordings WHERE file = ?", file)[0])

    def terms(self, file: int) -> list[str]:
        sql = "SELECT terms FROM wordings WHERE file = ?"
        return b"".join(self._db.column(sql, file)).decode().split()

    def _entries(self, where: str, *parameters: Any) -> str:
        sql = f"""SELECT e.file << {LINE_BITS} | e.line AS n
            FROM entries e JOIN files f ON f.id = e.file WHERE {where}"""
        return self._numbers(sql, *parameters)

    def _with_abouts(self, ids: str, where: str, *parameters: Any) -> str:
        sql = f"SELECT f.id << {LINE_BITS} | {ABOUT} AS n FROM files f WHERE {where}"
        return ",".join(filter(None, [ids, self._numbers(sql, *parameters)]))

    def _numbers(self, sql: str, *parameters: Any) -> str:
        return self._db.column(f"SELECT group_concat(n) FROM ({sql})", *parameters)[0] or ""


def embedded_text(name: str, heading: str, text: str) -> str:
    """What the encoder reads of a passage: its place, and its text without links' addresses."""
    section = heading.rpartition(TRAIL)[2]
    place = f"{name} / {section}" if name and section else name or section
    return f"{place}: {_LINK_ADDRESS.sub(']', text) if '](' in text else text}"
