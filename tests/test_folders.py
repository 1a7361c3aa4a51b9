"""Folders that are replaced under a server, and folders of ours that cannot be written."""

import json
import os
import shutil
import subprocess
import sys
import time

import conftest
import pytest
from conftest import make_vault
from test_meaning import model, notes  # noqa: F401
from test_server import call

from vault_librarian import Librarian, SettingsError, user
from vault_librarian.index import watcher

PRIVATE = "---\nprivate: true\n---\napple"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs links and modes")


@pytest.fixture
def twins(tmp_path):
    """A vault in `above`, and a copy of it in `other`."""
    (tmp_path / "above").mkdir()
    vault = make_vault(tmp_path / "above/vault")
    vault.write("notes/A.md", "apple")
    shutil.copytree(tmp_path / "above", tmp_path / "other")
    return vault, tmp_path / "above", tmp_path / "other"


@pytest.mark.parametrize("is_portable", [False, True])
def test_a_watcher_follows_a_replaced_folder(twins, monkeypatch, is_portable):
    vault, above, other = twins
    if is_portable:
        monkeypatch.setattr(watcher, "InotifyEvents", watcher.WatchdogEvents)
    with Librarian(vault.root, watch=True) as watching:
        assert watching.search("apple").results
        above.rename(above.with_name("old"))
        other.rename(above)
        vault.write("notes/A.md", PRIVATE)
        assert not watching.search("apple").results


@pytest.mark.anyio
@pytest.mark.parametrize("was_link", [False, True])
async def test_a_server_follows_a_link_that_leads_elsewhere(twins, was_link):
    vault, above, other = twins
    if was_link:
        above.symlink_to(above.rename(above.with_name("first")))
    async with vault.client() as client:
        assert "A.md" in await call(client, "search", query="apple")
        above.rename(above.with_name("old"))
        above.symlink_to(other)
        assert "A.md" in await call(client, "search", query="apple")
        vault.write("notes/A.md", PRIVATE)
        assert "A.md" not in await call(client, "search", query="apple")


@pytest.mark.parametrize("place", ["", "vault", "vault/notes"])
def test_a_watcher_follows_a_mount(twins, place):
    vault, above, other = twins
    alone = ["unshare", "--map-root-user", "--mount"]  # so that no other process sees the mount
    if not shutil.which("unshare") or subprocess.run([*alone, "true"]).returncode:
        pytest.skip("cannot mount here")
    script = f"""
import pathlib, subprocess, time, vault_librarian
watching = vault_librarian.Librarian({str(vault.root)!r}, watch=True)
for _ in range(3):  # until the watcher is quiet, and is trusted
    time.sleep(0.05)
    watching.search("apple")
print(len(watching.search("apple").results))
subprocess.run(["mount", "--bind", {str(other / place)!r}, {str(above / place)!r}], check=True)
print(len(watching.search("apple").results))
pathlib.Path({str(vault.root)!r}, "notes/A.md").write_text({PRIVATE!r})
print(len(watching.search("apple").results))
"""
    assert subprocess.check_output([*alone, sys.executable, "-c", script]).split() == [
        b"1",
        b"1",
        b"0",
    ]


def test_events_are_not_trusted_on_a_network_folder(tmp_path, monkeypatch):
    vault = make_vault(tmp_path / "my vault")
    vault.write("A.md", "apple")
    (mounts := tmp_path / "mounts").write_text(f"host:/share {tmp_path}/my\\040vault nfs4 rw 0 0\n")
    monkeypatch.setattr(watcher, "_MOUNTS", mounts)
    monkeypatch.setattr(watcher.InotifyEvents, "drain", lambda self: [])
    with Librarian(vault.root, watch=True) as watching:
        assert watching.search("apple").results
        vault.write("A.md", PRIVATE)
        assert not watching.search("apple").results


@pytest.fixture(params=["a file", "uncreatable", "read-only", "read-only files", "empty"])
def unwritable(request, vault, monkeypatch):
    """The cache and the state folder cannot be written, in one way or another."""
    vault.write("daily/2026-12-28.md", "## Discoveries\n\n- Backups take nine minutes\n")
    vault.write("A.md", "apple")
    user.folder("config").mkdir(parents=True, exist_ok=True)
    vault.run("summarize")
    vault.run("rotate")
    if os.geteuid() == 0 and request.param != "a file":
        if not shutil.which("setpriv"):
            pytest.skip("modes do not bind root")
        bound = [shutil.which("setpriv"), "--bounding-set=-dac_override", *conftest.COMMAND]
        monkeypatch.setattr(conftest, "COMMAND", bound)
    for folder in (user.folder("cache"), user.folder("state")):
        if "read-only" not in request.param:
            shutil.rmtree(folder)
        if request.param == "a file":
            folder.touch()
        elif request.param == "empty":
            folder.mkdir(0o500)
        elif request.param != "uncreatable":
            for path in [*folder.glob("*.*"), *[folder] * (request.param == "read-only")]:
                path.chmod(0o500)
    folder.parent.chmod(0o500)
    yield
    for path in (folder.parent, *folder.parent.iterdir()):
        path.chmod(0o700)


@pytest.mark.anyio
@pytest.mark.usefixtures("unwritable")
async def test_everything_works_without_our_folders(vault):
    vault.write("A.md", PRIVATE)
    assert "A.md" not in vault.run("search", "apple")
    vault.run("remember", "Fit the gauge", "--kind", "task")
    for command in ("context", "index --rebuild", "rotate", "review", "summarize", "undo"):
        assert vault.run(*command.split())
    event = json.dumps({"session_id": "1"})
    assert "Backups" in vault.run("hook", "claude-code", "--of", 2, input=event)
    async with vault.client() as client:
        await call(client, "summarize_week")
        vault.write("daily/2026-12-28.md", "## Discoveries\n\n- Backups take an hour\n")
        assert "held back" in await call(client, "summarize_week", summary="It was nine minutes.")
        assert "an hour" in await call(client, "search", query="backups")


def test_a_folder_that_stood_there_for_a_while_is_not_served(twins):
    vault, above, other = twins
    vault.write("notes/A.md", PRIVATE)
    with Librarian(vault.root, watch=True) as watching:
        assert not watching.search("apple").results
        away = above.rename(above.with_name("away"))
        other.rename(above)
        assert "A.md" in vault.run("search", "apple")
        above.rename(other)
        away.rename(above)
        assert not watching.search("apple").results


@pytest.mark.usefixtures("model", "unwritable")
def test_vectors_are_kept_in_memory(vault, request):
    user.config_file().write_text(f"[embeddings]\nmodel = '{request.getfixturevalue('model')}'\n")
    vault.write("B.md", "pear")
    assert "embedded 100%" in vault.run("index")
    assert "cannot be written" in vault.run("doctor")


def settled(watching):
    """Read until the watcher has been quiet for long enough that the checks are skipped."""
    for _ in range(200):
        watching.search("apple")
        if watching.session._checked:
            return watching
        time.sleep(0.02)
    pytest.fail("it never settled")


def test_a_quiet_watcher_still_follows_each_source_of_settings(vault):
    vault.write("Shop/A.md", "apple")
    vault.write("Log/2027-01-05.md", "- pear\n")
    with Librarian(vault.root, watch=True) as watching:
        for excluded, count in (("Shop", 0), ("Shed", 1), ("Shop", 0)):
            settled(watching)
            vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": [excluded]}))
            assert len(watching.search("apple").results) == count
        assert "pear" not in settled(watching).load_context().text
        vault.write(".obsidian/daily-notes.json", '{"folder": "Log"}')
        assert "pear" in watching.load_context().text
        settled(watching)
        vault.configure("private_folders: [Log]")
        assert not watching.search("pear").results


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an event may come late")
def test_a_quiet_watcher_stops_when_a_private_folder_is_renamed(vault):
    vault.write("Life/Diary/A.md", "apple")
    vault.configure("private_folders: [Life/Diary]")
    with Librarian(vault.root, watch=True) as watching:
        settled(watching)
        (vault.root / "Life/Diary").rename(vault.root / "Life/Journal")
        for _ in range(3):
            with pytest.raises(SettingsError, match="private_folders"):
                watching.search("apple")
