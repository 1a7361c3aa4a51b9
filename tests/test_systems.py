"""What only Windows or macOS does. macOS's refusals are played by stand-ins."""

import errno
import os
import plistlib
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import make_vault, run

from vault_librarian import system, user
from vault_librarian.errors import LibrarianError, StorageError
from vault_librarian.install import schedule
from vault_librarian.install.schedulers import Launchd, TaskScheduler
from vault_librarian.vault import disk

windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows does this")

DAY, SUMMARY = "## Discoveries\n\n- Backups take nine minutes\n", "weekly/2026-W53-summary.md"
WRITER = """import sys
from vault_librarian import Librarian
with Librarian(sys.argv[1]) as librarian:
    for n in range(4):
        librarian.remember(f"Fact {sys.argv[2]}{n}", kind="decision", project="shop")
        assert f"Fact {sys.argv[2]}{n}" in librarian.load_context().text
"""


@pytest.fixture
def accented(tmp_path):
    made = make_vault(tmp_path / "Zoë's R&D notes")
    made.write("daily/2026-12-28.md", DAY)
    with made.librarian:
        yield made


def test_eight_writers_that_also_read_lose_and_double_nothing(vault):
    vault.librarian.save_project("shop")
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, vault.root, x]) for x in "abcdefgh"]
    assert [one.wait() for one in writers] == [0] * 8
    facts = [f"Fact {name}{n}" for name in "abcdefgh" for n in range(4)]
    for path in ("daily/2027-01-06.md", "projects/shop/decisions.md"):
        assert {vault.read(path).count(fact) for fact in facts} == {1}, path


def test_a_command_runs_with_no_standard_streams(accented):
    code = """import sys; sys.stdin = sys.stdout = sys.stderr = None
from vault_librarian.cli import main; main()"""
    for words in (["schedule", "rotate"], ["stats"]):
        subprocess.run([sys.executable, "-c", code, *words, "--vault", accented.root], check=True)
    assert "nine minutes" in accented.read(SUMMARY)


@windows
def test_the_scheduled_task_rotates_under_pythonw_and_reports_a_failure(accented):
    task = ElementTree.fromstring(*TaskScheduler(accented.root).files().values())
    program, arguments = task.findtext(".//{*}Command"), task.findtext(".//{*}Arguments")
    assert program.endswith('pythonw.exe"')
    bare = {name: os.environ[name] for name in ("SYSTEMROOT", "USERPROFILE", "LIBRARIAN_NOW")}

    def fire():
        """As Task Scheduler does: one command line, with no console and no handles."""
        line, detached = f"{program} {arguments}", subprocess.DETACHED_PROCESS
        return subprocess.run(line, env=bare, creationflags=detached).returncode

    assert fire() == 0
    assert "nine minutes" in accented.read(SUMMARY)
    assert schedule.status(accented.root).last_run.is_ok
    accented.configure("days: many")
    assert fire() == 1
    assert "days" in schedule.status(accented.root).problem


def test_removing_a_schedule_passes_over_other_systems_schedulers(vault, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert schedule.remove(vault.root) == "Nothing was scheduled."


def hold_briefly(path):
    """Keep a file open for a moment, as a virus scanner or a sync tool does."""
    threading.Timer(0.3, path.open("rb").close).start()


@windows
def test_a_write_waits_for_a_program_that_is_reading_the_file(vault, tmp_path):
    vault.write("N.md", "- old\n")
    hold_briefly(vault.root / "N.md")
    vault.librarian.write_note("N", "- new")
    hold_briefly(vault.root / "N.md")
    vault.librarian.move_note("N", "M")
    assert vault.read("M.md") == "- old\n- new\n"

    store = user.Store(tmp_path / "tokens.json")
    store.write({"old": 1})
    hold_briefly(store.path)
    store.write({"new": 1})
    assert store.read() == {"new": 1}


@windows
def test_a_note_that_stays_open_is_named_as_the_cause_and_nothing_changes(vault, monkeypatch):
    monkeypatch.setattr(disk, "SAVE_SECONDS", 0.05)
    vault.write("A.md", "[[Old]]\n")
    vault.write("Old.md", "")
    before = vault.snapshot()
    with (vault.root / "Old.md").open(), pytest.raises(StorageError, match="hold the file open"):
        vault.librarian.move_note("Old", "New")
    assert vault.snapshot() == before


@pytest.mark.parametrize(
    ("code", "remedy"), [(errno.EPERM, "Full Disk Access"), (errno.EDEADLK, "Keep Downloaded")]
)
def test_a_refusal_by_macos_is_reported_with_its_remedy(vault, monkeypatch, code, remedy):
    def refuse(path):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(system, "sys", type("Mac", (), {**vars(sys), "platform": "darwin"}))
    monkeypatch.setattr(Path, "read_bytes", refuse)
    with pytest.raises(LibrarianError, match=remedy) as refusal:
        vault.context()
    assert "UTF-8" not in str(refusal.value)


def test_the_launchd_job_may_download_notes_and_warns_of_guarded_folders(vault, scratch_home):
    shown = run("schedule", "install", "--scheduler=launchd", "--dry-run", "--vault", vault.root)
    assert plistlib.loads(shown.partition("\n")[2].encode())["MaterializeDatalessFiles"] is True
    assert "schedule status" in Launchd(scratch_home.resolve() / "Documents/Notes").caution()
    assert Launchd(scratch_home.resolve() / "Notes").caution() is None


def test_folders_in_another_letter_case_are_written_to_as_they_are_spelt(vault):
    for folder in ("Daily", "Knowledge", "Projects"):
        (vault.root / folder).mkdir()
    librarian, before = vault.librarian, vault.snapshot()
    receipts = [
        librarian.save_project("shop"),
        librarian.remember("Ship on Fridays", kind="decision", project="shop"),
        librarian.remember("Pack on Thursdays", kind="decision", project="shop"),
        librarian.write_note("Boxes", "Large", create=True),
        librarian.write_note("knowledge/boxes", "Small"),
    ]
    assert {path for one in receipts for path in one.paths} <= vault.snapshot().keys()
    assert vault.context().count("Ship on Fridays") == 1
    for _ in receipts:
        librarian.undo()
    assert vault.snapshot() == before


def test_a_purge_wipes_an_index_that_a_server_has_open(vault):
    vault.librarian.remember("The zebra is called Quagga")
    vault.librarian.remember("The horse is called Dobbin")
    assert vault.librarian.search("quagga").results
    vault.run("forget", "called Quagga", "--purge")

    cache = [file.read_bytes() for file in user.folder("cache").glob("*.sqlite*")]
    assert b"quagga" not in b"".join(cache).lower()
    assert not vault.librarian.search("quagga").results
    assert vault.librarian.search("dobbin").results
