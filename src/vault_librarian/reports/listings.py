"""Replies that print notes whole: all of the vault, or all of a project."""

from collections.abc import Iterable
from functools import partial

from ..generated.views import whole_note
from ..index.background import in_background
from ..index.queries import File, Index
from ..markdown.escaping import set_apart
from ..memory.projects.project import FILES, Project
from ..vault.files import Role
from .garbage import collector_paused

_ORDER: tuple[Role, ...] = ("agents", "index", "project", "note", "weekly", "daily")


@collector_paused()
def whole_vault(index: Index) -> str:
    """Every visible note. Templates, excluded files and sync conflict copies are not memory."""
    files = sorted(index.files(*_ORDER), key=lambda file: (_ORDER.index(file.role), file.day or ""))
    half = len(files) // 2
    with in_background(index, partial(_notes, files=files[half:])) as rest:
        return "\n\n".join([*_notes(index, files[:half]), *rest()])


def whole_project(index: Index, project: Project) -> str:
    files = (index.file(f"{project.folder}/{name}") for name in FILES)
    return "\n\n".join(_notes(index, filter(None, files)))


def _notes(index: Index, files: Iterable[File]) -> list[str]:
    return [_note(index, file) for file in files]


def _note(index: Index, file: File) -> str:
    if file.state == "unreadable":
        return f"# {file.problem}"
    heading = file.problem if file.conflict_line else file.path
    return f"# {heading}\n{set_apart(whole_note(index, file.path))}"
