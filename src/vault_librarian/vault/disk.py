"""Changes files so that a crash leaves each wholly old or wholly new, and no one's save is lost."""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

TEMPORARY = ".librarian.tmp"  # Obsidian ignores it, and the lock makes one name enough
_SAVE_TIMEOUT = 2.0


class OvertakenError(Exception):
    """Another program changed the file first. What it saved is in place, and our change is not."""


def replace(path: Path, expected: bytes, new: bytes) -> None:
    """Swap a file's content, provided that it still is `expected`.

    Editors ignore our lock and save in place. One may open the file just before we rename ours
    over it, so the old file is held open and checked once more afterwards.
    """
    temporary = _stage(path, new)
    try:
        with open(path, "rb", buffering=0) as old:
            if _settled(old) != expected:
                raise OvertakenError
            if sys.platform == "win32":  # which renames over no open file, theirs included
                old.close()
            os.replace(temporary, path)
            sync_folder(path.parent)
            late = expected if old.closed else _settled(old)
    except (FileNotFoundError, PermissionError) as error:
        if isinstance(error, FileNotFoundError) or sys.platform == "win32":
            raise OvertakenError from error
        raise
    finally:
        temporary.unlink(missing_ok=True)
    if late != expected:
        try:
            replace(path, new, late)
        except OvertakenError:  # they have saved again since, and that save is the later one
            if path.read_bytes() != late:
                return
        raise OvertakenError


def create(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = _stage(path, content)
    try:
        rename(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    sync_folder(path.parent)


def remove(path: Path, expected: bytes) -> None:
    if path.read_bytes() != expected:
        raise OvertakenError
    path.unlink()
    sync_folder(path.parent)


def rename(source: Path, target: Path) -> None:
    """Move a file, but never over another."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # the target exists, or this file system has no hard links
        if os.path.lexists(target) and not is_respelling(source, target):
            raise OvertakenError from None
        os.rename(source, target)
    else:
        source.unlink()


def is_read_only(path: Path) -> bool:
    """Renaming over a file needs no permission on it, so that has to be checked by hand."""
    return path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def is_respelling(source: Path, target: Path) -> bool:
    """Whether two paths name one file, as they can where letter case does not count."""
    return (
        source.exists() and target.samefile(source) and target.name not in os.listdir(target.parent)
    )


def sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_durably(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _stage(path: Path, content: bytes) -> Path:
    temporary = path.with_name(TEMPORARY)
    temporary.unlink(missing_ok=True)
    try:
        with open(temporary, "xb") as file:
            if path.exists():
                shutil.copystat(path, temporary)
                if sys.platform != "win32":
                    with suppress(PermissionError):
                        os.fchown(file.fileno(), path.stat().st_uid, path.stat().st_gid)
                os.utime(temporary)
            write_durably(file, content)
    except OSError:
        temporary.unlink(missing_ok=True)
        raise
    return temporary


def _settled(file: BinaryIO) -> bytes:
    """A file's content, once no other program is half-way through saving it."""
    started = time.monotonic()
    while True:
        is_busy = _is_open_for_writing(file)
        file.seek(0)
        content = file.read()
        waited = time.monotonic() - started
        if is_busy is None:  # all we can see is that a save begins by emptying the file
            is_busy = not content and waited < 0.05
        elif not is_busy:
            is_busy = _is_open_for_writing(file) or os.fstat(file.fileno()).st_size != len(content)
        if not is_busy or waited > _SAVE_TIMEOUT:
            return content
        time.sleep(0.001)


def _is_open_for_writing(file: BinaryIO) -> bool | None:
    """Linux grants a read lease only on a file that nobody is writing. None: we cannot tell."""
    if sys.platform != "linux":
        return None
    import fcntl

    try:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default signal would end us
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return True
    except OSError:
        return None
    return False
