"""What Windows and macOS do in their own way: files in use, console windows, and refusals."""

import errno
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TextIO, TypeVar

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")

# The `creationflags` for a program that we capture. Under pythonw.exe it would get a window.
NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0


def patiently(act: Callable[[], T], seconds: float = 2.0) -> T:
    """The result of a file operation, which is tried again while Windows refuses it.

    Windows renames and deletes no file that another program has open, if only to read or scan it,
    and opens none that is being replaced.
    """
    deadline = time.monotonic() + seconds
    while True:
        try:
            return act()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
        time.sleep(0.003)


def discard(path: "Path") -> None:
    """Delete a file of our own, if it is there."""
    patiently(lambda: path.unlink(missing_ok=True))


def leads_nowhere(stream: TextIO | None) -> bool:
    """Whether a standard stream is missing, or reads NUL, which Windows calls a terminal."""
    if sys.platform == "win32" and stream and stream.readable() and stream.isatty():
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return not ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong()))
    return stream is None


def explain(error: OSError) -> str:
    """Why a file operation failed, with the remedy where the system's own words hide it."""
    cause = str(error.strerror or error).rstrip(".")
    if sys.platform == "win32" and isinstance(error, PermissionError):
        return f"{cause}. Another program may hold the file open"
    if sys.platform == "darwin" and error.errno == errno.EPERM:
        return (  # privacy controls judge a launchd job by its own program
            f"{cause}. Unless the file is locked, macOS keeps this program out of the folder. In "
            "System Settings, Privacy & Security, give Full Disk Access to the app that starts it "
            f"or, for the schedule, to {os.path.realpath(sys.executable)}"
        )
    if sys.platform == "darwin" and error.errno == errno.EDEADLK:
        return (
            "It is in the cloud, and this program may not download it. Choose Keep Downloaded for "
            "the vault in Finder or, for the schedule, run `librarian schedule install` again"
        )
    return cause
