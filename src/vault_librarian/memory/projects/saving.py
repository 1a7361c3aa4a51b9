"""Creates and updates projects."""

import re

from ...errors import InputError, NotFoundError, RefusedError
from ...markdown.edits import set_properties
from ...model.calls import call
from ...model.entry import project_key
from ...vault.draft import Draft
from ...vault.places import check_name
from .project import FILES, MAX_NAME, Project, as_project, find_project, is_fit, list_projects
from .repositories import Folder
from .scope import scope


def save_project(draft: Draft, name: str, values: dict[str, str | None], cwd: Folder | None) -> str:
    """Save a project. Under the name that a new repository was announced with, it gets that."""
    own = scope(draft.vault, None, cwd)
    if values["repo"] is None and own and own.is_new and own.key == project_key(name):
        values = values | {"repo": own.repos[0]}
    lines = [_save(draft, name, values)]
    for other in list_projects(draft.vault):
        if other.key != project_key(name) and values["repo"] in other.repos:
            lines.append(
                f"{other.name} has the same repo, so work there is for all projects until one of "
                f"them drops it: {call('save_project', name=other.name, repo='')}"
            )
    return "\n".join(lines)


def ensure_project(draft: Draft, project: Project | None) -> list[str]:
    """Draft a repository's project if it has none yet, and return a line that says so."""
    if not (project and project.is_new) or draft.read(f"{project.folder}/{FILES[0]}") is not None:
        return []
    _create(draft, project.folder, {"repo": project.repos[0]})
    return [f"Created project {project.name} for this repository, in {project.folder}/."]


def _save(draft: Draft, name: str, values: dict[str, str | None]) -> str:
    """Create a project, or update the one with this name."""
    vault, name = draft.vault, name.strip()
    given = {key: " ".join(value.split()) for key, value in values.items() if value is not None}
    try:
        folder, verb = find_project(vault, name).folder, "Updated"
    except NotFoundError:
        _check_new_name(name)
        folder, verb = f"{vault.settings.projects_folder}/{name}", "Created"
    return f"{verb} project {folder.rpartition('/')[2]}, in {_create(draft, folder, given)}."


def _create(draft: Draft, folder: str, given: dict[str, str]) -> str:
    """Make a project's missing files, set properties of its context, and return their folder."""
    from ...rendering.templates import render

    vault, project = draft.vault, as_project(folder, {})
    fields = {"summary": "", "repo": "", "status": project.status, **given}
    own = {"name": project.name, "tag": project.tag, "day": vault.periods.today()}
    paths = [f"{folder}/{file}" for file in FILES]
    if any(map(vault.hides, paths)):
        raise RefusedError("That name cannot be used for a project. Choose another.")
    for n, file in enumerate(FILES):
        if draft.read(paths[n]) is None:
            text = render(vault, f"project/{file}", fields | own)
            paths[n] = draft.create(paths[n], text, is_scaffold=True)
    properties = {key: value or None for key, value in given.items()}
    draft.edit(paths[0], lambda saved: set_properties(saved, properties))
    return paths[0].removesuffix(FILES[0])


def _check_new_name(name: str) -> None:
    if not is_fit(name):
        other = "-".join(re.findall(r"\w+", name))[:MAX_NAME]
        hint = f", such as {other!r}" if is_fit(other) else ""
        raise InputError(
            f"A project's name has up to {MAX_NAME} letters, digits, spaces, - and _, and is not "
            f"a number, 'all' or 'private'. Choose another{hint}."
        )
    check_name(name)
