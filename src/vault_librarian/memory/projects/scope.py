"""Which project a call is about. A repository is a project without being told."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import NotFoundError
from ...index.database import memoized
from ...markdown.note import TAG_NAME
from ...model.entry import project_key
from ...vault.files import Vault
from ...vault.places import protection
from . import repositories
from .project import (
    ALL,
    FILES,
    MAX_NAME,
    Project,
    as_project,
    find_project,
    is_fit,
    keys_in_use,
    list_projects,
)
from .repositories import Folder

if TYPE_CHECKING:
    from ...index.queries import Index


def scope(
    vault: Vault,
    name: str | None,
    cwd: Folder | None,
    drafted: Sequence[Project] = (),
    index: Index | None = None,
) -> Project | None:
    """The project with a name, or else the working directory's, which may be yet to be created.

    Those that a write has `drafted` already count as if they were on disk. With a fresh
    `index`, the projects' files are read again only once notes have changed.
    """
    if name and name.strip().lower() == ALL:
        return None
    if name and name.strip():
        try:
            return find_project(vault, name)
        except NotFoundError:
            if (own := scope(vault, None, cwd)) and own.key == project_key(name):
                return own
            raise
    if cwd is None:
        return None
    projects = [*(_projects_in(index) if index else list_projects(vault)), *drafted]
    known = [(project, repo) for project in projects for repo in project.repos]
    with suppress(FileNotFoundError):  # a worktree can be removed while a server runs in it
        for identity in repositories.identities(cwd) if known else ():
            if found := {one for one, repo in known if repositories.matches(identity, repo)}:
                return found.pop() if len(found) == 1 else None
        if repo := repositories.own_repository(cwd, apart_from=_no_projects(vault)):
            if index and not drafted:
                return _new_project_in(index, repo)
            return _new_project(vault, repo, {one.key for one in drafted})
    return None


@memoized
def _projects_in(index: Index) -> list[Project]:
    return list_projects(index.vault)


@memoized
def _new_project_in(index: Index, repo: str) -> Project | None:
    return _new_project(index.vault, repo, set())


def _no_projects(vault: Vault) -> Iterator[Path]:
    """The folders whose repository is no project, such as one of dotfiles."""
    yield vault.root
    yield Path.home()


def _new_project(vault: Vault, repo: str, drafted: set[str]) -> Project | None:
    """A project for a repository, under a name that no other has. None if we may not write it."""
    *_, owner, name = [
        "",
        *(re.sub(r"^[\W_]+", "", "-".join(re.findall(TAG_NAME, one))) for one in Path(repo).parts),
    ]
    name, taken = name[: MAX_NAME - 10] or "repository", keys_in_use(vault) | drafted
    stem = name if is_fit(f"{name}-2") else "repository"  # or no number would ever make it fit
    names = chain([name, f"{owner}-{name}"], (f"{stem}-{number}" for number in count(2)))
    free = next(one for one in names if is_fit(one) and project_key(one) not in taken)
    folder = f"{vault.settings.projects_folder}/{free}"
    if protection(vault, f"{folder}/{FILES[0]}"):
        return None
    return replace(as_project(folder, {"repo": repo}), is_new=True)
