"""Commits a write's own files, and nothing that the person has staged."""

import os
import re
import signal
import subprocess
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

from ..errors import StorageError
from ..system import NO_WINDOW

# A vault can come from anywhere, so its repository's hooks are not run.
_GIT = ["git", "--literal-pathspecs", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor="]
_TIMEOUT = 20  # seconds
_REDIRECTING_VARIABLES = {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"}
_MAX_ARGUMENTS = 50  # past this, git looks at every file: a command line is short on Windows


def is_tracked(root: Path) -> bool:
    """Whether the vault is a repository, or a folder that one keeps track of."""
    with suppress(StorageError):
        return (root / ".git").exists() or bool(_run(root, "ls-files"))
    return False


def start_repository(root: Path) -> None:
    if not is_tracked(root):
        _run(root, "init", "--quiet")


def commit_paths(root: Path, paths: list[str], message: str, undoes: str = "") -> None:
    """Commit those of `paths` that have changed. Raises StorageError if one is also staged.

    If this `undoes` the last commit before a push, it replaces that. A rebase would replay both,
    and a union merge can keep the lines that the second one removes.
    """
    scope = paths if len(paths) <= _MAX_ARGUMENTS else []
    changed = _run(
        root, "ls-files", "-zt", "--modified", "--others", "--exclude-standard", "--", *scope
    )
    wanted = {*paths, *(unicodedata.normalize("NFC", path) for path in paths)}  # as git on macOS
    tags = {line[2:]: line[0] for line in changed.split("\0") if line[2:] in wanted}
    if not tags:
        return
    staged = _run(root, "diff", "--cached", "--name-only", "--relative", "-z", "--", *scope)
    if both := sorted(tags.keys() & set(staged.split("\0"))):
        raise StorageError(f"{both[0]} has staged changes, which a commit would replace.")
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    has_author = _run(root, "config", "--default=", "user.email").strip()
    author = [] if has_author else ["-c", "user.name=Vault Librarian", "-c", "user.email="]
    # Nothing is staged, so a commit that fails leaves a merge and its conflicts as they were.
    if untracked := "\0".join(path for path, tag in tags.items() if tag == "?"):
        _run(root, "add", "--intent-to-add", *listed, stdin=untracked)
    # Signing may ask for a passphrase or a touch, and nobody is there to answer.
    options = ["--quiet", "--only", "--no-gpg-sign", "--message", message]
    if undoes and _run(root, "remote"):
        unpushed = _run(root, "log", "-1", "--format=%s", "HEAD", "--not", "--remotes")
        options += ["--amend", "--allow-empty"] * unpushed.strip().endswith(f"({undoes})")
    _run(root, *author, "commit", *options, *listed, stdin="\0".join(tags))


def commits_holding(root: Path, text: str, path: str | None) -> int:
    """How many commits touch a note, or else add or remove the longest run of a text's words."""
    words = max(re.findall(r"\w[\w ]*\w", text), key=len, default=text)
    wanted = ["--", path] if path else ["-i", f"-S{words}", "--", "."]
    with suppress(StorageError):
        return len(_run(root, "log", "--all", "--reflog", "--format=%h", *wanted).split())
    return 0


def _run(root: Path, *arguments: str, stdin: str = "") -> str:
    """Run git in the vault, and return its output."""
    environment = {key: os.environ[key] for key in os.environ.keys() - _REDIRECTING_VARIABLES}
    try:
        with subprocess.Popen(
            [*_GIT, *arguments],
            cwd=root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,  # with no terminal, a filter's prompt fails at once
            creationflags=NO_WINDOW,
        ) as process:
            try:
                output, errors = process.communicate(stdin, _TIMEOUT)
            except BaseException:
                _stop(process)
                raise
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error if isinstance(error, OSError) else f"it took over {_TIMEOUT} s."
        raise StorageError(f"git did not run: {cause}") from error
    if process.returncode:
        # Its warnings and its status may name any file, a private one too.
        fatal = [line for line in errors.splitlines() if line.startswith("fatal: ")]
        raise StorageError(f"git said: {fatal[0]}" if fatal else "git failed. See `git status`.")
    return output


def _stop(process: subprocess.Popen[str]) -> None:
    """End git and what it started, by the signal on which it removes its own `index.lock`."""
    if sys.platform == "win32":
        process.terminate()
    else:
        os.killpg(process.pid, signal.SIGTERM)
