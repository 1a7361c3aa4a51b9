"""Projects: the folders in `projects/`, each with a context, its decisions and its notes."""

import os
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ...errors import NotFoundError, UnreadableError
from ...markdown.note import TAG
from ...markdown.properties import Properties, read_properties
from ...markdown.text import abridged, normalise
from ...model.calls import tool
from ...model.entry import project_key
from ...model.secrets import without_secrets
from ...vault.files import Vault, is_note
from ...vault.places import TRASH, is_device

ALL = "all"
FILES = ("context.md", "decisions.md", "notes.md")

MAX_NAME = 60

_PAUSED = ("paused", "on hold", "on-hold", "someday", "waiting", "blocked", "inactive")
_ENDED = ("done", "complete", "completed", "finished", "archived", "abandoned", "cancelled")


@dataclass(frozen=True)
class Project:
    """A folder in `projects/`, with what its `context.md` says of it."""

    name: str
    folder: str
    status: str
    summary: str
    repos: tuple[str, ...]
    is_new: bool = False  # it is a repository's, and the first write creates it

    @property
    def key(self) -> str:
        return project_key(self.name)

    @property
    def tag(self) -> str:
        return f"#project/{self.key}"

    @property
    def is_paused(self) -> bool:
        return self.status.lower() in _PAUSED

    @property
    def is_active(self) -> bool:
        return self.status.lower() not in (*_PAUSED, *_ENDED)


def list_projects(vault: Vault) -> list[Project]:
    """The visible projects. They are read from the files, so that `remember` needs no index."""
    projects = []
    for folder in _project_folders(vault):
        context = f"{folder}/{FILES[0]}"
        if (text := _text_unless_hidden(vault, context)) is not None:
            projects.append(_read_project(folder, text))
        elif not os.path.lexists(vault.root / context):
            notes = filter(is_note, vault.walk(folder))
            if any(_text_unless_hidden(vault, path) is not None for path in notes):
                projects.append(as_project(folder, {}))
    return projects


def hidden_projects(vault: Vault) -> list[Project]:
    """The private projects, for keeping what is said in their repositories out of the vault."""
    projects, usual = [], vault.settings.projects_folder
    places = ("private", f"private/{usual}", f"{usual}/private", *vault.settings.private_folders)
    moved = (one for place in places for one in subfolders(vault, place))
    moved = (one for one in moved if (vault.root / one / FILES[0]).is_file())
    for folder in (*subfolders(vault, usual), *moved):
        context = vault.root / folder / FILES[0]
        if vault.is_private(f"{folder}/x") or vault.hides(f"{folder}/{FILES[0]}"):
            text = context.read_text("utf-8", "replace") if context.is_file() else ""
            projects.append(_read_project(folder, text))
    return projects


def as_project(folder: str, values: dict[str, Any]) -> Project:
    """The project in a folder, given the properties of its `context.md`."""
    properties = Properties(values)
    status, summary = (" ".join(properties.strings(key)) for key in ("status", "summary"))
    repos = tuple(properties.strings("repo"))
    return Project(folder.rpartition("/")[2], folder, status or "active", summary, repos)


def find_project(vault: Vault, name: str) -> Project:
    projects = {project.key: project for project in list_projects(vault)}
    key = project_key(name.strip().removeprefix("#project/"))
    if key in projects:
        return projects[key]
    from difflib import get_close_matches

    close = get_close_matches(key[:100], projects, 3, 0.5)
    names = abridged([projects[one].name for one in close or projects], 30)
    hint = f"Did you mean {names}?" if close else f"The projects are: {names or 'none yet'}."
    raise NotFoundError(
        f"There is no project {name[:60]!r}. {hint} {tool('save_project')} adds one."
    )


def keys_in_use(vault: Vault) -> set[str]:
    """The keys of all folders that are or were projects, private ones too."""
    places = (vault.settings.projects_folder, vault.settings.archive_folder, TRASH)
    folders = (folder for place in places for folder in subfolders(vault, place))
    return {project_key(folder.rpartition("/")[2]) for folder in folders}


def is_fit(name: str) -> bool:
    """Whether a name works both as a folder and as a tag."""
    key = project_key(name)
    is_tag = (
        bool(TAG.fullmatch("#" + "-".join(name.split()))) and name[0].isalnum() and "/" not in name
    )
    return is_tag and len(name) <= MAX_NAME and key not in (ALL, "private") and not is_device(name)


def _project_folders(vault: Vault) -> list[str]:
    """The visible folders in `projects/`, whatever its letter case on disk."""
    parent, _, name = vault.settings.projects_folder.rpartition("/")
    tops = [
        one for one in subfolders(vault, parent) if one.rpartition("/")[2].lower() == name.lower()
    ]
    return [
        folder
        for top in tops
        for folder in subfolders(vault, top)
        if not vault.is_private(f"{folder}/x")
    ]


def subfolders(vault: Vault, folder: str) -> list[str]:
    if not os.path.isdir(place := f"{vault.root}/{folder}"):
        return []
    with os.scandir(place) as entries:
        names = [
            one.name for one in entries if one.is_dir(follow_symlinks=False) and one.name[0] != "."
        ]
    return [f"{folder}/{name}".lstrip("/") for name in sorted(names)]


def _text_unless_hidden(vault: Vault, path: str) -> str | None:
    """A note's text, which is empty if it is unreadable, or None if it is private or missing."""
    try:
        return vault.read(path)
    except (NotFoundError, UnreadableError) as error:
        return None if isinstance(error, NotFoundError) else ""


@lru_cache(maxsize=1024)
def _read_project(folder: str, context: str) -> Project:
    return as_project(folder, read_properties(normalise(without_secrets(context))).values)
