"""The part of a vault that one review looks at."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from ..index.queries import File, Index
from ..markdown.resolver import Resolver
from ..markdown.text import fold
from ..model.entry import Entry, in_scope, project_key
from ..vault.files import is_note
from ..vault.places import protection
from ..vault.privacy import is_within
from ..vault.settings import AGENTS
from .dismissals import dismissals_path


class Reference(NamedTuple):
    """A link that someone typed."""

    source: str
    line: int
    target: str  # as typed, less any heading
    raw: str
    opens: str | None
    fits: tuple[str, ...]  # that file, and any others that it could mean


@dataclass(frozen=True)
class Survey:
    """The notes and links in a review's scope, as if private files did not exist."""

    index: Index
    project: str | None
    leaving: set[str] = field(default_factory=set)  # duplicates, which need no other fix

    @cached_property
    def today(self) -> date:
        return self.index.vault.periods.today()

    @cached_property
    def files(self) -> list[File]:
        return [file for file in self._all_files if self.holds(file.path)]

    @cached_property
    def topics(self) -> list[File]:
        """The notes that are about something, as opposed to days, weeks and archived notes."""
        vault = self.index.vault
        archive, dismissals = f"{vault.settings.archive_folder}/", dismissals_path(vault)
        return [
            file
            for file in self.files
            if file.role in ("note", "project")
            and file.state == "visible"
            and not file.path.startswith(archive)
            and file.path != dismissals
        ]

    @cached_property
    def texts(self) -> dict[str, str]:
        return self.index.texts()

    @cached_property
    def resolver(self) -> Resolver:
        """A resolver without private names, which would show through in findings."""
        return Resolver.over(file.path for file in self._all_files)

    @cached_property
    def references(self) -> list[Reference]:
        staying = [one for one in self.all_references if one.source not in self.leaving]
        return [x for x in staying if self.holds(x.source, x.line)] if self.project else staying

    @cached_property
    def folders(self) -> set[str]:
        """Each folder that has a visible file, folded: by its path, and by each end of that."""
        paths = {file.path.rpartition("/")[0] for file in self._all_files} - {""}
        return {
            "/".join(parts[start:end])
            for parts in (fold(path).split("/") for path in paths)
            for start, end in combinations(range(len(parts) + 1), 2)
        }

    @cached_property
    def all_references(self) -> list[Reference]:
        resolve, fitting = self.resolver.resolve, self.resolver.fitting
        return [
            Reference(source, line, name, raw, resolve(name, source), fitting(name, source))
            for source, line, target, raw in self.index.typed_links()
            if (name := target.partition("#")[0].strip())
        ]

    @cached_property
    def backlinks(self) -> Counter[str | None]:
        return Counter(one.opens for one in self.all_references if one.opens != one.source)

    @cached_property
    def sole_targets(self) -> set[str]:
        """The files that some link would have nowhere to lead without."""
        return {one.fits[0] for one in self.all_references if len(one.fits) == 1}

    def can_edit(self, path: str) -> bool:
        return path in self._ordinary or (is_note(path) and not protection(self.index.vault, path))

    def days_since(self, day: str) -> int:
        return (self.today - date.fromisoformat(day[:10])).days

    def holds(self, path: str, line: int | None = None) -> bool:
        return self.project is None or in_scope(self.projects_at(path, line), self.project)

    def projects_at(self, path: str, line: int | None) -> str:
        """The projects of the entry on a line, or else those that the whole note belongs to."""
        entries = self._entries_of_projects.get(path, [])
        for entry in entries:
            if line and entry.line <= line <= entry.last_line:
                return entry.projects
        if folder := self.index.vault.project_of(path):
            return project_key(folder)
        shared = [set(entry.projects.split()) for entry in entries]
        return " ".join(set.intersection(*shared)) if shared else ""

    @cached_property
    def _all_files(self) -> list[File]:
        return self.index.files()

    @cached_property
    def _ordinary(self) -> set[str]:
        """The notes that the index shows to be ours to edit, where `protection` asks the disk."""
        vault, roles = self.index.vault, ("note", "project", "daily", "weekly")
        if os.path.islink(vault.root / AGENTS):
            return set()
        paths = {file.path for file in self._all_files if file.role in roles}
        paths -= {file.path for file in self.index.files_with_other_names()}
        return {path for path in paths if not is_within(path, vault.settings.read_only_folders)}

    @cached_property
    def _entries_of_projects(self) -> dict[str, list[Entry]]:
        """All the entries of each note that has any of a project."""
        by_path = defaultdict(list)
        for entry in self.index.entries_of_projects():
            by_path[entry.path].append(entry)
        return by_path
