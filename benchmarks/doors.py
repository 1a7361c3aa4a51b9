"""Times every operation through each door: the command line, the server and the library."""

import multiprocessing
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from comparison import PAUSE
from figures import Figure, Table, middle
from peers import Program
from processes import Timing
from workload import Step, reads, writes

ROUNDS = 3
SECONDS = 1  # a read that has taken this long is not repeated
FAILED = "failed"

Column = dict[str, Figure | str]
Door = Callable[[Step], Timing | None]  # None where an operation has no such door


def every_operation(title: str, program: Program, note: str, queries: list[str]) -> Table:
    def column(name: str, door: Door) -> None:
        for command, cell in _rounds(name, door, note, queries).items():
            table[f"`{command}`", name] = cell

    table = Table(title, ["command line", "server", "library"])
    program.run(program.index)
    column("command line", lambda step: program.run(step.command_line()))
    with program.start() as server:
        tools = server.tools()
        server.call(*program.search("warm"))
        column("server", lambda step: server.call(*step.call) if step.method in tools else None)
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), _open, (program.env,)
    ) as pool:
        column("library", lambda step: step.method and pool.submit(_call, *step.call).result())
    return table


def _rounds(name: str, door: Door, note: str, queries: list[str]) -> Column:
    timings: dict[str, list[Timing]] = defaultdict(list)
    column: Column = {}
    for number, query in enumerate(queries[:ROUNDS]):
        quick = [
            step
            for step in reads(query, note)
            if sum(one.wall for one in timings[step.command]) < SECONDS
        ]
        for step in writes(f"{name} {number}") + quick:
            if column.get(step.command) == FAILED:
                continue
            time.sleep(PAUSE)
            try:
                if timing := door(step):
                    timings[step.command].append(timing)
                    column[step.command] = middle(timings[step.command])
            except Exception as error:  # one broken operation should not cost the whole run
                print(f"{step.command} failed through the {name}: {error}", file=sys.stderr)
                column[step.command] = FAILED
    return column


def _open(env: dict[str, str]) -> None:
    """The library runs in a process of its own, to keep its memory and environment apart."""
    from vault_librarian import Librarian

    global _librarian
    os.environ.clear()
    os.environ.update(env)
    os.chdir(env["HOME"])
    _librarian = Librarian(watch=True)
    _librarian.search("warm")


def _call(method: str, arguments: dict[str, object]) -> Timing:
    cpu, start = time.process_time(), time.perf_counter()
    str(getattr(_librarian, method)(**arguments))
    return Timing(time.perf_counter() - start, time.process_time() - cpu)
