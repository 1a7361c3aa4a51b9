"""The command line: arguments in, text out."""

import gc
import io
import os
import sys
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING

from ..errors import LibrarianError
from ..system import leads_nowhere
from .shortcut import run_if_plain

if TYPE_CHECKING:
    from ..index.scan import Scan

_QUERIES = ("context", "search")
_SCANNED = (  # the commands that start by reading the index
    *_QUERIES,
    *("list", "read", "links", "tasks", "history"),
    *("load-all", "review", "stats", "graph", "report"),
)


def main() -> None:
    """Run the command. Here alone, errors become messages and exit codes."""
    _prepare_streams()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small; idle threads spin
    gc.set_threshold(100_000)  # start-up makes many objects, and no garbage
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except BrokenPipeError:  # the reader has left, as `head` does
        os._exit(1)
    except (LibrarianError, OSError) as error:
        sys.exit(f"librarian: {error}")
    finally:
        gc.freeze()  # spares the exit a walk over every object


def _run(words: list[str]) -> None:
    scan = _start_early(words)
    if not run_if_plain(words, scan):
        from .commands import librarian

        try:
            librarian(prog_name="librarian", windows_expand_args=False, obj=scan)
        except SystemExit as end:
            if end.code:
                raise
    if scan:  # a read has printed all, and has nothing to tidy
        os._exit(0)


def _start_early(words: list[str]) -> "Scan | None":
    """Put the other cores to work on what a read seems to need. A wrong guess only goes unused."""
    command, query, *_ = *(words[2:] if words[:1] == ["--vault"] else words), "", "-"
    if command not in _SCANNED or "--help" in words:
        return None
    from ..index.scan import Scan
    from ..user import find_vault

    scan = None
    with suppress(LibrarianError, OSError, RuntimeError, ValueError):
        scan = Scan.start(root := find_vault(dict(pairwise(words)).get("--vault")))
        if command in _QUERIES and query[:1] not in "-":
            from ..search.model import start_loading

            start_loading(root)
    return scan


def _prepare_streams() -> None:
    """Windows would write in a code page and add CRs, and pythonw.exe has no streams at all."""
    for name in ("stdin", "stdout", "stderr"):
        if leads_nowhere(getattr(sys, name)):
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "utf-8"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
