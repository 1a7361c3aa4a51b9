"""Makes every call that `review` suggests on a copy of each vault, and reviews it again.

    python benchmarks/review_calls.py [--listed] [--show] VAULT...

`--listed` takes only the findings that the reply lists, and `--show` prints each with its calls.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from vault_librarian import Librarian
from vault_librarian.errors import LibrarianError


def check(root: Path, options: set[str]) -> Counter[str]:
    librarian, counts = Librarian(root), Counter[str]()
    review = librarian.review("all")
    findings = review.findings + ([] if "--listed" in options else review.more)
    for finding in findings:
        if "--show" in options:
            print(f"  {finding.kind}, {finding.note}: {finding.message}")
            print("".join(f"    {str(call)[:300]}\n" for call in finding.mends[:2]), end="")
        for call in finding.mends:
            counts["calls"] += 1
            try:
                getattr(librarian, call.tool)(**call.arguments)
            except LibrarianError as error:
                counts["failed"] += 1
                print(f"  FAILED {finding.kind}: {str(call)[:300]}: {str(error)[:200]}")
    after = librarian.review("all")
    old, new = ({one.id for one in each.findings + each.more} for each in (review, after))
    for finding in findings:
        state = (
            ("remain" if finding.id in new else "cleared") if finding.mends else "without a call"
        )
        counts[state] += 1
        if state == "remain" and counts[state] <= 10:
            print(f"  {state.upper()} {finding.kind}, {finding.note}: {finding.message}")
    for finding in (one for one in after.findings + after.more if one.id not in old):
        counts[f"new {finding.kind}"] += 1
    librarian.close()
    return counts


def main(arguments: list[str]) -> int:
    options, total = {one for one in arguments if one.startswith("--")}, Counter[str]()
    for vault in (Path(one) for one in arguments if one not in options):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ |= {"LIBRARIAN_HOME": f"{scratch}/home", "LIBRARIAN_EMBEDDINGS": "off"}
            root = Path(shutil.copytree(vault, Path(scratch) / vault.name))
            Librarian.init(root, share="all")
            counts = check(root, options)
        print(f"{vault.name}: {dict(counts)}", flush=True)
        total += counts
    print(f"In all: {dict(total)}")
    return int(bool(total["failed"] or total["remain"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
