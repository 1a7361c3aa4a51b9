"""Brings the index up to date with the files, reading only those that changed."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..vault.settings import AGENTS, Settings
from .queries import File, Index
from .stamps import UNSURE, known_stamps, stamps_of

if TYPE_CHECKING:
    from ..vault.draft import Draft

Progress = Callable[[list[Any], str], Iterable[Any]]
"""Wraps a list of jobs, with a label, to show how far they have come."""


def quietly(jobs: list[Any], label: str) -> Iterable[Any]:
    return jobs


def refresh(
    index: Index,
    touched: Collection[str] | None,
    only: Callable[[File], bool] | None,
    progress: Progress,
) -> None:
    """Look at the `touched` paths, or else at every file. Notes that fail `only` stay pending."""
    db, vault, settings = index._db, index.vault, _settings_key(index.vault.settings)
    is_same_settings = db.meta("settings") == settings
    if touched is not None and stamps_of(vault, [AGENTS]) != known_stamps(db, [AGENTS]):
        touched = None  # another process may have indexed another folder that stood at this path
    if touched is not None:
        touched = {*touched, *db.column("SELECT path FROM files WHERE is_unwatched")}
    stamps = stamps_of(vault, touched) if is_same_settings else {}
    if is_same_settings and stamps == known_stamps(db, touched):
        return
    from .building import storing
    from .building.update import Update

    db.execute("BEGIN IMMEDIATE")
    with db:
        if db.meta("settings") != settings:
            storing.empty(db)
            db.execute("REPLACE INTO meta VALUES ('epoch', ?)", (os.urandom(8),))
            stamps, touched = dict.fromkeys(vault.walk(), UNSURE), None
        elif not is_same_settings:  # another process built it while we waited
            stamps, touched = stamps_of(vault, None), None
        known = known_stamps(db, touched)
        # Another process may have indexed a new file while we waited for our turn.
        gone = [path for path in known.keys() - stamps if path not in vault.at(path)]
        changed = [path for path, stamp in stamps.items() if known.get(path) != stamp]
        Update(index, progress, {}, only).apply(changed, gone)
        is_partial = bool(only and db.column("SELECT 1 FROM files WHERE state = 'pending'"))
        meta = {"settings": settings, "partial": is_partial, "generation": os.urandom(8)}
        db.executemany("REPLACE INTO meta VALUES (?, ?)", meta.items())


@contextmanager
def previewing(index: Index, draft: "Draft") -> Iterator[None]:
    """Within a snapshot, answer as if the draft had been applied."""
    db, (texts, gone) = index._db, draft.outcome()
    if not texts and not gone:
        yield
        return
    from .building.update import Update

    db.rollback()
    db.execute("BEGIN IMMEDIATE")
    try:
        Update(index, quietly, texts).apply(list(texts), gone)
        yield
    finally:
        db.rollback()
        db.execute("BEGIN")
        db.memo.clear()


@lru_cache(maxsize=8)
def _settings_key(settings: Settings) -> str:
    """The settings that rows depend on."""
    idle = ("days", "budget", "archive_after_days", "read_only_folders", "sources")
    return repr([value for name, value in settings._asdict().items() if name not in idle])
