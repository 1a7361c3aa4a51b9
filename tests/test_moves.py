"""Moves: every link opens the note that it did before."""

import json
import posixpath
import tempfile
from pathlib import Path

import pytest
from conftest import IS_WINE, make_vault
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_librarian.errors import ConflictError, RefusedError

PATHS = st.sampled_from(
    [f"{folder}{name}.md" for folder in ("", "a/", "b/", "a/c/") for name in ("N", "M", "My N")]
)


@st.composite
def link(draw, source):
    path = draw(PATHS)
    relative = "./" + posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    target = draw(st.sampled_from([path, path[:-3], posixpath.basename(path)[:-3], relative]))
    form = draw(st.sampled_from(["[[{}]]", "![[{}#H|label]]", "[x](<{}>)"]))
    return form.format(draw(st.sampled_from([target, target.lower()])))


@st.composite
def linked_notes(draw):
    paths = draw(st.lists(PATHS, min_size=2, max_size=6, unique=True))
    return {path: "\r\n".join(draw(st.lists(link(path), max_size=5))) for path in paths}


@settings(max_examples=settings().max_examples // 2)
@given(linked_notes(), PATHS)
def test_a_move_keeps_the_graph_and_undo_restores_the_bytes(tmp_path, notes, target):
    vault = make_vault(Path(tempfile.mkdtemp(dir=tmp_path)) / "vault")
    source = next(iter(notes))
    notes = {path: text for path, text in notes.items() if path != target or path == source}
    for path, text in notes.items():
        vault.write(path, text)
    with vault.librarian as librarian:
        before, edges = vault.snapshot(), librarian.graph().links
        receipt = librarian.move_note(source, target)
        now = {(edge.source, edge.line): edge.target for edge in librarian.graph().links}
        moved = {source: target}
        for edge in filter(lambda edge: edge.target, edges):
            at = moved.get(edge.source, edge.source), edge.line
            assert now[at] == moved.get(edge.target, edge.target)
        if receipt.id:
            librarian.undo()
        assert vault.snapshot() == before


def test_every_form_of_link_follows_and_code_does_not(vault):
    forms = (
        "---\nup: '[[{0}]]'\n---\n[[{1}#H|x]] ![[{1}]] [x]({2}.md)\n\n"
        "| a |\n| - |\n| [[{1}\\|x]] |\n\n`[[Old]]`\n```\n[[Old]]\n```\n"
    )
    vault.write("Old.md", "")
    vault.write("A.md", forms.format("Old", "old", "Old"))
    vault.write("B.canvas", json.dumps({"nodes": [{"file": "Old.md"}, {"text": "[[Old]]"}]}))
    assert "Updated links in 2 notes" in vault.run("move", "Old", "x/It's new")
    assert vault.read("A.md") == forms.format("It''s new", "It's new", "It's%20new")
    cards = [{"file": "x/It's new.md"}, {"text": "[[It's new]]"}]
    assert json.loads(vault.read("B.canvas")) == {"nodes": cards}


def test_a_link_that_the_new_name_would_capture_keeps_its_note(vault):
    for path, text in {"deep/Plan.md": "", "Draft.md": "", "A.md": "[[Plan]] [[Draft]]"}.items():
        vault.write(path, text)
    vault.librarian.move_note("Draft", "Plan")
    assert vault.read("A.md") == "[[deep/Plan]] [[Plan]]"


@pytest.mark.parametrize("keeper", ["AGENTS.md", "books/B.md", "templates/T.md"])
def test_a_move_that_would_break_a_protected_link_is_refused(vault, keeper):
    vault.configure("read_only_folders: [books]", "")
    vault.write("Old.md", "")
    vault.write("A.md", "[[Old]]")
    vault.write(keeper, vault.read("AGENTS.md") + "[[Old]]")
    before = vault.snapshot()
    with pytest.raises(RefusedError, match=keeper):
        vault.librarian.move_note("Old", "New")
    assert vault.snapshot() == before
    assert vault.librarian.move_note("Old", "archive/").paths == ("Old.md", "archive/Old.md")


def test_a_path_that_no_link_can_spell_is_refused(vault):
    for path, text in {"C# notes/x.md": "", "N.md": "", "b/N.md": "", "A.md": "[[N]]"}.items():
        vault.write(path, text)
    with pytest.raises(RefusedError, match=r"A\.md"):
        vault.librarian.move_note("N.md", "C# notes/")


def test_a_private_note_is_neither_rewritten_nor_named(vault):
    vault.write("Old.md", "")
    vault.write("private/Diary.md", "[[Old]]")
    assert "Diary" not in str(vault.librarian.move_note("Old", "New"))
    assert vault.read("private/Diary.md") == "[[Old]]"


def test_a_move_never_overwrites_but_may_change_letter_case(vault):
    vault.write("One.md", "1")
    vault.write("Two.md", "2")
    with pytest.raises(ConflictError):
        vault.librarian.move_note("One", "two")
    if IS_WINE:
        pytest.skip("Wine ignores a rename that changes only letter case")
    vault.librarian.move_note("One", "ONE")
    assert vault.snapshot()["ONE.md"] == b"1"


def test_delete_goes_to_the_trash_and_names_what_still_links(vault):
    vault.write("A.md", "[[N]]")
    for text in ("first", "second"):
        vault.write("Inbox/N.md", text)
        assert "still link to it: A.md" in vault.run("delete", "N")
    assert [vault.read(".trash/N.md"), vault.read(".trash/N 2.md")] == ["first", "second"]
    assert (vault.root / "Inbox").is_dir()
    vault.librarian.undo()
    assert vault.read("Inbox/N.md") == "second"


def test_a_renamed_project_keeps_its_entries(vault):
    vault.librarian.save_project("Shop")
    vault.librarian.remember("Ship it", "task", "Shop")
    vault.write("N.md", "---\nproject: Shop\ntags: [project/shop]\n---\n#project/shopping\n")
    before = vault.snapshot()
    vault.librarian.move_note("projects/Shop", "projects/Big Store")
    assert "Ship it #project/big-store" in str(vault.librarian.tasks("Big Store"))
    expected = "---\nproject: Big Store\ntags: [project/big-store]\n---\n#project/shopping\n"
    assert vault.read("N.md") == expected
    assert not (vault.root / "projects/Shop").exists()
    vault.librarian.undo()
    assert vault.snapshot() == before


def test_a_project_changes_its_letter_case_in_two_moves(vault):
    vault.librarian.save_project("shop")
    vault.librarian.remember("Ship it", "task", "shop")
    with pytest.raises(RefusedError, match=r"letter case.*another name first"):
        vault.librarian.move_note("projects/shop", "Shop")
    vault.librarian.move_note("projects/shop", "other")
    vault.librarian.move_note("projects/other", "Shop")
    assert [one.name for one in (vault.root / "projects").iterdir()] == ["Shop"]
    assert "Ship it" in str(vault.librarian.tasks("Shop"))


@pytest.mark.parametrize("name", ["Gamma", "gamma", "aardvark"])
def test_a_renamed_project_keeps_its_list_of_decisions(vault, name):
    vault.librarian.save_project("alpha")
    vault.librarian.remember("Use Redis", "decision", "alpha")
    vault.librarian.move_note("projects/alpha", name)
    assert "- Use Redis" in vault.read(f"projects/{name}/decisions.md")
