"""Time Vault Librarian beside its peers, and print the figures as Markdown tables.

    python benchmarks/speed.py --large FOLDER --peers FOLDER --scratch FOLDER

The sizes are vault-example, the large vault, and ten copies of the large vault. The sections are:

    compare     the same work for us and the peers; at ten copies, for us alone
    meaning     one more column in that table, with search by meaning on; not at ten copies
    operations  every operation through the command line, the server and the library, on
                keywords alone; the commands that set things up are left out

Each program works on its own copy of the vault, with its own home. A time is a median unless it
says otherwise, with the CPU time in brackets. Files are in the system's cache. Needs Linux, and
npm to install the peers.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import peers
from comparison import compare
from doors import FAILED, every_operation
from figures import Table
from targets import targets
from workload import draw_queries, linking_note, notes_in

EXAMPLE = Path(__file__).resolve().parent.parent / "vault-example"
SIZES = ("example", "large", "tenfold")
SECTIONS = ("compare", "meaning", "operations")


def measure(size: str, options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Table]]:
    source, copies = EXAMPLE if size == "example" else options.large, 10 if size == "tenfold" else 1
    title = f"{size}, {copies * len(notes_in(source)):,} notes"
    queries = draw_queries(source, options.seed, each=20)
    ours = peers.librarian(scratch / "librarian")
    ours.move_in(source, copies)

    if {"compare", "meaning"} & set(options.sections):
        programs = [ours, *(others(source, options, scratch) if copies == 1 else [])]
        yield size, compare(f"Side by side: {title}", programs, queries)

    if "operations" in options.sections:
        note = ("copy-0/" if copies > 1 else "") + linking_note(source)
        texts = [text for kind, text in queries if kind == "two words"]
        yield f"{size} operations", every_operation(f"Every operation: {title}", ours, note, texts)


def others(source: Path, options: argparse.Namespace, scratch: Path) -> Iterator[peers.Program]:
    if "meaning" in options.sections:
        program = peers.librarian(scratch / "meaning", meaning=True)
        program.move_in(source, 1)
        print("Embedding: minutes, unless --scratch has kept the vectors.", file=sys.stderr)
        if "embedded 100%" not in (reply := program.run(["index"]).text):
            sys.exit(reply)
        yield program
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
    parser.add_argument("--peers", type=folder, help="install the peers here, and time them too")
    parser.add_argument("--scratch", type=folder, help="work here, and keep the model and vectors")
    parser.add_argument("--sizes", nargs="+", choices=SIZES)
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--seed", type=int, default=1, help="draws the queries")
    options = parser.parse_args()
    options.sizes = options.sizes or (SIZES if options.large else ["example"])
    if set(options.sizes) != {"example"} and not (options.large and options.large.is_dir()):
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
    with tempfile.TemporaryDirectory() as temporary:
        for size in options.sizes:
            for key, table in measure(size, options, Path(options.scratch or temporary, size)):
                tables[key] = table
                print(table, flush=True)
                print(f"{time.monotonic() - start:.0f} s so far.", file=sys.stderr)
    if (aims := targets(tables)).cells:
        print(aims)
    if any(FAILED in table.cells.values() for table in tables.values()):
        sys.exit("Some operations failed.")


if __name__ == "__main__":
    main()
