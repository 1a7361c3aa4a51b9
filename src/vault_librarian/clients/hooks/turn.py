"""Answers the hook on a prompt, a reply or a summary. It imports only what the event calls for."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import InputError
from ...model.caps import Cap
from ..known import CLIENTS, Client, Moment
from . import capture
from .events import Event, as_reply, cause_of, is_turned_off, read_event, within, working_directory
from .outcomes import Job, record_problem

if TYPE_CHECKING:
    from ...index.queries import Index
    from ...model.entry import Voice

_SECONDS = 4  # for each of two jobs, so that we give up before the client does
_CAP = Cap(10_000, "bytes")  # which suits all three clients
_SPEAKERS: "dict[Moment, Voice]" = {"prompt": "person", "reply": "assistant", "summary": "summary"}
# Gemini CLI appends the files that an `@` names to the prompt, and has words for an empty reply.
_ATTACHED, _NO_REPLY = "\n--- Content from referenced files ---", "[no response text]"


def answer(name: str, root: Path, jobs: list[str]) -> str:
    """Do the jobs for the event on standard input, and return the JSON reply, if there is one."""
    client, event = CLIENTS[name](), read_event()
    moments = {hook.event: moment for moment, hook in client.turn_hooks.items()}
    moment = moments.get(str(event.get("hook_event_name")))
    if is_turned_off() or moment is None or event.get("agent_id"):  # that is a sub-agent's
        return ""
    hook, text = client.turn_hooks[moment], ""
    if "capture" in jobs and _is_kept_by(client, event):
        _attempt(root, "capture", partial(_capture, root, name, moment, event, hook.text_key))
    if "recall" in jobs and moment == "prompt":
        text = _attempt(root, "recall", partial(_recall, root, event, hook.text_key))
    return as_reply(hook, text)


def _attempt(root: Path, job: Job, work: Callable[[], str | None]) -> str:
    """What a job has to say. If it fails, that is nothing, and `doctor` gets the cause."""
    try:
        text = within(_SECONDS, work)
    except Exception as error:
        record_problem(root, job, cause_of(error))
        return ""
    if text is not None:  # it ran in full
        record_problem(root, job, "")
    return text or ""


def _is_kept_by(client: Client, event: Event) -> bool:
    """Whether the client has a transcript of its own for the conversation.

    An ephemeral one has none. Nor has an editor that runs Claude Code's hooks, without consent.
    """
    path = event.get("transcript_path")
    folders = Path(path).parents if path and isinstance(path, str) else ()
    return any(folder.resolve() == client.folder.resolve() for folder in folders)


def _capture(root: Path, name: str, moment: Moment, event: Event, key: str) -> str | None:
    from ...conversations.cleaning import cleaned
    from ...conversations.excluded import is_excluded

    if is_excluded(cwd := working_directory(event)):
        return None
    ids = (event.get(one) for one in ("prompt_id", "turn_id", "timestamp"))
    id, speaker = str(next(filter(None, ids), time.time_ns())), _SPEAKERS[moment]
    if text := cleaned(speaker, _said(event, key)):
        capture.enqueue(root, name, _field(event, "session_id"), cwd, speaker, text, id)
    if moment != "prompt":  # a prompt is saved with its reply, and leaves the processor to recall
        capture.start_saving(root)
    return ""


def _recall(root: Path, event: Event, key: str) -> str | None:
    from ...reminders import has_subject, remind

    if not has_subject(prompt := _said(event, key)):
        return None
    _start_loading_model(root)
    from ...memory.scope import scope
    from ...session import Session

    def job(index: "Index") -> str:
        project = scope(index.vault, None, working_directory(event))
        name = project.name if project else None
        return remind(index, prompt, name, _field(event, "session_id"), _CAP)

    return Session(root).read(job, only=lambda file: False)  # a large backlog is left to others


def _start_loading_model(root: Path) -> None:
    """Load it on another core while the index opens: its libraries let go of the interpreter."""
    from ...search.bert.pieces import load_pieces
    from ...search.model import PIECES, Model

    def start(load: Callable[..., object], *arguments: object) -> None:
        with suppress(Exception):  # the search meets the same fault, and does without the model
            within(0, partial(load, *arguments))

    if model := Model.in_use(root):
        if model.is_converted:
            start(load_pieces, model.folder / PIECES)
        from ...search.encoder import load_encoder

        start(load_encoder, model, model.folder)


def _said(event: Event, key: str) -> str:
    if event["hook_event_name"] == "Stop" and event.get(key) is None:  # a reply of no words
        return ""
    text = _field(event, key)
    text = text.partition(_ATTACHED)[0] if event["hook_event_name"] == "BeforeAgent" else text
    return "" if text == _NO_REPLY else text


def _field(event: Event, key: str) -> str:
    if not isinstance(value := event.get(key), str):
        raise InputError(f"The client's {event['hook_event_name']} event has no text in {key}.")
    return value
