"""Brings the index up to date with the files, reading only those that changed."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..errors import LibrarianError
from ..markdown.note import parse
from ..markdown.resolver import name_of
from ..model.marks import original_of
from ..vault.settings import AGENTS, Settings
from .database import IN_LIST
from .passages import PLACE_BITS
from .queries import File, Index, State
from .stamps import NEVER_READ, UNSURE, is_read, known_stamps, stamps_of

if TYPE_CHECKING:
    from ..vault.draft import Draft
    from .building.digest import Digest
    from .building.reading import Surroundings

Progress = Callable[[list[Any], str], Iterable[Any]]
"""Wraps a list of jobs, with a label, to show how far they have come."""

_NOTE_TABLES = ("entries", "tasks", "links", "tags", "marks", "talks", "wordings", "kind_headings")
_BATCH = 50
_SMALL_BACKLOG = 300  # notes that are read at once, even by a caller in a hurry
_LARGE_BACKLOG = 600  # notes that are worth starting other processes for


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
    db.execute("BEGIN IMMEDIATE")
    with db:
        if db.meta("settings") != settings:
            for table in ("files", "passages", *_NOTE_TABLES):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO search (search) VALUES ('delete-all')")
            db.execute("REPLACE INTO meta VALUES ('epoch', ?)", (os.urandom(8),))
            is_same_settings = False
        if not is_same_settings:
            stamps, touched = stamps_of(vault, None), None
        known = known_stamps(db, touched)
        # Another process may have indexed a new file while we waited for our turn.
        gone = [path for path in known.keys() - stamps if path not in vault.at(path)]
        changed = [path for path, stamp in stamps.items() if known.get(path) != stamp]
        _Update(index, {}, only, progress).apply(changed, gone)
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
    db.rollback()
    db.execute("BEGIN IMMEDIATE")
    try:
        _Update(index, texts).apply(list(texts), gone)
        yield
    finally:
        db.rollback()
        db.execute("BEGIN")
        db.memo.clear()


class _Update:
    def __init__(
        self,
        index: Index,
        drafted: Mapping[str, str],
        only: Callable[[File], bool] | None = None,
        progress: Progress = quietly,
    ) -> None:
        self.index, self.db, self.vault = index, index._db, index.vault
        self.drafted, self.only, self.progress = drafted, only, progress

    def apply(self, changed: list[str], gone: list[str]) -> None:
        """Record which files there are, and then read them: a link's meaning depends on names."""
        versions_before = self._versions()
        for file in self._files(gone).values():
            self._clear(file)
            self.db.execute("DELETE FROM files WHERE id = ?", (file.id,))
        known = self._files(changed)
        added = self._add([path for path in changed if path not in known])
        files = [known.get(path) or added[path] for path in changed]
        files = [file for file in files if is_read(self.vault, file.path)]
        if self.only and len(files) > _SMALL_BACKLOG:
            files = [file for file in files if file.state != "pending" or self.only(file)]
        versions, named = self._versions(), self._named_by_agents()
        linked = {path for path, _ in named}
        turned = self._read(files, versions, linked)

        # Then the notes whose rows depend on one of those.
        came_or_went = [*gone, *added]
        stale = self._linking_to_projects(came_or_went)
        stale |= linked.symmetric_difference(path for path, _ in self.index.named_by_agents())
        for groups in filter(None, (versions_before, versions)):
            stale.update(other for path in (*changed, *gone) for other in groups.get(path, ()))
        stale = stale - {file.path for file in files} | self._linking_to_projects(turned)
        again = (file for file in self._files(stale).values() if is_read(self.vault, file.path))
        self._read(list(again), versions, linked)
        self.db.execute("REPLACE INTO meta VALUES ('linked', ?)", (json.dumps(named),))
        self.db.memo.clear()
        self._strike_decisions()

    def _files(self, paths: Iterable[str]) -> dict[str, File]:
        sql = f"SELECT {', '.join(File._fields)} FROM files WHERE path {IN_LIST} ORDER BY id"
        rows = self.db.execute(sql, (json.dumps(list(paths)),))
        return {file.path: file for file in map(File._make, rows)}

    def _add(self, paths: list[str]) -> dict[str, File]:
        """Record new files, before any is read."""
        (last_id,) = self.db.column("SELECT coalesce(max(id), 0) FROM files")
        files = [self._unread(id, path) for id, path in enumerate(paths, last_id + 1)]
        self.db.executemany(
            """INSERT INTO files (id, path, state, role, day, original, name, stamp)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            [
                (*file[:6], name_of(file.path), UNSURE if file.state == "pending" else NEVER_READ)
                for file in files
            ],
        )
        return dict(zip(paths, files, strict=True))

    def _unread(self, id: int, path: str) -> File:
        """All that a file's path tells."""
        state: State = "pending"
        if not is_read(self.vault, path):
            state = "private" if self.vault.is_private(path) else "visible"
        role, first_day = self.vault.role_of(path)
        original = self.vault.original_of(path, None if role == "weekly" else first_day)
        return File(id, path, state, role, str(first_day) if first_day else None, original)

    def _read(
        self, files: list[File], versions: dict[str, list[str]], linked: set[str]
    ) -> list[str]:
        """Index these notes, and return those that have turned private or visible."""
        if not files:
            return []  # and import no parser
        from .building.reading import Surroundings

        around = Surroundings(self.vault, self._project_names(), versions, linked)
        for file in files:
            self._clear(file)
        shown = self.progress(files, "Reading notes")
        stored = (file for one in self._digests(around, files) for file in self._store(one))
        with self._in_bulk() if len(files) >= _LARGE_BACKLOG else nullcontext():
            return [
                old.path
                for old, new in zip(shown, stored, strict=True)
                if (old.state == "private") != (new.state == "private")
            ]

    @contextmanager
    def _in_bulk(self) -> Iterator[None]:
        """Have FTS5 merge its segments sixteen at a time, and not four, so it copies terms less."""
        sql = "INSERT INTO search (search, rank) VALUES ('automerge', ?)"
        self.db.execute(sql, (0,))
        yield
        self.db.execute(sql, (4,))

    def _digests(self, around: "Surroundings", files: list[File]) -> Iterator["Digest"]:
        from .building.digest import digest

        batches = [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
        if len(files) >= _LARGE_BACKLOG and not self.drafted and (os.cpu_count() or 1) > 1:
            from .building.workers import parallel_map

            return parallel_map(digest, around, batches)
        return (digest(around, batch, self.drafted) for batch in batches)

    def _store(self, digest: "Digest") -> list[File]:
        """Write a digest's rows, and return its files."""
        db, records, tables = self.db, digest.records.values(), digest.tables
        db.executemany(
            f"""UPDATE files SET {" = ?, ".join(File._fields[2:])} = ?,
            stamp = ?, is_unwatched = ?, properties = ? WHERE id = ?""",
            [(*file[2:], *facts, file.id) for file, *facts in records],
        )
        # Not REPLACE: its savepoint would make FTS5 write a segment each time.
        ids = [row[1:2] for row in tables["passages"]]
        db.executemany("DELETE FROM passages WHERE file = ?", ids)
        for table, rows in tables.items():
            if rows:
                db.executemany(f"INSERT INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
        terms = [one for file, *_, lines in tables["wordings"] for one in _terms(file, lines)]
        db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", terms)
        return [record.file for record in records]

    def _clear(self, file: File) -> None:
        if file.state == "pending":
            return
        # A contentless FTS5 table has to be told which terms it held. A preview is never searched.
        if not self.drafted:
            delete = "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)"
            for terms in self.db.column("SELECT terms FROM wordings WHERE file = ?", file.id):
                self.db.executemany(delete, _terms(file.id, terms))
        for table in _NOTE_TABLES:
            self.db.execute(f"DELETE FROM {table} WHERE file = ?", (file.id,))
        self.db.execute("REPLACE INTO passages VALUES (NULL, ?, 0, 0, x'')", (file.id,))

    def _project_names(self) -> dict[str, dict[str, str]]:
        sql = """SELECT name, path, state FROM files
            WHERE name IN (SELECT name FROM files WHERE role = 'project')"""
        named = defaultdict[str, dict[str, str]](dict)
        for name, path, state in self.db.execute(sql):
            named[name][path] = state
        return dict(named)

    def _versions(self) -> dict[str, list[str]]:
        """For each conflict copy and each note that has one, all of them, the original first."""
        sql = """SELECT copy.original, copy.path FROM files copy JOIN files ON files.path =
            copy.original AND files.day IS coalesce(copy.day, files.day)
            WHERE copy.original IS NOT NULL"""
        groups: dict[str, list[str]] = {}
        for original, path in self.db.execute(sql):
            groups[path] = groups.setdefault(original, [original])
            groups[path].append(path)
        return groups

    def _named_by_agents(self) -> list[tuple[str, str]]:
        """The notes that `AGENTS.md` links to or names, which are memory wherever they are."""
        self.db.memo.clear()
        with suppress(LibrarianError):
            return self.index.names.meant_by_agents(parse(self.vault.read(AGENTS)))
        return []

    def _linking_to_projects(self, paths: list[str]) -> set[str]:
        """The notes whose entries may change project, now that these files have come or gone."""
        named = self._project_names() if paths else {}
        names = [
            name_of(one) for one in paths if name_of(one) in named or self.vault.project_of(one)
        ]
        return {link.source for link in self.index.links(names=names) if not link.is_generated}

    def _strike_decisions(self) -> None:
        """Flag the decisions whose line in a generated list is struck through, and no others."""
        self.db.execute("UPDATE entries SET is_struck = 0 WHERE is_struck")
        for source, _, mark in self.index.marks():
            entries = () if mark.box else self.index.entries_in(source)
            if struck := original_of(mark, (one for one in entries if one.kind == "decision")):
                sql = """UPDATE entries SET is_struck = 1
                    WHERE file = (SELECT id FROM files WHERE path = ?) AND line = ?"""
                self.db.execute(sql, struck.key)


def _terms(file: int, lines: bytes) -> Iterator[tuple[int, bytes]]:
    return enumerate(lines.split(b"\n"), file << PLACE_BITS)


@lru_cache(maxsize=8)
def _settings_key(settings: Settings) -> str:
    """The settings that rows depend on."""
    idle = ("days", "budget", "archive_after_days", "read_only_folders", "sources")
    return repr([getattr(settings, name) for name in Settings.__annotations__ if name not in idle])
