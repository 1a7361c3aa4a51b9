"""The command line: arguments in, text out."""

import gc
import io
import os
import sys

from ..errors import LibrarianError
from ..system import leads_nowhere
from .commands import librarian


def main() -> None:
    """Run the command. Here alone, errors become messages and exit codes."""
    _prepare_streams()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small; idle threads spin
    gc.set_threshold(20_000)  # start-up makes many objects, and no garbage
    try:
        librarian(prog_name="librarian", windows_expand_args=False)
    except (LibrarianError, OSError) as error:
        sys.exit(f"librarian: {error}")
    finally:
        gc.freeze()  # spares the exit a walk over every object


def _prepare_streams() -> None:
    """Windows would write in a code page and add CRs, and pythonw.exe has no streams at all."""
    for name in ("stdin", "stdout", "stderr"):
        if leads_nowhere(getattr(sys, name)):
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "utf-8"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
