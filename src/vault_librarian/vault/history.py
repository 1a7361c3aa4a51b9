"""What each write changed, as a line of JSON in `.librarian/history/YYYY-MM-DD.MACHINE.jsonl`.

A sync tool may copy the folder, so no two machines write one file.
"""

import hashlib
import heapq
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import ne
from pathlib import Path
from typing import Any

from .. import user
from ..errors import StorageError
from ..markdown.text import normalise
from ..model.regions import MARKER, find_regions
from ..patterns import regex
from .disk import make_folder, replace, sync_folder, write_durably
from .files import OWN_FOLDER, revision_of
from .patches import Hunk, diff, revert, revert_around_edits

FORMAT = 1
RETENTION_DAYS = 90

_FILE_NAME = regex(r"\d{4}-\d\d-\d\d(?:\.(?P<machine>\w+))?\.jsonl")  # 0.1.0 named no machine


@dataclass(frozen=True)
class Edit:
    """One note's change. A new note is its `scaffold`, the part from a template, plus hunks."""

    path: str
    before: str | None  # revisions; None where the note does not exist
    after: str | None
    hunks: list[Hunk]
    generated: list[int]  # which of the hunks touch generated text
    scaffold: str | None = None  # its revision

    @classmethod
    def between(cls, path: str, before: str | None, after: str | None, scaffold: str) -> "Edit":
        base = scaffold if before is None else before
        hunks = diff(base, after or "")
        made = {line for text in (base, after or "") for line in _generated_lines(text)}
        return cls(
            path,
            None if before is None else revision_of(before),
            None if after is None else revision_of(after),
            hunks,
            [n for n, hunk in enumerate(hunks) if made & {*map(str.rstrip, hunk.old + hunk.new)}],
            revision_of(scaffold) if before is None else None,
        )

    @property
    def typed_hunks(self) -> list[Hunk]:
        return [hunk for n, hunk in enumerate(self.hunks) if n not in self.generated]

    def taken_back(self, text: str) -> str | None:
        """`text` without this edit, or None if later edits stand in the way."""
        if self.after in (None, revision_of(text)):
            return revert(text, self.hunks)
        return revert_around_edits(text, self.hunks)


@dataclass(frozen=True)
class Change:
    """One write. Its edits apply first, under the old paths, and then its moves."""

    id: str
    action: str
    time: str  # by the vault's clock
    written_at: float  # by the system's, to compare with files' times
    edits: list[Edit]
    moves: list[tuple[str, str]]
    undoes: str | None = None
    folders: list[str] = field(default_factory=list)  # that it had to make
    is_local: bool = True  # made on this machine, which its file's name tells

    @property
    def paths(self) -> list[str]:
        moved = (path for move in self.moves for path in move)
        return list(dict.fromkeys([*(edit.path for edit in self.edits), *moved]))

    def to_json(self) -> bytes:
        fields = {"format": FORMAT, **vars(self)}
        del fields["is_local"]
        return json.dumps(fields, ensure_ascii=False, default=vars, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, line: bytes, is_local: bool = True) -> "Change | None":
        """The change on a line, or None if a crash cut the line short or it is damaged."""
        try:
            data: dict[str, Any] = dict(json.loads(line))
            if data.pop("format") > FORMAT:
                raise StorageError("A newer Vault Librarian wrote this vault's history. Upgrade.")
            data["edits"] = [
                Edit(**edit | {"hunks": [Hunk(*hunk) for hunk in edit["hunks"]]})
                for edit in data["edits"]
            ]
            data["moves"] = [(source, target) for source, target in data["moves"]]
            return cls(**data, is_local=is_local)
        except (ValueError, TypeError, KeyError):
            return None


def record(root: Path, change: Change) -> None:
    """Add a change to the history. Once this returns, the write counts as made."""
    path = _start_day(root / OWN_FOLDER / "history")
    size = path.stat().st_size
    try:
        with open(path, "a+b") as file:
            file.seek(max(size - 1, 0))
            is_torn = file.read(1) not in (b"", b"\n")
            write_durably(file, b"\n" * is_torn + change.to_json() + b"\n")
    except OSError:
        os.truncate(path, size)
        raise


def changes(root: Path) -> Iterator[Change]:
    """Every change on record, newest first."""
    paths = sorted((root / OWN_FOLDER / "history").glob("*.jsonl"), reverse=True)
    for _, files in groupby(paths, lambda path: path.name[:10]):
        yield from heapq.merge(*map(_changes_in, files), key=lambda change: -change.written_at)


def rewrite(root: Path, revise: Callable[[Change], Change | None]) -> int:
    """Revise or drop each change, and return how many differ. The caller holds the lock.

    A line that cannot be read goes too, since it may hold any text.
    """
    count = 0
    for path in (root / OWN_FOLDER / "history").glob("*.jsonl"):
        saved = path.read_bytes()
        old = list(map(Change.from_json, saved.splitlines()))
        new = [change and revise(change) for change in old]
        if new != old or None in old:
            replace(path, saved, b"".join(change.to_json() + b"\n" for change in new if change))
            count += sum(map(ne, old, new))
    return count


def machine() -> str:
    """This machine's name in file names. It is kept, since a host name can follow the network."""
    store = user.Store(user.folder("state") / "machine.json")
    with suppress(OSError, KeyError):
        return str(store.read()["id"])
    import platform

    traits = platform.node(), store.path, Path.home().exists() and Path.home().stat().st_ino
    name = hashlib.sha256(ascii(traits).encode()).hexdigest()[:8]
    with suppress(OSError), store.editing() as stored:
        stored["id"] = name
    return name


def _changes_in(path: Path) -> Iterator[Change]:
    if name := _FILE_NAME.fullmatch(path.name):
        is_local = name["machine"] in (None, machine())
        lines = _last_first(path.read_bytes())
        yield from filter(None, (Change.from_json(line, is_local) for line in lines))


def _last_first(data: bytes) -> Iterator[bytes]:
    """The lines, each cut out only when it is wanted: an import's day has many megabytes."""
    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end)
        yield data[start + 1 : end]
        end = start


def _start_day(folder: Path) -> Path:
    """Today's file. Starting it also drops the days that are past keeping."""
    today = datetime.now(UTC).date()
    path = folder / f"{today}.{machine()}.jsonl"
    if not path.exists():
        make_folder(folder)
        for old in folder.glob("*.jsonl"):
            if old.stem < str(today - timedelta(RETENTION_DAYS)):
                old.unlink(missing_ok=True)
        path.touch()
        sync_folder(folder)
    return path


def _generated_lines(text: str) -> Iterator[str]:
    """The markers in a note, and the lines between them that are not the person's."""
    for region in find_regions(text := normalise(text)):
        yield from (line for line in text[region.start : region.end].split("\n") if MARKER in line)
        yield from filter(None, region.copies.split("\n"))
