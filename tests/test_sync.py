"""Two machines without git: the same notes give the same text, and a copying sync does no harm."""

import json
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from conftest import Vault, run

from vault_librarian import Librarian

DAY = "daily/2027-01-05.md"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    @contextmanager
    def on_the_other_machine():
        with monkeypatch.context() as patch:
            patch.setenv("LIBRARIAN_HOME", str(tmp_path / "other home"))
            yield

    return on_the_other_machine


def test_the_same_notes_rotate_to_the_same_bytes_on_any_machine_and_day(vault, tmp_path):
    vault.write("AGENTS.md", "Be brief.\n")
    vault.librarian.save_project("shop")
    vault.write("templates/weekly.md", "Made {{ now.date() }}\n")
    vault.write("projects/shop/notes.md", "- Decided to sell seeds\n- [ ] Count\n- [x] Weigh\n")
    for n in range(21, 31):
        lines = (f"- The pump number {n * k} broke because of valve {k}" for k in range(9))
        vault.write(f"daily/2026-12-{n}.md", "\n".join(lines))
    results = []
    for n, zone in enumerate(["Pacific/Kiritimati", "America/Adak"]):
        root = shutil.copytree(vault.root, tmp_path / str(n))
        for file in root.rglob("*.md"):
            os.utime(file, (1_798_000_000 + n * 700_000,) * 2)
        now = f"2027-01-0{5 + n}T12:00:00"
        variables = {"TZ": zone, "PYTHONHASHSEED": str(n), "LIBRARIAN_NOW": now}
        run("rotate", "--vault", root, env=os.environ | variables)
        results.append(Vault(root, None).snapshot())
    assert results[0] == results[1]
    assert b"sell seeds" in results[0]["projects/shop/decisions.md"]


def test_two_machines_write_no_file_in_common_and_each_undoes_its_own(vault, elsewhere):
    def files():
        found = (one for one in (vault.root / ".librarian").rglob("*") if one.is_file())
        return {one: (one.read_bytes(), one.stat().st_mtime) for one in found}

    vault.librarian.remember("Written here")
    before = files()
    with elsewhere():
        vault.run("remember", "Written there")
    assert before.items() < files().items()
    assert len(vault.librarian.history().writes) == 2
    vault.librarian.undo()
    assert re.findall(r"Written \w+", vault.context()) == ["Written there"]


def test_another_machines_pending_write_is_not_rolled_back(vault, elsewhere):
    with elsewhere():
        vault.run("remember", "Written there")
    (record,) = (vault.root / ".librarian/history").iterdir()
    record.rename(vault.root / f".librarian/pending.{record.name.split('.')[1]}.json")
    vault.librarian.write_note("Here", "Written here", create=True)
    assert "Written there" in vault.context()
    with elsewhere():
        assert "Written there" not in vault.run("context")


def test_history_that_names_no_machine_is_read_and_undone(vault):
    vault.librarian.remember("From before")
    (record,) = (vault.root / ".librarian/history").iterdir()
    assert "is_local" not in json.loads(record.read_bytes())
    record.rename(record.with_name(f"{record.name[:10]}.jsonl"))
    vault.librarian.undo()
    assert "From before" not in vault.context()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("folder", ["daily", "daily/archive/2027"])
def test_review_quotes_a_conflict_copy_and_one_call_merges_it(vault, folder, newline):
    text = "## Decisions\n\n- Use SQLite\n\n## Tasks\n\n- [ ] Buy rope\n- [x] Buy tar\n"
    vault.write(DAY, text.replace("\n", newline))
    vault.write(
        f"{folder}/2027-01-05 (Conflicted copy phone 202701051200).md",
        "---\nmood: calm\n---\n## Decisions\n\n- Use SQLite\n  - Why: one file\n- Ship daily\n\n"
        "## Tasks\n\n- [x] Buy rope\n- [ ] Buy tar\n\n## Weather\n\nRain all day.\n",
    )
    (finding,) = vault.librarian.review().findings
    assert "Ship daily" in finding.message
    for fix in finding.mends:
        getattr(vault.librarian, fix.tool)(**fix.arguments)
    assert vault.read(DAY) == (
        "---\nmood: calm\n---\n## Decisions\n\n- Use SQLite\n  - Why: one file\n- Ship daily\n\n"
        "## Tasks\n\n- [x] Buy rope\n- [x] Buy tar\n\n## Weather\n\nRain all day.\n"
    ).replace("\n", newline)
    assert vault.librarian.review().findings == []


def test_merging_a_conflict_copy_keeps_its_lists_and_paragraphs_apart(vault):
    vault.write(DAY, "## Notes\n\n* Rope\n\n## Weather\n\nRain.\n")
    vault.write(
        "daily/2027-01-05 (Conflicted copy phone 202701051200).md",
        "## Notes\n\n- Tar\n- Pitch\n\nCalled Ana.\n\nCalled Bo.\n\n## Weather\n\nThen sun.\n",
    )
    (finding,) = vault.librarian.review().findings
    for fix in finding.mends:
        getattr(vault.librarian, fix.tool)(**fix.arguments)
    assert vault.read(DAY) == (
        "## Notes\n\n* Rope\n* Tar\n* Pitch\n\nCalled Ana.\n\nCalled Bo.\n\n"
        "## Weather\n\nRain.\n\nThen sun.\n"
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("- A\n  ```\n  x\n  ```\n", "- A\n  ```\n  x\n  ```\n  ```\n  y\n  ```\n", None),
        ("- A\n  - x\n  - y\n", "- A\n  - x\n    - why\n  - y\n", None),
        ("- A\n", "- A\n\n  A paragraph.\n", None),
        ("- A\n  - x\n  - y\n", "- A\n  - y\n  - x\n  - z\n", "- A\n  - x\n  - y\n  - z\n"),
        (
            "- A\n  ```\n  x\n  ```\n",
            "- A\n  ```\n  y\n  ```\n",
            "- A\n  ```\n  x\n  ```\n  ```\n  y\n  ```\n",
        ),
        ("## Log\n\n- A\n", "## Log\n\n- A\n- B\n\n## Call Ana at six\n", None),
        ("## Log\n\n- A\n", "## Log\n\n- A\n\n## Trip\n\n## Day one\n\n- B\n", None),
    ],
)
def test_merging_a_conflict_copy_loses_no_text(vault, ours, theirs, merged):
    vault.write(DAY, ours)
    vault.write("daily/2027-01-05 (Conflicted copy phone 202701051200).md", theirs)
    (finding,) = vault.librarian.review().findings
    for fix in finding.mends:
        getattr(vault.librarian, fix.tool)(**fix.arguments)
    assert vault.read(DAY) == (merged or theirs)


def test_a_day_that_a_sync_brought_back_from_the_archive_is_merged_into_it(vault):
    vault.write("daily/archive/2027/2027-01-05.md", "- [x] Buy rope\n")
    vault.write(DAY, "- [ ] Buy rope\n- From the phone\n")
    (finding,) = vault.librarian.review().findings
    for fix in finding.mends:
        getattr(vault.librarian, fix.tool)(**fix.arguments)
    assert vault.read("daily/archive/2027/2027-01-05.md") == "- [x] Buy rope\n- From the phone\n"


def test_a_formatter_changes_no_open_task_and_no_standing_decision(vault):
    def reformatted(text):
        """What a Markdown formatter does to blank lines, emphasis, nested lists and tables."""
        text = re.sub(r"(?m)^(#+ .*|---|.*:)\n(?=[#-] )", r"\1\n\n", text).replace("*", "_")
        text = re.sub(r"(?m)^\|.*", lambda row: row[0].replace(" |", "    |"), text)
        return re.sub(r"\n{3,}", "\n\n", text.replace("| --- ", "| ------ "))

    def state(librarian):
        decisions = librarian.search(kind="decision", limit=50).results
        return str(librarian.tasks()).replace("*", "_"), str(decisions).count("superseded")

    vault.librarian.save_project("shop", "Sells *rare* seeds")
    vault.write(DAY.replace("01-05", "01-01"), "- [ ] Buy *rope*\n- Decided on tar #project/shop\n")
    vault.librarian.remember("Use *SQLite*", "decision", "shop", why="one file")
    vault.librarian.remember("Use pitch", project="shop", supersedes="tar")
    vault.librarian.rotate()
    before = state(vault.librarian)
    for path, text in vault.snapshot().items():
        vault.write(path, reformatted(text.decode()))
    with Librarian(vault.root) as librarian:
        librarian.rotate()
        assert state(librarian) == before
    assert vault.read("projects/shop/decisions.md").count("SQLite") == 1
    assert "Held back" not in str(vault.snapshot())
