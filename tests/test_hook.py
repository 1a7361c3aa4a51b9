"""`hook`, run as the clients run it."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import COMMAND
from hosting import fill
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.clients.hooks.parts import joint_cap, split
from vault_librarian.clients.setup import connect
from vault_librarian.model.caps import Cap


def hook(vault, *arguments, **event):
    printed = vault.run("hook", *arguments, input=json.dumps(event))
    return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def part(vault, number):
    return hook(vault, "claude-code", "--part", number, "--of", 4, session_id="one")


def joined(parts):
    return "".join(one.partition("\n")[2] for one in parts)


def test_the_whole_budget_gets_past_claude_codes_cap(vault):
    fill(vault)
    before = vault.snapshot()
    with ThreadPoolExecutor() as pool:
        parts = list(pool.map(lambda number: part(vault, number), [1, 2, 3, 4]))
    assert joined(parts) == vault.context()
    assert max(map(len, parts)) <= 10_000
    assert "part 2 of 3" in parts[1]
    assert vault.snapshot() == before


def test_parts_fit_together_despite_a_write_between_them(vault):
    fill(vault)
    context, last = vault.context(), part(vault, 3)
    vault.librarian.remember("Written meanwhile. " * 20)
    assert joined([part(vault, 1), part(vault, 2), last, part(vault, 4)]) == context
    after_compaction = joined(part(vault, number) for number in (1, 2, 3))
    assert after_compaction == vault.context() != context


@given(
    st.lists(st.tuples(st.sampled_from(["a", "🙂", "\n", "\n# "]), st.integers(1, 150))),
    st.integers(1, 4),
)
def test_whatever_fits_the_joint_cap_is_split_without_loss(runs, count):
    cap = Cap(300, "characters")
    text = joint_cap(cap, count).fit("".join(unit * times for unit, times in runs))
    parts = split(text, cap, count)
    assert joined(parts) == text
    assert len(parts) <= count
    assert max(map(cap.size, parts)) <= cap.limit


def test_with_no_client_named_it_suits_them_all(vault):
    fill(vault, "очередь быстрее")
    text = hook(vault)
    assert 9000 < len(text.encode()) <= 10_000
    assert "# Left out" in text


def test_the_project_is_the_one_that_the_client_works_in(vault, tmp_path):
    (tmp_path / "code").mkdir()
    vault.librarian.save_project("tides", repo=str(tmp_path / "code"))
    assert "Project: tides." in hook(vault, "codex", cwd=str(tmp_path / "code"))
    event = {"cursor_version": "3", "workspace_roots": [str(tmp_path / "code")]}
    reply = json.loads(vault.run("hook", "cursor", input=json.dumps(event)))
    assert "Project: tides." in reply["additional_context"]


@pytest.mark.parametrize(
    ("client", "beside", "is_sent"),
    [
        ("claude-code", None, False),
        ("claude-code", "CLAUDE.md", True),
        ("codex", None, False),
        ("codex", "AGENTS.override.md", True),
        ("gemini", None, True),
    ],
)
def test_instructions_are_left_to_a_client_that_loads_them(client, beside, is_sent, vault):
    if beside:
        vault.write(beside, "Other rules.\n")
    assert ("Be brief." in hook(vault, client, cwd=str(vault.root))) == is_sent


def test_an_editor_that_also_runs_claude_codes_hook_gets_one_context(vault):
    event = {"hookEventName": "SessionStart", "source": "new"}
    assert "Be brief." in hook(vault, "claude-code", **event)
    connect("vscode", str(vault.root), read_only=False, dry_run=False)
    assert hook(vault, "claude-code", **event) == ""
    assert "Be brief." in hook(vault, "vscode", **event)


def test_a_failure_is_one_line_from_one_part(vault):
    vault.configure("private_folders: [gone]")
    assert re.fullmatch(r"Memory was not loaded\. AGENTS\.md, line 3.*doctor`.*", part(vault, 1))
    assert part(vault, 2) == ""


@pytest.mark.parametrize("sent", ["not JSON", "[]", '{"cwd": 5, "workspace_roots": null}'])
def test_odd_input_is_ignored(sent, vault):
    assert "Be brief." in vault.run("hook", input=sent)


def test_input_that_never_ends_does_not_hold_it_up(vault):
    command = [*COMMAND, "hook", "--vault", vault.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert b"Be brief." in process.stdout.read()


def test_it_can_be_turned_off(vault):
    assert vault.run("hook", "codex", env=os.environ | {"LIBRARIAN_HOOK": "off"}) == ""


def test_it_imports_nothing_heavy(vault, monkeypatch):
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "hook", "--vault", vault.root]
    done = subprocess.run(command, input="{}", capture_output=True, text=True)
    assert "Be brief." in done.stdout
    assert not re.findall(r"\| +(mcp|numpy|pandas|onnxruntime)$", done.stderr, re.M)


def test_a_part_that_no_hook_took_expires(vault, monkeypatch):
    fill(vault)
    part(vault, 1)
    vault.librarian.remember("Written meanwhile. " * 20)
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T10:01:00+00:00")
    second = part(vault, 2)
    assert joined([part(vault, 1), second, part(vault, 3), part(vault, 4)]) == vault.context()
