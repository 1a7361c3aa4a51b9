"""Tells which repository a folder belongs to, from git's files, without running git."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_REMOTE = re.compile(r'(?ms)^\s*\[remote "(?P<name>[^"]+)"\][^\[]*?^\s*url\s*=\s*(?P<url>[^\n]+)')
_ADDRESS = re.compile(
    r"(?:\w[\w+]*://)?(?:[^/]*@)?(?P<host>[\w-]+(?:\.[\w-]+)+|[\w-]{2,}(?=:))(?::\d+)?[:/]+(?P<path>.+)"
)


@dataclass(frozen=True)
class Identity:
    """A folder, or a remote's address as `host/owner/name`."""

    value: str

    def matches(self, repo: str) -> bool:
        known = normalised(repo)
        is_short = known.count("/") == 1 and not os.path.isabs(known)  # owner/name
        is_remote = not os.path.isabs(self.value)
        return self.value == known or (
            is_short and is_remote and self.value.endswith(f"/{known.lower()}")
        )


def identities(folder: Path) -> Iterator[Identity]:
    """What may name this folder's project, the closest first. A bare name never does."""
    folder = folder.resolve()
    for place in (folder, *folder.parents):
        yield Identity(str(place))
        if git := _git_folder(place):
            main = git.parent if git.name == ".git" else git
            inside = folder.relative_to(place)
            yield from (Identity(str(main / one)) for one in (inside, *inside.parents))
            yield from map(Identity, _remotes(git))
            return


def describe(repo: str, cwd: Path | None) -> str:
    """How to note a repository: a checkout by its remote, which holds on every machine."""
    repo = repo.strip()
    folder = cwd and cwd / os.path.expanduser(repo)
    if not repo or not folder or not os.path.isdir(folder):
        return repo and normalised(repo)
    folder = folder.resolve()
    places = (folder, *folder.parents) if repo == "." else (folder,)
    for git in filter(None, map(_git_folder, places)):
        return next(iter(_remotes(git)), str(git.parent if git.name == ".git" else git))
    return str(folder)


def normalised(repo: str) -> str:
    """One spelling for all of a repository's addresses, with no credentials in it."""
    repo = repo.strip().strip('"').removeprefix("file://")
    if os.path.isabs(folder := os.path.expanduser(repo)):
        return os.path.realpath(folder)
    if address := _ADDRESS.fullmatch(repo):
        return f"{address['host']}/{address['path']}".lower().rstrip("/").removesuffix(".git")
    return repo


def _git_folder(place: Path) -> Path | None:
    """The folder that all of a repository's worktrees share."""
    git = place / ".git"
    if os.path.isfile(git):
        git = place / git.read_text("utf-8", "replace").removeprefix("gitdir:").strip()
        if (git / "commondir").is_file():
            git /= (git / "commondir").read_text("utf-8", "replace").strip()
    return git.resolve() if os.path.isdir(git) else None


def _remotes(git: Path) -> list[str]:
    config = git / "config"
    found = _REMOTE.finditer(config.read_text("utf-8", "replace") if config.is_file() else "")
    return [
        normalised(one["url"]) for one in sorted(found, key=lambda one: one["name"] != "origin")
    ]
