"""Clients that run each other's hooks, start servers elsewhere, or overwrite their settings."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import set_up
from test_capture import RULE
from test_workspace import project_of, remember_by_hand, roots

from vault_librarian.clients.hooks.capture import catch_up, waiting
from vault_librarian.clients.hooks.copilot import final_reply
from vault_librarian.clients.known import CLIENTS
from vault_librarian.clients.registration import NAME, installed_commands
from vault_librarian.clients.setup import disconnect

ENDED = "2027-01-06T10:00:05.000Z"
START = {"hook_event_name": "SessionStart", "session_id": "one", "timestamp": ENDED}


def replies(hook, event):
    """What a hook's commands print, where they print anything."""
    options = {"shell": True, "input": json.dumps(event), "text": True}
    printed = [subprocess.check_output(one, **options) for one in installed_commands(hook)]
    return [json.loads(one) for one in printed if one]


@pytest.mark.parametrize(
    "names", [["vscode"], ["claude-code", "copilot"], ["claude-code", "copilot", "vscode"]]
)
@pytest.mark.parametrize("caller", ["copilot", "vscode"])
def test_copilot_gets_one_context_in_either_of_its_forms(caller, names, vault, monkeypatch):
    for name in names:
        set_up(name, vault)
    if caller == "copilot":
        monkeypatch.setenv("COPILOT_CLI", "1")
    event = START | {"source": "resume" if caller == "copilot" else "new"}
    [reply] = [one for name in names for one in replies(CLIENTS[name]().hook, event)]
    assert "Be brief." in reply["additionalContext"]
    assert reply["hookSpecificOutput"]["additionalContext"] == reply["additionalContext"]


def test_a_client_started_from_copilots_shell_keeps_its_own_context(vault, monkeypatch):
    for name in ("copilot", "gemini"):
        set_up(name, vault)
    monkeypatch.setenv("COPILOT_CLI", "1")
    [reply] = replies(CLIENTS["gemini"]().hook, START | {"source": "startup"})
    assert list(reply) == ["hookSpecificOutput"]


def test_the_skill_that_two_share_goes_with_the_last(vault, scratch_home):
    set_up("vscode", vault)
    set_up("copilot", vault, read_only=True)
    skill = scratch_home / f".copilot/skills/{NAME}/SKILL.md"
    assert "is already" in str(set_up("vscode", vault))
    disconnect("copilot", dry_run=False)
    assert "librarian remember" in skill.read_text("utf-8")
    disconnect("vscode", dry_run=False)
    assert [file.name for file in (scratch_home / ".copilot").rglob("*.*")] == ["mcp-config.json"]


def said(kind, text, second, **fields):
    record = {"type": kind, "data": {"content": text}, **fields}
    return json.dumps(record | {"timestamp": f"2027-01-06T10:00:0{second}.000Z"}) + "\n"


@pytest.mark.parametrize("is_copilots", [True, False])
def test_copilot_is_captured_and_an_editor_that_runs_its_hooks_is_not(is_copilots, vault):
    set_up("copilot", vault, capture=True)
    copilot = CLIENTS["copilot"]()
    transcript = (copilot.sessions if is_copilots else copilot.folder.parent) / "one/events.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text(said("user.message", RULE, 1) + said("assistant.message", "Noted.", 5))
    prompt, reply = copilot.turn_hooks.values()
    replies(prompt, START | {"hook_event_name": prompt.event, "prompt": RULE})
    replies(reply, START | {"hook_event_name": reply.event, "transcript_path": str(transcript)})
    catch_up(vault.root, 60)
    notes = "".join(one.read_text("utf-8") for one in vault.root.glob("conversations/*/*.md"))
    assert [text in notes for text in (RULE, "Noted.", "Copilot")] == [is_copilots] * 3


def test_copilots_first_prompt_waits_for_the_context(vault, monkeypatch):
    set_up("copilot", vault, capture=True)
    copilot = CLIENTS["copilot"]()
    (copilot.sessions / "one").mkdir(parents=True)
    monkeypatch.setenv("COPILOT_CLI", "1")
    prompt = START | {"hook_event_name": "UserPromptSubmit", "prompt": RULE}
    with ThreadPoolExecutor() as pool:
        pool.submit(replies, copilot.turn_hooks["prompt"], prompt)
        [reply] = replies(copilot.hook, START | {"source": "new"})
    assert "Invoice" not in reply["additionalContext"]
    assert len(waiting(vault.root)) == 1


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([said("assistant.message", "Final.", 4), said("assistant.message", " ", 5)], "Final."),
        ([said("assistant.message", "A sub-agent's.", 5, agentId="a"), "[1]\n", '{"ty'], ""),
        ([said("assistant.message", "Final.", 4), said("user.message", "Next.", 6)], "Final."),
    ],
)
def test_copilots_reply_is_waited_for_and_is_this_turns(later, expected, tmp_path):
    file = tmp_path / "events.jsonl"
    earlier = said("assistant.message", "Earlier. " * 200_000, 1) + said("user.message", "Go.", 2)
    file.write_text(earlier)

    def flush():
        with file.open("a") as transcript:
            transcript.writelines(later)

    threading.Timer(0.05, flush).start()
    assert final_reply(str(file), ENDED) == expected


@pytest.mark.parametrize(
    ("name", "is_open", "has_roots"),
    [("cursor", True, False), ("cursor", False, True), ("vscode", True, True)],
)
def test_a_server_started_in_the_home_folder_writes_to_the_workspaces_project(
    name, is_open, has_roots, vault, scratch_home, tmp_path
):
    (tmp_path / "my tides/.git").mkdir(parents=True)
    set_up(name, vault)
    client, folder = CLIENTS[name](), tmp_path / "my tides"
    entry = json.loads(client.servers_file.read_text("utf-8"))[client.servers_key][NAME]
    assert name == "cursor" or "${" not in str(entry)  # VS Code would refuse it with no folder open
    words = [
        str(folder) if is_open and one == "${workspaceFolder}" else one for one in entry["args"]
    ]
    answer = roots(*[folder.as_uri()] * has_roots)
    remember_by_hand([entry["command"], *words], answer, cwd=scratch_home)
    assert project_of(vault, "Noted") == "my-tides"


def test_claude_desktop_is_not_set_up_while_it_runs(vault):
    desktop = CLIENTS["claude-desktop"]()
    desktop.folder.mkdir(parents=True)
    if sys.platform == "win32":
        (lock := desktop.folder / "lockfile").touch()
    else:
        (lock := desktop.folder / "SingletonLock").symlink_to(f"my-laptop-{os.getpid()}")
    assert "Quit it" in vault.run("setup", "claude-desktop", fails=True)
    assert not desktop.servers_file.exists()
    lock.unlink()
    if sys.platform != "win32":
        lock.symlink_to("my-laptop-99999999")  # which a crash left behind
    assert "is now connected" in vault.run("setup", "claude-desktop")


def test_opencodes_own_settings_file_is_used_and_its_plugin_goes_on_removal(vault):
    folder, text = CLIENTS["opencode"]().folder, '// Mine.\n{\n  "theme": "dark"\n}\n'
    folder.mkdir(parents=True)
    (folder / "opencode.jsonc").write_bytes(text.encode())
    set_up("opencode", vault, capture=True)
    assert f'"{NAME}"' in (folder / "opencode.jsonc").read_text("utf-8")
    assert sorted(os.listdir(folder / "plugins")) == [f"{NAME}.js", f"{NAME}.json"]
    disconnect("opencode", dry_run=False)
    assert [file.name for file in folder.rglob("*.*")] == ["opencode.jsonc"]
    assert (folder / "opencode.jsonc").read_text("utf-8") == text
