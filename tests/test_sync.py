"""Two machines without git: the same notes give the same text, and a copying sync does no harm."""

import json
import os
import random
import re
import shutil
from collections import Counter
from contextlib import contextmanager

import pytest
from conftest import Vault, run

from vault_librarian import Librarian

DAY = "daily/2027-01-05.md"
LOG, COPY = "knowledge/Log.md", "knowledge/Log.sync-conflict-20270105-101500-ABCDEFG.md"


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


def merged_with(vault, ours, theirs):
    """The note once review's calls are made, the finding's message, and whether the copy stays."""
    vault.write(LOG, ours)
    vault.write(COPY, theirs)
    (finding,) = (x for x in vault.librarian.review().findings if x.kind == "sync conflict copy")
    for fix in finding.mends:
        getattr(vault.librarian, fix.tool)(**fix.arguments)
    return vault.read(LOG), finding.message, (vault.root / COPY).exists()


@pytest.mark.parametrize(
    "marked",  # < starts a line that only the note has, and > one that only the copy has
    [
        "# Log\n\n## 2027-01-01\n- Took 20mg\n>\n>## 2027-01-02\n>- Took 20mg\n",
        "## 1\n- Dose\n<\n<## 2\n<- Dose\n>\n>## 3\n>- Dose\n",
        "## Anna\n- [ ] Passport\n\n## Ben\n- [ ] Boots\n>- [ ] Passport\n",
        "## Anna\n### Bag\n- Hat\n## Ben\n### Bag\n- Map\n>- Hat\n",
        "- Dose\n>- Dose\n",
        "- Anna\n  - Hat\n- Ben\n>  - Hat\n",
        ">- Call\n>  - Bo\n- Call\n  - Ana\n",
        "---\nstatus: open\n>deadline: soon\n>count: 0\n---\nBody\n>More\n",
        ">Intro\nBody\n<Ours\n>Theirs\nEnd\n",
        "| A | B |\n| - | - |\n| 1 | 2 |\n<| 3 | 4 |\n>| 5 | 6 |\n\nEnd\n",
        "# Log\n\n## A\n\n- x\n>\n>#### Deep\n>\n>- y\n\n## B\n",
        "## A\n- x\n>- y\n<\n<### Ours\n<- z\n",
        "Mon:\n- Dose\n>- Walk\n<\n<Tue:\n<- Dose\n>\n>Wed:\n>- Dose\n",
        "<2027-01-02\n<Took 20mg\n<\n>2027-01-03\n>Took 20mg\n>\nEnd\n",
        "## A\n\n- x\n\n>## B\n>\n>- y\n>\n---\n[[2027-01-04]]\n",
        "## A\n\n>- [ ] x\n- [ ] y\n\n>## B\n>\n%% kanban:settings\n```\n{}\n```\n%%\n",
        "Text\n>\n>---\n>\n>```dataview\n>LIST\n>```\n",
        "<- [ ] Rent 📅 2027-01-01\n>- [ ] Rent 📅 2027-02-01\n",
        "># Log\n>\n## A\n- x\n",
        ">- All\n",
        "```\n <!-- librarian:begin a -->\n <!-- librarian:end a -->\n```\n>\n>More\n",
    ],
)
def test_a_conflict_copy_is_merged_place_by_place(vault, marked):
    ours, theirs, both = (
        re.sub("(?m)^[<>]", "", re.sub(f"(?m)^{other}.*\n", "", marked)) for other in "><§"
    )
    text, message, is_kept = merged_with(vault, ours, theirs)
    assert (text, is_kept) == (both, False)
    assert message.endswith("Merge, then delete.")


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("- A\n\t* x\n", "* A\n  - x\n  - y\n    - z\n", "- A\n\t* x\n\t* y\n\t  - z\n"),
        ("|A|B|\n|-|-|\n|1|2|\n", "| A | B |\n| --- | --- |\n| 1 | 2 |\n", None),
        ("- ~~Use tar~~ (too dear)\n", "- Use tar\n- \n", None),
        (
            "- [ ] Row\n",
            "- [x] Row ✅ 2027-01-05\n- [ ] Row\n",
            "- [x] Row ✅ 2027-01-05\n- [ ] Row\n",
        ),
        ("---\ntags: [a, b]\n---\n", "---\ntags: [c, a]\n---\n", "---\ntags: [a, b, c]\n---\n"),
    ],
)
def test_a_line_in_another_format_or_state_is_one_line(vault, ours, theirs, merged):
    text, _, is_kept = merged_with(vault, ours, theirs)
    assert (text, is_kept) == (merged or ours, False)


@pytest.mark.parametrize(
    ("ours", "theirs", "named"),
    [
        ("---\nstatus: open\n---\n", "---\nstatus: done\n---\n", "“status: done”"),
        ("---\na: 1\n---\n", "---\na: 1\nb: [\n---\n", "“b: [”"),
        ("---\na: 1\n---\n", "---\na: 1\n# Ask Bo\n---\n", "“# Ask Bo”"),
        ("# Log\n", "# Diary\n", "“# Diary”"),
        ("- [x] Row\n", "- [-] Row\n", "“- [-] Row”"),
        ("- Key ghp_" + "a1B2" * 9 + "\n", "- Key ghp_" + "c3D4" * 9 + "\n", "with a secret"),
    ],
)
@pytest.mark.parametrize("more", ["", "- More\n"])
def test_what_a_merge_leaves_out_is_named_and_not_deleted(vault, ours, theirs, named, more):
    text, message, is_kept = merged_with(vault, f"{ours}- Body\n", f"{theirs}- Body\n{more}")
    assert (text, is_kept) == (f"{ours}- Body\n{more}", True)
    assert named in re.split("leaves out|No merge can", message)[1]
    assert "ghp_" not in message


def test_no_merge_is_offered_that_an_open_fence_would_swallow(vault):
    text, message, is_kept = merged_with(vault, "A\n\n```\nx\n", "A\n\n## B\n- More\n")
    assert (text, is_kept) == ("A\n\n```\nx\n", True)
    assert "“- More”" in message


def test_a_region_that_code_encloses_is_never_quoted_from_a_copy(vault):
    region = (
        "<!-- librarian:begin summary -->\n- Zebra ([[Gone|Mon]])\n<!-- librarian:end summary -->"
    )
    text, message, is_kept = merged_with(vault, "A\n", f"A\n\n```\nx\n{region}\n```\n")
    assert is_kept
    assert "Zebra" not in text + message


def test_a_copys_region_gives_its_typed_lines_and_has_its_ticks_counted(vault):
    vault.write(DAY, "- [ ] Buy rope\n")
    vault.librarian.today()
    path = "daily/2027-01-06.md"
    text = vault.read(path)
    typed = re.sub(r"(- Buy rope.*\n)", r"\1  - The long one\n", text)
    copy = path.replace(".md", ".sync-conflict-20270106-101500-ABCDEFG.md")
    vault.write(copy, text.replace("- Buy rope", "- [x] Buy rope"))
    assert "1 line with a secret, or kept in a generated region" in vault.run("review")
    vault.write(copy, typed)
    (finding,) = vault.librarian.review().findings
    for fix in finding.mends:
        getattr(vault.librarian, fix.tool)(**fix.arguments)
    assert vault.read(path) == typed != text


def random_version(rng):
    """A note from so few words that they repeat, within a place and between places."""
    blocks = []
    for path in [(), ("## A",), ("## A", "### C"), ("## B",), ("## B", "### C")]:
        if path and (rng.random() < 0.3 or (path[1:] and path[0] not in blocks)):
            continue
        blocks += path[-1:]
        for shape in rng.sample(["list", "paragraph", "table", "code"], rng.randint(0, 3)):
            words = rng.choices("xyz", k=rng.randint(1, 3))
            lines = {
                "list": [f"- {word}" for word in words],
                "paragraph": [f"Said {word}." for word in words],
                "table": ["| H |\n| - |", *(f"| {word} |" for word in words)],
                "code": [f"```\n{words[0]}\n```"],
            }[shape]
            if shape == "list" and rng.random() < 0.5:
                lines += ["- Parent", *(f"  - {word}" for word in rng.choices("xyz", k=2))]
            blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def lines_by_place(text):
    path, counts = [], Counter()
    for line in re.findall(r"```\n.\n```|.+", text):
        if line.startswith("#"):
            path[line.count("#") - 2 :] = [line]
        counts[(*path, line)] += 1
    return counts


def test_a_merge_loses_no_line_and_doubles_none(vault):
    rng = random.Random(1)
    for _ in range(40):
        ours, theirs = random_version(rng), random_version(rng)
        text, message, is_kept = merged_with(vault, ours, theirs)
        assert not is_kept, (ours, theirs, message)
        assert lines_by_place(text) == lines_by_place(ours) | lines_by_place(theirs), (ours, theirs)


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


def test_a_merge_keeps_an_item_from_under_another_versions_intro(vault):
    ours, theirs = "## Decisions\nWe rejected:\n- Mongo\n", "## Decisions\n- Use Postgres\n"
    merged, *_ = merged_with(vault, ours, theirs)
    assert merged == "## Decisions\n- Use Postgres\n\nWe rejected:\n- Mongo\n"


def test_a_merge_rewrites_no_number(vault):
    _, message, stays = merged_with(vault, "---\nv: 1.1\n---\n", "---\nv: 1.10\nzip: 01234\n---\n")
    assert "“v: 1.10”, “zip: 01234”" in message
    assert stays
