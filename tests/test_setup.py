"""`setup`: what it writes for each client, and that it loses nothing that was there."""

import json
import os
import subprocess
import sys
import tomllib

import pytest
from conftest import run, set_up
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian import LibrarianError
from vault_librarian.clients import jsonc
from vault_librarian.clients.known import CLIENTS
from vault_librarian.clients.setup import connect, disconnect

NAME = "vault-librarian"
THEIR_HOOK = {"type": "command", "command": "echo my librarian hook"}
ODD_JSON = [
    '{"theme":"dark"}',
    '{\n  "theme": "dark" // mine\n}\n',
    '// top\r\n{\r\n\t"url": "http://a/*b*/", /* why */\r\n\t"big": 1.50e3,\r\n}\r\n// end',
    '\ufeff{\n    "é\\u00e9": [ 1,2 ],\n    "a": 1, "a": 2\n\n}',
    "{\n  // nothing yet\n}\n",
    '{\n  "mcpServers": {\n    // theirs\n    "other": {"command": "x"} // too\n  },\n'
    '  "hooks": {"SessionStart": [\n    {"hooks": [{"command": "x"}]} // first\n  ]}\n}\n',
]
ODD_TOML = [
    '# mine\nmodel = "x"   # why\n',
    "[mcp_servers.a] # a\ncommand = 'a'\n\n# on b\n[b]\nc = 0x10\n\n[mcp_servers.d]\nurl = 'u'\n",
    'mcp_servers.a.command = "a"\nmodel = "x"\n',
    'mcp_servers = { a = { command = "a" } }\n',
    "[b]\r\nc = 1\r\n# last words",
    "[mcp_servers]\n# none yet\n",
]


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def files_in(home):
    files = (file for file in home.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if "librarian" not in file.parts}


def is_within(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


@pytest.mark.skipif(sys.platform != "linux", reason="these are the places on Linux")
@pytest.mark.parametrize(
    ("name", "servers", "key", "others"),
    [
        ("claude-code", ".claude.json", "mcpServers", [".claude/settings.json", ".claude/skills"]),
        ("codex", ".codex/config.toml", "mcp_servers", [".codex/hooks.json", ".codex/skills"]),
        ("gemini", ".gemini/settings.json", "mcpServers", [".gemini/skills"]),
        (
            "copilot",
            ".copilot/mcp-config.json",
            "mcpServers",
            [".copilot/hooks", ".copilot/skills"],
        ),
        ("opencode", ".config/opencode/opencode.json", "mcp", [".config/opencode/plugins"]),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers", []),
        ("cursor", ".cursor/mcp.json", "mcpServers", [".cursor/hooks.json", ".cursor/skills"]),
        ("vscode", ".config/Code/User/mcp.json", "servers", [".copilot/hooks", ".copilot/skills"]),
    ],
)
def test_each_client_is_connected_once_and_disconnected(
    name, servers, key, others, vault, scratch_home
):
    assert "Would write" in str(set_up(name, vault, dry_run=True))
    assert files_in(scratch_home) == {}

    assert "Left to do by hand" in run("setup", name, "--vault", "../vault")
    read = tomllib.loads if name == "codex" else json.loads
    entry = read((scratch_home / servers).read_text())[key][NAME]
    command = [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
    assert os.path.isabs(command[0])
    assert command[4:7] == ["serve", "--vault", str(vault.root)]
    assert all((scratch_home / other).exists() for other in others)

    written = files_in(scratch_home)
    assert "is already connected" in str(set_up(name, vault))
    assert "Would remove" in str(disconnect(name, dry_run=True))
    assert files_in(scratch_home) == written

    disconnect(name, dry_run=False)
    assert not any(b"librarian" in text for text in files_in(scratch_home).values())


@pytest.mark.parametrize("text", ODD_JSON)
def test_odd_json_loses_nothing_and_comes_back_as_it_was(text, vault, scratch_home):
    file = put(scratch_home / ".gemini/settings.json", text)
    set_up("gemini", vault)
    changed = file.read_bytes().decode()
    assert is_within(text, changed)
    assert NAME in jsonc.loads(changed.removeprefix("\ufeff"))["mcpServers"]
    assert ("\r" in text) == ("\n" not in changed.replace("\r\n", ""))
    disconnect("gemini", dry_run=False)
    assert file.read_bytes().decode() == text


@pytest.mark.parametrize("text", ODD_TOML)
def test_odd_toml_loses_nothing(text, vault, scratch_home):
    file = put(scratch_home / ".codex/config.toml", text)
    set_up("codex", vault)
    assert is_within(text, file.read_bytes().decode())
    assert NAME in tomllib.loads(file.read_text())["mcp_servers"]
    disconnect("codex", dry_run=False)
    assert file.read_bytes().decode().split() == text.split()


def test_comments_in_a_json_table_outlive_it(vault, scratch_home):
    file = put(scratch_home / ".cursor/mcp.json", '{"mcpServers": { // "old": {}\n}}')
    set_up("cursor", vault)
    disconnect("cursor", dry_run=False)
    assert file.read_text().split() == ["{", "//", '"old":', "{}", "}"]


def test_comments_that_follow_our_toml_table_outlive_it(vault, scratch_home):
    set_up("codex", vault)
    file, theirs = scratch_home / ".codex/config.toml", "\n# On sandboxes.\n[sandbox]\non = true\n"
    file.write_text(file.read_text() + theirs)
    disconnect("codex", dry_run=False)
    assert file.read_text().strip() == theirs.strip()


VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from(["", "//", 'é"}']),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abcd"), inner),
    max_leaves=10,
)


@given(VALUES, VALUES, st.sampled_from(["\n", " // c\n", "\n/* c */", " // c\r\n", " "]))
def test_any_json_can_be_rewritten_as_any_other(old, new, gap):
    text = json.dumps({"it": old}, indent=1).replace("\n", gap)
    assert jsonc.loads(jsonc.rewrite(text, {"it": new})) == {"it": new}


def test_their_hooks_keep_their_places_and_their_additions_stay(vault, scratch_home):
    set_up("claude-code", vault)
    settings, servers = scratch_home / ".claude/settings.json", scratch_home / ".claude.json"
    hooks, config = json.loads(settings.read_text()), json.loads(servers.read_text())
    hooks["hooks"]["SessionStart"].append({"hooks": [THEIR_HOOK]})
    config["mcpServers"][NAME]["env"]["TZ"] = "UTC"
    put(settings, json.dumps(hooks))
    put(servers, json.dumps(config))

    vault.configure("budget: 16000")
    set_up("claude-code", vault, read_only=True)
    ours, theirs = json.loads(settings.read_text())["hooks"]["SessionStart"]
    assert (len(ours["hooks"]), theirs) == (7, {"hooks": [THEIR_HOOK]})
    entry = json.loads(servers.read_text())["mcpServers"][NAME]
    assert (entry["env"]["TZ"], entry["args"][-1]) == ("UTC", "--read-only")
    assert "librarian remember" not in (settings.parent / f"skills/{NAME}/SKILL.md").read_text()

    (vault.root / "AGENTS.md").unlink()  # removing needs no vault
    run("setup", "claude-code", "--remove")
    assert json.loads(settings.read_text()) == {"hooks": {"SessionStart": [theirs]}}


@pytest.mark.parametrize(
    "text", ['{"a": ', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": 1}}', '{"a": 1 "b": 2}']
)
def test_a_broken_file_stops_it_before_any_change(text, vault, scratch_home):
    file = put(scratch_home / ".claude/settings.json", text)
    with pytest.raises(LibrarianError, match=r"settings\.json.*Fix it"):
        set_up("claude-code", vault)
    assert files_in(scratch_home) == {file: text.encode()}


def test_a_remote_server_of_the_same_name_is_left_alone(vault, scratch_home):
    text = json.dumps({"mcpServers": {NAME: {"type": "http", "url": "http://localhost/mcp"}}})
    file = put(scratch_home / ".claude.json", text)
    assert "remote server" in vault.run("setup", "claude-code", fails=True)
    disconnect("claude-code", dry_run=False)
    assert files_in(scratch_home) == {file: text.encode()}


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_links_and_modes_stay(vault, scratch_home):
    real = put(scratch_home / "dotfiles/claude.json", "{}")
    real.chmod(0o640)
    (scratch_home / ".claude.json").symlink_to(real)
    set_up("claude-code", vault)
    assert NAME in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
    real.chmod(0o444)
    with pytest.raises(LibrarianError, match="read-only"):
        disconnect("claude-code", dry_run=False)


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "mcp-config.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
    ],
)
def test_a_moved_settings_folder_is_followed(name, variable, file, vault, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    set_up(name, vault)
    assert NAME in (tmp_path / "moved" / file).read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="a POSIX shell")
def test_its_commands_run_with_no_path_and_ignore_the_projects_modules(tmp_path, scratch_home):
    root = put(tmp_path / "it's $my vault é/AGENTS.md", "Be kind.\n").parent
    put(scratch_home / "click.py", "raise SystemExit('shadowed')")
    connect("cursor", str(root), read_only=False, dry_run=False)
    cursor = CLIENTS["cursor"]()
    hook = json.loads(cursor.hook.file.read_text())["hooks"]["sessionStart"][0]["command"]
    skill = (cursor.skills / NAME / "SKILL.md").read_text("utf-8")
    for line in (hook, skill.split("```")[1].removeprefix("sh").strip() + " context"):
        environment = os.environ | {"PATH": ""}
        assert b"Be kind." in subprocess.check_output(line, shell=True, env=environment, input=b"")


def test_no_vault_no_setup(scratch_home):
    assert "librarian init" in run("setup", "codex", "--vault", scratch_home, fails=True)
    assert files_in(scratch_home) == {}
