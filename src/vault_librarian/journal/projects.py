"""Projects: the folders in `projects/`, each with a context, its decisions and its notes."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import InputError, LibrarianError, NotFoundError
from ..index.records import project_key
from ..index.store import Index
from ..markdown.edits import set_properties
from ..markdown.properties import read_properties
from ..markdown.text import normalise, shorten
from ..vault.draft import Draft
from ..vault.folder import Vault, is_note
from ..vault.places import check_name
from .repositories import identities
from .tasks import ledger

ALL = "all"
FILES = ("context.md", "decisions.md", "notes.md")

_SAFE_NAME = re.compile(r"(?!\d+$)\w[\w -]{0,59}")  # it has to work as a folder and as a tag


@dataclass(frozen=True)
class Project:
    name: str
    folder: str
    status: str
    summary: str
    repos: tuple[str, ...]

    @property
    def key(self) -> str:
        return project_key(self.name)

    @property
    def tag(self) -> str:
        return f"#project/{self.key}"


@dataclass(frozen=True)
class Activity:
    project: Project
    last_active: str | None
    open_tasks: int

    def __str__(self) -> str:
        project = self.project
        facts = [project.status, f"last active {self.last_active or 'never'}"]
        facts += [f"{self.open_tasks} open"] if self.open_tasks else []
        return (
            f"- {project.name} ({', '.join(facts)}): {shorten(project.summary, 160)}".removesuffix(
                ": "
            )
        )


@dataclass(frozen=True)
class Overview:
    projects: list[Activity]

    def __str__(self) -> str:
        return "\n".join(map(str, self.projects)) or "No projects yet. Add one with save_project."


def list_projects(vault: Vault) -> list[Project]:
    """Read from the files, so that a plain `remember` needs no index."""
    projects = []
    for folder in _project_folders(vault):
        context = f"{folder}/{FILES[0]}"
        try:
            projects.append(as_project(folder, vault.read(context)))
        except LibrarianError:
            is_marked_private = (vault.root / context).exists()
            if not is_marked_private and any(
                _is_readable(vault, path) for path in vault.walk(folder)
            ):
                projects.append(as_project(folder, ""))
    return projects


@lru_cache(maxsize=256)
def as_project(folder: str, context: str) -> Project:
    properties = read_properties(normalise(context))
    status, summary = (" ".join(properties.strings(key)) for key in ("status", "summary"))
    repos = tuple(properties.strings("repo"))
    return Project(folder.rpartition("/")[2], folder, status or "active", summary, repos)


def find_project(vault: Vault, name: str) -> Project:
    projects = {project.key: project for project in list_projects(vault)}
    key = project_key(name.removeprefix("#project/"))
    if key in projects:
        return projects[key]
    from difflib import get_close_matches

    close = get_close_matches(key[:100], projects, 3, 0.5)
    names = ", ".join(projects[one].name for one in close or list(projects)[:30])
    hint = f"Did you mean {names}?" if close else f"The projects are: {names or 'none yet'}."
    raise NotFoundError(f"There is no project {name[:60]!r}. {hint} save_project adds one.")


def scope(vault: Vault, name: str | None, cwd: Path | None) -> Project | None:
    """The project that a call is about: the named one, or else the working directory's."""
    if name and name.strip():
        return None if name.strip().lower() == ALL else find_project(vault, name)
    if cwd is None:
        return None
    known = [(project, repo) for project in list_projects(vault) for repo in project.repos]
    for place in identities(cwd) if known else ():
        found = {project for project, repo in known if place.matches(repo)}
        if found:
            return found.pop() if len(found) == 1 else None
    return None


def overview(index: Index) -> Overview:
    """The projects, most recently active first."""
    last: dict[str, str] = {}
    sql = "SELECT projects, max(date) FROM entries WHERE projects != '' GROUP BY projects"
    for keys, day in index.db.execute(sql):
        last |= {key: max(day, last.get(key, "")) for key in keys.split()}
    owners = [key for task in index.cached(ledger).open() for key in task.projects.split()]
    rows = [
        Activity(project, last.get(project.key), owners.count(project.key))
        for project in list_projects(index.vault)
    ]
    return Overview(sorted(rows, key=lambda row: row.last_active or "", reverse=True))


def save(draft: Draft, name: str, values: dict[str, str | None]) -> str:
    """Make a project's missing files, and set the given properties of its context."""
    from ..vault.templates import render

    vault, name = draft.vault, name.strip()
    given = {
        key: " ".join(value.split()) or None for key, value in values.items() if value is not None
    }
    try:
        folder, verb = find_project(vault, name).folder, "Updated"
    except NotFoundError:
        if not _SAFE_NAME.fullmatch(name) or name.lower() in (ALL, "private"):
            safe = "-".join(re.findall(r"\w+", name))[:60]
            hint = f", such as {safe!r}" if safe != name and _SAFE_NAME.fullmatch(safe) else ""
            raise InputError(
                "A project's name has up to 60 letters, digits, spaces, - and _, and is not "
                f"a number, 'all' or 'private'. Choose another{hint}."
            ) from None
        check_name(name)
        folder, verb = f"{vault.settings.projects_folder}/{name}", "Created"
    name = folder.rpartition("/")[2]
    fields: dict[str, Any] = {
        "name": name,
        "tag": f"#project/{project_key(name)}",
        "day": vault.periods.today(),
    }
    paths = [f"{folder}/{file}" for file in FILES]
    for n, file in enumerate(FILES):
        if draft.read(paths[n]) is None:
            text = render(vault, f"project/{file}", values | fields)
            paths[n] = draft.create(paths[n], text, is_scaffold=True)
    draft.edit(paths[0], lambda saved: set_properties(saved, given))
    return f"{verb} project {name}, in {folder}/."


def _project_folders(vault: Vault) -> list[str]:
    """Whatever the letter case of `projects/` on disk."""
    parent, _, name = vault.settings.projects_folder.rpartition("/")
    tops = [
        one for one in _subfolders(vault, parent) if one.rpartition("/")[2].lower() == name.lower()
    ]
    return [
        folder
        for top in tops
        for folder in _subfolders(vault, top)
        if not vault.hides(f"{folder}/x")
    ]


def _subfolders(vault: Vault, folder: str) -> list[str]:
    if not os.path.isdir(vault.root / folder):
        return []
    with os.scandir(vault.root / folder) as entries:
        names = [
            one.name for one in entries if one.is_dir(follow_symlinks=False) and one.name[0] != "."
        ]
    return [f"{folder}/{name}".lstrip("/") for name in sorted(names)]


def _is_readable(vault: Vault, path: str) -> bool:
    try:
        return is_note(path) and vault.read(path) is not None
    except LibrarianError:
        return False
