"""Time a turn's hooks against a hosted vault whose server is up, failing, and back. Linux only.

    python benchmarks/hosted_turns.py VAULT

It adds conversations to VAULT, so give it a copy, indexed in a scratch LIBRARIAN_HOME. The hooks
have a home of their own. Exits non-zero if a turn waits over two seconds, or is lost or doubled.
"""

import argparse
import json
import os
import random
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from vault_librarian.clients.hooks.capture import waiting
from vault_librarian.clients.remote import Host
from vault_librarian.server import tokens

QUESTIONS = Path(__file__).with_name("questions")
PARTS = 4  # hooks that share the start context, as in Claude Code
LIMIT = 2


class Server:
    """`serve --http` on a loopback port, and the ways in which it can fail there."""

    def __init__(self) -> None:
        self.environment = dict(os.environ)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = free.getsockname()

    @contextmanager
    def up(self, port: int | None = None) -> Iterator[tuple[subprocess.Popen, int]]:
        command = [sys.executable, "-m", "vault_librarian", "serve", "--http", "--port"]
        command.append(str(self.address[1] if port is None else port))
        with subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE) as process:
            try:
                yield process, int(re.search(rb":(\d+)/mcp", process.stderr.readline())[1])
            finally:
                process.kill()

    @contextmanager
    def hanging(self) -> Iterator[None]:
        with self.up() as (process, _):
            process.send_signal(signal.SIGSTOP)
            yield

    @contextmanager
    def black_holed(self) -> Iterator[None]:
        """Linux drops the packets for a listener whose backlog is full."""
        with socket.create_server(self.address, backlog=0), socket.create_connection(self.address):
            yield

    @contextmanager
    def slow(self) -> Iterator[None]:
        """Each request is held for a second."""

        def relay(near: socket.socket, port: int) -> None:
            time.sleep(1)
            with suppress(OSError), near, socket.create_connection(("127.0.0.1", port)) as far:
                threading.Thread(target=copy, args=(near, far), daemon=True).start()
                copy(far, near)

        def copy(source: socket.socket, sink: socket.socket) -> None:
            with suppress(OSError):
                while data := source.recv(65536):
                    sink.sendall(data)

        def accept(listener: socket.socket, port: int) -> None:
            with suppress(OSError):
                while near := listener.accept()[0]:
                    threading.Thread(target=relay, args=(near, port), daemon=True).start()

        with self.up(0) as (_, port), socket.create_server(self.address) as listener:
            threading.Thread(target=accept, args=(listener, port), daemon=True).start()
            yield
            listener.shutdown(socket.SHUT_RDWR)


def hook(url: str, conversation: str, *jobs: str, **fields: str) -> bytes:
    event = {"session_id": conversation, "cwd": str(Path.home()), **fields}
    event["transcript_path"] = str(Path.home() / ".claude/one.jsonl")
    command = [sys.executable, "-P", "-m", "vault_librarian.clients.hooks", "claude-code", url]
    return subprocess.check_output([*command, *jobs], input=json.dumps(event).encode())


def turn(url: str, conversation: str, prompt: str, mark: str, is_first: bool) -> tuple[float, bool]:
    """The seconds that all of a turn's hooks take, and whether a context arrived."""
    began, parts = time.perf_counter(), []
    if is_first:
        with ThreadPoolExecutor(PARTS) as pool:
            jobs = [("start", str(n + 1), str(PARTS)) for n in range(PARTS)]
            parts = list(pool.map(lambda job: hook(url, conversation, *job), jobs))
    said = {"hook_event_name": "UserPromptSubmit", "prompt": f"{prompt} {mark}-p"}
    hook(url, conversation, "recall", "capture", **said)
    hook(url, conversation, "capture", hook_event_name="Stop", last_assistant_message=f"{mark}-r")
    return time.perf_counter() - began, any(b"[Memory from" in one for one in parts)


def measure(root: Path, home: str, count: int) -> bool:
    server, name = Server(), f"bench-{uuid4().hex[:8]}"
    token = tokens.add(name, str(root), read_only=False).token
    os.environ |= {"HOME": home, "LIBRARIAN_HOME": f"{home}/librarian"}
    host = Host.at("http://{}:{}".format(*server.address), "claude-code")
    host.save_token(token, is_read_only=False)
    files = sorted(QUESTIONS.rglob("*.json"))
    prompts = [q for one in files for q in re.findall(r'"question": "([^"]+)"', one.read_text())]
    states = {"up": server.up, "slow": server.slow, "down": ExitStack, "hanging": server.hanging}
    states |= {"black-holed": server.black_holed, "back again": server.up}
    chance, marks, slowest = random.Random(0), [], 0.0
    print("Milliseconds for a turn's hooks, median and most:")
    for state, enter in states.items():
        times, cpu, contexts = {True: [], False: []}, [], 0
        with enter():
            time.sleep(3)  # for a server to start
            for _ in range(count):
                conversation = str(uuid4())
                for is_first in times:
                    marks.append(f"{name}-{len(marks):04}")
                    prompt, used = chance.choice(prompts), sum(os.times()[2:4])
                    seconds, has_context = turn(host.url, conversation, prompt, marks[-1], is_first)
                    times[is_first].append(1000 * seconds)
                    cpu += [1000 * (sum(os.times()[2:4]) - used)] * is_first
                    slowest, contexts = max(slowest, seconds), contexts + has_context
                    time.sleep(2)  # as a person reads
            left = len(waiting(host.url))
        first, later = (f"{statistics.median(x):5.0f} {max(x):5.0f}" for x in times.values())
        figures = f"first {first} (CPU {statistics.median(cpu):.0f})   later {later}"
        print(f"{state:<12} {figures}   {contexts} contexts, {left} turns wait")
    text = "".join(file.read_text() for file in root.glob("conversations/*/*.md"))
    saved = Counter(re.findall(rf"(?m)^> .*({name}-\d+-[pr])$", text))
    lost, doubled = 2 * len(marks) - len(saved), sum(n > 1 for n in saved.values())
    print(f"{2 * len(marks)} prompts and replies: {lost} lost, {doubled} doubled")
    return slowest <= LIMIT and not (lost or doubled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--count", type=int, default=10, help="conversations in each state")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not measure(options.vault.resolve(), scratch, options.count))
