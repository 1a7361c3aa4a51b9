"""Commits a write's own files, and nothing that the person has staged."""

import os
import subprocess
from pathlib import Path

from ..errors import StorageError
from .history import Change
from .places import in_trash

# A vault can come from anywhere, so its repository's hooks are not run.
_GIT = ["git", "--literal-pathspecs", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor="]
_ELSEWHERE = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


def commit(root: Path, change: Change) -> str | None:
    """Commit a change, or say why not. The notes are safe either way."""
    paths = [path for path in change.paths if not in_trash(path)]
    try:
        commit_paths(root, paths, f"librarian {change.action} ({change.id})")
    except StorageError as error:
        return str(error)
    return None


def start_repository(root: Path) -> None:
    if not (root / ".git").exists():
        _run(root, "init", "--quiet")


def commit_paths(root: Path, paths: list[str], message: str) -> None:
    changed = _run(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
    ours = "\0".join(set(changed.split("\0")) & set(paths))
    if not ours:
        return
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    has_author = _run(root, "config", "--default=", "user.email").strip()
    author = [] if has_author else ["-c", "user.name=Vault Librarian", "-c", "user.email="]
    _run(root, "add", "--all", *listed, stdin=ours)
    _run(root, *author, "commit", "--quiet", "--only", "--message", message, *listed, stdin=ours)


def _run(root: Path, *arguments: str, stdin: str = "") -> str:
    environment = {key: value for key, value in os.environ.items() if key not in _ELSEWHERE}
    try:
        done = subprocess.run(
            [*_GIT, *arguments],
            cwd=root,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StorageError(f"git did not run: {error}") from error
    if done.returncode:
        raise StorageError(f"git said: {done.stderr.strip().partition(chr(10))[0]}")
    return done.stdout
