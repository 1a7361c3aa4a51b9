"""Time the hooks of a turn, or try to make capture lose or double one. Linux only.

    python benchmarks/turn_hooks.py latency VAULT
    python benchmarks/turn_hooks.py kills

`latency` adds conversations to VAULT, so give it a copy, indexed in a scratch LIBRARIAN_HOME.
Exits non-zero if a guarantee fails.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from timing.comparison import time_hooks
from timing.figures import Table
from timing.hooks import event
from timing.processes import adopt_orphans, wait_for_orphans

from vault_librarian.clients.hooks.capture import save_waiting

HOOK = [sys.executable, "-P", "-m", "vault_librarian.clients.hooks", "claude-code"]
KEYS = {"UserPromptSubmit": "prompt", "Stop": "last_assistant_message"}


def start(root: Path, conversation: str, name: str, text: str) -> subprocess.Popen:
    with tempfile.TemporaryFile("w+") as file:
        file.write(event(Path.home(), conversation, name, **{KEYS[name]: text}))
        file.seek(0)
        return subprocess.Popen([*HOOK, root, "capture"], stdin=file, stdout=subprocess.PIPE)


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


def latency(root: Path, count: int) -> bool:
    """Each prompt opens a conversation, which is the slowest case."""
    setup = ["setup", "claude-code", "--capture", "--vault", root]
    subprocess.run([sys.executable, "-m", "vault_librarian", *setup], check=True, stdout=sys.stderr)
    table = Table(f"The hooks of {count} conversations, with CPU time in brackets", [root.name])
    time_hooks(table, {root.name: dict(os.environ)}, count)
    print(table)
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
            process = start(root, str(id), list(KEYS)[number % 2], text)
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
    wait_for_orphans()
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=["latency", "kills"])
    parser.add_argument("vault", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=60, help="turns")
    options = parser.parse_args()
    adopt_orphans()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        if options.test == "latency":
            sys.exit(not latency(options.vault.resolve(), options.count))
        sys.exit(not kills(Path(scratch, "vault"), options.count))
