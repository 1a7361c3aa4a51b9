"""Puts the same work to every program, turn about, so that a busy moment falls on them all."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial

from .figures import Figure, Table, middle, p95
from .hooks import converse
from .peers import LOG, Program
from .processes import Environment, OperationError, Server, Timing

PAUSE = 0.03  # before each call, so that none finds the processor warm from the last
IDLE_SECONDS = 5
CONVERSATIONS = 20

Queries = list[tuple[str, str]]
Servers = list[tuple[Program, Server]]


def compare(title: str, programs: list[Program], queries: Queries) -> Table:
    table = Table(title, [program.name for program in programs])
    texts = [text for _, text in queries]
    _cold_index(table, programs)
    _commands(table, programs, [text for kind, text in queries if kind == "two words"])
    served = [program for program in programs if program.serve]
    _start(table, served, texts)
    with ExitStack() as stack:
        servers = [(program, stack.enter_context(program.start())) for program in served]
        _search(table, servers, queries)
        _rest(table, servers)
        _load_context(table, servers, texts)
        _append(table, servers, texts)
    for program in served:
        if program.vault.exists():  # the empty server has none
            _edit(table, program, texts)
    hooked = [program for program in programs if program.add_hooks]  # last, as they add notes
    for program in hooked:
        program.run(program.add_hooks)
        program.run(["index"])
    time_hooks(table, {program.name: program.env for program in hooked}, CONVERSATIONS)
    return table


def _turns(
    jobs: dict[str, Callable[[str], Timing]], texts: Iterable[str], seconds: float = math.inf
) -> dict[str, list[Timing]]:
    """Give each text to each job. One that has had its `seconds` sits out the rest.

    Every other round goes backwards, so that no job always follows the same one.
    """
    timings: dict[str, list[Timing]] = {name: [] for name in jobs}
    for number, text in enumerate(texts):
        for name, job in reversed(jobs.items()) if number % 2 else jobs.items():
            if sum(one.wall for one in timings[name]) < seconds:
                time.sleep(PAUSE)
                timings[name].append(job(text))
    return timings


def _calls(servers: Servers, ability: str) -> dict[str, Callable[[str], Timing]]:
    return {
        program.name: lambda text, server=server, call=call: server.call(*call(text))
        for program, server in servers
        if (call := getattr(program, ability))
    }


def _spread(table: Table, row: str, timings: dict[str, list[Timing]]) -> None:
    for name, each in timings.items():
        table[f"{row}, median", name], table[f"{row}, p95", name] = middle(each), p95(each)


def _cold_index(table: Table, programs: list[Program]) -> None:
    def from_nothing(program: Program, _: str) -> Timing:
        program.forget()
        return program.run(program.index)

    jobs = {one.name: partial(from_nothing, one) for one in programs if one.index}
    for name, each in _turns(jobs, [""] * 7, seconds=40).items():
        table["index from nothing", name] = middle(each)
        table["memory to index", name] = Figure(max(one.megabytes for one in each), "MB")


def _commands(table: Table, programs: list[Program], texts: list[str]) -> None:
    for command in programs[0].commands:
        jobs = {
            one.name: lambda text, one=one, line=line: one.run(line(text))
            for one in programs
            if (line := one.commands.get(command))
        }
        for name, each in _turns(jobs, texts * 3, seconds=20).items():
            table[f"`{command}`, whole process", name] = middle(each)


def time_hooks(table: Table, environments: dict[str, Environment], count: int) -> None:
    timings: dict[str, dict[str, list[Timing]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(count):
        for name, env in environments.items():
            time.sleep(PAUSE)
            for row, timing in converse(env, seed):
                timings[row][name].append(timing)
    for row, each in timings.items():
        _spread(table, row, each)
    for name, each in timings["prompt hook"].items():
        table["prompts that got a reminder", name] = f"{sum(bool(x.text) for x in each)} of {count}"


def _start(table: Table, programs: list[Program], texts: list[str]) -> None:
    greeted: dict[str, list[Timing]] = {program.name: [] for program in programs}

    def first_search(program: Program, text: str) -> Timing:
        with program.start() as server:
            greeted[program.name].append(server.age())
            server.call(*program.search(text))
            return server.age()

    jobs = {one.name: partial(first_search, one) for one in programs}
    for name, each in _turns(jobs, texts[:5], seconds=5).items():
        table["start to `initialize` answered", name] = middle(greeted[name])
        table["start to first search answered", name] = middle(each)


def _search(table: Table, servers: Servers, queries: Queries) -> None:
    searches = _calls(servers, "search")
    _turns(searches, ["warm", "warm up", "how long to get warm"])
    for _, server in servers:
        server.settle()
    timings = _turns(searches, [text for _, text in queries])
    _spread(table, "search", timings)
    # Finding nothing is quick, and a program that wants every word of a question finds less.
    found = {
        name: {at for at, one in enumerate(each) if ".md" in one.text}
        for name, each in timings.items()
    }
    shared = set.intersection(*filter(None, found.values()))
    for name, each in timings.items():
        table["searches that found a note", name] = f"{len(found[name])} of {len(each)}"
        _spread(table, "search where all found one", {name: [each[at] for at in shared]})
        for kind in sorted({kind for kind, _ in queries}):
            alike = [one for one, query in zip(each, queries, strict=True) if query[0] == kind]
            table[f"search for {kind}, median", name] = middle(alike)


def _rest(table: Table, servers: Servers) -> None:
    time.sleep(2.5)  # servers put work off until calls have stopped
    for _, server in servers:
        server.settle()
    before = [server.cpu() for _, server in servers]
    time.sleep(IDLE_SECONDS)
    for (program, server), cpu in zip(servers, before, strict=True):
        table["server memory", program.name] = Figure(server.megabytes(), "MB")
        table["idle CPU", program.name] = Figure(1000 * (server.cpu() - cpu) / IDLE_SECONDS, "ms/s")


def _load_context(table: Table, servers: Servers, texts: list[str]) -> None:
    loads = _calls(servers, "load_context")
    _turns(loads, ["", "warm"])
    _spread(table, "load_context", _turns(loads, [""] * 20))
    _spread(table, "load_context with a query", _turns(loads, texts[:20]))


def _append(table: Table, servers: Servers, texts: list[str]) -> None:
    entries = [f"Entry {number} is about {text}." for number, text in enumerate(texts[:21])]
    for name, job in _calls(servers, "append").items():  # apart, as a write leaves work behind
        table["remember or append, median", name] = middle(_turns({name: job}, entries)[name][1:])


def _edit(table: Table, program: Program, texts: list[str]) -> None:
    def write(line: str) -> None:
        with open(program.vault / LOG, "a") as log:
            log.write(f"\n{line}\n")

    def until_found(word: str) -> Timing:
        server.settle()
        cpu, start = server.cpu(), time.perf_counter()
        write(f"{word} {word}seen")  # a reply may repeat the query, so we look for its neighbour
        updating = program.run(program.update).cpu if program.update else 0
        while f"{word}seen" not in server.call(*program.search(word)).text:
            if time.perf_counter() - start > 60:
                raise OperationError(f"{program.name} never saw an edit.")
            time.sleep(0.01)
        return Timing(time.perf_counter() - start, server.cpu() - cpu + updating)

    def after_edit(call: Callable[[str], tuple], text: str) -> Timing:
        write(f"More on {text}.")
        return server.call(*call(text))

    with program.start(**program.eager) as server:
        server.call(*program.search("warm"))
        words = [f"zq{letter}xj" for letter in "bcdfg"]
        each = _turns({program.name: until_found}, words, seconds=5)[program.name]
        table["outside edit shows in search", program.name] = middle(each)
        if program.load_context:
            server.call(*program.load_context(""))
            for row, call in {
                "search": program.search,
                "load_context": lambda text: program.load_context(""),
            }.items():
                timings = _turns({program.name: partial(after_edit, call)}, texts[:20])
                _spread(table, f"{row} just after an edit", timings)
