"""Notes what a new file may have been called, for when it turns out to be private."""

import json
import re

from ..markdown.dates import leading_date
from ..vault.folder import is_note
from ..vault.resolver import name_of
from .records import File
from .stamps import identity_of
from .store import Index

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def identities_of(index: Index, paths: list[str]) -> dict[int | None, str]:
    """The name of each of these files, by its identity."""
    sql = """SELECT identity, name FROM files
        WHERE path IN (SELECT value FROM json_each(?)) AND identity IS NOT NULL"""
    return dict(index.db.execute(sql, (json.dumps(paths),)))


def note_former_names(index: Index, arrived: list[File], departed: dict[int | None, str]) -> None:
    """It may be a file that has just gone, or the day whose date is in its name."""
    vault, rows = index.vault, set()
    for file in filter(lambda file: is_note(file.path), arrived):
        name = name_of(file.path)
        names = [departed.get(identity_of(vault, file.path))] if departed else []
        iso = _DATE.search(name)
        if dated := leading_date(iso[0] if iso else name):
            names.append(name_of(vault.periods.day_name(dated[0])))
        rows |= {(former, file.id) for former in names if former and former != name}
    index.db.executemany("INSERT INTO former_names VALUES (?, ?)", rows)
