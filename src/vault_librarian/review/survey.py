"""The part of a vault that one review looks at."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property, lru_cache

from ..generated.views import read_note
from ..index.queries import File, Index
from ..markdown.note import Note
from ..markdown.resolver import Resolver
from ..model.entry import Entry, in_scope, project_key
from ..vault.files import Role, is_note
from ..vault.places import protection
from ..vault.privacy import is_within
from ..vault.settings import AGENTS
from .dismissals import dismissals_path
from .links.references import Reference, References

_NOTES_KEPT = 16


@dataclass(frozen=True)
class Survey:
    """The notes and links in a review's scope, as if private files did not exist."""

    index: Index
    project: str | None
    leaving: set[str] = field(default_factory=set)  # duplicates, which need no other fix
    guesses: dict[str, str] = field(default_factory=dict)  # the file that a link's name may mean

    @cached_property
    def today(self) -> date:
        return self.index.vault.periods.today()

    @cached_property
    def roles(self) -> dict[str, Role]:
        """The role of each file in scope, by path."""
        roles = self._all_roles
        return {x: role for x, role in roles.items() if self.holds(x)} if self.project else roles

    @cached_property
    def topics(self) -> dict[str, Role]:
        """The notes that are about something, as opposed to days, weeks and archived notes."""
        vault, problems = self.index.vault, self.index.files_with_problems()
        archive = f"{vault.settings.archive_folder}/"
        unwanted = {dismissals_path(vault), *(x.path for x in problems if x.state != "visible")}
        return {
            path: role
            for path, role in self.roles.items()
            if role in ("note", "project") and not (path in unwanted or path.startswith(archive))
        }

    def among(self, files: Iterable[File]) -> list[File]:
        """Those of some files that are in scope."""
        return [file for file in files if self.holds(file.path)]

    @cached_property
    def resolver(self) -> Resolver:
        """A resolver without private names, which would show through in findings."""
        return self.index.names.of_all_files(with_private=False)

    @cached_property
    def references(self) -> References:
        return References(self.index, self.resolver, self._all_roles)

    @cached_property
    def note(self) -> Callable[[str], Note]:
        """The note at a path, as replies show it. It is kept, since it may have many findings."""
        index = self.index
        return lru_cache(_NOTES_KEPT)(lambda path: Note(read_note(index, path)))

    def to_fix(self, links: Iterable[Reference]) -> list[Reference]:
        """Those of some links that are in scope, and in no note that is leaving."""
        staying = [one for one in links if one.source not in self.leaving]
        return [x for x in staying if self.holds(x.source, x.line)] if self.project else staying

    def can_edit(self, path: str) -> bool:
        return path in self._ordinary or (is_note(path) and not protection(self.index.vault, path))

    def days_since(self, day: str) -> int:
        return (self.today - date.fromisoformat(day[:10])).days

    def holds(self, path: str, line: int | None = None) -> bool:
        return self.project is None or in_scope(self.projects_at(path, line), self.project)

    def projects_at(self, path: str, line: int | None) -> str:
        """The projects of the entry on a line, or else those that the whole note belongs to."""
        entries = self._entries_of_projects.get(path, ())
        for entry in entries:
            if line and entry.line <= line <= entry.last_line:
                return entry.projects
        if (own := self._project_of(path[: path.rfind("/") + 1])) or not entries:
            return project_key(own) if own else ""
        return " ".join(set.intersection(*(set(entry.projects.split()) for entry in entries)))

    @cached_property
    def _project_of(self) -> Callable[[str], str | None]:
        """The project of a folder's notes, given its path with the final slash."""
        return cache(self.index.vault.project_of)

    @cached_property
    def _all_roles(self) -> dict[str, Role]:
        return self.index.roles()

    @cached_property
    def _ordinary(self) -> set[str]:
        """The notes that the index alone shows to be editable. `protection` has to ask the disk."""
        vault, roles = self.index.vault, ("note", "project", "daily", "weekly")
        if os.path.islink(vault.root / AGENTS):
            return set()
        paths = {path for path, role in self._all_roles.items() if role in roles}
        paths -= {file.path for file in self.index.files_with_other_names()}
        locked = vault.settings.read_only_folders
        return {path for path in paths if not is_within(path, locked)} if locked else paths

    @cached_property
    def _entries_of_projects(self) -> dict[str, list[Entry]]:
        """All the entries of each note that has any of a project."""
        by_path = defaultdict(list)
        for entry in self.index.entries_of_projects():
            by_path[entry.path].append(entry)
        return by_path
