"""Moving, archiving and deleting a note or a project."""

import os
import posixpath
from datetime import date

from ..errors import InputError, RefusedError
from ..index.names import clean_name
from ..index.queries import Index
from ..markdown.resolver import name_of
from ..markdown.text import fold, plural
from ..memory.projects.project import list_projects
from ..vault.draft import Draft
from ..vault.places import TRASH, in_trash
from .links import still_linking
from .relinking import Relinking
from .retagging import retag


def move(draft: Draft, index: Index, name: str, to: str) -> str:
    """Draft the move of a note or a project's folder, with the links and tags that follow it."""
    to = clean_name(to)
    if to.removeprefix("./").rstrip("/") == "archive":
        to = f"{draft.vault.settings.archive_folder}/"
    if folder := _folder_named(index, name):
        source, paths = folder, list(draft.vault.walk(folder))
        if not all(map(index.file, paths)):
            raise RefusedError(f"Not all that is in {folder}/ may be moved. Move it in Obsidian.")
    else:
        source = index.names.find_note(name, exactly=True)
        paths = [source]
    target = _destination(index, source, to, is_folder=bool(folder))
    if target == source:
        return f"{source} is there already."
    if f"{target}/".startswith(f"{source}/"):
        raise InputError("A folder cannot be moved into itself.")
    if folder and fold(target) == fold(source):  # which is one folder, on most systems
        raise RefusedError(
            f"Only the letter case of {folder}/ would change. Move it to another name first, "
            "and from there to this one."
        )
    moves = {path: draft.move(path, target + path[len(source) :]) for path in paths}
    relinked = Relinking(index, moves).apply(draft)
    retagged = retag(draft, index, moves)

    lines = [f"Moved {source} to {moves.get(source, target)}."]
    if relinked:
        lines.append(f"Updated links in {plural(len(relinked), 'note')}.")
    if retagged:
        lines.append(f"Updated the project's name in {plural(len(retagged), 'note')}.")
    if not in_trash(target) and name_of(source) != name_of(target):
        lines.append("Private notes are never read, so any link in one keeps the old name.")
    if folder and not draft.vault.project_of(f"{target}/"):
        lines.append(
            "It is no longer a project, so work in its repository will start a new one. "
            'To end a project and keep its memory, undo this and set its status to "done".'
        )
    if in_trash(target):
        lines += still_linking(index, set(moves))
    return "\n".join(lines)


def _folder_named(index: Index, name: str) -> str | None:
    """The project folder with this path."""
    wanted = fold(clean_name(name).strip("/"))
    folders = (project.folder for project in list_projects(index.vault))
    return next((folder for folder in folders if fold(folder) == wanted), None)


def _destination(index: Index, source: str, to: str, *, is_folder: bool) -> str:
    """The new path. A bare name stays in the source's folder, and `./Name` is in the root."""
    vault, name = index.vault, posixpath.basename(source)
    is_bare, to = "/" not in to, "/" if to == "./" else to.removeprefix("./")
    if to.rstrip("/") == TRASH:
        base, number = f"{TRASH}/{name}", 1
        target = base
        while is_folder and (vault.root / target).exists():
            target = f"{base} {(number := number + 1)}"
        return target
    if not to:
        raise InputError("Say where to: a path from the vault's root, such as archive/.")
    file = index.file(source)
    if to == f"{vault.settings.archive_folder}/" and file and file.role == "daily" and file.day:
        return vault.periods.archive_path(source, date.fromisoformat(file.day))
    if to.endswith("/") or (os.path.isdir(vault.root / to) and fold(to) != fold(source)):
        return posixpath.join("" if to == "/" else to, name)
    to = posixpath.join(posixpath.dirname(source), to) if is_bare else to
    extension = "" if is_folder else posixpath.splitext(source)[1]
    return to if to.lower().endswith(extension.lower()) else to + extension
