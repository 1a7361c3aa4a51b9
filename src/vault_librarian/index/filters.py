"""Narrows a search or a listing, as conditions on files `f` and their entries `e`."""

import json
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..markdown.links import unlink
from ..markdown.properties import Properties, read_properties
from ..markdown.text import fold
from ..model.kinds import LASTING, Kind
from ..vault.privacy import is_within
from .database import IN_LIST, Database

Condition = tuple[str, *tuple[Any, ...]]  # SQL, and then its parameters
Wanted = Literal["open", "done", "cancelled", "standing", "superseded"]

_HAS_TASK = "EXISTS (SELECT 1 FROM tasks t WHERE t.file = e.file AND t.entry_line = e.line"
_TAGGED = "EXISTS (SELECT 1 FROM tags t WHERE t.file = f.id AND instr(t.tag || '/', ? || '/') = 1"
# In a daily note a tag speaks for its own entry or section, and elsewhere for the whole note.
_AT_ENTRY = (
    "f.role != 'daily' OR t.line IN (0, e.section_line) OR t.line BETWEEN e.line AND e.last_line"
)


class Filters(NamedTuple):
    """What a caller asked for. None keeps everything."""

    project: str | None = None  # applied by the caller: what has no project is in scope too
    kind: Kind | None = None
    tag: str | None = None
    folder: str | None = None
    where: str | None = None
    since: str | None = None
    until: str | None = None
    status: Wanted | None = None

    @property
    def is_for_pins(self) -> bool:
        return fold(self.tag or "").strip("# ") == "pinned"

    def on_files(self, db: Database) -> Condition:
        return ("0",) if self.status else self._condition(db, "f.date", f"{_TAGGED})", None)

    def on_entries(self, db: Database) -> Condition:
        tagged = "e.is_pinned AND ? > ''" if self.is_for_pins else f"{_TAGGED} AND ({_AT_ENTRY}))"
        condition = self._condition(db, "e.date", tagged, self.kind)
        where, parameters = condition[0], condition[1:]
        if self.status == "standing":
            kinds = "1" if self.kind or self.is_for_pins else f"e.kind IN {LASTING}"
            where += f" AND {kinds} AND e.status IN ('', 'open') AND NOT e.is_struck"
        elif self.status == "superseded":
            where += " AND (e.status = 'superseded' OR e.is_struck)"
        elif self.status:
            return (f"{where} AND {_HAS_TASK} AND t.status = ?)", *parameters, self.status)
        return (where, *parameters)

    def _condition(self, db: Database, date: str, tagged: str, kind: Kind | None) -> Condition:
        parts = {
            f"(e.kind = ?{f' OR {_HAS_TASK})' if kind == 'task' else ''})": kind,
            tagged: self.tag and fold(self.tag.strip().removeprefix("#")),
            f"{date} >= ?": self.since,
            f"{date} <= ?": self.until,
            f"f.id {IN_LIST}": (self.folder or self.where) and self._files(db),
        }
        given = {sql: value for sql, value in parts.items() if value}
        return (" AND ".join(given) or "1", *given.values())

    def _files(self, db: Database) -> str:
        folder = (self.folder or "").replace("\\", "/").removeprefix("./").strip("/")
        key, equals, value = (part.strip() for part in (self.where or "").partition("="))
        if self.where and not (key and equals):
            raise InputError("where takes a property and its value, as KEY=VALUE.")
        wanted = _spellings(value)
        return json.dumps(
            [
                id
                for id, path, properties in db.execute("SELECT id, path, properties FROM files")
                if (not folder or is_within(path, (folder,)))
                and (not key or (properties and _has(json.loads(properties), key, wanted)))
            ]
        )


def _spellings(value: str) -> set[str]:
    """A value as typed, and as a property would be read: `1.10` is the number 1.1."""
    as_yaml = read_properties(f"---\nvalue: {value}\n---").strings("value")
    return {fold(unlink(one)) for one in (value, *as_yaml)}


def _has(properties: dict[str, Any], key: str, wanted: set[str]) -> bool:
    """Whether a property, an item of it or its link's label is one of the wanted values."""
    return any(fold(unlink(one)) in wanted for one in Properties(properties).strings(key.lower()))
