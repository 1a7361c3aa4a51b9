"""Fuzz a reader with atheris (`pip install atheris`), and stop at the first crash or hang.

    python benchmarks/fuzz.py TARGET CORPUS -max_total_time=120

TARGET is a source of `import`, `turn` (the cleaning and quoting of one), or `templater`. CORPUS is
a folder of small samples, to which the fuzzer adds. Further options are libFuzzer's.
"""

import json
import os
import sys
import tempfile
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from random import Random

import atheris

PARTS = ("conversations", "rendering", "periods", "markdown")
with atheris.instrument_imports(include=[f"vault_librarian.{one}" for one in PARTS]):
    from vault_librarian import Librarian
    from vault_librarian.conversations import auto_memory
    from vault_librarian.conversations.importing import Import
    from vault_librarian.conversations.saving import Saver, made_clean
    from vault_librarian.conversations.turns import Conversation, Turn
    from vault_librarian.errors import LibrarianError
    from vault_librarian.markdown.note import Note
    from vault_librarian.periods.locales import Locale
    from vault_librarian.rendering.templater import values
    from vault_librarian.rendering.templater.host import Host
    from vault_librarian.rendering.templater.moments import Clock
    from vault_librarian.rendering.templater.render import render
    from vault_librarian.vault.draft import Draft

NOW = datetime(2027, 1, 6, 10, 30, tzinfo=UTC)
ODD = (None, True, 0, -1, 1e308, float("nan"), [], [[]], {}, "", "\0", "\ud800", "\n", "/", "..")
ODD += ("/x" * 3000, "/" + "x" * 300, "~nobody", "0001-01-01T00:00+23:59", "2499-12-31T23:59-23:59")


def imported(source: str, session, data: bytes) -> None:
    """A file is refused with a cause, or gives notes that a second import leaves alone."""
    name = {"auto-memory": "a.md", "chatgpt": "a.json", "claude-ai": "a.json"}.get(source)
    file = session.root.parent / ("a.zip" if data.startswith(b"PK") else name or "a.jsonl")
    file.write_bytes(data)
    saver = Saver(Draft(session.vault()))
    for one in Import(session, source, since=None, dry_run=True, cwd=None)._in(file):
        add = partial(auto_memory.add, saver) if source == "auto-memory" else saver.add
        with suppress(LibrarianError):
            add(one)
            assert not add(one)
            for path in saver._made.values():
                (path + saver.draft.read(path)).encode()


def turn(session, data: bytes) -> None:
    """Whatever is said, it stays text, and the next turn stays a turn."""
    texts = {"person": data.decode(errors="replace"), "assistant": "The end."}
    turns = [Turn(speaker, text, NOW) for speaker, text in texts.items()]
    conversation = made_clean(Conversation("codex", "a", title="A", turns=turns))
    (saver := Saver(Draft(session.vault()))).add(conversation)
    text = saver.draft.read(saver._made[conversation.key])
    note = Note(text.partition("\n# A\n")[2])
    assert not any([note.links, note.checkboxes, note.body_tags])
    assert len(note.outline.comments) == len(conversation.turns)
    assert saver.add(conversation) == 0


def templater(session, data: bytes) -> None:
    """Any text renders, to one with no tag left in it."""
    clock = Clock(NOW, Locale.named("en"), "2027-01-06", NOW.replace(hour=0, minute=0))
    host = Host(session.vault(), "daily/2027-01-06.md", clock)
    assert b"<%" not in render(data.decode(errors="replace"), host).text.encode()


def mutated(data: bytes, most: int, seed: int) -> bytes:
    """JSON with one value changed. Changing bytes alone would seldom leave it valid."""
    chance, slots = Random(seed), []

    def visit(value) -> None:
        if isinstance(value, dict | list):
            for key in value if isinstance(value, dict) else range(len(value)):
                slots.append((value, key))
                visit(value[key])

    with suppress(ValueError, RecursionError):
        visit(lines := [json.loads(line) for line in data.splitlines()])
    if not slots or chance.random() < 0.15:
        return atheris.Mutate(data, most)
    (parent, key), (other, other_key) = chance.choices(slots, k=2)
    reworded = atheris.Mutate(str(parent[key]).encode(errors="replace") or b"a", 500)
    copied = json.loads(json.dumps(other[other_key]))
    parent[key] = chance.choice([chance.choice(ODD), copied, reworded.decode(errors="replace")])
    data = "\n".join(json.dumps(line, separators=(",", ":")) for line in lines).encode()
    return (_zipped(data) if data[:1] == b"[" and chance.random() < 0.05 else data)[:most]


def _zipped(data: bytes) -> bytes:
    with tempfile.SpooledTemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("conversations.json", data)
        file.seek(0)
        return file.read()


if __name__ == "__main__":
    program, target, *options = sys.argv
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "LIBRARIAN_HOME": scratch, "LIBRARIAN_EMBEDDINGS": "off"}
        Librarian.init(root := Path(scratch, "vault"))
        session = Librarian(root).session
        session.vault = cache(session.vault)  # nothing is written
        values.MAX_STEPS = 500  # or endless loops would take all of the fuzzer's time
        check = {"turn": turn, "templater": templater}.get(target, partial(imported, target))
        arguments = [program, "-timeout=10", "-max_len=8192", *options]
        atheris.Setup(arguments, partial(check, session), custom_mutator=mutated)
        atheris.Fuzz()
