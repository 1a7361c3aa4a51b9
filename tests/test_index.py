"""The index is only a cache: fresh after any outside change, and rebuilt when it has to be."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from conftest import COMMAND, IS_WINE, make_vault
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_librarian import Librarian
from vault_librarian.generated.splicing import render_region
from vault_librarian.index import watcher
from vault_librarian.index.database import index_path


def found(librarian, word):
    return [hit.path for hit in librarian.search(word).results]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows gives no time of change")
def test_an_edit_that_keeps_size_and_time_is_seen(vault):
    vault.write("A.md", "apple")
    stat = (vault.root / "A.md").stat()
    assert found(vault.librarian, "apple") == ["A.md"]
    vault.write("A.md", "mango")
    os.utime(vault.root / "A.md", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert (found(vault.librarian, "apple"), found(vault.librarian, "mango")) == ([], ["A.md"])


@pytest.mark.skipif(IS_WINE, reason="Wine reports no change in a folder older than the watch")
@pytest.mark.parametrize("is_portable", [False, True])
def test_a_watching_librarian_sees_edits_moves_and_deletions(vault, monkeypatch, is_portable):
    if is_portable:
        monkeypatch.setattr(watcher, "InotifyEvents", watcher.WatchdogEvents)

    def eventually(expected):
        for _ in range(200):
            if found(watching, "apple") == expected:
                return True
            time.sleep(0.01)
        return False

    with Librarian(vault.root, watch=True) as watching:
        assert eventually([])
        vault.write("new/deep/A.md", "apple")
        assert eventually(["new/deep/A.md"])
        (vault.root / "new").rename(vault.root / "moved")
        assert eventually(["moved/deep/A.md"])
        vault.write("moved/deep/A.md", "pear")
        assert eventually([])
        vault.write("moved/deep/A.md", "apple")
        assert eventually(["moved/deep/A.md"])
        (vault.root / "moved").rename(vault.root / "private")
        assert eventually([])


def test_the_portable_watcher_loses_no_event_that_comes_while_it_is_read(tmp_path):
    names, seen = {f"{number}.md" for number in range(3000)}, set()
    with closing(watcher.WatchdogEvents(tmp_path)) as events:
        for name in names:
            (tmp_path / name).touch()
            seen.update(events.drain())
        for _ in range(1000):
            seen.update(events.drain())
            if seen >= names:
                break
            time.sleep(0.01)
    assert seen == names


@pytest.mark.parametrize("harm", ["delete", "garbage", "truncate", "middle"])
def test_a_damaged_index_is_rebuilt(vault, harm):
    vault.write("A.md", "apple [[B]]")
    vault.run("index")
    path = index_path(vault.root)
    content = path.read_bytes()
    if harm == "delete":
        shutil.rmtree(path.parent)
    else:
        half = len(content) // 2
        harmed = {
            "garbage": b"nonsense" * 999,
            "truncate": content[:half],
            "middle": content[:20000] + bytes(len(content)),
        }
        path.write_bytes(harmed[harm])
    assert "A.md" in vault.run("search", "apple")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows deletes no open file")
def test_an_index_deleted_under_a_running_process_is_rebuilt(vault):
    vault.write("A.md", "apple")
    assert found(vault.librarian, "apple") == ["A.md"]
    shutil.rmtree(index_path(vault.root).parent)
    assert found(vault.librarian, "apple") == ["A.md"]
    assert index_path(vault.root).exists()


def test_processes_that_start_together_share_one_index(vault):
    for n in range(400):
        vault.write(f"n/{n}.md", f"- note {n} [[{n + 1}]]")
    command = [*COMMAND, "stats", "--vault", vault.root]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    (output,) = {process.communicate()[0] for process in processes}
    assert "400 links (1 unresolved)" in output


def test_many_notes_that_change_at_once_are_found_by_their_new_words_alone(vault):
    def write(second):
        for n in range(650):  # enough for other processes to help
            vault.write(f"n/{n}.md", f"kept{n}\n\n{second}{n}\n\n" + "extra\n" * (second == "old"))

    write("old")
    assert found(vault.librarian, "old649") == ["n/649.md"]
    write("new")
    (vault.root / "n/7.md").unlink()
    for word, paths in {"kept8": 1, "new8": 1, "new649": 1, "old8": 0, "kept7": 0}.items():
        assert len(found(vault.librarian, word)) == paths
    assert not found(vault.librarian, "extra")


def test_readers_do_not_hold_up_a_writer_once_the_index_is_built(vault):
    vault.run("index")
    with closing(sqlite3.connect(index_path(vault.root))) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)


PATHS = [
    "A.md",
    "x/A.md",
    "private/A.md",
    "projects/p/A.md",
    "projects/p/context.md",
    "daily/2027-01-04.md",
    "private/2027-01-04.md",
    "weekly/2027-W01-summary.md",
]
TEXTS = [
    None,
    "- apple [[A]]\n- [ ] task [[x/A]]\n",
    "- Decided on apple [[context]] #tag\n",
    "---\nprivate: true\n---\napple",
    render_region("summary", "- apple pie ([[2027-01-04|Mon]])\n- apple tart ([[A|Tue]])"),
]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(PATHS), st.sampled_from(TEXTS)), max_size=12))
def test_an_incremental_index_equals_a_rebuilt_one(tmp_path_factory, steps):
    def knowledge(index):
        return [(one[1:], index.entries_in(one.path)) for one in index.files()]

    def answers():
        hits = sorted((hit.path, hit.line) for hit in librarian.search("apple", limit=99).results)
        return librarian.graph(), librarian.session.read(knowledge), len(hits), librarian.tasks()

    vault = make_vault(tmp_path_factory.mktemp("index") / "vault")
    with Librarian(vault.root, watch=sys.platform == "linux") as librarian:
        for path, text in steps:
            if text is None:
                (vault.root / path).unlink(missing_ok=True)
            else:
                vault.write(path, text)
            librarian.search("apple")
        incremental = answers()
        librarian.session.rebuild()
        assert answers() == incremental
