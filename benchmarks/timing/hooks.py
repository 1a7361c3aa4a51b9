"""Times the hooks that `setup` has installed, run as Claude Code runs them."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from uuid import uuid4

from .processes import Environment, OperationError, Timing, run_together, wait_for_orphans
from .transcripts import draw_exchange, exchanges

START = "start hooks, all parts at once"


def event(home: str | Path, conversation: str, name: str, **fields: str) -> str:
    about = {"session_id": conversation, "prompt_id": str(uuid4()), "cwd": str(home)}
    transcript = f"{home}/.claude/projects/a/{conversation}.jsonl"
    return json.dumps({"hook_event_name": name, "transcript_path": transcript, **about, **fields})


def converse(env: Environment, seed: int) -> Iterator[tuple[str, Timing]]:
    """Each hook of a new conversation, and then the saving that they leave to another process."""
    home, id, chance = Path(env["HOME"]), str(uuid4()), Random(seed)
    installed = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    prompt, reply = draw_exchange(chance, chance.choice(list(exchanges())))
    wait_for_orphans()
    for row, name, fields in (
        (START, "SessionStart", {"source": "startup"}),
        ("prompt hook", "UserPromptSubmit", {"prompt": prompt}),
        ('prompt hook, on "go ahead"', "UserPromptSubmit", {"prompt": "go ahead"}),
        ("reply hook", "Stop", {"last_assistant_message": reply}),
    ):
        lines = [one["command"] for group in installed.get(name, []) for one in group["hooks"]]
        if lines:
            sent = event(home, id, name, **fields)
            yield row, run_together([["/bin/sh", "-c", line] for line in lines], env, sent)
    if "Stop" in installed:
        start, cpu = time.perf_counter(), wait_for_orphans()
        if not cpu:
            raise OperationError("The hooks saved nothing. `librarian doctor` has the cause.")
        yield "saving a turn, unawaited", Timing(time.perf_counter() - start, cpu)
