"""Brings the index up to date with the files, reading only those that changed."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import NotFoundError, UnreadableError
from ..vault.draft import Draft
from ..vault.folder import Vault, has_text, is_note
from ..vault.resolver import name_of
from ..vault.visibility import is_private
from . import passages
from .records import File, State
from .store import Index

Progress = Callable[[list[Any], str], Iterable[Any]]
"""Wraps a list of jobs, with a label, to show how far they have come."""

_NOTE_TABLES = ("entries", "tasks", "links", "tags", "depends")
_SMALL_BACKLOG = 300  # notes that are read at once, even by a caller in a hurry
_UNSURE = -1  # equals no file's stamp, so the file is read again


def quietly(jobs: list[Any], label: str) -> Iterable[Any]:
    return jobs


def refresh(
    index: Index,
    touched: Collection[str] | None = None,
    *,
    only: Callable[[File], bool] | None = None,
    progress: Progress = quietly,
) -> None:
    """Look at the `touched` paths, or else at every file. Notes that fail `only` stay pending."""
    fingerprint = _fingerprint(index.vault)
    is_same_settings = index.meta("settings") == fingerprint
    stamps = _stamps(index.vault, touched if is_same_settings else None)
    if is_same_settings and stamps == _known(index, touched):
        return
    index.db.execute("BEGIN IMMEDIATE")
    with index.db:
        index.forget()
        if index.meta("settings") != fingerprint:
            for table in ("files", "passages", "wordings", *_NOTE_TABLES):
                index.db.execute(f"DELETE FROM {table}")
            index.db.execute("INSERT INTO search (search) VALUES ('delete-all')")
            stamps, touched = _stamps(index.vault, None), None
        known = _known(index, touched)
        changed = [path for path, stamp in stamps.items() if known.get(path) != stamp]
        # Another process may have indexed a new file while we waited for our turn.
        gone = [path for path in known.keys() - stamps if not _exists(index.vault, path)]
        _Update(index, only=only, progress=progress).apply(changed, gone)
        values = [("settings", fingerprint), ("generation", os.urandom(8))]
        index.db.executemany("REPLACE INTO meta VALUES (?, ?)", values)


@contextmanager
def previewing(index: Index, draft: Draft) -> Iterator[None]:
    """Within a snapshot, answer as if the draft had been applied."""
    texts, gone = draft.outcome()
    if not texts and not gone:
        yield
        return
    index.db.rollback()
    index.db.execute("BEGIN IMMEDIATE")
    try:
        _Update(index, texts, is_real=False).apply(list(texts), gone)
        yield
    finally:
        index.db.rollback()
        index.db.execute("BEGIN")
        index.forget()


@dataclass
class _Update:
    index: Index
    drafted: Mapping[str, str] = field(default_factory=dict)
    only: Callable[[File], bool] | None = None
    progress: Progress = quietly
    is_real: bool = True  # a preview is never searched

    def apply(self, changed: list[str], gone: list[str]) -> None:
        """Names come first, since what a note's links mean depends on them."""
        vault = self.index.vault
        for path in gone:
            if file := self._file(path):
                self._clear(file)
                self.index.db.execute("DELETE FROM files WHERE id = ?", (file.id,))
        known = {path: self._file(path) for path in changed}
        files = [file or self._add(path) for path, file in known.items()]
        self.index.forget()

        wanted = [
            file
            for file in files
            if has_text(file.path) and not is_private(vault.settings, file.path)
        ]
        if self.only and len(wanted) > _SMALL_BACKLOG:
            wanted = [file for file in wanted if file.state != "pending" or self.only(file)]
        flipped = [file.path for file in self.progress(wanted, "Reading notes") if self._read(file)]
        self.index.forget()

        listed = [*gone, *(path for path, file in known.items() if not file)]
        again = self._dependents(listed) - {file.path for file in wanted} | self._dependents(
            flipped
        )
        for path in sorted(again):
            if file := self._file(path):
                self._read(file)
        self.index.forget()

    def _file(self, path: str) -> File | None:
        sql = f"SELECT {', '.join(File._fields)} FROM files WHERE path = ?"
        row = self.index.db.execute(sql, (path,)).fetchone()
        return File._make(row) if row else None

    def _add(self, path: str) -> File:
        vault = self.index.vault
        is_read = has_text(path) and not is_private(vault.settings, path)
        state: State = "pending" if is_read else "private" if vault.hides(path) else "visible"
        role, first_day = vault.role_of(path)
        day = str(first_day) if first_day else None
        added = self.index.db.execute(
            "INSERT INTO files (path, name, state, stamp, role, day) VALUES (?, ?, ?, ?, ?, ?)",
            (path, name_of(path), state, _UNSURE if is_read else 0, role, day),
        )
        return File(added.lastrowid or 0, path, state, role, day, None, None, None, None)

    def _clear(self, file: File) -> None:
        if file.state == "pending":
            return
        if self.is_real:
            passages.remove(self.index.db, file.id)
        for table in _NOTE_TABLES:
            self.index.db.execute(f"DELETE FROM {table} WHERE file = ?", (file.id,))

    def _read(self, file: File) -> bool:
        """Index one note, and tell whether that turned it private or visible."""
        from .rows import NoteRows, canvas_links  # not needed while nothing changes

        vault, path = self.index.vault, file.path
        self._clear(file)
        stamp, modified = _stamp_for_reading(f"{vault.root}/{path}")
        state: State = "visible"
        date = title = problem = size = properties = None
        try:
            text = self.drafted[path] if path in self.drafted else vault.read(path)
            if is_private(vault.settings, path, text):
                raise NotFoundError
            size = len(text)
            if is_note(path):
                rows = NoteRows(self.index, file, text, vault.periods.day_at(modified))
                self._insert("entries", ((None, file.id, *one[1:]) for one in rows.entries))
                self._insert("tasks", rows.tasks)
                self._insert("links", rows.links)
                self._insert("tags", rows.tags)
                self._insert("depends", ((file.id, name) for name in rows.depends))
                if self.is_real and file.role not in ("conflict", "ignored"):
                    name = passages.name_and_aliases(path, rows.title, rows.note.properties.values)
                    flags = passages.Flag.TEMPLATE * (file.role == "template")
                    passages.add(self.index.db, file.id, name, rows.searched, flags)
                date, title, properties = rows.date, rows.title, rows.properties
                if (cause := rows.note.properties.problem) and file.role != "template":
                    problem = f"{path}, {cause}."
            else:
                self._insert("links", canvas_links(file, text))
        except NotFoundError:
            state = "private"
        except UnreadableError as error:
            state, problem = "unreadable", str(error)
        except (ValueError, RecursionError) as error:
            state, problem = "unreadable", f"{path} cannot be parsed: {error}."
        self.index.db.execute(
            """UPDATE files SET state = ?, stamp = ?, date = ?, title = ?, problem = ?, size = ?,
            properties = ? WHERE id = ?""",
            (state, stamp, date, title, problem, size, properties, file.id),
        )
        return (state == "private") != (file.state == "private")

    def _insert(self, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
        if listed := list(rows):
            slots = ", ".join("?" * len(listed[0]))
            self.index.db.executemany(f"INSERT INTO {table} VALUES ({slots})", listed)

    def _dependents(self, paths: list[str]) -> set[str]:
        if not paths:
            return set()
        names = {name_of(path) for path in paths}
        sql = "SELECT f.path, d.name FROM depends d JOIN files f ON f.id = d.file"
        found = {path for path, name in self.index.db.execute(sql) if name in names}
        sql = "SELECT f.path FROM links l JOIN files f ON f.id = l.file WHERE l.name = ?"
        for name in {name_of(path) for path in paths if self.index.vault.project_of(path)}:
            found.update(self.index.column(sql, name))
        return found


def _fingerprint(vault: Vault) -> str:
    """The settings that rows depend on."""
    return repr(replace(vault.settings, days=0, budget=0, archive_after_days=0, git_commit=False))


def _known(index: Index, touched: Collection[str] | None) -> dict[str, int]:
    if touched is None:
        return dict(index.db.execute("SELECT path, stamp FROM files"))
    sql = """SELECT path, stamp FROM files
        WHERE path = ?1 OR path BETWEEN ?1 || '/' AND ?1 || '/\U0010ffff'"""
    return {path: stamp for place in touched for path, stamp in index.db.execute(sql, (place,))}


def _stamps(vault: Vault, touched: Collection[str] | None) -> dict[str, int]:
    """A number for each file that changes when it does. Files that are never read get 0."""
    stamps = {}
    for path in vault.walk() if touched is None else (p for t in touched for p in vault.at(t)):
        stamps[path] = 0
        if has_text(path) and not is_private(vault.settings, path):
            stamps[path] = _stamp(_stat(f"{vault.root}/{path}"))
    return stamps


def _stamp_for_reading(full_path: str) -> tuple[int, float]:
    """A file saved within one tick of its clock may change again and keep its stamp."""
    stat, now = _stat(full_path), time.time()
    if stat is None:
        return _stamp(None), now
    tick = 0.02 if stat.st_mtime_ns % 10**9 else 2
    return _UNSURE if 0 <= now - stat.st_ctime < tick else _stamp(stat), stat.st_mtime


def _stamp(stat: os.stat_result | None) -> int:
    return hash((stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)) if stat else 1


def _stat(full_path: str) -> os.stat_result | None:
    try:
        return os.stat(full_path)
    except OSError:
        return None


def _exists(vault: Vault, path: str) -> bool:
    return path in vault.at(path)
