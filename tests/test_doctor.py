"""`doctor` finds each fault, and what it prescribes fixes it."""

import json
import re
import shlex
import shutil

import pytest
from conftest import need_models, run, set_up

from vault_librarian.index.refresh import quietly
from vault_librarian.install.doctor import examine
from vault_librarian.vault.runs import record_run


def faults(vault):
    findings = examine(str(vault.root), quietly).findings
    return "\n".join(str(one) for one in findings if one.state == "fault")


def change(file, old, new):
    file.write_text(re.sub(old, new, file.read_text()))


def test_a_sound_install_passes_and_nothing_is_written(vault):
    for name in ("claude-code", "gemini", "claude-desktop", "cursor", "vscode"):
        set_up(name, vault)
    before = vault.snapshot()
    report = json.loads(vault.run("doctor", "--format", "json"))
    states = {one["subject"]: one["state"] for one in report["findings"]}
    assert states.pop("Schedule") == "note"
    assert states.keys() >= {"Vault", "Settings", "Index", "Model", "Claude Code", "VS Code"}
    assert set(states.values()) == {"ok"}
    assert vault.snapshot() == before


def test_a_fault_fails_the_command_and_the_other_checks_still_run(vault, scratch_home):
    set_up("cursor", vault)
    (scratch_home / ".claude.json").write_text("{")
    run("doctor", fails=True)
    report = str(examine(None, quietly))
    assert "librarian init" in report
    assert re.search(r"fault Claude Code: .*\.claude\.json cannot be read", report)
    assert "ok    Cursor" in report


@pytest.mark.parametrize(
    ("properties", "expected"),
    [("budgte: 900", "write budget"), ("days: many", "line 3"), ("private_folder: a", "Did you")],
)
def test_settings(properties, expected, vault):
    vault.configure(properties)
    assert expected in faults(vault)


def test_the_model_a_bad_note_and_a_failed_rotation(vault, monkeypatch):
    need_models()
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    vault.write("Old.md", b"caf\xe9")
    record_run(vault.root, False, "The disk is full.")
    report = str(examine(str(vault.root), quietly))
    assert "Old.md is not UTF-8" in report
    assert re.search(r"note  Model: .*\n +Run `librarian index`", report)
    assert "The disk is full." in faults(vault)


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda home, vault: vault.configure("budget: 30000"), "start hook"),
        (lambda home, vault: (home / ".claude/settings.json").unlink(), "start hook"),
        (lambda home, vault: shutil.rmtree(home / ".claude/skills"), "skill"),
        (lambda home, vault: change(home / ".claude.json", r'(?<="command": ")', "/x"), "is gone"),
    ],
)
def test_the_command_it_gives_fixes_a_client(damage, expected, vault, scratch_home):
    set_up("claude-code", vault, read_only=True)
    damage(scratch_home, vault)
    assert expected in faults(vault)
    run(*shlex.split(faults(vault).split("`")[1])[1:])
    assert "Connected, read-only." in str(examine(str(vault.root), quietly))


def test_hooks_that_would_not_run(vault, scratch_home):
    assert "/hooks" in str(set_up("codex", vault))
    set_up("claude-code", vault)
    change(scratch_home / ".claude/settings.json", "^{", '{"disableAllHooks": true,')
    assert "/hooks" in faults(vault)
    assert "Remove disableAllHooks" in faults(vault)
