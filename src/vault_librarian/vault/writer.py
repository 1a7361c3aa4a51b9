"""The one writer. Every change to a vault's notes is drafted, applied and recorded here.

A change is written to a pending file before any note is touched, and to the history after the last.
If a crash leaves it pending but not in the history, nobody was told of it, and it is rolled back.
Each machine has its own pending file: one that a sync tool brings may be of a write that succeeded.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath

from ..errors import ConflictError, LibrarianError, StorageError
from ..system import discard, explain
from . import disk, history
from .draft import Draft
from .files import OWN_FOLDER, Vault, revision_of
from .history import Change, Edit
from .places import in_trash, protection
from .privacy import is_within

LOCK_SECONDS = 120
_LOCK_TIME = 10**9
_ATTEMPTS = 30


@dataclass(frozen=True)
class Receipt:
    """What a write did. `id` undoes it, and is None if nothing had to change."""

    message: str
    id: str | None = None
    paths: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.message}\nUndo id: {self.id}" if self.id else self.message


Plan = Callable[[Draft], str]
"""Fills a draft and says what it did. It runs again if another program gets in first."""


def write(vault: Vault, action: str, plan: Plan, *, is_recorded: bool = True) -> Receipt:
    """Run a plan under the lock, and apply all of its draft or none of it.

    Unless it `is_recorded`, it is in neither the history nor git, and only each file is atomic.
    """
    try:
        with locked(vault):
            for attempt in range(_ATTEMPTS):
                draft = Draft(vault)
                message = plan(draft)
                try:
                    if not is_recorded:
                        for path, text in draft.changes.items():
                            _change_file(vault.root / path, text.before, text.after)
                        return Receipt(message, None, tuple(draft.changes))
                    change = _apply(draft, action)
                except disk.OvertakenError:
                    time.sleep(0.002 * attempt)
                    continue
                if change is None:
                    return Receipt(message)
                if vault.settings.git_commit:
                    message += _commit_to_git(vault, change)
                return Receipt(message, change.id, tuple(change.paths))
    except OSError as error:
        cause = explain(error)
        raise StorageError(f"Nothing was written. {cause}. Mend that, and try again.") from error
    raise ConflictError("Nothing was written: another program keeps changing the note. Try again.")


def recover(vault: Vault) -> None:
    """Wait for a write under way to end, or roll it back if it never will. Readers call this."""
    if _pending(vault).exists():
        with suppress(OSError), locked(vault):  # a vault on a read-only disk can still be read
            pass


@contextmanager
def locked(vault: Vault) -> Iterator[None]:
    """Shut other writers out, having rolled back any write that was cut short."""
    from filelock import FileLock, Timeout

    folder = vault.root / OWN_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(folder / "lock").acquire(LOCK_SECONDS, poll_interval=0.003):
            with suppress(OSError):  # so that a sync tool sees the same empty file everywhere
                os.utime(folder / "lock", (_LOCK_TIME, _LOCK_TIME))
            if not (folder / ".gitignore").exists():
                disk.create(folder / ".gitignore", b"*\n")
            _roll_back_pending(vault)
            yield
    except Timeout:
        raise StorageError(f"Another write has held the vault for {LOCK_SECONDS} s.") from None


def _pending(vault: Vault) -> Path:
    return vault.root / OWN_FOLDER / f"pending.{history.machine()}.json"


def _commit_to_git(vault: Vault, change: Change) -> str:
    """Commit a change. Returns a line for the receipt if that fails: the notes are safe anyway."""
    from . import git

    paths = [path for path in change.paths if not in_trash(path)]
    try:
        message = f"librarian {change.action} ({change.id})"
        git.commit_paths(vault.root, paths, message, change.undoes or "")
    except StorageError as error:
        return f"\nIt is saved, but not committed to git: {error}"
    return ""


def _apply(draft: Draft, action: str) -> Change | None:
    """Put a draft on disk and in the history. Returns None if it changes nothing."""
    vault, root = draft.vault, draft.vault.root
    texts = {path: text for path, text in draft.texts.items() if text.before != text.after}
    if not texts and not draft.origins:
        return None
    change = Change(
        os.urandom(4).hex(),
        action,
        vault.periods.now().isoformat(timespec="seconds"),
        time.time(),
        [Edit.between(path, one.before, one.after, one.scaffold) for path, one in texts.items()],
        [(source, target) for target, source in draft.origins.items()],
        draft.undoes.id if draft.undoes else None,
        [one for one in _folders_of([*texts, *draft.origins]) if not (root / one).exists()],
    )
    try:
        with open(pending := _pending(vault), "xb") as file:
            file.write(change.to_json())
            if len(change.paths) > 1:  # one file changes atomically, and needs no way back
                disk.write_durably(file, b"")
                disk.sync_folder(root / OWN_FOLDER)
        for path, text in texts.items():
            _change_file(root / path, text.before, text.after)
        for source, target in change.moves:
            disk.rename(root / source, root / target)
        for folder in {(root / path).parent for move in change.moves for path in move}:
            disk.sync_folder(folder)
        history.record(root, change)
    except BaseException:
        _roll_back_pending(vault)
        raise
    with suppress(PermissionError):  # a scanner on Windows has it open; the next write removes it
        pending.unlink()
    removed = [path for path, text in texts.items() if text.after is None]
    _prune_folders(
        vault, [*removed, *draft.origins.values()], draft.undoes.folders if draft.undoes else ()
    )
    return change


def _change_file(path: Path, before: str | None, after: str | None) -> None:
    """Change a file from `before` to `after`, where None means that it does not exist."""
    if before is None:
        disk.create(path, (after or "").encode())
    elif after is None:
        disk.remove(path, before.encode())
    else:
        disk.replace(path, before.encode(), after.encode())


def _roll_back_pending(vault: Vault) -> None:
    """Roll back the pending change unless the history has it. The caller holds the lock."""
    pending = _pending(vault)
    if not pending.exists():
        return
    change = Change.from_json(pending.read_bytes())
    is_cut_short = change and not _is_in_history(vault, change)
    # The file lies in the vault, so the paths in it get the checks that any other would.
    if change and is_cut_short and not any(protection(vault, p, trash=True) for p in change.paths):
        for source, target in reversed(change.moves):
            _move_back(vault.root / target, vault.root / source)
        for edit in change.edits:
            discard((vault.root / edit.path).with_name(disk.TEMPORARY))
            with suppress(disk.OvertakenError, LibrarianError):  # someone's later edit wins
                _roll_back_edit(vault, edit)
        _prune_folders(vault, change.paths, change.folders)
    discard(pending)


def _is_in_history(vault: Vault, change: Change) -> bool:
    own = (one for one in history.changes(vault.root) if one.is_local)
    since = takewhile(lambda one: one.written_at >= change.written_at, own)
    return any(one.id == change.id for one in since)


def _move_back(moved: Path, original: Path) -> None:
    if moved.exists() and (not original.exists() or disk.is_respelling(moved, original)):
        disk.rename(moved, original)
    elif moved.exists() and moved.samefile(original) and moved.stat().st_nlink > 1:
        moved.unlink()  # cut short between making the new name and dropping the old


def _roll_back_edit(vault: Vault, edit: Edit) -> None:
    """Take an edit back out of its note, if it got there, and keep what was typed since."""
    path = vault.root / edit.path
    text = vault.read(edit.path) if path.exists() else None
    revision = None if text is None else revision_of(text)
    if revision == edit.after:
        _change_file(path, text, edit.before and edit.taken_back(text or ""))
    elif text and edit.before not in (None, revision) and _contains_edit(text, edit):
        _change_file(path, text, edit.taken_back(text) or text)


def _contains_edit(text: str, edit: Edit) -> bool:
    """Whether a note that was edited since plainly has this edit in it."""
    return all(hunk.is_unique and "\n".join(hunk.new) in text for hunk in edit.hunks)


def _prune_folders(vault: Vault, vacated: Iterable[str], made: Collection[str]) -> None:
    """Remove emptied folders: those that we `made`, and those of a project or of some days.

    Any other is the person's, and Obsidian's settings may name it.
    """
    tidy = (vault.settings.daily_folder, vault.settings.projects_folder)
    for folder in reversed(_folders_of(vacated)):
        if folder in made or is_within(os.path.dirname(folder), tuple(filter(None, tidy))):
            with suppress(OSError):  # it is not empty
                (vault.root / folder).rmdir()


def _folders_of(paths: Iterable[str]) -> list[str]:
    """Every folder above these files, the outer ones first."""
    return sorted({str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]})
