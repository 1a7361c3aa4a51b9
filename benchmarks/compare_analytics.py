"""Check the analytics view against `graph`, and time it against `obsidiantools`' own `connect()`.

    python benchmarks/compare_analytics.py VAULT [--skip-connect]

Both sides are timed up to `get_note_metadata()`, with imports done. The index is kept in a
temporary folder. Exits non-zero if the view and the graph disagree.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from obsidiantools.api import Vault

from vault_librarian import Librarian


def timed(label: str, view: Callable[[], Any]) -> Any:
    wall, cpu = time.perf_counter(), time.process_time()
    table = view().get_note_metadata()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    notes = table[table.note_exists]
    print(
        f"{label:<28}{wall:7.2f} s, {cpu:6.2f} s of CPU; "
        f"{len(notes):,} notes, {notes.n_backlinks.sum():,} backlinks",
        flush=True,
    )
    return notes


def connected(root: Path) -> Vault:
    vault = Vault(root.resolve())
    vault.canvas_file_index = {}  # connect() fails on an empty canvas, which Obsidian allows
    return vault.connect()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--skip-connect", action="store_true")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as home:
        os.environ["LIBRARIAN_HOME"] = home
        with Librarian(arguments.vault) as librarian:
            timed("analytics(), no index yet", librarian.analytics)
        with Librarian(arguments.vault) as librarian:
            notes = timed("analytics()", librarian.analytics)
            graph = librarian.graph()

    backlinks = Counter(link.target for link in graph.links)
    expected = {path: backlinks[path] for path in graph.notes if not path.endswith(".canvas")}
    found = {row.rel_filepath.as_posix(): row.n_backlinks for row in notes.itertuples()}
    differing = {path for path, _ in expected.items() ^ found.items()}
    print(f"{len(differing)} of {len(expected):,} notes differ from `graph`", flush=True)

    if not arguments.skip_connect:
        timed("obsidiantools' connect()", lambda: connected(arguments.vault))
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
