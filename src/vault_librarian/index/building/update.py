"""Indexes the files that have changed, and then the notes whose rows depend on those."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ...errors import LibrarianError
from ...markdown.note import parse
from ...markdown.resolver import name_of
from ...model.marks import original_of
from ...vault.files import has_text
from ...vault.settings import AGENTS
from ..database import IN_LIST
from ..queries import File, Index, State
from ..stamps import NEVER_READ, UNSURE
from . import storing

if TYPE_CHECKING:
    from .reading import Surroundings
    from .workers import Pool

_BATCH = 50
_LAST_BATCHES = 6  # which other processes read while this one merges what came before
_SMALL_BACKLOG = 300  # notes that are read at once, even by a caller in a hurry
_LARGE_BACKLOG = 600  # notes that are worth starting other processes for


class Update:
    """One change to the index, within the caller's transaction.

    Args:
        drafted: Texts to read in place of the files'. Search does not get to see them.
        only: The notes that the caller cannot do without. Many others stay pending.
    """

    def __init__(
        self,
        index: Index,
        progress: Callable[[list[Any], str], Iterable[Any]],
        drafted: Mapping[str, str],
        only: Callable[[File], bool] | None = None,
    ) -> None:
        self.index, self.db, self.vault = index, index._db, index.vault
        self.drafted, self.only, self.progress = drafted, only, progress
        self._pool: Pool | None = None

    def apply(self, changed: list[str], gone: list[str]) -> None:
        """Index the files that have changed, and drop those that are gone."""
        try:
            if not self.only:  # the workers take as long to start as the files to be recorded
                self._pool_for(sum(map(has_text, changed)))
            self._apply(changed, gone)
        finally:
            if self._pool:
                self._pool.close()

    def _pool_for(self, notes: int) -> "Pool | None":
        """Other processes to read notes with, if so many are worth it."""
        if notes < _LARGE_BACKLOG or self.drafted or (os.cpu_count() or 1) == 1:
            return None
        from .workers import Pool

        self._pool = self._pool or Pool(f"{__package__}.digest")
        return self._pool

    def _apply(self, changed: list[str], gone: list[str]) -> None:
        """Record which files there are, and then read them: a link's meaning depends on names."""
        versions_before = self._versions()
        for batch in _batches(list(self._files(gone).values())):
            self._replace(batch, {})
            self.db.executemany("DELETE FROM files WHERE id = ?", [file[:1] for file in batch])
        is_first = not self.db.column("SELECT 1 FROM files LIMIT 1")
        known = {} if is_first else self._files(changed)
        added = self._add([path for path in changed if path not in known])
        files = [file for file in known.values() if self.vault.is_opened(file.path)]
        files += [file for file in added if file.state == "pending"]
        if self.only and len(files) > _SMALL_BACKLOG:
            files = [file for file in files if file.state != "pending" or self.only(file)]
        versions, named = self._versions(), self._named_by_agents()
        linked = {path for path, _ in named}
        turned = self._read(files, versions, linked)

        # Then the notes whose rows depend on one of those.
        stale = self._linking_to_projects([] if is_first else [*gone, *(x.path for x in added)])
        stale |= linked.symmetric_difference(path for path, _ in self.index.named_by_agents())
        for groups in filter(None, (versions_before, versions)):
            stale.update(other for path in (*changed, *gone) for other in groups.get(path, ()))
        stale = stale - {file.path for file in files} | self._linking_to_projects(turned)
        again = (file for file in self._files(stale).values() if self.vault.is_opened(file.path))
        self._read(list(again), versions, linked)
        self.db.execute("REPLACE INTO meta VALUES ('linked', ?)", (json.dumps(named),))
        self.db.memo.clear()
        self._strike_decisions()

    def _files(self, paths: Iterable[str]) -> dict[str, File]:
        sql = f"SELECT {', '.join(File._fields)} FROM files WHERE path {IN_LIST} ORDER BY id"
        rows = self.db.execute(sql, (json.dumps(list(paths)),))
        return {file.path: file for file in map(File._make, rows)}

    def _add(self, paths: list[str]) -> list[File]:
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
        return files

    def _unread(self, id: int, path: str) -> File:
        """All that a file's path tells."""
        state: State = "pending"
        if not self.vault.is_opened(path):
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
        from .reading import Surroundings

        around = Surroundings(self.vault, self._project_names(), versions, linked)
        pairs = zip(self.progress(files, "Reading notes"), self._stored(around, files), strict=True)
        return [x.path for x, new in pairs if (x.state == "private") != (new.state == "private")]

    def _stored(self, around: "Surroundings", files: list[File]) -> Iterator[File]:
        """Index the notes, a batch at a time, and yield each as it now is."""
        from .digest import digest

        batches, pool = _batches(files), self._pool_for(len(files))
        own = (digest(around, batch, self.drafted) for batch in batches)
        digests = pool.map(digest, around, batches) if pool else own
        if is_bulk := self._is_bulk(len(files)):
            storing.stop_merging(self.db)
        for batch, (records, tables) in zip(batches, digests, strict=True):
            if is_bulk and batch is batches[-_LAST_BATCHES]:
                storing.merge_all(self.db)
            storing.update_files(self.db, records.values())
            self._replace(batch, tables)
            yield from (record.file for record in records.values())

    def _is_bulk(self, notes: int) -> bool:
        """Whether so many notes are a good part of all, so that search may as well be rewritten."""
        if notes < _LARGE_BACKLOG or self.drafted:
            return False
        return bool(self.db.column("SELECT count(*) < 4 * ? FROM passages", notes)[0])

    def _replace(self, files: list[File], tables: storing.Tables) -> None:
        old = [file.id for file in files if file.state != "pending"]
        storing.replace_rows(self.db, old, tables)
        if not self.drafted:
            storing.replace_passages(self.db, old, tables)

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


def _batches(files: list[File]) -> list[list[File]]:
    return [files[start : start + _BATCH] for start in range(0, len(files), _BATCH)]
