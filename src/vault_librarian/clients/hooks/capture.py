"""The queue between a hook and the vault, and the short-lived process that empties it.

A write can wait minutes for the vault's lock, and a hook may not. So a hook leaves each cleaned
turn in a file of its own, which goes once the note has it. Saving a turn twice adds it once, so a
kill at any point neither loses nor doubles one.
"""

import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import user
from ...errors import RefusedError
from .events import cause_of
from .outcomes import record_problem, record_saved

if TYPE_CHECKING:
    from subprocess import Popen

_TURN_SECONDS = 150  # to wait for another process of ours, which may be waiting for the vault
_TORN_SECONDS = 600


def enqueue(
    root: Path, source: str, conversation: str, cwd: Path, speaker: str, text: str, id: str
) -> None:
    """Put a turn on the disk, where it waits to be saved."""
    turn = {"speaker": speaker, "text": text, "time": user.now().isoformat(), "id": id}
    about = {"source": source, "id": conversation, "cwd": str(cwd)}
    file = user.turn_queue(root) / f"{time.time_ns()}-{os.getpid()}.json"
    user.Store(file).write({"conversation": about, "turn": turn})


def waiting(root: Path) -> list[Path]:
    """The files of the turns that are not saved yet, oldest first."""
    return sorted(user.turn_queue(root).glob("*.json"))


def discard(source: str) -> None:
    """Drop the turns that wait from one client, whose capture has been turned off."""
    for file in user.folder("state").glob("*-turns/*.json"):
        if user.Store(file).read().get("conversation", {}).get("source") == source:
            file.unlink(missing_ok=True)


def start_saving(root: Path) -> "Popen[bytes] | None":
    """Start a process that saves what is waiting. It outlives the hook, and the client too."""
    if not waiting(root):
        return None
    import subprocess

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "vault_librarian.clients.hooks.capture", root],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay a zombie
    return process


def catch_up(root: Path, seconds: float) -> None:
    """Have what is waiting saved, if that can be done in time."""
    process, deadline = start_saving(root), time.monotonic() + seconds
    while process and process.poll() is None and waiting(root) and time.monotonic() < deadline:
        time.sleep(0.02)


def save_waiting(root: Path) -> bool:
    """Save each waiting turn, and return whether any was. One that fails waits for the next try."""
    from filelock import FileLock

    with FileLock(user.turn_queue(root) / "lock", _TURN_SECONDS):
        for staged in user.turn_queue(root).glob("*.new"):  # of a hook that was killed
            with suppress(OSError):
                if staged.stat().st_mtime < time.time() - _TORN_SECONDS:
                    staged.unlink()
        conversations: dict[str, dict[Path, Any]] = defaultdict(dict)
        for file in waiting(root):
            if queued := user.Store(file).read():
                conversations[queued["conversation"]["id"]][file] = queued
            else:
                file.unlink()
        causes = []
        for turns in conversations.values():
            try:
                _save(root, list(turns.values()))
            except Exception as error:
                causes.append(cause_of(error))
                if not isinstance(error, RefusedError):  # the owner keeps conversations out
                    continue
            for file in turns:
                file.unlink(missing_ok=True)
        record_problem(root, "saving", causes[0] if causes else "")
    return len(conversations) > len(causes)


def _save(root: Path, queued: list[Any]) -> None:
    from ...conversations.saving import capture
    from ...conversations.turns import Conversation, Turn

    for about, own in groupby(queued, itemgetter("conversation")):  # each folder is judged apart
        turns = [Turn(**one["turn"]) for one in own]
        turns = [turn._replace(time=datetime.fromisoformat(str(turn.time))) for turn in turns]
        if capture(root, Conversation(**about, turns=turns)).paths:
            record_saved(root, about["source"])


if __name__ == "__main__" and save_waiting(Path(sys.argv[1])):
    from ...session import Session

    # Index what was saved, or the next prompt would wait for that.
    Session(Path(sys.argv[1])).read(lambda index: None, only=lambda file: False)
