"""Time Vault Librarian beside its peers, and print the figures as Markdown tables.

    python benchmarks/speed.py --large FOLDER --release d47304d --peers FOLDER --scratch FOLDER

The sizes are vault-example, the large vault, ten copies of the large vault, and vault-example with
5,000 conversations imported. The sections are:

    compare     the same work for this checkout, the release and the peers, and the hooks as
                `setup` installs them; at ten copies, without the peers
    meaning     one more column in that table, with search by meaning on, and ten idle servers;
                for the example and the large vault
    operations  every operation through the command line, the server and the library, on
                keywords alone, beside the release; the commands that set things up are left out

Each program works on its own copy of the vault, with its own home. A time is a median unless it
says otherwise, with the CPU time in brackets. Files are in the system's cache, and byte-code is
compiled. Needs Linux, git for the release, and npm to install the peers.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from timing import peers
from timing.comparison import compare
from timing.doors import FAILED, every_operation
from timing.figures import Figure, Table, middle
from timing.idle import ten_servers
from timing.processes import adopt_orphans
from timing.targets import targets
from timing.transcripts import write_transcripts
from timing.workload import draw_queries, linking_note, notes_in

EXAMPLE = peers.CHECKOUT / "vault-example"
SIZES = ("example", "large", "tenfold", "conversations")
SECTIONS = ("compare", "meaning", "operations")


def measure(size: str, options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Table]]:
    source = options.large if size in ("large", "tenfold") else EXAMPLE
    copies = 10 if size == "tenfold" else 1
    versions = [ours := peers.librarian(scratch / "librarian")]
    ours.move_in(source, copies)
    if size == "conversations":
        yield f"{size} import", first_import(ours, options.conversations, options.seed)
        source = ours.vault
    if options.release:
        versions.append(peers.release(scratch / "release", options.release))
        versions[-1].move_in(source, copies)
    title = f"{size}, {copies * len(notes_in(source)):,} notes"
    queries = draw_queries(source, options.seed, each=20)

    if {"compare", "meaning"} & set(options.sections):
        has_meaning = "meaning" in options.sections and size in ("example", "large")
        meaning = [with_meaning(source, scratch)] if has_meaning else []
        programs = [*versions, *meaning, *(others(source, options, scratch) if copies == 1 else [])]
        yield size, compare(f"Side by side: {title}", programs, queries)
        for program in meaning:
            yield f"{size} servers", ten_servers(program.start)

    if "operations" in options.sections:
        note = ("copy-0/" if copies > 1 else "") + linking_note(source)
        texts = [text for kind, text in queries if kind == "two words"]
        table = every_operation(f"Every operation: {title}", versions, note, texts)
        yield f"{size} operations", table


def first_import(ours: peers.Program, count: int, seed: int) -> Table:
    folder = write_transcripts(ours.folder / f"transcripts/{count} of seed {seed}", count, seed)
    megabytes = sum(one.stat().st_size for one in folder.iterdir()) / 1e6
    table = Table(f"Importing {count:,} conversations, {megabytes:,.0f} MB", ["time", "memory"])
    for row in "into the example vault", "the same again":
        timing = ours.run(["import", "claude-code", folder])
        table[row, "time"], table[row, "memory"] = middle([timing]), Figure(timing.megabytes, "MB")
    return table


def with_meaning(source: Path, scratch: Path) -> peers.Program:
    program = peers.librarian(scratch / "meaning", meaning=True)
    program.move_in(source, 1)
    print("Embedding: minutes, unless --scratch has kept the vectors.", file=sys.stderr)
    if "embedded 100%" not in (reply := program.run(["index"]).text):
        sys.exit(reply)
    print(f"With meaning: {reply}")
    return program


def others(source: Path, options: argparse.Namespace, scratch: Path) -> Iterator[peers.Program]:
    for peer in peers.PEERS if options.peers else ():
        program = peer(scratch / peer.__name__, options.peers)
        program.move_in(source, 1)
        yield program
    program = peers.empty_server(scratch / "empty")
    program.forget()
    yield program


def read_options() -> argparse.Namespace:
    def folder(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--large", type=folder, help="a folder of notes, which is only read")
    parser.add_argument("--release", metavar="COMMIT", help="time this earlier commit too")
    parser.add_argument("--peers", type=folder, help="install the peers here, and time them too")
    parser.add_argument("--scratch", type=folder, help="work here, and keep the model and vectors")
    parser.add_argument("--sizes", nargs="+", choices=SIZES)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--conversations", type=int, default=5000, help="in that size's vault")
    parser.add_argument("--seed", type=int, default=1, help="draws queries and conversations")
    options = parser.parse_args()
    options.sizes = options.sizes or (SIZES if options.large else ["example"])
    if {"large", "tenfold"} & set(options.sizes) and not (options.large and options.large.is_dir()):
        parser.error("the large and tenfold sizes need --large to name a folder")
    return options


def main() -> None:
    options, start = read_options(), time.monotonic()
    print(f"Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores.")
    if options.peers:
        peers.install(options.peers)
        print(f"Peers: {', '.join([*peers.NPM, peers.PYPI])}, with {peers.NODE}.")
    print("Times are medians unless marked, with CPU time in brackets.\n")
    tables = {}
    adopt_orphans()
    with tempfile.TemporaryDirectory() as temporary:
        for size in options.sizes:
            for key, table in measure(size, options, Path(options.scratch or temporary, size)):
                tables[key] = table
                print(table, flush=True)
                print(f"{time.monotonic() - start:.0f} s so far.", file=sys.stderr)
    if (aims := targets(tables, options.release)).cells:
        print(aims)
    if any(FAILED in table.cells.values() for table in tables.values()):
        sys.exit("Some operations failed.")


if __name__ == "__main__":
    main()
