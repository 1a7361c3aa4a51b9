"""Times a whole process, or one call to an MCP server or to the library. Linux only."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

Command = Sequence[str | Path]
Environment = dict[str, str]


class OperationError(Exception):
    """What was to be timed did not work, so its time would mean nothing."""


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    text: str = ""
    megabytes: float = 0  # the peak of the largest single process


def run(command: Command, env: Environment) -> Timing:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            env=env,
            cwd=env["HOME"],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        # Only the end: a child's peak memory starts from ours, so we have to stay small.
        output.seek(max(output.tell() - 2000, 0))
        text = output.read().decode(errors="replace")
    if process.returncode:
        raise OperationError(f"{' '.join(map(str, command))}: {text}")
    return Timing(wall, usage.ru_utime + usage.ru_stime, text, usage.ru_maxrss / 1024)


class Server:
    """A bare JSON-RPC client, so that every server is charged the same few microseconds for it."""

    def __init__(self, command: Command, env: Environment) -> None:
        self._started, self._id = time.perf_counter(), 0
        with open(Path(env["HOME"], "server.log"), "ab") as log:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                command, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe, stderr=log
            )
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def call(self, tool: str, arguments: dict[str, Any]) -> Timing:
        cpu, start = self.cpu(), time.perf_counter()
        result = self._ask("tools/call", name=tool, arguments=arguments)
        wall = time.perf_counter() - start
        text = "".join(part.get("text", "") for part in result["content"])
        if result.get("isError"):
            raise OperationError(f"{tool} {arguments}: {text}")
        return Timing(wall, self.cpu() - cpu, text + json.dumps(result.get("structuredContent")))

    def tools(self) -> set[str]:
        return {tool["name"] for tool in self._ask("tools/list")["tools"]}

    def age(self) -> Timing:
        return Timing(time.perf_counter() - self._started, self.cpu())

    def cpu(self) -> float:
        """Seconds used by all its threads. The clock's id is what clock_getcpuclockid gives."""
        return time.clock_gettime(~self._process.pid << 3 | 2)

    def megabytes(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024

    def proportional_megabytes(self) -> float:
        """Its memory, with each page that it shares divided among the sharers (PSS)."""
        totals = Path(f"/proc/{self._process.pid}/smaps_rollup").read_text()
        return int(re.findall(r"Pss:\s*(\d+)", totals)[0]) / 1024

    def settle(self) -> None:
        """Wait for work in the background to end, for a minute at most."""
        for _ in range(300):
            before = self.cpu()
            time.sleep(0.2)
            if self.cpu() - before < 0.01:
                return

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=3)
        self._process.kill()
        self._process.wait()

    def _send(self, **message: Any) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, method: str, **params: Any) -> Any:
        self._id += 1
        self._send(id=self._id, method=method, params=params)
        for reply in map(json.loads, self._process.stdout):
            if "error" in reply:
                raise OperationError(f"{method}: {reply['error']}")
            if "result" in reply:
                return reply["result"]
        raise OperationError(f"{self._process.args} ended. Its home has a server.log.")


class Library:
    """The library in a process of its own, which keeps its memory and environment apart."""

    def __init__(self, python: str | Path, env: Environment) -> None:
        command, pipe = [python, Path(__file__).resolve().with_name("library.py")], subprocess.PIPE
        self._process = subprocess.Popen(
            command, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe, text=True
        )

    def call(self, method: str, arguments: dict[str, Any]) -> Timing:
        print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        outcome = json.loads(self._process.stdout.readline())
        if "error" in outcome:
            raise OperationError(f"{method} {arguments}: {outcome['error']}")
        return Timing(**outcome)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()
