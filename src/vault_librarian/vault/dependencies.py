"""Tells folders of installed packages and build output, whose READMEs are not the owner's notes.

Git's ignoring a folder does not say so by itself: people keep their diaries out of git too.
"""

import os
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .settings import Settings

_ALWAYS = {"node_modules", "bower_components", "jspm_packages", "site-packages", "__pycache__"}
_IF_IGNORED = {
    *("vendor", "venv", "env", "virtualenv", "deps", "Pods", "Carthage", "elm-stuff", "renv"),
    *("third_party", "vcpkg_installed", "build", "_build", "dist", "target", "_site", "htmlcov"),
}
MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
"""Names in a folder by which an environment or a cache declares itself."""


def may_be_dependency(folder: str) -> bool:
    """Whether `is_dependency_name` could hold for a folder, under any settings."""
    return (name := folder.rpartition("/")[2]) in _ALWAYS or name in _IF_IGNORED


def is_dependency_name(root: Path, settings: "Settings", folder: str) -> bool:
    """Whether a folder's name shows that it holds no notes, if need be with git's word for it."""
    name = folder.rpartition("/")[2]
    if name not in _IF_IGNORED:
        return name in _ALWAYS
    from ..markdown.text import fold
    from .privacy import is_within

    # A project or a topic may well be called `build`.
    parent = folder.rpartition("/")[0]
    own = (settings.daily_folder, settings.weekly_folder, settings.knowledge_folder)
    is_own = is_within(folder, (*own, settings.archive_folder))
    is_own |= fold(parent) == fold(settings.projects_folder)
    return not is_own and is_git_ignored(root, folder)


def dependency_above(root: Path, settings: "Settings", path: str) -> str | None:
    """The dependency folder that a path lies in, if there is one."""
    parts = path.split("/")
    for folder in ("/".join(parts[:depth]) for depth in range(1, len(parts))):
        is_marked = any(os.path.lexists(f"{root}/{folder}/{marker}") for marker in MARKERS)
        if is_marked or is_dependency_name(root, settings, folder):
            return folder
    return None


def is_git_ignored(root: Path, folder: str) -> bool:
    """Whether the vault's `.gitignore` files name a folder. A machine's own rules do not count."""
    parts, is_ignored = folder.split("/"), False
    for depth in range(len(parts)):
        for line in _rules(root.joinpath(*parts[:depth], ".gitignore")):
            rule = line.removeprefix("!").removesuffix("/**").removesuffix("/*").rstrip("/")
            subject = "/".join(["", *parts[depth:]]) if "/" in rule else f"/{parts[-1]}"
            if fnmatch(subject, rule if rule.startswith(("/", "**/")) else f"/{rule}"):
                is_ignored = not line.startswith("!")
    return is_ignored


def _rules(file: Path) -> list[str]:
    with suppress(OSError):
        return [line.strip() for line in file.read_text("utf-8-sig", "replace").splitlines()]
    return []
