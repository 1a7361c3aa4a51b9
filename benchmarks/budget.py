"""Checks whole replies of `load_context` against real tokenizers. Needs Python 3.12 and
`pip install ctok toktok-rs scipy`.

    python benchmarks/budget.py VAULT... [--text FILE...]

Each text file is dealt out over the daily notes of a new vault. Exits 1 if a reply is over budget.
"""

import argparse
import os
import shutil
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from calibrate_tokens import claude_count, o200k_count

from vault_librarian import Librarian

BUDGETS = (300, 400, 600, 1000, 2000, 3000, 8000, 20_000, 50_000, 100_000)


def vault_of_text(file, root):
    librarian = Librarian.init(root)
    lines = [f"- {line}\n" for line in file.read_text("utf-8").splitlines() if line.strip()]
    for day, start in enumerate(range(0, len(lines), 20)):
        note = root / f"daily/{date(2020, 1, 1) + timedelta(day)}.md"
        note.write_text("".join(lines[start : start + 20]), "utf-8")
    return librarian


def replies(librarian):
    """Each reply's budget and text, and whether there was more to load."""
    for budget in BUDGETS:
        for query, days in ((None, 5), (None, 10_000), ("how is the project set up", 5)):
            context = librarian.load_context(query, days=days, budget=budget)
            yield budget, context.text, any(part.cut for part in context.parts)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("vaults", nargs="*", type=Path)
    parser.add_argument("--text", nargs="+", type=Path, default=[])
    arguments = parser.parse_args()
    highest, full = [], []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(LIBRARIAN_HOME=f"{scratch}/home", LIBRARIAN_EMBEDDINGS="off")
        for number, source in enumerate([*arguments.vaults, *arguments.text]):
            root = Path(scratch, str(number))
            is_vault = source.is_dir()
            with (
                Librarian.init(shutil.copytree(source, root), "all")
                if is_vault
                else vault_of_text(source, root) as librarian
            ):
                counted = [
                    (budget, claude_count(text), o200k_count(text), is_full)
                    for budget, text, is_full in replies(librarian)
                ]
            own_highest = [max(claude, o200k) / budget for budget, claude, o200k, _ in counted]
            own_full = [claude / budget for budget, claude, _, is_full in counted if is_full]
            used = median(own_full or [0])
            print(f"{source.name:<28} highest {max(own_highest):.1%}, median when full {used:.1%}")
            highest += own_highest
            full += own_full
    print(
        f"{len(highest)} replies: highest {max(highest):.1%}, median when full {median(full):.1%}"
    )
    sys.exit(max(highest) > 1)


if __name__ == "__main__":
    main()
