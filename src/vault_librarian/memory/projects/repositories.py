"""Tells which repository a folder belongs to, from git's files, without running git."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from ...errors import InputError
from ...patterns import regex

_REMOTE = regex(r'(?ms)^\s*\[remote "(?P<name>[^"]+)"\][^\[]*?^\s*url\s*=\s*(?P<url>[^\n]+)')
_ADDRESSES = (
    regex(r"[\w+]+://(?:.*@)?(?P<host>[^/:]+)(?::\d*)?/+(?P<path>[^?#]*).*"),
    regex(r"(?:[^/]*@)?(?P<host>[\w.-]{2,}):/*(?P<path>.+)"),  # as scp has it
    regex(r"(?P<host>[\w-]+(?:\.[\w-]+)+)/(?P<path>.+)"),
)
_FOLDER = regex(r'\s*"*(?:[/\\~]|file://|[A-Za-z]:[/\\])')  # on any system
_HASHED = regex(r"excluded-[0-9a-f]{12}")


class RemoteFolder(NamedTuple):
    """A folder on a client's machine, as that machine reports it. It is text, and never read."""

    identities: tuple[str, ...]
    repo: str | None  # its own repository

    @classmethod
    def of(cls, folder: Path) -> Self:
        """What a server needs to know of a folder here, which may have been removed."""
        home, names = Path.home().resolve(), []
        for one in identities(folder):
            names.append(_as_text(one))
            if Path(one).is_relative_to(home):  # a project may have it as ~/code
                names.append(("~" / Path(one).relative_to(home)).as_posix())
        repo = own_repository(folder, apart_from=[home])
        return cls(tuple(dict.fromkeys(names)), repo and _as_text(repo))

    def hashed(self) -> "RemoteFolder":
        """The folder with hashes for its names. It finds the same project, and names nothing."""
        names = []
        for one in self.identities:
            names += [one] if _FOLDER.match(one) else [one, "/".join(one.split("/")[-2:])]
        return RemoteFolder(tuple(map(_hashed, names)), self.repo and _hashed(self.repo))


Folder = Path | RemoteFolder


class _Reported(str):
    """One of a `RemoteFolder`'s identities."""


def identities(folder: Folder) -> Iterator[str]:
    """The folders and remotes that may name this folder's project, the closest first."""
    if isinstance(folder, RemoteFolder):
        yield from map(_Reported, folder.identities)
        return
    folder = folder.resolve()
    is_enclosed = False  # by a repository of its own, which is no part of one further out
    for place in (folder, *folder.parents):
        git = _git_folder(place)
        if git and is_enclosed:
            return
        yield str(place)
        if git:
            inside = folder.relative_to(place)
            yield from (str(_checkout(git) / one) for one in (inside, *inside.parents))
            yield from _remotes(git)
            is_enclosed = ".git" not in git.parent.parts  # a submodule's is kept in its parent's


def identities_of(folder: Folder | None, repo: str | None) -> list[str]:
    """Those of a folder, and a remote that it is known to have had. Either may be missing."""
    return [*(identities(folder) if folder else ()), *([normalised(repo)] if repo else ())]


def matches(identity: str, repo: str) -> bool:
    """A remote also answers to `owner/name`, but never to its bare name, which others may share."""
    known = _as_text(repo) if isinstance(identity, _Reported) else normalised(repo)
    if _HASHED.fullmatch(identity) or _HASHED.fullmatch(known):
        return _hashed(identity) == _hashed(known)
    is_short = known.count("/") == 1 and not (_FOLDER.match(known) or _FOLDER.match(identity))
    return identity == known or (is_short and identity.endswith(f"/{known.lower()}"))


def describe(repo: str, cwd: Folder | None) -> str:
    """How to note a repository: a checkout by its remote, which holds on every machine."""
    repo = repo.strip()
    if isinstance(cwd, RemoteFolder):
        return (cwd.repo or cwd.identities[0]) if repo == "." else describe(repo, None)
    folder = cwd and cwd / os.path.expanduser(repo)
    if not repo or not folder or not os.path.isdir(folder):
        if repo.startswith("."):
            raise InputError(f"There is no folder {repo[:60]!r} here. Give a git URL or full path.")
        is_elsewhere = cwd is None and _FOLDER.match(repo)  # on the caller's machine
        return repo if is_elsewhere else normalised(repo)
    folder = folder.resolve()
    places = (folder, *folder.parents) if repo == "." else (folder,)
    for git in filter(None, map(_git_folder, places)):
        return next(iter(_remotes(git)), str(_checkout(git)))
    return str(folder)


def own_repository(folder: Folder, apart_from: Iterable[Path]) -> str | None:
    """How to note the repository around a folder, unless it also holds one of the others."""
    if isinstance(folder, RemoteFolder):
        around = (git for other in apart_from for git in _gits_around(other))
        return None if any(folder.repo in _remotes(git) for git in around) else folder.repo
    gits = _gits_around(folder)
    git = next((one for one in gits if ".git" not in one.parent.parts), None)  # no submodule's
    if git is None or any(git in _gits_around(other) for other in apart_from):
        return None
    return next(iter(_remotes(git)), str(_checkout(git)))


def normalised(repo: str) -> str:
    """One spelling for all of a repository's addresses, with no credentials in it."""
    repo = repo.strip().strip('"').removeprefix("file://")
    if os.path.isabs(folder := os.path.expanduser(repo)):
        return os.path.realpath(folder)
    for address in filter(None, (pattern.fullmatch(repo) for pattern in _ADDRESSES)):
        return f"{address['host']}/{address['path']}".lower().rstrip("/").removesuffix(".git")
    return repo


def _as_text(repo: str) -> str:
    """As `normalised`, but a folder is not looked up, since it may be another machine's."""
    if not _FOLDER.match(repo):
        return normalised(repo)
    folder = repo.strip().strip('"').removeprefix("file://").replace("\\", "/")
    return folder.rstrip("/") or "/"


def _hashed(name: str) -> str:
    """A stand-in for a path or a remote, which may also name a project. A stand-in is its own."""
    from hashlib import sha256

    digest = sha256(ascii(name.lower()).encode()).hexdigest()
    return name if _HASHED.fullmatch(name) else f"excluded-{digest[:12]}"


def _gits_around(folder: Path) -> Iterator[Path]:
    """The git folders of a folder and those above it. Every call asks, and `pathlib` is slow."""
    place, inner = os.path.realpath(folder), None
    while place != inner:
        if git := _git_folder(place):
            yield git
        place, inner = os.path.dirname(place), place


def _git_folder(place: Path | str) -> Path | None:
    """The folder that all of a repository's worktrees share."""
    if not os.path.lexists(f"{place}/.git"):
        return None
    if os.path.isfile(git := Path(place, ".git")):
        git = Path(place, _read(git).removeprefix("gitdir:").strip())
        git /= _read(git / "commondir").strip()
    return git.resolve() if os.path.isdir(git) else None


def _checkout(git: Path) -> Path:
    return git.parent if git.name == ".git" else git


def _remotes(git: Path) -> list[str]:
    """`origin` first. A relative one says nothing away from its checkout."""
    found = sorted(_REMOTE.finditer(_read(git / "config")), key=lambda one: one["name"] != "origin")
    return [normalised(one["url"]) for one in found if not one["url"].startswith(".")]


def _read(file: Path) -> str:
    return file.read_text("utf-8", "replace") if os.access(file, os.R_OK) else ""
