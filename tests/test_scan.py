"""A command that reads looks at the files in a forked child. It must see what the library does."""

import os
import random
import re
import time
from contextlib import closing

import pytest
from conftest import make_vault, run

from vault_librarian.index import scan
from vault_librarian.index.database import Database, index_path

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="only a fork can scan ahead")


def test_a_command_sees_every_kind_of_change(vault):
    chance, notes = random.Random(3), {}
    for step in range(12):
        path = f"{chance.choice(['', 'a/', 'a/b/', 'c/'])}Note {chance.randrange(3)}.md"
        if step == 8:
            (vault.root / "a").rename(vault.root / "moved")
            notes = {old.replace("a/", "moved/"): is_shown for old, is_shown in notes.items()}
        elif path in notes and chance.random() < 0.5:
            (vault.root / path).unlink()
            del notes[path]
        else:
            notes[path] = chance.random() < 0.7
            vault.write(path, f"apple {step} " + ("#showing" if notes[path] else "#private"))
        listed = vault.run("list", "--limit", 50)
        assert listed.count(".md") == sum(notes.values())
        assert all(path in listed for path, is_shown in notes.items() if is_shown)


def test_a_command_follows_the_rules_that_a_scan_does_not_know(vault):
    def listed():
        return re.findall(r"(\w+)\.md", vault.run("search", "apple", "--sort", "oldest"))

    for path in "build/Built.md", "node_modules/Package.md", "diary/Secret.md":
        vault.write(path, "apple")
    vault.configure("private_folders: [diary]")
    assert listed() == listed() == ["Built"]
    vault.write("diary/Another.md", "apple")
    vault.write(".gitignore", "build/\n")
    assert listed() == []
    vault.write(".gitignore", "")
    assert listed() == ["Built"]
    vault.configure()
    assert sorted(listed()) == ["Another", "Built", "Secret"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", range(6))
def test_two_processes_find_the_changes_that_one_does(vault, monkeypatch, seed):
    chance, folders = random.Random(seed), ["", "a/", "a b/", "a.b/", "a/b/", "a0/", "é/", "é/z/"]
    paths = [f"{folder}{name}.md" for folder in folders for name in ("B", "a", "b0", "数")]
    for path in (before := chance.sample(paths, 20)):
        vault.write(path, "before")
    time.sleep(0.05)  # or the stamps would be too new to trust
    vault.run("index")
    for path in (changed := chance.sample(paths, 12)):
        is_gone = path in before and chance.random() < 0.5
        (vault.root / path).unlink() if is_gone else vault.write(path, "after all")
    for many in 1, 1000:
        monkeypatch.setattr(scan, "_MANY", many)
        started = scan.Scan(vault.root)
        with closing(Database(index_path(vault.root))) as db:
            assert started.touched(db) == set(changed)


def test_a_folder_that_is_no_vault_gets_no_index(scratch_home):
    assert "is not a vault" in run("context", "--vault", scratch_home, fails=True)
    assert not list(scratch_home.rglob("*.sqlite"))


def test_a_scan_of_another_vault_goes_unused(vault, tmp_path, monkeypatch):
    vault.write("A.md", "apple")
    vault.run("index")
    other = make_vault(tmp_path / "other")
    other.run("index")
    other.write("B.md", "apple")
    monkeypatch.setenv("LIBRARIAN_VAULT", str(vault.root))
    found = run("search", "apple", f"--vault={other.root}")
    assert ("A.md" in found, "B.md" in found) == (False, True)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_read_goes_on_if_the_child_dies(vault, monkeypatch):
    assert not vault.librarian.search("apple").results
    vault.write("A.md", "apple")
    monkeypatch.setattr(scan, "_compare", lambda *arguments: os._exit(1))
    vault.librarian.session.scan = scan.Scan(vault.root)
    assert vault.librarian.search("apple").results
