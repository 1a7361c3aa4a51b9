"""With `git_commit`, each write is a commit of its own files."""

import subprocess
import sys

import pytest
from conftest import need_git, run


def git(vault, *arguments):
    need_git()
    words = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(words, cwd=vault.root, capture_output=True, encoding="utf-8").stdout


def last_commit(vault):
    return git(vault, "show", "--name-status", "--no-renames", "--format=%s").split()


@pytest.fixture
def repository(vault):
    run("init", vault.root, "--git")
    return vault


def test_a_write_is_one_commit_and_staged_work_stays_staged(repository):
    repository.write("Staged.md", "mine")
    git(repository, "add", "Staged.md")
    repository.write("Loose.md", "mine")
    receipt = repository.librarian.remember("Words")
    added = ["A", "daily/2027-01-06.md"]
    assert last_commit(repository) == ["librarian", "remember", f"({receipt.id})", *added]
    assert git(repository, "status", "--short") == "A  Staged.md\n?? Loose.md\n"


def test_moves_deletions_and_undos_are_commits(repository):
    repository.librarian.write_note("a/Old", "Text", create=True)
    repository.librarian.move_note("Old", "b/New")
    assert last_commit(repository)[3:] == ["D", "a/Old.md", "A", "b/New.md"]
    repository.librarian.move_note("New", ".trash/")
    assert last_commit(repository)[3:] == ["D", "b/New.md"]
    repository.librarian.undo()
    assert last_commit(repository)[3:] == ["A", "b/New.md"]
    assert git(repository, "status", "--short") == ""


def test_ignored_notes_and_hooks_are_left_alone(repository):
    repository.write(".git/info/exclude", "daily/\n")
    repository.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    (repository.root / ".git/hooks/pre-commit").chmod(0o755)
    assert "git" not in repository.librarian.remember("Words").message
    assert last_commit(repository)[:2] == ["librarian", "init"]
    repository.librarian.write_note("a/N", "Text", create=True)
    assert last_commit(repository)[3:] == ["A", "a/N.md"]


def test_a_write_during_a_merge_is_saved_and_stages_nothing(repository):
    repository.librarian.write_note("a/N", "Text", create=True)
    repository.write(".git/MERGE_HEAD", git(repository, "rev-parse", "HEAD"))
    assert "saved, but not committed" in repository.librarian.write_note("N", "More").message
    assert git(repository, "status", "--short") == " M a/N.md\n"


def test_no_signing_prompt_is_waited_for(repository, scratch_home):
    signer = scratch_home / "signer"
    signer.write_text(f"#!/bin/sh\ntouch '{signer}.ran'\nexit 1\n")
    signer.chmod(0o755)
    git(repository, "config", "commit.gpgSign", "true")
    git(repository, "config", "gpg.program", str(signer))
    assert "git" not in repository.librarian.remember("Words").message
    assert last_commit(repository)[1] == "remember"
    assert not (scratch_home / "signer.ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
def test_git_that_hangs_is_ended_and_leaves_no_lock(repository, monkeypatch):
    monkeypatch.setattr("vault_librarian.vault.git._TIMEOUT", 1)
    repository.write(".git/info/attributes", "daily/* filter=slow\n")
    git(repository, "config", "filter.slow.clean", "sleep 600")
    assert "saved, but not committed" in repository.librarian.remember("Words").message
    assert not list((repository.root / ".git").glob("*.lock"))


def test_a_vault_that_a_repository_tracks_gets_no_repository_of_its_own(vault):
    git(vault, "init", "..")
    git(vault, "add", "AGENTS.md")
    git(vault, "commit", "--message", "First")
    run("init", vault.root, "--git")
    vault.librarian.remember("Words")
    assert last_commit(vault)[3:] == ["A", "vault/daily/2027-01-06.md"]


def test_init_says_that_it_did_not_commit_the_notes_that_were_there(vault):
    vault.write("Diary.md", "Mine.\n")
    assert "not in git yet" in run("init", vault.root, "--git")
    assert "not in git yet" not in run("init", vault.root, "--git")
