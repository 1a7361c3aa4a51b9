"""The queue between a hook and the vault, and the short-lived process that empties it.

A write can wait minutes for the vault's lock, or days for its server, and a hook may not. So a hook
leaves each cleaned turn in a file of its own, which goes once the note has it. Saving a turn twice
adds it once, so a kill or a lost reply at any point neither loses nor doubles one.
"""

import os
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ... import system, user
from ...errors import RefusedError
from .events import cause_of
from .outcomes import record_problem, record_saved
from .vaults import Location, location_of, vault_at

if TYPE_CHECKING:
    from subprocess import Popen

    from ...memory.projects.repositories import RemoteFolder

_TURN_SECONDS = 150  # to wait for another process of ours, which may be waiting for the vault
_TORN_SECONDS = 600
_numbers = count()  # Windows' clock can give two turns one time


def enqueue(
    location: Location,
    source: str,
    conversation: str,
    cwd: "str | RemoteFolder",
    speaker: str,
    text: str,
    id: str,
) -> None:
    """Put a turn on the disk, where it waits to be saved."""
    turn = {"speaker": speaker, "text": text, "time": user.now().isoformat(), "id": id}
    about = {"source": source, "id": conversation, "cwd": cwd}
    file = user.turn_queue(location) / f"{time.time_ns()}-{os.getpid()}-{next(_numbers):06}.json"
    user.Store(file).write({"conversation": about, "turn": turn})


def waiting(location: Location) -> list[Path]:
    """The files of the turns that are not saved yet, oldest first."""
    return sorted(user.turn_queue(location).glob("*.json"))


def waiting_from(source: str, location: Location) -> list[Path]:
    """Those of one client."""
    about = {file: user.Store(file).read().get("conversation", {}) for file in waiting(location)}
    return [file for file in about if about[file].get("source") == source]


def discard(source: str, location: Location) -> int:
    """Drop the turns that wait from a client whose capture has been turned off, and count them."""
    for file in (files := waiting_from(source, location)):
        system.discard(file)
    return len(files)


def start_saving(location: Location) -> "Popen[bytes] | None":
    """Start a process that saves what is waiting. It outlives the hook, and the client too."""
    if not waiting(location):
        return None
    import subprocess

    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "vault_librarian.clients.hooks.capture", location],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=system.NO_WINDOW,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay a zombie
    return process


def catch_up(location: Location, seconds: float) -> None:
    """Have what is waiting saved, if that can be done in time."""
    process, deadline = start_saving(location), time.monotonic() + seconds
    while process and process.poll() is None and waiting(location) and time.monotonic() < deadline:
        time.sleep(0.02)


def save_waiting(location: Location) -> bool:
    """Save each waiting turn, and return whether any was. One that fails waits for the next try."""
    from filelock import FileLock

    from ..remote import UnreachableError

    with FileLock(user.turn_queue(location) / "lock", _TURN_SECONDS):
        for staged in user.turn_queue(location).glob("*.new"):  # of a hook that was killed
            with suppress(OSError):
                if staged.stat().st_mtime < time.time() - _TORN_SECONDS:
                    staged.unlink()
        conversations: dict[str, dict[Path, Any]] = defaultdict(dict)
        for file in waiting(location):
            if queued := user.Store(file).read():
                conversations[queued["conversation"]["id"]][file] = queued
            else:
                system.discard(file)
        causes = []
        for turns in conversations.values():
            try:
                _save(location, list(turns.values()))
            except Exception as error:
                causes.append(cause_of(error))
                if isinstance(error, UnreachableError):  # each try could take as long again
                    break
                if not isinstance(error, RefusedError):  # the owner keeps conversations out
                    continue
            for file in turns:
                system.discard(file)
        record_problem(location, "saving", causes[0] if causes else "")
    return len(conversations) > len(causes)


def _save(location: Location, queued: list[Any]) -> None:
    from ...conversations.turns import Conversation, Turn
    from ...memory.projects.repositories import RemoteFolder

    for about, own in groupby(queued, itemgetter("conversation")):  # each folder is judged apart
        turns = [Turn(**one["turn"]) for one in own]
        turns = [turn._replace(time=datetime.fromisoformat(str(turn.time))) for turn in turns]
        source, cwd = about["source"], about["cwd"]
        cwd = cwd if isinstance(cwd, str) else RemoteFolder(*cwd)
        if vault_at(location, source).save(Conversation(source, about["id"], cwd, turns=turns)):
            record_saved(location, source)


if __name__ == "__main__":
    named = location_of(sys.argv[1])
    if save_waiting(named) and isinstance(named, Path):
        from ...session import Session

        # Index what was saved, or the next prompt would wait for that.
        Session(named).read(lambda index: None, only=lambda file: False)
