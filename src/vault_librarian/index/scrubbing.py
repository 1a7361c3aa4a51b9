"""Wipes from the index's files every trace of the rows that have been deleted."""

from .database import Database
from .passages import PLACE_BITS
from .queries import Index


def scrub(index: Index) -> bool:
    """Within a snapshot, rewrite the index from its live rows, and return whether that worked.

    It takes a fraction of the time that reading the notes again would.
    """
    db = index._db
    db.rollback()
    try:
        _refill_search(db)
        db.execute("VACUUM")
        is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        db.execute("BEGIN")
    return db.path is not None and not is_busy


def _refill_search(db: Database) -> None:
    """Empty FTS5's table and fill it again, since `optimize` alone can keep a deleted term."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        db.execute("INSERT INTO search (search) VALUES ('delete-all')")
        for file, terms in db.execute("SELECT file, terms FROM wordings ORDER BY file"):
            passages = enumerate(terms.split(b"\n"), file << PLACE_BITS)
            db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", passages)
        db.execute("INSERT INTO search (search) VALUES ('optimize')")
