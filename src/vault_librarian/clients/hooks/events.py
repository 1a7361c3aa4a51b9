"""What every hook does: read the client's event, keep to a time limit, and wrap the reply."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ...errors import LibrarianError
from ..folders import as_folder
from ..known import ENVELOPE, Hook

Event = dict[str, Any]
T = TypeVar("T")

_EVENT_SECONDS = 1
_MAX_EVENT_BYTES = 32_000_000


def is_turned_off() -> bool:
    """Whether the hooks are to do nothing, as in a client that we started ourselves."""
    return os.environ.get("LIBRARIAN_HOOK", "").lower() == "off"


def is_probe() -> bool:
    """Whether `doctor` is trying the hook, which then does all that leaves no trace."""
    return os.environ.get("LIBRARIAN_HOOK", "").lower() == "probe"


def read_event() -> Event:
    """What the client sent on standard input. Run by hand, there may be nothing, and no end."""

    def read() -> Any:  # unbuffered, or Python would wait at exit for the reader's lock
        sent = bytearray()
        while chunk := os.read(0, 65536):
            sent += chunk
            if len(sent) > _MAX_EVENT_BYTES:
                return None
        return json.loads(sent.decode("utf-8-sig", "replace"))

    with suppress(OSError, ValueError, RecursionError):
        if not os.isatty(0) and isinstance(event := within(_EVENT_SECONDS, read), dict):
            return event
    return {}


def working_directory(event: Event) -> Path:
    match event:
        case {"cwd": str(folder)} | {"workspace_roots": [str(folder), *_]}:
            return (as_folder(folder) or Path(folder)).resolve()
    return Path.cwd()


def as_reply(hook: Hook, text: str, caller: Hook | None = None) -> str:
    """The JSON that puts a text in front of the model. No text takes no output."""
    wrapped = {"hookEventName": hook.event, "additionalContext": text}
    keys = hook.reply_keys + (caller or hook).reply_keys
    return text and json.dumps({key: wrapped if key == ENVELOPE else text for key in keys}) + "\n"


def within(seconds: float, job: Callable[[], T]) -> T:
    """Run a job in a thread that is left behind, with a TimeoutError, if it takes too long."""
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(job())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError(f"It took over {seconds} s.")


def cause_of(error: Exception) -> str:
    """An error as one short line. Not by `repr`, which can quote the whole of a prompt."""
    kind = "" if isinstance(error, LibrarianError | OSError) else f"{type(error).__name__}: "
    return " ".join(f"{kind}{error}".split())[:400]
