"""Wipes from the index's files every trace of the rows that have been deleted."""

from .queries import Index


def scrub(index: Index) -> bool:
    """Within a snapshot, rewrite the index from its live rows, and return whether that worked.

    It takes a fraction of the time that reading the notes again would.
    """
    db = index._db
    db.rollback()
    try:
        db.execute("INSERT INTO search (search) VALUES ('optimize')")  # deleted terms stay till now
        db.execute("VACUUM")
        is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        db.execute("BEGIN")
    return db.path is not None and not is_busy
