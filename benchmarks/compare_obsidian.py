"""Compares links, tags and tasks with what Obsidian itself computed for a vault.

python benchmarks/compare_obsidian.py VAULT --cache FOLDER      the Tasks plugin's test data
python benchmarks/compare_obsidian.py VAULT --metadata FILE     a metadata-extractor dump
"""

import argparse
import gzip
import json
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from vault_librarian import Librarian
from vault_librarian.markdown.links import target_of
from vault_librarian.markdown.note import Note


def report(what, pairs):
    """`pairs` has ours and Obsidian's, by note."""
    wrong = {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}
    print(f"{what}: {len(pairs) - len(wrong)} of {len(pairs)} notes are equal")
    for path, (ours, theirs) in wrong.items():
        print(f"  {path}: only ours {dict(ours - theirs)}, only Obsidian's {dict(theirs - ours)}")


def against_cache(links, folder):
    def load(name):
        return json.loads((folder / "metadataCache" / name).read_bytes())

    resolved, unresolved = defaultdict(Counter), defaultdict(Counter)
    for link in links:
        if link.target:
            resolved[link.source][link.target] += 1
        else:
            name = target_of(link.raw.removeprefix("!")).partition("#")[0].removesuffix(".md")
            unresolved[link.source][name] += 1
    for what, ours in (("resolved", resolved), ("unresolved", unresolved)):
        theirs = load(f"{what}Links.json")
        report(
            f"{what} links",
            {path: (ours[path], Counter(theirs[path])) for path in theirs if path.endswith(".md")},
        )

    tags, tasks = {}, {}
    for file in folder.glob("*.json"):
        entry = json.loads(file.read_bytes())
        note, items = Note(entry["fileContents"]), entry["cachedMetadata"].get("listItems", [])
        names = [*note.property_tags, *(tag.name for tag in note.body_tags)]
        tags[file.name] = Counter(f"#{name}" for name in names), Counter(entry["getAllTags"] or [])
        tasks[file.name] = (
            Counter((note.line_at(box.start) - 1, box.mark) for box in note.checkboxes),
            Counter(
                (one["position"]["start"]["line"], one["task"]) for one in items if "task" in one
            ),
        )
    report("tags", tags)
    report("tasks", tasks)


def against_metadata(links, notes, file):
    """The dump has only body links to other Markdown notes."""
    dump = json.loads(
        gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    )
    known = {note["relativePath"] for note in dump} & set(notes)
    ours, theirs = defaultdict(Counter), defaultdict(Counter)
    for link in links:
        if link.kind != "property" and link.target in known and link.target != link.source:
            ours[link.source][link.target] = 1
    for note in dump:
        for link in note.get("links", []):
            if link.get("relativePath") in known and link["relativePath"] != note["relativePath"]:
                theirs[note["relativePath"]][link["relativePath"]] = 1
    report("links", {path: (ours[path], theirs[path]) for path in sorted(known)})
    shared = sum((ours[path] & theirs[path]).total() for path in known)
    print(f"{shared} of {sum((ours[path] | theirs[path]).total() for path in known)} edges agree")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("vault", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--metadata", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LIBRARIAN_HOME"] = f"{scratch}/home"
        with Librarian.init(
            shutil.copytree(arguments.vault, f"{scratch}/vault"), "all"
        ) as librarian:
            graph = librarian.graph()
    if arguments.cache:
        against_cache(graph.links, arguments.cache)
    if arguments.metadata:
        against_metadata(graph.links, graph.notes, arguments.metadata)


if __name__ == "__main__":
    main()
