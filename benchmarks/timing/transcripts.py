"""Claude Code transcripts, drawn with a seed from the conversations in `prompts/`."""

import json
import re
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random
from uuid import UUID

PROMPTS = Path(__file__).resolve().parent.parent / "prompts"
APART = timedelta(hours=3)  # so 5,000 conversations span 20 months


@cache
def exchanges() -> dict[str, list[tuple[str, str]]]:
    """Each project's prompts, with their replies."""
    return {
        project.name: [
            pair
            for file in sorted(project.glob("*.txt"))
            for pair in re.findall(r"(?m)^U (.+)\nA (.+)", file.read_text("utf-8"))
        ]
        for project in sorted(PROMPTS.iterdir())
    }


def draw_exchange(chance: Random, project: str) -> tuple[str, str]:
    """A prompt, and a reply of about 1 kB. A ticket's number keeps each turn unlike the rest."""
    prompt, reply = chance.choice(pairs := exchanges()[project])
    points = [f"- {one}" for _, one in chance.choices(pairs, k=chance.randint(2, 14))]
    ticket = f"Ticket {chance.randrange(10**5)}."
    return f"{prompt} {ticket}", "\n".join([f"{reply} {ticket}", "", *points])


def write_transcripts(folder: Path, count: int, seed: int | str) -> Path:
    """Fill a folder with conversations of 1 to 40 exchanges, 5 on average, that end today."""
    folder.mkdir(parents=True, exist_ok=True)
    chance, today = Random(seed), datetime.now(UTC).replace(hour=0, minute=0, second=0)
    for number in range(count):
        id, project = str(UUID(int=chance.getrandbits(128))), chance.choice(list(exchanges()))
        about = {"sessionId": id, "cwd": f"/nowhere/{project}", "gitBranch": "main"}
        time, lines = today - APART * (count - number), []
        for _ in range(min(1 + int(chance.expovariate(1 / 4.5)), 40)):
            prompt, reply = draw_exchange(chance, project)
            for kind, block in (
                ("user", {"type": "text", "text": prompt}),
                ("assistant", {"type": "tool_use", "name": "Read"}),
                ("user", {"type": "tool_result", "content": reply * 4}),
                ("assistant", {"type": "text", "text": reply}),
            ):
                time += timedelta(minutes=1)
                record = {"type": kind, "message": {"content": [block]}, "timestamp": str(time)}
                lines.append(json.dumps(record | about, separators=(",", ":")) + "\n")
        (folder / f"{id}.jsonl").write_text("".join(lines))
    return folder
