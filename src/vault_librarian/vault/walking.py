"""Lists a vault's files, a folder at a time. It loads no settings, so a scan can start early."""

import os
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from ..patterns import regex
from .dependencies import MARKERS

Skipped = Callable[[str, str], None]
"""Is told of a path that is passed over, and why."""
Listing = tuple[str, list[str]]
"""A folder's path with its final slash, and the names of its files."""

_UNPLAIN = regex("[\n-\r\x1c-\x1e\x85\u2028\u2029\ud800-\udfff]")


def silently(path: str, reason: str) -> None:
    pass


def listings(
    root: Path, is_dependency: Callable[[str], bool], folder: str = "", skipped: Skipped = silently
) -> Iterator[Listing]:
    """Every file that Obsidian would list, but for those in linked and dependency folders."""
    prefix = f"{folder}/" if folder else ""
    try:
        with os.scandir(f"{root}/{folder}") as entries:
            is_folder = {one.name: one.is_dir(follow_symlinks=False) for one in entries}
    except OSError:
        skipped(folder, "denied")
        return
    if folder and not is_folder.keys().isdisjoint(MARKERS):
        skipped(folder, "dependencies")
        return
    files, folders = list[str](), list[str]()
    for name in is_folder:
        if name[0] == ".":
            continue
        if name.isprintable() or is_plain(name):
            (folders if is_folder[name] else files).append(name)
        else:
            skipped(prefix + name, "name")
    yield prefix, files
    for path in (prefix + name for name in folders):
        if is_junction(f"{root}/{path}"):
            skipped(path, "link")
        elif is_dependency(path):
            skipped(path, "dependencies")
        else:
            yield from listings(root, is_dependency, path, skipped)


def is_junction(folder: str) -> bool:
    """Whether a folder is Windows's other kind of link, which Python takes for a plain one."""
    if sys.platform == "win32":
        return os.lstat(folder).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def is_plain(name: str) -> bool:
    """Whether a name is Unicode text on one line. No link can hold another, nor any reply."""
    return name.isprintable() or not _UNPLAIN.search(name)
