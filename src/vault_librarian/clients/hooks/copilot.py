"""What only Copilot's hooks need: to run in order, and to find the reply in a transcript."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ... import user

_TAIL_BYTES = 2**20
_FLUSH_SECONDS = 2
_START_SECONDS = 15
_MOST_STARTED = 200


def note_started(conversation: str) -> None:
    """Record that a conversation's start hook has finished."""
    with _started().editing() as started:
        started[conversation] = True
        for oldest in list(started)[:-_MOST_STARTED]:
            del started[oldest]


def wait_for_start(conversation: str) -> None:
    """Hold a first prompt's hook until the start hook is done. Copilot runs the two at once.

    Otherwise the context would show this conversation as the last one, and recall would repeat
    the context. Copilot waits for both anyway.
    """
    deadline = time.monotonic() + _START_SECONDS
    while conversation not in _started().read():
        if time.monotonic() > deadline:  # the hooks were installed in its course
            note_started(conversation)
            return
        time.sleep(0.02)


def final_reply(transcript: str, ended: str) -> str:
    """The last reply of the turn that `ended` at an ISO time. It is written a little later."""
    deadline = time.monotonic() + _FLUSH_SECONDS
    while str(next(_newest_first(transcript), {}).get("timestamp", "")) < ended:
        if time.monotonic() > deadline:
            raise TimeoutError(f"Copilot did not write its reply to {transcript} in time.")
        time.sleep(0.02)
    for record in _newest_first(transcript):
        match record:
            case {"agentId": str()}:  # a sub-agent's
                continue
            case {"timestamp": str(written)} if written > ended:  # the next turn's
                continue
            case {"type": "user.message"}:
                break
            case {"type": "assistant.message", "data": {"content": str(text)}} if text.strip():
                return text
    return ""


def _started() -> user.Store:
    return user.Store(user.folder("cache") / "started.json", is_durable=False, is_optional=True)


def _newest_first(transcript: str) -> Iterator[dict[str, Any]]:
    """The records at the end of a file that may be long, or not there yet."""
    with suppress(FileNotFoundError), open(transcript, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        for line in reversed(file.readlines()):
            with suppress(ValueError, TypeError):
                yield dict(json.loads(line))
