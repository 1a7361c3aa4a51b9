"""Times a whole process, or one call to an MCP server or to the library. Linux only."""

import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

Command = Sequence[str | Path]
Environment = dict[str, str]

_SET_CHILD_SUBREAPER = 36


class OperationError(Exception):
    """What was to be timed did not work, so its time would mean nothing."""


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    text: str = ""
    megabytes: float = 0  # the peak of the largest single process


def run_together(commands: Sequence[Command], env: Environment, sent: str = "") -> Timing:
    """Start the commands at once, each with `sent` as its input, and wait for the last."""
    with ExitStack() as stack:
        output, *inputs = (
            stack.enter_context(tempfile.TemporaryFile()) for _ in range(len(commands) + 1)
        )
        for file in inputs:
            os.pwrite(file.fileno(), sent.encode(), 0)
        start, usages = time.perf_counter(), []
        processes = [
            subprocess.Popen(
                command, env=env, cwd=env["HOME"], stdin=file, stdout=output, stderr=output
            )
            for command, file in zip(commands, inputs, strict=True)
        ]
        for process in processes:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            usages.append(usage)
        wall = time.perf_counter() - start
        # Only the end: a child's peak memory starts from ours, so we have to stay small.
        output.seek(max(output.tell() - 2000, 0))
        text = output.read().decode(errors="replace")
    # A hook always exits with 0.
    if any(one.returncode for one in processes) or "Memory was not loaded" in text:
        raise OperationError(f"{' '.join(map(str, commands[0]))}: {text}")
    cpu = sum(one.ru_utime + one.ru_stime for one in usages)
    return Timing(wall, cpu, text, max(one.ru_maxrss for one in usages) / 1024)


def adopt_orphans() -> None:
    """From now on, a process that a child leaves behind becomes our child."""
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)


def wait_for_orphans() -> float:
    """Wait until we have no child, and return the seconds of CPU that they used."""
    cpu = 0.0
    with suppress(ChildProcessError):
        while usage := os.wait3(0)[2]:
            cpu += usage.ru_utime + usage.ru_stime
    return cpu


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

    def __init__(self, env: Environment) -> None:
        command = [sys.executable, "-P", Path(__file__).resolve().with_name("library.py")]
        pipe = subprocess.PIPE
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
