"""Runs part of a job on the whole vault in another process, if the vault is large."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ..errors import LibrarianError, StorageError
from ..vault.files import Vault
from .database import Database
from .queries import Index

T = TypeVar("T")

LARGE = 15_000  # files. With fewer, starting a process takes longer than it saves


@contextmanager
def in_background(index: Index, job: Callable[[Index], T]) -> Iterator[Callable[[], T]]:
    """Start a job that can be pickled, and yield a function that returns its result.

    The job runs here after all if the other process fails, or finds that the notes have changed.
    """
    db = index._db
    if not db.path or os.cpu_count() == 1 or db.column("SELECT count(*) FROM files")[0] < LARGE:
        yield partial(job, index)
        return
    from .building import workers

    place = db.path, index.vault, db.meta("generation")
    with workers.in_background(_run, place, job) as wait:

        def result() -> T:
            with suppress(StorageError):
                if done := wait():
                    return done[0]
            return job(index)

        yield result


def _run(place: tuple[Path, Vault, Any], job: Callable[[Index], T]) -> list[T]:
    """The job's result in a list, which is empty unless the index is still of that generation."""
    path, vault, generation = place
    with (
        suppress(sqlite3.Error, OSError, LibrarianError),
        closing(Database(path)) as db,
        db.snapshot(),
    ):
        if db.meta("generation") == generation:
            return [job(Index(db, vault))]
    return []
