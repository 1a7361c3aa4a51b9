"""Puts new rows in place of those that some files had."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ..database import IN_LIST, Database, Row
from ..passages import PLACE_BITS
from ..queries import File

if TYPE_CHECKING:
    from .digest import Record

_NOTE_TABLES = ("entries", "tasks", "links", "tags", "marks", "talks", "kind_headings")
_COMMAND = "INSERT INTO search (search, rank) VALUES (?, ?)"

Tables = Mapping[str, list[Row]]


def empty(db: Database) -> None:
    for table in ("files", "passages", "wordings", *_NOTE_TABLES):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO search (search) VALUES ('delete-all')")


def update_files(db: Database, records: Iterable["Record"]) -> None:
    columns = (*File._fields[2:], "stamp", "is_unwatched", "properties")
    db.executemany(
        f"UPDATE files SET {' = ?, '.join(columns)} = ? WHERE id = ?",
        [(*file[2:], *facts, file.id) for file, *facts in records],
    )


def replace_rows(db: Database, old: list[int], new: Tables) -> None:
    """Delete the rows of the `old` files, and insert the `new`, in all tables but search's."""
    for table in _NOTE_TABLES:
        if old:
            db.execute(f"DELETE FROM {table} WHERE file {IN_LIST}", (json.dumps(old),))
        _insert(db, table, new.get(table, []))


def replace_passages(db: Database, old: list[int], new: Tables) -> None:
    """The same for search's tables. A passage whose terms stay the same is left in FTS5's."""
    before: dict[int, bytes] = {}
    if old:
        where, listed = f"FROM wordings WHERE file {IN_LIST}", (json.dumps(old),)
        before = _terms(db.execute(f"SELECT file, terms {where} ORDER BY file", listed))
        db.execute(f"DELETE {where}", listed)
    # An empty row tells a reader that a note's passages are gone.
    passages = {file: (None, file, 0, 0, b"") for file in old}
    passages |= {row[1]: row for row in new.get("passages", [])}
    # Not REPLACE: its savepoint would make FTS5 write a segment each time.
    db.executemany("DELETE FROM passages WHERE file = ?", zip(passages))
    _insert(db, "passages", list(passages.values()))
    _insert(db, "wordings", wordings := new.get("wordings", []))
    after = _terms(wordings)
    # A contentless FTS5 table has to be told which terms it held.
    delete = "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)"
    db.executemany(delete, _changed(before, after))
    db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", _changed(after, before))


def stop_merging(db: Database) -> None:
    """Let FTS5's segments pile up, since `merge_all` will then copy each term only once."""
    db.executemany(_COMMAND, [("automerge", 0), ("crisismerge", 1000)])


def merge_all(db: Database) -> None:
    """Join FTS5's segments, in each of which a search would look, and merge as usual again."""
    db.executemany(_COMMAND, [("optimize", None), ("automerge", 4), ("crisismerge", 16)])


def _insert(db: Database, table: str, rows: list[Row]) -> None:
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)


def _terms(wordings: Iterable[Row]) -> dict[int, bytes]:
    """The terms of each passage by its id, from rows that start with a file and end with them."""
    terms: dict[int, bytes] = {}
    for file, *_, lines in wordings:
        terms.update(enumerate(lines.split(b"\n"), file << PLACE_BITS))
    return terms


def _changed(terms: dict[int, bytes], others: dict[int, bytes]) -> list[Row]:
    return [(id, line) for id, line in terms.items() if line != others.get(id)]
