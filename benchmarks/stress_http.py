"""Many HTTP clients read and write at once. Fails on any error, and on any lost or doubled write.

    python benchmarks/stress_http.py [--clients 20] [--seconds 60] [--vault FOLDER]

It works on a copy of the vault, with a server of its own on loopback.
"""

import argparse
import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

COMMAND = [sys.executable, "-m", "vault_librarian"]
EXAMPLE = Path(__file__).resolve().parent.parent / "vault-example"
SHARED = "Stress log"


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    acknowledged: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


async def work(number: int, url: str, token: str, seconds: float, tally: Tally) -> None:
    headers = {"Authorization": f"Bearer {token}"}
    mode = "legacy" if number % 2 else "auto"  # both generations of the protocol
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        end = time.monotonic() + seconds
        for turn in itertools.count(number):
            if time.monotonic() > end:
                return
            mark = f"stress-{number}-{turn}"
            tool, arguments = [
                ("remember", {"text": f"Wrote {mark}."}),
                ("load_context", {}),
                ("write_note", {"note": SHARED, "text": f"- Wrote {mark}."}),
                ("search", {"query": "retry queue"}),
                ("read_note", {"note": SHARED}),
            ][turn % 5]
            started = time.monotonic()
            result = await client.call_tool(tool, arguments)
            tally.seconds[tool].append(time.monotonic() - started)
            if result.is_error:
                tally.errors.append(f"{tool}: {result.content}")
            elif "text" in arguments:
                tally.acknowledged.append(mark)


async def crowd(url: str, tokens: list[str], seconds: float) -> Tally:
    tally = Tally()
    async with anyio.create_task_group() as group:
        for number, token in enumerate(tokens):
            group.start_soon(work, number, url, token, seconds, tally)
    return tally


def stress(vault: Path, clients: int, seconds: float) -> Tally:
    def run(*arguments: str) -> str:
        return subprocess.check_output([*COMMAND, *arguments, "--vault", vault], text=True).strip()

    run("init", "--share", "all")
    run("create", SHARED, "Every client appends here.")
    tokens = [run("token", "add", f"client-{number}") for number in range(clients)]
    command = [*COMMAND, "serve", "--http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            return anyio.run(crowd, server.stderr.readline().split()[-1], tokens, seconds)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--vault", type=Path, default=EXAMPLE)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"LIBRARIAN_HOME": f"{scratch}/home", "LIBRARIAN_EMBEDDINGS": "off"}
        vault = shutil.copytree(options.vault, Path(scratch, "vault"))
        tally = stress(vault, options.clients, options.seconds)
        notes = (note.read_text("utf-8", "replace") for note in vault.rglob("*.md"))
        found = Counter(mark for text in notes for mark in re.findall(r"stress-\d+-\d+", text))
    wrong = [mark for mark in tally.acknowledged if found[mark] != 1]
    for tool, times in sorted(tally.seconds.items()):
        median = statistics.median(times)
        print(f"{tool:<14}{len(times):>6} calls, median {median:.2f} s, slowest {max(times):.2f} s")
    print(f"{sum(map(len, tally.seconds.values()))} calls, {len(tally.errors)} errors")
    print(f"{len(tally.acknowledged)} writes, {len(wrong)} lost or doubled")
    sys.exit("\n".join([*tally.errors[:10], *wrong[:10]]) or 0)


if __name__ == "__main__":
    main()
