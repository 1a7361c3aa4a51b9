"""The one writer, against other writers, crashes, editors, failing disks and forbidden places."""

import os
import subprocess
import sys
import threading
from itertools import count

import anyio
import pytest

from vault_librarian.errors import InputError, LibrarianError, RefusedError, StorageError
from vault_librarian.vault import disk

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs file leases")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, links and limits")

OPEN = "import os, sys; from vault_librarian import Librarian; librarian = Librarian(sys.argv[1])\n"
DIE_AT_STEP = """
steps = int(sys.argv[2])
def die(event, arguments):
    global steps
    is_step = event in ("os.rename", "os.link", "os.remove", "os.mkdir", "open")
    if is_step and str(arguments[0]).startswith(sys.argv[1]):
        if event != "open" or arguments[2] & (os.O_WRONLY | os.O_RDWR):
            steps -= 1
            if steps < 0:
                os._exit(9)
sys.addaudithook(die)
"""


def python(vault, code, *arguments, **options):
    words = [sys.executable, "-c", OPEN + code, str(vault.root), *map(str, arguments)]
    return subprocess.Popen(words, text=True, **options)


def just_before_our_rename(monkeypatch, act):
    rename = os.replace

    def replace(source, target):
        monkeypatch.setattr(os, "replace", rename)
        act()
        rename(source, target)

    monkeypatch.setattr(os, "replace", replace)


def test_processes_lose_none_of_each_others_writes(vault):
    vault.write("Log.md", "")
    code = "for n in range(100): librarian.write_note('Log', f'- {sys.argv[2]} {n}')"
    assert [one.wait() for one in [python(vault, code, name) for name in "abcd"]] == [0] * 4
    expected = [f"- {name} {n}" for name in "abcd" for n in range(100)]
    assert sorted(vault.read("Log.md").splitlines()) == sorted(expected)


@pytest.mark.anyio
async def test_parallel_calls_in_one_connection_are_all_kept(vault):
    async with vault.client() as client, anyio.create_task_group() as calls:
        for n in range(5):
            calls.start_soon(client.call_tool, "remember", {"text": f"Fact {n}"})
    assert vault.read("daily/2027-01-06.md").count("- Fact") == 5


def test_a_move_that_dies_at_any_step_is_whole_or_gone_after_the_next_command(vault):
    vault.write("A.md", "[[Old]]\n")
    vault.write("Old.md", "[[Old#Top]]\n")
    before = vault.snapshot()
    code = f"{DIE_AT_STEP}librarian.move_note('Old', 'new/New')"
    for step in count(3):  # the first steps take the lock
        has_died = python(vault, code, step).wait() == 9
        assert vault.read("A.md") in ("[[Old]]\n", "[[New]]\n")
        vault.librarian.stats()
        if vault.snapshot() != before:
            break
        assert has_died
        assert not (vault.root / "new").exists()
    assert step > 10
    after = {"A.md": b"[[New]]\n", "new/New.md": b"[[New#Top]]\n"}
    assert vault.snapshot() == {"AGENTS.md": before["AGENTS.md"], **after}


def test_recovery_keeps_what_the_person_typed_after_the_crash(vault):
    vault.write("A.md", "[[Old]]\n")
    vault.librarian.write_note("a/Old", "Text", create=True)
    code = "os.link = os.rename = lambda *paths: os._exit(9)\nlibrarian.move_note('Old', 'New')"
    python(vault, code).wait()
    vault.write("A.md", vault.read("A.md") + "typed\n")
    assert "New" in vault.read("A.md")
    vault.librarian.stats()
    assert vault.read("A.md") == "[[Old]]\ntyped\n"


@posix
@pytest.mark.parametrize("full", ["note", "history"])
def test_a_disk_that_takes_no_more_gives_an_error_and_no_damage(vault, full):
    vault.write("N.md", "old\n" * (2000 if full == "note" else 1))
    vault.write("Other.md", "")
    kept = vault.librarian.write_note("Other", "x" * 5000)
    before = vault.snapshot()
    code = """import resource
from vault_librarian.vault import writer
resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))
vault = librarian.session.vault()
writer.write(vault, "append", lambda draft: draft.edit("N.md", lambda text: text + "y" * 900))"""
    _, error = python(vault, code, stderr=subprocess.PIPE).communicate()
    assert "StorageError: Nothing was written. File too large." in error
    assert vault.snapshot() == before
    assert [write.id for write in vault.librarian.history().writes] == [kept.id]


@posix
def test_a_files_mode_is_kept_and_respected(vault):
    vault.write("N.md", "old\n")
    (vault.root / "N.md").chmod(0o640)
    vault.librarian.write_note("N", "new")
    assert (vault.root / "N.md").stat().st_mode & 0o777 == 0o640
    (vault.root / "N.md").chmod(0o444)
    assert "N.md is read-only" in vault.run("append", "N", "newer", fails=True)
    assert vault.read("N.md") == "old\n\nnew\n"


@posix
def test_a_save_between_our_check_and_our_rename_is_kept(vault, monkeypatch):
    vault.write("N.md", "- old\n")
    just_before_our_rename(monkeypatch, lambda: vault.write("N.md", "- old\n- theirs\n"))
    vault.librarian.write_note("N", "- ours")
    assert vault.read("N.md") == "- old\n- theirs\n- ours\n"


@linux
def test_a_save_that_began_before_our_rename_and_ends_after_it_is_kept(vault, monkeypatch):
    def begin_saving():
        file = os.open(vault.root / "N.md", os.O_WRONLY | os.O_TRUNC)
        os.write(file, b"- old\n")
        threading.Timer(0.1, lambda: (os.write(file, b"- theirs\n"), os.close(file))).start()

    vault.write("N.md", "- old\n")
    just_before_our_rename(monkeypatch, begin_saving)
    vault.librarian.write_note("N", "- ours")
    assert vault.read("N.md") == "- old\n- theirs\n- ours\n"


@linux
def test_a_note_that_a_program_holds_open_is_not_taken_from_under_it(vault, monkeypatch):
    monkeypatch.setattr(disk, "SAVE_SECONDS", 0.01)
    with open(vault.root / "N.md", "a") as log:
        with pytest.raises(StorageError, match="holds the note open"):
            vault.librarian.write_note("N", "ours")
        log.write("theirs\n")
    assert vault.read("N.md") == "theirs\n"


@pytest.mark.parametrize(
    "path",
    [
        *("../out", "/tmp/out", "a/../../out", ".obsidian/x", "a/.hidden", ".trash/x", "a//b"),
        *("private/x", "a/PRIVATE/x", "diary/x", "Books/x", "templates/daily", "Templates/x"),
        *("a/b:c", "a/b#c", "a/[b]", "a/b|c", "a/50%%", "a/CON", "a/nul.txt", "a./b", "a /b"),
        *("a/b\nc", "a/\ud800", "a/" + "x" * 300, "C:/x", "N.md/x"),
    ],
    ids=ascii,
)
def test_forbidden_places_and_names_are_refused(vault, path):
    vault.write("diary/kept.md", "")
    vault.write("N.md", "")
    vault.configure("private_folders: [diary]\nread_only_folders: [books]")
    before = vault.snapshot()
    with pytest.raises((RefusedError, InputError)):
        vault.librarian.write_note(path, "text", create=True)
    if path != ".trash/x":
        with pytest.raises((RefusedError, InputError)):
            vault.librarian.move_note("N", path)
    assert vault.snapshot() == before


@pytest.mark.parametrize("path", ["AGENTS.md", "templates/note.md", "private/Diary.md", "Shy.md"])
def test_rules_and_private_notes_cannot_be_changed(vault, path):
    vault.write("templates/note.md", "{{ text }}")
    vault.write("private/Diary.md", "hidden words")
    vault.write("Shy.md", "---\nprivate: true\n---\nhidden words")
    librarian, before = vault.librarian, vault.snapshot()
    for write in (
        lambda: librarian.write_note(path, "text"),
        lambda: librarian.edit_note(path, properties={"private": False}),
        lambda: librarian.move_note(path, "Elsewhere"),
        lambda: librarian.move_note(path, ".trash/"),
    ):
        with pytest.raises(LibrarianError) as refusal:
            write()
        assert not any(word in str(refusal.value) for word in ("hidden", "Diary", "Shy"))
    assert vault.snapshot() == before


@posix
def test_no_write_follows_a_symbolic_link(vault, scratch_home):
    (vault.root / "out").symlink_to(scratch_home)
    (vault.root / "Rules.md").symlink_to("AGENTS.md")
    with pytest.raises(RefusedError, match="symbolic link"):
        vault.librarian.write_note("out/x", "text", create=True)
    with pytest.raises(RefusedError, match="symbolic link"):
        vault.librarian.write_note("Rules", "text")
