"""`setup --url`: where the token goes, and that what it installs reaches the server."""

import json
import os
import subprocess
import sys

import pytest
from conftest import COMMAND, run
from hosting import hosted
from test_capture import holding
from test_workspace import project_of, remember_by_hand, roots

from vault_librarian import user
from vault_librarian.clients.known import CLIENTS
from vault_librarian.clients.registration import NAME, installed
from vault_librarian.clients.remote import Host
from vault_librarian.clients.setup import connect_hosted, disconnect
from vault_librarian.index.refresh import quietly
from vault_librarian.install.doctor import examine
from vault_librarian.server import tokens


@pytest.fixture
def server(vault, tmp_path, monkeypatch):
    """A server's URL and two of its tokens. The test goes on as another machine."""
    rights = {"laptop": False, "guest": True}
    made = [
        vault.run("token", "add", one, *["--read-only"] * rights[one]).strip() for one in rights
    ]
    with hosted() as port:
        (tmp_path / "laptop").mkdir()
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            monkeypatch.setenv(name, str(tmp_path / "laptop"))
        monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / "laptop/librarian"))
        yield f"http://127.0.0.1:{port}/mcp", *made


def test_every_client_is_connected_and_one_private_file_has_the_token(server, tmp_path):
    url, token, _ = server
    choices = {"read_only": False, "dry_run": False, "recall": True, "capture": None}
    for name in CLIENTS:
        assert token not in str(connect_hosted(Host(url, name), token, ask=bool, **choices))
        assert installed(name).vault == url
    assert installed("opencode").jobs == ("recall", "capture")
    [file] = holding(token, tmp_path / "laptop")
    assert file.parent == user.folder("state")
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0
    for name in CLIENTS:
        disconnect(name, dry_run=False)
    assert holding(token, tmp_path / "laptop") == holding(url, tmp_path / "laptop") == []


def test_a_piped_token_connects_and_a_write_has_the_workspaces_project(server, vault, tmp_path):
    url, token, _ = server
    said = run("setup", "cursor", "--url", url.removesuffix("/mcp"), input=f"\ufeff{token}\r\n")
    assert f"is now connected to {url}" in said
    assert "is already connected" in run("setup", "cursor", "--url", url)  # with the stored token
    (tmp_path / "tides/.git").mkdir(parents=True)
    entry = json.loads(CLIENTS["cursor"]().servers_file.read_text("utf-8"))["mcpServers"][NAME]
    remember_by_hand([entry["command"], *entry["args"]], roots((tmp_path / "tides").as_uri()))
    assert project_of(vault, "Noted") == "tides"
    assert f"ok    Vault: Hosted at {url}." in run("doctor")

    assert "Removed the token" in vault.run("setup", "cursor")
    assert holding(token, tmp_path / "laptop") == []


def test_a_refusal_or_a_dry_run_changes_nothing(server, vault, tmp_path):
    url, token, guest = server
    setup = ["setup", "codex", "--url", url]
    assert "wrong or revoked" in run(*setup, input="vl_wrong", fails=True)
    assert "token add" in run(*setup, fails=True)
    assert "not both" in vault.run(*setup, input=token, fails=True)
    assert "Nothing can be captured" in run(*setup, "--capture", input=guest, fails=True)
    assert "Would write the server" in run(*setup, "--dry-run", input=token)
    assert holding("", tmp_path / "laptop") == []


def test_doctor_names_a_revoked_token(server, scratch_home, monkeypatch):
    url, _, guest = server
    assert "The token is read-only." in run("setup", "gemini", "--url", url, input=guest)
    assert installed("gemini").is_read_only
    with monkeypatch.context() as on_the_server:
        on_the_server.setenv("LIBRARIAN_HOME", str(scratch_home / "librarian"))
        tokens.revoke("guest")
    assert f"Run `librarian setup gemini --url {url}`" in str(examine(None, quietly))


@pytest.mark.skipif(sys.platform == "win32", reason="a pseudo-terminal")
def test_a_typed_token_is_not_shown_and_consent_is_asked(server):
    import pty

    url, token, _ = server
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    command = [*COMMAND, "setup", "copilot", "--url", url]
    with subprocess.Popen(command, start_new_session=True, **streams):
        shown = b""
        for question, answer in {b"Token: ": token, b"[y/N]: ": "y", b"by hand": ""}.items():
            while question not in shown:
                shown += os.read(ours, 4096)
            os.write(ours, f"{answer}\n".encode())
    for end in (ours, theirs):
        os.close(end)
    assert token.encode() not in shown
    assert installed("copilot").jobs == ("recall", "capture")
