"""Time the hooks of a turn, or try to make capture lose or double one. Linux only.

    python benchmarks/turn_hooks.py latency VAULT
    python benchmarks/turn_hooks.py kills

`latency` adds conversations to VAULT, so give it a copy, indexed in a scratch LIBRARIAN_HOME.
Exits non-zero if a guarantee fails.
"""

import argparse
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from vault_librarian.clients.hooks.capture import save_waiting

HOOK = [sys.executable, "-P", "-m", "vault_librarian.clients.hooks", "claude-code"]
QUESTIONS = Path(__file__).with_name("questions")
KEYS = {"UserPromptSubmit": "prompt", "Stop": "last_assistant_message"}
SET_CHILD_SUBREAPER = 36


def start(root: Path, conversation: str, event: str, text: str, *jobs: str) -> subprocess.Popen:
    sent = {"hook_event_name": event, KEYS[event]: text, "prompt_id": str(uuid4())}
    sent |= {"session_id": conversation, "cwd": str(Path.home())}
    sent |= {"transcript_path": str(Path.home() / f".claude/projects/a/{conversation}.jsonl")}
    with tempfile.TemporaryFile("w+") as file:
        json.dump(sent, file)
        file.seek(0)
        return subprocess.Popen([*HOOK, root, *jobs], stdin=file, stdout=subprocess.PIPE)


def savers() -> list[int]:
    """The processes that our hooks have left to save turns, and that we have adopted."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            if (
                parent == os.getpid()
                and b"clients.hooks.capture" in (folder / "cmdline").read_bytes()
            ):
                found.append(int(folder.name))
    return found


def wait_for_savers() -> float:
    """Wait for them all, and return the seconds of CPU that they used."""
    cpu = 0.0
    with suppress(ChildProcessError):
        while usage := os.wait3(0)[2]:
            cpu += usage.ru_utime + usage.ru_stime
    return cpu


def latency(root: Path, count: int) -> bool:
    """Each prompt opens a conversation, which is the slowest case, and gets a reply of 1.4 kB."""
    files = sorted(QUESTIONS.rglob("*.json"))
    prompts = [q for one in files for q in re.findall(r'"question": "([^"]+)"', one.read_text())]
    times, spoke = defaultdict(list), 0

    def timed(name: str, *arguments: str) -> bytes:
        began, process = time.perf_counter(), start(root, *arguments)
        printed, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
        times[name].append((time.perf_counter() - began, usage.ru_utime + usage.ru_stime))
        return printed

    for prompt in random.Random(0).sample(prompts, count):
        id = str(uuid4())
        spoke += bool(timed("prompt", id, "UserPromptSubmit", prompt, "recall", "capture"))
        timed("go ahead", id, "UserPromptSubmit", "go ahead", "recall", "capture")
        timed("reply", id, "Stop", f"Reply {id} goes on a while. " * 24, "capture")
        began, cpu = time.perf_counter(), wait_for_savers()
        times["saving, unawaited"].append((time.perf_counter() - began, cpu))
    print(f"{count} turns; recall spoke on {spoke}. Milliseconds, median and p95:")
    for name, pairs in times.items():
        wall, cpu = (statistics.quantiles(one, n=20) for one in zip(*pairs, strict=True))
        figures = [round(1000 * one) for one in (wall[9], wall[18], cpu[9], cpu[18])]
        print("{:<18} wall {:>5} {:>5}   CPU {:>5} {:>5}".format(name, *figures))
    return True


def kills(root: Path, count: int) -> bool:
    """Ten conversations at once. Hooks, and the processes that save for them, die at random."""
    root.mkdir()
    (root / "AGENTS.md").write_text("Be brief.\n")
    os.environ |= {"LIBRARIAN_HOME": str(root.parent / "own"), "LIBRARIAN_EMBEDDINGS": "off"}
    acknowledged, killed = [], Counter()

    def converse(id: int) -> None:
        chance = random.Random(id)
        for number in range(count):
            text = f"turn-{id}-{number:04}"
            process = start(root, str(id), list(KEYS)[number % 2], text, "capture")
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(0, 1) if chance.random() < 0.3 else None)
            process.kill()
            process.communicate()
            acknowledged.extend([text] * (process.returncode == 0))
            killed["hooks"] += process.returncode != 0

    with ThreadPoolExecutor(10) as pool:
        talks, chance = [pool.submit(converse, id) for id in range(10)], random.Random(0)
        while not all(one.done() for one in talks):
            time.sleep(chance.uniform(0, 0.02))
            for pid in savers():  # most wait for their turn, so single out the one that writes
                with suppress(OSError):
                    files = map(os.readlink, Path(f"/proc/{pid}/fd").iterdir())
                    if any(one.startswith(str(root)) for one in files) and chance.random() < 0.5:
                        os.kill(pid, signal.SIGKILL)
                        killed["savers in mid-write"] += 1
        for one in talks:
            one.result()
    wait_for_savers()
    save_waiting(root)  # as the next hook would
    notes = [file.read_text() for file in root.glob("conversations/*/*.md")]
    turns = [re.findall(r"(?m)^> (turn-\S+)", note) for note in notes]
    saved = Counter(turn for one in turns for turn in one)
    lost, doubled = set(acknowledged) - set(saved), sum(n > 1 for n in saved.values())
    disordered = sum(one != sorted(one) for one in turns)
    print(f"{len(acknowledged)} turns acknowledged, in {len(notes)} notes. Killed: {dict(killed)}")
    print(f"{len(lost)} lost, {doubled} doubled, {disordered} notes out of order")
    return not (lost or doubled or disordered) and len(notes) == 10


if __name__ == "__main__":
    import ctypes

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=["latency", "kills"])
    parser.add_argument("vault", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=60, help="turns")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)  # so that what a hook leaves becomes our child
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        if options.test == "latency":
            sys.exit(not latency(options.vault.resolve(), options.count))
        sys.exit(not kills(Path(scratch, "vault"), options.count))
