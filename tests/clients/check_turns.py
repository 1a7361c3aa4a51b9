"""Capture and recall in the real clients, with a model that calls no tool. Start it with run.py."""

import time

import pytest
from mock_api import MockApi
from real_clients import ClaudeCode, Codex, Copilot, Gemini, Opencode

from vault_librarian.clients.hooks.capture import waiting
from vault_librarian.conversations.importing import TRANSCRIPT_READERS

KINDS = [ClaudeCode, Codex, Gemini, Copilot, Opencode]
EACH = pytest.mark.parametrize("kind", KINDS)
RULE = "Invoice exports retry three times, since the ledger gateway bans a fourth attempt."
REPLY = "Understood: the limit is now set in exporter.toml."
SYMPTOM = "Why does the ledger gateway ban our invoice exports when they retry?"


@pytest.fixture
def api():
    with MockApi() as mock:
        mock.says = REPLY
        yield mock
        mock.shutdown()


@pytest.fixture
def repository(tmp_path):
    def made(name):
        (tmp_path / name / ".git").mkdir(parents=True, exist_ok=True)
        (tmp_path / name / ".git/HEAD").write_text("ref: refs/heads/main\n")
        return tmp_path / name

    return made


@pytest.fixture
def connect(vault, api, scratch_home):
    def connected(kind, *options):
        client = kind(scratch_home, api)
        client.prepare()
        vault.run("setup", client.name, *options)
        client.trust()
        return client

    return connected


def notes(vault):
    """The conversations' notes, once the process that a client left behind has saved them."""
    deadline = time.monotonic() + 30
    while waiting(vault.root) and time.monotonic() < deadline:
        time.sleep(0.05)
    return [file.read_text() for file in sorted(vault.root.glob("conversations/*/*.md"))]


@EACH
def test_what_is_said_reaches_the_next_conversation_in_its_repository(kind, connect, repository):
    first = connect(kind, "--capture")
    clients = [first if other is kind else connect(other) for other in KINDS]
    first.converse(repository("billing"), prompt=RULE)
    for client in sorted(clients, key=lambda one: one is first):  # the others keep none
        request = client.converse(repository("billing"))[0]
        assert request.count(RULE) == 1, client.name
        assert REPLY in request
    for client in clients:
        request = client.converse(repository("garden"), prompt=SYMPTOM)[0]
        assert "fourth attempt" not in request, client.name


@EACH
def test_a_prompt_recalls_an_older_conversation_once(kind, connect, repository, vault, monkeypatch):
    client, billing = connect(kind, "--capture"), repository("billing")
    client.converse(billing, prompt="A word on limits.")
    client.converse(billing, prompt=RULE, resume=True)
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T11:00:00+00:00")
    client.converse(billing, prompt="Rename the colour picker to palette.")
    client.converse(billing, prompt="Rename its icon too.", resume=True)  # so it is no mere aside
    assert "fourth attempt" not in client.converse(billing, prompt="go ahead")[0]
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T12:00:00+00:00")
    assert client.converse(billing, prompt=SYMPTOM)[0].count(RULE) == 1
    assert client.converse(billing, prompt=SYMPTOM, resume=True)[0].count(RULE) == 1
    assert "".join(notes(vault)).count("fourth attempt") == 1  # and what we add is not captured


@EACH
def test_a_note_has_each_turn_once_and_import_adds_nothing(kind, connect, repository, vault):
    client, billing = connect(kind, "--capture"), repository("billing")
    (billing / "limits.txt").write_text("Text of a file.")
    client.converse(billing, prompt=f"{RULE} <private>My salary.</private>")
    client.converse(billing, prompt="Compare @limits.txt with that.", resume=True)
    client.converse(billing, prompt="Compare @limits.txt with that.", resume=True)
    [note] = notes(vault)
    counts = [note.count(text) for text in (RULE, "Compare @limits.txt", REPLY)]
    assert counts == [1, 2, 3]
    assert not any(text in note for text in ("salary", "Text of a file", "Be brief", "hook_"))
    assert "fault" not in vault.run("doctor")
    if client.name in TRANSCRIPT_READERS:
        vault.run("import", client.name)
    assert notes(vault) == [note]


@pytest.mark.parametrize("kind", [Copilot, Opencode])
def test_only_the_final_reply_is_kept_and_nothing_of_a_sub_agent(
    kind, connect, repository, vault, api
):
    task = {
        "description": "Look",
        "prompt": "Words for a sub-agent.",
        "name": "one",
        "mode": "sync",
    }
    task |= {"agent_type": "general-purpose", "subagent_type": "general"}
    api.on_request = lambda: setattr(api, "says", f"Reply number {len(api.requests)}.")
    requests = connect(kind, "--capture").converse(
        repository("billing"), ("task", task), prompt=RULE
    )
    [note] = notes(vault)
    assert (len(requests), RULE in note, "Reply number 3." in note) == (3, True, True)
    assert not any(text in note for text in ("sub-agent", "Let me look", "number 2"))


def test_opencodes_summary_is_kept(connect, repository, vault, api):
    api.input_tokens = 500_000
    api.on_request = lambda: api.requests[1:] and setattr(api, "input_tokens", 10)
    connect(Opencode, "--capture").converse(repository("billing"), ("review", {}), prompt=RULE)
    [note] = notes(vault)
    assert (note.count(RULE), note.count(REPLY), "Continue" in note) == (1, 2, False)


@EACH
def test_nothing_is_kept_without_consent(kind, connect, repository, vault):
    before = vault.snapshot()
    connect(kind).converse(repository("billing"), prompt=RULE)
    assert (notes(vault), vault.snapshot()) == ([], before)


@EACH
def test_a_broken_vault_does_not_stop_the_turn(kind, connect, repository, vault):
    client = connect(kind, "--capture")
    vault.configure("budget: plenty")
    assert RULE in client.converse(repository("billing"), prompt=RULE)[0]
    assert len(waiting(vault.root)) == 2
    vault.configure()
    vault.run("doctor")
    assert RULE in notes(vault)[0]


def test_claude_codes_summary_is_kept(connect, repository, vault, api):
    client, billing = connect(ClaudeCode, "--capture"), repository("billing")
    client.converse(billing, prompt=RULE)
    api.says = "<analysis>Some musing.</analysis>\n<summary>Retries were capped.</summary>"
    client.converse(billing, prompt="/compact", resume=True)
    [note] = notes(vault)
    assert (note.count("Retries were capped."), note.count("musing")) == (1, 0)
    vault.run("import", client.name)
    assert notes(vault) == [note]


def test_an_ephemeral_conversation_is_not_kept(connect, repository, vault):
    arguments = ["exec", "--skip-git-repo-check", "--ephemeral", RULE]
    connect(Codex, "--capture").run(*arguments, cwd=repository("billing"))
    assert notes(vault) == []
