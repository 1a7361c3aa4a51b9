"""Runs a client's hooks as the client would, since it says nothing when one of them fails."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from ...clients.hooks.start import FAILURE
from ...clients.known import HOOK_SECONDS, Client, Hook
from ...clients.registration import installed_commands
from .findings import State

_PROMPT = "What did we decide about the release schedule?"


def problems(client: Client, is_hosted: bool) -> Iterator[tuple[State, str]]:
    """What is wrong with each hook. They run as probes, which keep nothing."""
    session = f"doctor-{uuid.uuid4()}"
    for moment, hook in [("start", client.hook), *client.turn_hooks.items()]:
        if hook and (problem := _problem(client, hook, session, is_hosted)):
            yield problem[0], f"The {moment} hook {problem[1]}"


def _problem(client: Client, hook: Hook, session: str, is_hosted: bool) -> tuple[State, str] | None:
    event = {"hook_event_name": hook.event, "session_id": session, "source": "startup"}
    event |= {"cwd": str(Path.cwd()), "transcript_path": str(client.folder / session)}
    event |= {hook.text_key: _PROMPT} if hook.text_key else {}
    commands = installed_commands(hook)
    try:
        with ThreadPoolExecutor(4) as pool:  # a client runs the parts of a context at once too
            runs = list(pool.map(lambda one: _run(client.windows_shell, one, event), commands))
    except subprocess.TimeoutExpired:
        return "fault", f"took over {HOOK_SECONDS} s."
    for run in runs:
        if run.returncode:
            return "fault", f"exits with {run.returncode}. {_last_line(run.stderr)}"
    texts = [_text(hook, run.stdout) for run in runs]
    if None in texts:
        printed = runs[texts.index(None)].stdout
        return "fault", f"prints what the client cannot read: {printed[:80]!r}."
    if hook is not client.hook:  # a turn goes on without it
        return next(
            (("note", f"failed. {_last_line(one.stderr)}") for one in runs if one.stderr), None
        )
    if not texts[0] or texts[0].startswith(FAILURE):
        cause = (texts[0] or "").removeprefix(FAILURE).partition(" Tell the user")[0]
        state: State = "note" if is_hosted and cause else "fault"  # it has answered, if slowly
        return state, f"gives no context. {cause.strip() or _last_line(runs[0].stderr)}"
    return None


def _run(shell: str, command: str, event: dict[str, str]) -> "subprocess.CompletedProcess[str]":
    program = _windows_shell(shell) if sys.platform == "win32" else []
    return subprocess.run(
        [*program, command] if program else command,
        shell=not program,
        input=json.dumps(event),
        env=os.environ | {"LIBRARIAN_HOOK": "probe"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=HOOK_SECONDS,
    )


@cache
def _windows_shell(name: str) -> list[str]:
    """How to give a command to Git's bash or else PowerShell. It is empty for cmd."""
    git = Path(shutil.which("git") or "git").parent.parent  # the bash on PATH may be Linux's
    shells = [[str(git / "bin/bash.exe"), "-c"]] if name == "bash" else []
    shells += [["powershell", "-NoProfile", "-NonInteractive", "-Command"]] * (name != "cmd")
    for shell in (one for one in shells if shutil.which(one[0])):
        answer = subprocess.run([*shell, "echo 1"], input=b"", capture_output=True).stdout
        if answer.strip():
            return shell
    return []


def _text(hook: Hook, output: str) -> str | None:
    """What a hook's output has for the model, or None if it is no reply."""
    try:
        value = json.loads(output)[hook.reply_keys[0]] if output.strip() else ""
        return value if isinstance(value, str) else value["additionalContext"]
    except (ValueError, LookupError, TypeError):
        return None


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:400]
