"""Finds the file that a link means, by Obsidian's rules."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from .text import fold


def name_of(path: str) -> str:
    """A file's folded name without `.md`, which every link that could mean it shares."""
    return fold(path.rpartition("/")[2].strip()).removesuffix(".md")


def linked_name(target: str) -> str:
    return name_of(target.partition("#")[0])


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def relative_path(path: str, source: str) -> str:
    """The way to a file from the folder of the note `source`."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


class Resolver:
    """Resolves links. It knows the names of private files too, since they can win a link."""

    def __init__(self, files_named: Callable[[str], Sequence[str]]) -> None:
        self.files_named = files_named

    @classmethod
    def over(cls, paths: Iterable[str]) -> "Resolver":
        by_name = defaultdict(list)
        for path in paths:
            by_name[name_of(path)].append(path)
        return cls(lambda name: by_name.get(name, ()))

    def resolve(self, target: str, source: str = "") -> str | None:
        found = self.candidates(target, source)
        return found[0] if found else None

    def candidates(self, target: str, source: str = "") -> list[str]:
        """Every file that the link fits, the one that Obsidian opens first."""
        wanted = fold(target.partition("#")[0]).strip()
        if not wanted:
            return [source] if source else []
        files = {path: fold(path) for path in self.files_named(name_of(wanted))}
        last = "/" + wanted.rpartition("/")[2]
        if "." not in last or not any(f"/{path}".endswith(last) for path in files.values()):
            wanted += ".md"

        folder = fold(posixpath.dirname(source))
        if wanted.startswith(("./", "../")):
            wanted = posixpath.normpath(f"/{folder}/{wanted}").lstrip("/")
        if exact := [path for path, folded in files.items() if folded == wanted.lstrip("/")]:
            return sorted(exact, key=lambda path: (not path.startswith(target), path))
        if wanted.startswith("/"):
            return []
        return sorted(
            (path for path, folded in files.items() if folded.endswith(wanted)),
            key=lambda path: (not files[path].startswith(folder), len(path), path),
        )

    def link_text(self, path: str) -> str:
        """How Obsidian writes a new link to `path`: by name if that is unique, else by path."""
        is_unique = all(other == path for other in self.files_named(name_of(path)))
        return stem(path) if is_unique else path.removesuffix(".md")
