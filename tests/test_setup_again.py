"""Running `setup` again, or after an upgrade, loses no turn and sends none to another vault."""

import json
import sys

import pytest
from conftest import run
from test_hosted import machine, notes, relay  # noqa: F401

from vault_librarian import user
from vault_librarian.clients.known import CLIENTS
from vault_librarian.clients.registration import NAME, installed
from vault_librarian.index.refresh import quietly
from vault_librarian.install.doctor import examine
from vault_librarian.server import tokens

SAID = "Invoices are numbered without gaps."


@pytest.fixture
def laptop(machine):  # noqa: F811
    setup(made := machine(), "--url", made.host.url, "--capture")
    return made


@pytest.fixture
def other(tmp_path):
    """A token for a second vault on the same server."""
    run("init", str(tmp_path / "other"))
    return tokens.add("other", str(tmp_path / "other"), read_only=False).token


def setup(laptop, *words, **options):
    with laptop.here():
        return run("setup", "claude-code", *words, **options)


def jobs(laptop):
    with laptop.here():
        return installed("claude-code").jobs


def test_consent_does_not_pass_to_another_vault_at_the_same_url(laptop, other, vault):
    same = tokens.add("again", str(vault.root), read_only=False).token
    setup(laptop, "--url", laptop.host.url, input=same)
    assert jobs(laptop) == ("recall", "capture")
    setup(laptop, "--url", laptop.host.url, input=other)
    assert jobs(laptop) == ("recall",)


def test_waiting_turns_do_not_reach_another_vault_at_the_same_url(laptop, other, tmp_path):
    tokens.revoke("laptop")
    assert laptop.turn(SAID) == 2
    url = ["--url", laptop.host.url]
    assert "2 turns unsent" in setup(laptop, *url, "--capture", input=other, fails=True)
    assert laptop.settle() == 2
    assert "Dropped 2 turns" in setup(laptop, *url, "--no-capture", input=other)
    assert laptop.settle() == 0
    assert not list(tmp_path.glob("other/conversations/*/*.md"))


def test_removing_sends_what_waits(laptop, vault):
    laptop.prompt(SAID)
    setup(laptop, "--remove")
    assert SAID in notes(vault)


def test_turns_outlast_removing_and_connecting_again(laptop, vault):
    tokens.revoke("laptop")
    laptop.turn(SAID)
    assert "Kept 2 unsaved turns" in setup(laptop, "--remove")
    token = tokens.add("again", str(vault.root), read_only=False).token
    setup(laptop, "--url", laptop.host.url, input=token)
    assert laptop.settle() == 0
    assert notes(vault).count(SAID) == 1


def test_with_no_vault_named_a_hosted_client_stays_hosted(laptop, tmp_path):
    with laptop.here():
        run("init", str(tmp_path / "default"))
    assert f"connected to {laptop.host.url}" in setup(laptop, "--no-capture")
    assert jobs(laptop) == ("recall",)


def test_doctor_says_that_a_server_drops_turns(laptop, vault):
    vault.configure("read_only_folders: [conversations]")
    with laptop.here():
        assert "fault Claude Code: Captured turns are dropped." in str(examine(None, quietly))


def test_repairing_the_hooks_does_not_start_sending_prompts(laptop):
    setup(laptop, "--no-capture", "--no-recall")
    (laptop.home / ".claude/settings.json").unlink()
    assert "--recall turns it on" in setup(laptop)
    assert jobs(laptop) == ()


def test_restrictions_hold_until_they_are_lifted(vault, tmp_path):
    def kept(*words):
        run("setup", "codex", *words)
        return installed("codex").is_read_only, installed("codex").jobs

    run("init", tmp_path / "default")
    assert kept("--read-only", "--no-recall") == kept() == (True, ())
    assert kept("--read-write", "--recall", "--dry-run") == kept() == (True, ())
    assert kept("--vault", vault.root) == (True, ())
    assert kept("--read-write") == kept() == (False, ())
    assert kept("--recall", "--read-only") == kept() == (True, ("recall",))
    run("setup", "codex", "--remove")
    assert kept() == (False, ("recall",))


def test_an_earlier_versions_client_stays_read_only_and_gains_recall(vault):
    vault.run("setup", "codex", "--read-only", "--no-recall")
    (user.folder("state") / "clients.json").unlink()
    assert "--read-write gives" in vault.run("setup", "codex")
    assert (installed("codex").is_read_only, installed("codex").jobs) == (True, ("recall",))


@pytest.mark.parametrize("words", [[], ["--read-only"]])
def test_only_the_users_own_restriction_outlasts_a_read_only_token(words, laptop, vault):
    for name, read_only, options in [("guest", True, words), ("owner", False, [])]:
        token = tokens.add(name, str(vault.root), read_only=read_only).token
        setup(laptop, "--url", laptop.host.url, *options, input=token)
    with laptop.here():
        assert installed("claude-code").is_read_only == bool(words)


def test_a_client_keeps_its_own_vault_while_that_is_one(vault, tmp_path):
    run("init", default := tmp_path / "default")
    vault.run("setup", "codex", "--capture")
    assert "It keeps its own vault" in run("setup", "codex")
    assert installed("codex").vault == vault.root
    (vault.root / "AGENTS.md").unlink()
    run("setup", "codex")
    assert (installed("codex").vault, installed("codex").jobs) == (default, ("recall",))


def test_an_earlier_versions_settings_are_no_fault(vault):
    vault.run("setup", "cursor")
    cursor = CLIENTS["cursor"]()
    (cursor.skills / NAME / "SKILL.md").write_text("An earlier wording.\n")
    servers = json.loads(cursor.servers_file.read_text("utf-8"))
    del servers["mcpServers"][NAME]["args"][-2:]  # --workspace
    cursor.servers_file.write_text(json.dumps(servers))
    if sys.platform != "win32":  # where the quotes of a command have moved
        hooks = cursor.hook.file.read_text("utf-8")
        cursor.hook.file.write_text(hooks.replace(" --vault ", ' \\"--vault\\" '), "utf-8")
    found = [one for one in examine(str(vault.root), quietly).findings if one.subject == "Cursor"]
    assert [one.state for one in found] == ["note", "ok"]
