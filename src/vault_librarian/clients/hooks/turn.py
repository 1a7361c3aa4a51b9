"""Answers the hook on a prompt, a reply or a summary. It imports only what the event calls for."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from ..known import CLIENTS, Client, Moment
from . import capture
from .copilot import final_reply, wait_for_start
from .events import (
    Event,
    as_reply,
    cause_of,
    is_probe,
    is_turned_off,
    read_event,
    within,
    working_directory,
)
from .outcomes import Job, record_problem
from .vaults import HookVault, Location, location_of, vault_at

if TYPE_CHECKING:
    from ...model.entry import Voice

_SECONDS = 4  # for each of two jobs, so that we give up before the client does
_SPEAKERS: "dict[Moment, Voice]" = {"prompt": "person", "reply": "assistant", "summary": "summary"}
# Gemini CLI appends the files that an `@` names to the prompt, and has words for an empty reply.
_ATTACHED, _NO_REPLY = "\n--- Content from referenced files ---", "[no response text]"


def answer(name: str, named: Location, jobs: list[str]) -> str:
    """Do the jobs for the event on standard input, and return the JSON reply, if there is one."""
    client, event = CLIENTS[name](), read_event()
    moments = {hook.event: moment for moment, hook in client.turn_hooks.items()}
    moment = moments.get(str(event.get("hook_event_name")))
    if is_turned_off() or moment is None or event.get("agent_id"):  # that is a sub-agent's
        return ""
    hook, text = client.turn_hooks[moment], ""
    if moment == "prompt" and hook.races_prompt and hook.has_sent(event):
        wait_for_start(str(event.get("session_id")))
    vault = vault_at(location_of(named), name)
    if "capture" in jobs and _is_kept_by(client, event):
        _attempt(vault, "capture", partial(_capture, vault, name, moment, event, hook.text_key))
    if "recall" in jobs and moment == "prompt":
        text = _attempt(vault, "recall", partial(_recall, vault, event, hook.text_key))
    return as_reply(hook, text)


def _attempt(vault: HookVault, job: Job, work: Callable[[], str | None]) -> str:
    """What a job has to say. If it fails, that is nothing, and `doctor` gets the cause."""
    try:
        text, cause = within(_SECONDS, work), ""
    except Exception as error:
        text, cause = "", cause_of(error)
    if is_probe():
        sys.stderr.write(cause and f"{cause}\n")
    elif text is not None:  # or else it had no need to run in full
        record_problem(vault.location, job, cause)
    return text or ""


def _is_kept_by(client: Client, event: Event) -> bool:
    """Whether the client has a transcript of its own for the conversation.

    An ephemeral one has none. Nor has an editor that runs Claude Code's hooks, without consent.
    """
    if client.sessions:  # its prompts name no transcript
        return (client.sessions / str(event.get("session_id") or "-")).is_dir()
    if client.plugin:  # no other client runs its hooks
        return True
    path = event.get("transcript_path")
    folders = Path(path).parents if path and isinstance(path, str) else ()
    return any(folder.resolve() == client.folder.resolve() for folder in folders)


def _capture(vault: HookVault, name: str, moment: Moment, event: Event, key: str) -> str | None:
    from ...conversations.cleaning import cleaned
    from ...conversations.excluded import is_excluded

    if is_excluded(cwd := working_directory(event)) or not (origin := vault.origin(cwd)):
        return None
    ids = (event.get(one) for one in ("prompt_id", "turn_id", "timestamp"))
    id, speaker = str(next(filter(None, ids), time.time_ns())), _SPEAKERS[moment]
    text = cleaned(speaker, _said(event, key))
    if is_probe():
        return None
    if text:
        conversation = _field(event, "session_id")
        capture.enqueue(vault.location, name, conversation, origin, speaker, text, id)
    if moment != "prompt":  # a prompt is saved with its reply, and leaves the processor to recall
        capture.start_saving(vault.location)
    return ""


def _recall(vault: HookVault, event: Event, key: str) -> str | None:
    conversation = None if is_probe() else _field(event, "session_id")
    return vault.recall(working_directory(event), conversation, _said(event, key))


def _said(event: Event, key: str) -> str:
    if key == "transcript_path":
        return final_reply(_field(event, key), _field(event, "timestamp"))
    if event["hook_event_name"] == "Stop" and event.get(key) is None:  # a reply of no words
        return ""
    text = _field(event, key)
    text = text.partition(_ATTACHED)[0] if event["hook_event_name"] == "BeforeAgent" else text
    return "" if text == _NO_REPLY else text


def _field(event: Event, key: str) -> str:
    if not isinstance(value := event.get(key), str):
        raise InputError(f"The client's {event['hook_event_name']} event has no text in {key}.")
    return value
