"""Finds Copilot's final reply in its transcript, since the event that ends a turn has no text."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_TAIL_BYTES = 2**20
_FLUSH_SECONDS = 2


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


def _newest_first(transcript: str) -> Iterator[dict[str, Any]]:
    """The records at the end of a file that may be long, or not there yet."""
    with suppress(FileNotFoundError), open(transcript, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        for line in reversed(file.readlines()):
            with suppress(ValueError, TypeError):
                yield dict(json.loads(line))
