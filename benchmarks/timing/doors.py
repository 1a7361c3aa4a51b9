"""Times every operation through each door: the command line, the server and the library."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from statistics import geometric_mean

from .comparison import PAUSE
from .figures import Figure, Table, middle
from .peers import OURS, Program
from .processes import Library, Timing
from .transcripts import write_transcripts
from .workload import PURGE, Step, newer_reads, newer_writes, reads, writes

ROUNDS = 3
IMPORTED = 10  # conversations, in each round
SECONDS = 1  # a read that has taken this long is not repeated
FAILED = "failed"

Cells = dict[tuple[str, str], Figure | str]  # by command and program
Door = Callable[[Step], Timing | None]  # None where an operation has no such door
Steps = Callable[[str, str], tuple[list[Step], list[Step]]]  # writes and reads, by mark and query


@contextmanager
def command_line(program: Program) -> Iterator[Door]:
    yield lambda step: program.run(step.command_line())


@contextmanager
def server(program: Program) -> Iterator[Door]:
    with program.start() as started:
        tools = started.tools()
        started.call(*program.search("warm"))
        started.settle()
        yield lambda step: started.call(*step.call) if step.method in tools else None


@contextmanager
def library(program: Program) -> Iterator[Door]:
    with Library(program.env) as opened:
        opened.call("search", {"query": "warm"})
        yield lambda step: step.method and opened.call(*step.call)


DOORS = {"command line": command_line, "server": server, "library": library}


def every_operation(title: str, programs: list[Program], note: str, queries: list[str]) -> Table:
    """The first program is the checkout, and any other an earlier release."""
    columns = {
        (name, one.name): name if one.name == OURS else one.name + f", {name}"
        for name in DOORS
        for one in programs
    }
    table, means = Table(title, list(columns.values())), {}
    for program in programs:
        program.run(program.index)

    def time_steps(name: str, those: list[Program], steps: Steps) -> Cells:
        with ExitStack() as stack:
            doors = {one.name: stack.enter_context(DOORS[name](one)) for one in those}
            cells = _rounds(name, doors, steps, queries[:ROUNDS])
        for (command, who), cell in cells.items():
            table[f"`{command}`", columns[name, who]] = cell
        return cells

    def newer(mark: str, query: str) -> tuple[list[Step], list[Step]]:
        files = write_transcripts(programs[0].folder / "transcripts" / mark, IMPORTED, mark)
        return newer_writes(mark, files), newer_reads(query)

    for name in DOORS:
        cells = time_steps(name, programs, lambda mark, query: (writes(mark), reads(query, note)))
        means |= {columns[name, one.name]: _ratio(cells, one.name) for one in programs[1:]}
    for name in DOORS:  # afterwards, so that the releases were compared on the same notes
        time_steps(name, programs[:1], newer)
    table[f"`{PURGE.command}`", "command line"] = middle([_purge(programs[0])])
    for column, ratio in means.items():
        table["over the checkout's time, geometric mean", column] = ratio
    return table


def _purge(program: Program) -> Timing:
    """Last, and once, since it empties the caches."""
    program.run(["remember", PURGE.arguments["what"]])
    return program.run(PURGE.command_line())


def _ratio(cells: Cells, release: str) -> Figure:
    pairs = [(old, cells[command, OURS]) for (command, who), old in cells.items() if who == release]
    pairs = [pair for pair in pairs if FAILED not in pair]
    wall = geometric_mean(old.value / new.value for old, new in pairs)
    return Figure(wall, "times", geometric_mean(old.cpu / new.cpu for old, new in pairs))


def _rounds(name: str, doors: dict[str, Door], steps: Steps, queries: list[str]) -> Cells:
    """Median times from one round for each query. The programs take turns to go first."""
    timings: dict[tuple[str, str], list[Timing]] = defaultdict(list)
    cells: Cells = {}

    def is_quick(step: Step) -> bool:
        return all(sum(one.wall for one in timings[step.command, who]) < SECONDS for who in doors)

    for number, query in enumerate(queries):
        writing, reading = steps(f"{name} {number}", query)
        for step in [*writing, *filter(is_quick, reading)]:
            for who in reversed(doors) if number % 2 else doors:
                key = step.command, who
                if cells.get(key) == FAILED:
                    continue
                time.sleep(PAUSE)
                try:
                    if timing := doors[who](step):
                        timings[key].append(timing)
                        cells[key] = middle(timings[key])
                except Exception as error:  # one broken operation should not cost the whole run
                    print(f"{who}: {step.command} failed, by the {name}: {error}", file=sys.stderr)
                    cells[key] = FAILED
    return cells
