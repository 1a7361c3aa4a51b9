"""History and undo."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from conftest import TODAY, make_vault
from hypothesis import given, settings
from hypothesis import strategies as st
from test_edits import notes

from vault_librarian.errors import ConflictError, LibrarianError, NotFoundError

WRITES = [
    ("remember", {"text": "Use SQLite", "kind": "decision", "project": "all"}),
    ("remember", {"text": "Use Postgres", "supersedes": "SQLite"}),
    ("remember", {"text": "Water", "kind": "task"}),
    ("finish_task", {"task": "Water"}),
    ("write_note", {"note": "N", "text": "- [[New]]", "section": "Tasks"}),
    ("write_note", {"note": "New", "text": "[[N]]", "create": True}),
    ("edit_note", {"note": "N", "text": "", "section": "Title"}),
    ("edit_note", {"note": "N", "properties": {"status": "done"}}),
    ("move_note", {"note": "N", "to": "a/M"}),
    ("move_note", {"note": "New", "to": ".trash/"}),
    ("save_project", {"name": "Shop"}),
]


@settings(max_examples=settings().max_examples // 3)
@given(notes(), notes(), st.lists(st.sampled_from(WRITES), min_size=2, max_size=6))
def test_undoing_each_write_in_turn_restores_the_exact_bytes(tmp_path, note, day, writes):
    vault = make_vault(Path(tempfile.mkdtemp(dir=tmp_path)) / "vault")
    vault.write("N.md", note)
    vault.write(TODAY, day)
    states = []
    with vault.librarian as librarian:
        for name, arguments in writes:
            before = vault.snapshot()
            with suppress(LibrarianError):
                if getattr(librarian, name)(**arguments).id:
                    states.append(before)
        for before in reversed(states):
            librarian.undo()
            assert vault.snapshot() == before


@pytest.mark.parametrize(
    ("saved", "later", "expected"),
    [
        ("- a\n", "top\n- a\n- ours\n- b\n", "top\n- a\n- b\n"),
        ("- a\r\n- b", "- a\r\n- b\r\n- ours\r\n- c", "- a\r\n- b\r\n- c"),
        ("- a\n", "- a\r\n- ours\r\n", "- a\r\n"),
        ("- a\n", "- a\n- ours, reworded\n", None),
        ("- a\n", "- a\n- ours\n  - their child\n", None),
        ("- ours\n\nx\n", "- ours\n\nx\n", None),
    ],
)
def test_undo_keeps_later_edits_or_refuses(vault, saved, later, expected):
    vault.write("N.md", saved)
    receipt = vault.librarian.write_note("N", "- ours")
    vault.write("N.md", later)
    if expected is None:
        with pytest.raises(ConflictError, match="changed since"):
            vault.librarian.undo(receipt.id)
    else:
        vault.librarian.undo(receipt.id)
    assert vault.read("N.md") == (expected or later)


def test_removed_lines_come_back_in_their_place(vault):
    vault.write("N.md", "a\nb\ngone\nc\n")
    vault.librarian.edit_note("N", "", find="gone\n")
    vault.write("N.md", "new\na\nb\nc\nnewer\n")
    vault.librarian.undo()
    assert vault.read("N.md") == "new\na\nb\ngone\nc\nnewer\n"


def test_undoing_the_days_first_entry_keeps_the_note_for_the_second(vault):
    first = vault.librarian.remember("First")
    vault.librarian.remember("Second")
    vault.run("undo", first.id)
    assert "## Session Notes\n\n- Second\n" in vault.read(TODAY)
    assert "undone already" in vault.run("undo", first.id, fails=True)


def test_a_note_that_the_person_has_typed_in_is_not_removed(vault):
    vault.librarian.today()
    vault.write(TODAY, vault.read(TODAY) + "Mine\n")
    with pytest.raises(ConflictError):
        vault.librarian.undo()


def test_an_undo_can_be_undone(vault):
    vault.librarian.write_note("a/N", "Text", create=True)
    after = vault.snapshot()
    undo = vault.librarian.undo()
    assert not (vault.root / "a").exists()
    vault.librarian.undo(undo.id)
    assert vault.snapshot() == after


def test_links_written_since_a_move_follow_it_back(vault):
    vault.write("Old.md", "")
    vault.write("A.md", "See [[Old]]\n")
    vault.librarian.move_note("Old", "New")
    vault.write("A.md", "See [[New]], and again [[New|here]]\n")
    vault.librarian.stats()
    vault.write("B.md", "[[New]]")
    vault.librarian.undo()
    assert vault.read("A.md") == "See [[Old]], and again [[Old|here]]\n"
    assert vault.read("B.md") == "[[Old]]"


def test_history_follows_a_note_and_has_text_that_was_saved_over(vault):
    vault.write("N.md", "old\n")
    vault.librarian.edit_note("N", "ours", find="old")
    vault.librarian.move_note("N", "M")
    vault.write("M.md", "theirs\n")
    assert "N.md\n    - old\n    + ours" in vault.run("history", "M")


@pytest.mark.parametrize("path", ["Diary.md", "private/Diary.md"])
def test_history_forgets_a_note_that_turns_private(vault, path):
    vault.write("Diary.md", "")
    receipt = vault.librarian.write_note("Diary", "hidden words")
    (vault.root / "Diary.md").unlink()
    vault.write(path, "---\nprivate: true\n---\nhidden words\n")
    assert vault.librarian.history().writes == []
    with pytest.raises(ConflictError) as refusal:
        vault.librarian.undo(receipt.id)
    assert "Diary" not in str(refusal.value)


def test_history_is_as_small_as_the_change_and_is_kept_for_a_time(vault):
    vault.write(".librarian/history/2001-01-01.jsonl", "")
    vault.write("N.md", "".join(f"line {n}\n" for n in range(10_000)))
    vault.librarian.edit_note("N", "changed", find="line 5000")
    (today,) = (vault.root / ".librarian/history").iterdir()
    assert today.stat().st_size < 500
    with pytest.raises(NotFoundError, match="90 days"):
        vault.librarian.undo("00000000")


def test_damaged_lines_of_history_cost_no_others(vault):
    first = vault.librarian.remember("First")
    (today,) = (vault.root / ".librarian/history").iterdir()
    today.write_bytes(today.read_bytes() + b'7\n{}\n{"format":1,"id":"to')
    second = vault.librarian.remember("Second")
    assert [write.id for write in vault.librarian.history().writes] == [second.id, first.id]


def test_the_reply_shows_what_went_and_what_came_back(vault):
    key = "ghp_" + "a1B2" * 9
    vault.write("N.md", f"kept\nold {key}\n")
    vault.librarian.edit_note("N", "new", find=f"old {key}")
    _, removed, restored, _ = vault.run("undo").splitlines()
    assert (removed, restored[:10]) == ("    - new", "    + old ")
    assert key not in restored
    vault.librarian.move_note("N", "M")
    assert "\n    M.md -> N.md\n" in vault.run("undo")
    vault.librarian.remember("First of the day")
    assert vault.librarian.undo().message.splitlines()[1:] == ["    - - First of the day"]
    vault.librarian.write_note("N", "line\n" * 50)
    assert vault.librarian.undo().message.endswith("- line\n    and 30 more lines")


def test_the_reply_shows_no_copy_of_what_is_private_now(vault):
    day = "## Discoveries\n\n- The hidden words\n"
    vault.write("daily/2026-12-28.md", day)
    vault.librarian.summarize_week("2026-W53", "Prose on hidden things.")
    vault.write("daily/2026-12-28.md", f"---\nprivate: true\n---\n{day}")
    undone = vault.librarian.undo()
    assert "hidden" not in undone.message + vault.librarian.undo(undone.id).message
