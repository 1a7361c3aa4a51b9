"""Changes files so that a crash leaves each wholly old or wholly new, and no one's save is lost."""

import errno
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from ..system import discard, patiently

T = TypeVar("T")

TEMPORARY = ".librarian.tmp"  # Obsidian ignores it, and the lock makes one name enough
SAVE_SECONDS = 2.0  # how long another program's save may take
_EMPTY_SECONDS = 0.05


class OvertakenError(Exception):
    """Another program changed the file first. What it saved is in place, and our change is not."""


def replace(path: Path, expected: bytes, new: bytes) -> None:
    """Swap a file's content, provided that it still is `expected`.

    Editors ignore our lock and save in place. One may open the file just before we rename ours
    over it, so the old file is held open and checked once more afterwards.
    """

    def swap() -> bytes:
        with open(temporary, "rb") as ours:  # network file systems refuse every lease
            has_leases = _try_lease(ours) is True
        with open(path, "rb", buffering=0) as old:
            if _read_when_idle(old, has_leases) != expected or not _is_at(old, path):
                raise OvertakenError
            if sys.platform == "win32":  # which renames over no open file, theirs included
                old.close()
            os.replace(temporary, path)
            sync_folder(path.parent)
            return expected if old.closed else _read_when_idle(old, has_leases)

    with _staged(path, new) as temporary:
        late = _racing(swap)
    if late != expected:
        replace(path, new, late)  # if they have saved again since, that save is the later one
        raise OvertakenError


def create(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    with _staged(path, content) as temporary:
        rename(temporary, path)
    sync_folder(path.parent)


def remove(path: Path, expected: bytes) -> None:
    def unlink() -> None:
        if path.read_bytes() != expected:
            raise OvertakenError
        path.unlink()

    _racing(unlink)
    sync_folder(path.parent)


def rename(source: Path, target: Path) -> None:
    """Move a file, but never over another."""
    make_folder(target.parent)
    if sys.platform == "win32":  # whose rename refuses to overwrite
        _racing(lambda: os.rename(source, target))
        return
    try:
        os.link(source, target)
    except OSError:  # the target exists, or this file system has no hard links
        if os.path.lexists(target) and not is_respelling(source, target):
            raise OvertakenError from None
        os.rename(source, target)
    else:
        source.unlink()


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def is_read_only(path: Path) -> bool:
    """Whether a file exists and may not be written. A rename over it would not check that."""
    return path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def is_respelling(source: Path, target: Path) -> bool:
    """Whether two paths name one file, as they can where letter case does not count."""
    is_same = source.exists() and target.exists() and target.samefile(source)
    return is_same and target.name not in os.listdir(target.parent)


def sync_folder(folder: Path) -> None:
    """Flush a folder's entries, so that a new or renamed file survives a power cut."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # as on some shares
                raise
        finally:
            os.close(descriptor)


def write_durably(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())
    if sys.platform == "darwin":  # where fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # some shares do not have it
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def _racing(act: Callable[[], T]) -> T:
    """The result of a step that another program may hold up, or overtake."""
    try:
        return patiently(act, SAVE_SECONDS)
    except (FileNotFoundError, FileExistsError) as error:
        raise OvertakenError from error


@contextmanager
def _staged(path: Path, content: bytes) -> Iterator[Path]:
    """A flushed temporary file beside `path`, with its attributes and the new content."""
    temporary = path.with_name(TEMPORARY)
    discard(temporary)
    try:
        with open(temporary, "xb") as file:
            if path.exists():
                _copy_attributes(path, temporary)
            write_durably(file, content)
        yield temporary
    finally:
        discard(temporary)


def _copy_attributes(source: Path, target: Path) -> None:
    stat = source.stat()
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(target, -1, stat.st_gid)
            os.chown(target, stat.st_uid, -1)
    with suppress(PermissionError):  # FAT and some shares have no modes to set
        shutil.copystat(source, target)
        if sys.platform == "darwin":  # which moves the creation time back to an earlier mtime
            os.utime(target, (stat.st_birthtime, stat.st_birthtime))
        os.utime(target)


def _is_at(file: BinaryIO, path: Path) -> bool:
    """Whether `path` still names this open file. Sync tools save by renaming another over it."""
    return os.path.samestat(os.fstat(file.fileno()), path.stat())


def _read_when_idle(file: BinaryIO, has_leases: bool) -> bytes:
    """A file's content, once no other program is half-way through saving it."""
    started = time.monotonic()
    while True:
        before = os.fstat(file.fileno())
        file.seek(0)
        content = file.read()
        waited = time.monotonic() - started
        is_idle = _try_lease(file) if has_leases else None
        if is_idle is None:  # all that we can see is that a save begins by emptying the file
            is_idle = bool(content) or waited > _EMPTY_SECONDS
        after = os.fstat(file.fileno())
        if is_idle and (after.st_size, after.st_mtime_ns) == (len(content), before.st_mtime_ns):
            return content
        if waited > SAVE_SECONDS:
            raise OSError(errno.EBUSY, "Another program holds the note open for writing")
        time.sleep(0.0005)


def _try_lease(file: BinaryIO) -> bool | None:
    """Whether Linux grants a read lease, so that nobody is writing the file. None if unknown."""
    if sys.platform != "linux":
        return None
    import fcntl

    try:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default signal would end us
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return False
    except OSError:
        return None
    return True
