"""What the real clients send to a model. Start it with run.py: a plain `pytest` passes it by."""

import json
import subprocess

import pytest
from conftest import COMMAND, run
from hosting import Caller, fill, hosted
from mock_api import MockApi, text_of
from real_clients import (
    ClaudeCode,
    Codex,
    CodexWithDirectCalls,
    Copilot,
    Gemini,
    Inspector,
    Opencode,
)

from vault_librarian.server.tools import TOOLS, result_cap

RULE = "Answer in the fewest words that will do."
KINDS = [ClaudeCode, Codex, Gemini, Copilot, Opencode]
EACH = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture
def api():
    with MockApi() as mock:
        yield mock
        mock.shutdown()


@pytest.fixture
def work(tmp_path):
    (tmp_path / "my work").mkdir()
    return tmp_path / "my work"


@pytest.fixture
def connect(vault, api, scratch_home):
    vault.configure(body=f"{RULE}\n")
    fill(vault)

    def connected(kind):
        client = kind(scratch_home, api)
        client.prepare()
        vault.run("setup", client.name)
        client.trust()
        return client

    return connected


def assert_once(context, request):
    """Line by line, since the parts of a context arrive in any order."""
    assert [line for line in context.splitlines() if line not in request] == []
    assert request.count("Finding ") == context.count("Finding ")


@EACH
def test_the_first_request_holds_the_whole_context(kind, connect, vault, work):
    first = connect(kind).converse(work)[0]
    context = vault.librarian.load_context()
    print(f"{kind.name}: {context.tokens} tokens, {len(context.text)} characters")
    assert context.tokens > 7800
    assert_once(context.text, first)
    assert "kept in an Obsidian vault" in first or "vault-librarian/SKILL.md" in first


@EACH
def test_so_it_does_in_another_script_and_at_a_larger_budget(kind, connect, vault, work):
    vault.configure("budget: 20000")
    fill(vault, "队列在共享连接时更快 🙂 очередь быстрее")
    assert_once(vault.context(), connect(kind).converse(work)[0])


@pytest.mark.parametrize("kind", [*KINDS, CodexWithDirectCalls])
def test_a_result_arrives_whole_and_what_is_remembered_comes_back(kind, connect, vault, work):
    client = connect(kind)
    capped = vault.librarian.for_client(result_cap(kind.mcp_name, has_budget=True), None)
    usual, large = {"date": "2027-01-05"}, {"date": "2027-01-05", "budget": 60_000}
    expected = [capped.load_context(**arguments) for arguments in (usual, large)]
    print(f"{kind.__name__}: results of {[one.tokens for one in expected]} tokens")
    decision = {"text": "Ship on Thursdays.", "kind": "decision"}
    requests = client.converse(
        work,
        ("load_context", usual),
        ("load_context", large),
        ("remember", decision),
    )
    assert expected[0].text in requests[1]
    assert expected[1].text in requests[2]
    assert "Ship on Thursdays." in client.converse(work)[0]


@EACH
def test_a_write_lands_in_the_working_directorys_project(kind, connect, vault, work):
    (work / "tides/src").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", work / "tides"], check=True)
    requests = connect(kind).converse(work / "tides/src", ("remember", {"text": "Fit the gauge."}))
    assert requests[-1].count(RULE) == 1
    assert "Fit the gauge. #project/tides" in vault.read("daily/2027-01-06.md")


@pytest.mark.parametrize("others", [["vscode"], ["copilot", "vscode", "claude-code"]])
def test_copilot_gets_one_context_from_the_hooks_that_it_shares(others, connect, vault, work):
    client = connect(Copilot)
    vault.run("setup", "copilot", "--remove")
    for name in others:
        vault.run("setup", name)
    assert_once(vault.context(), client.converse(work)[0])


def test_copilot_has_the_context_after_compaction(connect, vault, work):
    client = connect(Copilot)
    client.converse(work)
    client.converse(work, prompt="/compact", resume=True)
    assert_once(vault.context(), client.converse(work, resume=True)[0])


def test_opencode_has_the_context_after_compaction_and_not_for_a_title(connect, vault, work, api):
    client = connect(Opencode)
    api.input_tokens = 500_000

    def on_request():
        if len(api.requests) == 1:
            vault.librarian.remember("Written between the two.")
        else:
            api.input_tokens = 10

    api.on_request = on_request
    requests = client.converse(work, ("review", {}))
    assert_once(vault.context(), requests[-1])
    assert "Finding " not in text_of(api.asides[0])


@EACH
@pytest.mark.parametrize("folder", ["", "daily"])
@pytest.mark.parametrize("beside", ["", ".git", "CLAUDE.md", "AGENTS.override.md"])
def test_instructions_arrive_once_inside_the_vault(kind, folder, beside, connect, vault):
    client = connect(kind)
    if beside == ".git":
        subprocess.run(["git", "init", "-q", vault.root], check=True)
    elif beside:
        vault.write(beside, "Other rules.\n")
    assert client.converse(vault.root / folder)[0].count(RULE) == 1


@pytest.mark.parametrize("folder", ["", "daily"])
def test_instructions_arrive_once_where_a_client_is_told_to_read_them(folder, connect, vault):
    vault.write("CLAUDE.md", "@AGENTS.md\n")
    vault.write(".git/HEAD", "ref: refs/heads/main\n")
    gemini = connect(Gemini)
    settings = gemini.home / ".gemini/settings.json"
    settings.write_text('{"context": {"fileName": ["AGENTS.md"]},' + settings.read_text()[1:])
    for client in (gemini, connect(ClaudeCode)):
        assert client.converse(vault.root / folder)[0].count(RULE) == 1


@EACH
def test_a_resumed_conversation_has_the_context_once(kind, connect, vault, work):
    client = connect(kind)
    client.converse(work)
    assert_once(vault.context(), client.converse(work, resume=True)[0])


@pytest.mark.parametrize("command", ["/compact", "/clear"])
def test_claude_code_gets_the_context_afresh(command, connect, vault, work):
    client = connect(ClaudeCode)
    client.converse(work)
    vault.librarian.remember("Written between the two.")
    client.converse(work, prompt=command, resume=True)
    assert_once(vault.context(), client.converse(work, resume=True)[0])


def test_codex_has_the_context_after_compaction(connect, vault, work, api):
    client = connect(Codex)
    api.input_tokens = 5_000_000  # so that it compacts before the next turn
    client.converse(work)
    api.input_tokens = 10
    vault.librarian.remember("Written between the two.")
    assert_once(vault.context(), client.converse(work, resume=True)[-1])


@EACH
def test_a_failure_reaches_the_model(kind, connect, vault, work):
    client = connect(kind)
    vault.configure("budget: plenty")
    assert client.converse(work)[0].count("Memory was not loaded. AGENTS.md, line 3") == 1


def test_doctor_agrees_with_codex_on_trust(connect, vault):
    codex = connect(Codex)
    assert [hook["trustStatus"] for hook in codex.hooks()] == ["trusted"] * 2
    assert "/hooks" not in vault.run("doctor")
    file = codex.home / ".codex/hooks.json"
    file.write_text(file.read_text().replace('"timeout": 30', '"timeout": 40'))
    assert [hook["trustStatus"] for hook in codex.hooks()] == ["modified", "trusted"]
    assert "/hooks" in vault.run("setup", "codex")


def test_a_running_claude_code_keeps_what_setup_wrote(vault, api, scratch_home, work):
    client = ClaudeCode(scratch_home, api)
    api.on_request = lambda: vault.run("setup", "claude-code")
    client.converse(work)
    assert "Connected" in client.run("mcp", "get", "vault-librarian")


def test_claude_code_connects_over_http(vault, api, scratch_home, work):
    fill(vault)
    client, token = ClaudeCode(scratch_home, api), vault.run("token", "add", "laptop").strip()
    with hosted() as port:
        address = ["vault-librarian", f"http://127.0.0.1:{port}/mcp"]
        header = ["--header", f"Authorization: Bearer {token}"]
        client.run("mcp", "add", "--scope", "user", "--transport", "http", *address, *header)
        context = vault.context()
        requests = client.converse(work, ("load_context", {}), ("remember", {"text": "By HTTP."}))
        assert context in requests[1]
        assert "By HTTP." in vault.read("daily/2027-01-06.md")
        run("token", "revoke", "laptop")
        assert "Connected" not in client.run("mcp", "get", "vault-librarian")


def test_host_checks_stay_on_at_every_address(vault):
    """It is here because only here does listening everywhere open no port to a network."""
    with hosted("--host", "0.0.0.0") as port:
        caller = Caller(port, vault.run("token", "add", "laptop").strip())
        assert caller.post().status == 200
        assert caller.post(headers={"Host": "elsewhere.example.org"}).status == 421
        assert caller.post(headers={"Origin": "http://elsewhere.example.org"}).status == 403


def test_the_inspector_lists_and_calls_the_tools(vault, api, scratch_home):
    inspector, token = Inspector(scratch_home, api), vault.run("token", "add", "laptop").strip()
    server = {"command": COMMAND[0], "args": [*COMMAND[1:], "serve", "--vault", str(vault.root)]}
    config = scratch_home / "inspector.json"
    config.write_text(json.dumps({"mcpServers": {"it": server | {"env": inspector.environment()}}}))
    with hosted() as port:
        targets = {
            "stdio": ["--config", config, "--server", "it"],
            "HTTP": [f"http://127.0.0.1:{port}/mcp", "--header", f"Authorization: Bearer {token}"],
        }
        for name, target in targets.items():
            listed = json.loads(inspector.run(*target, "--method", "tools/list"))
            assert len(listed["tools"]) == len(TOOLS)
            call = [*target, "--method", "tools/call", "--tool-name"]
            inspector.run(*call, "remember", "--tool-arg", f"text=Sent by {name}.")
            assert f"Sent by {name}." in inspector.run(*call, "load_context")
