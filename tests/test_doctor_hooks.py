"""`doctor` runs each hook, and keeps nothing of that."""

import os
import sys

import pytest
from conftest import set_up
from test_doctor import faults

from vault_librarian import user


def state():
    files = (file for file in user.folder("state").rglob("*.json"))
    return {file: file.read_bytes() for file in files}


def test_running_the_hooks_leaves_no_trace(vault):
    vault.librarian.remember("We decided that the release schedule is monthly.", kind="decision")
    assert faults(vault) == ""
    for name in ("claude-code", "copilot", "opencode"):
        set_up(name, vault, capture=True)
    before = state(), vault.snapshot()
    assert faults(vault) == ""
    assert (state(), vault.snapshot()) == before


@pytest.mark.parametrize(
    ("module", "code", "expected"),
    [
        (
            "sitecustomize",
            "import os; os.write(2, b'No way in.'); os._exit(3)",
            "start hook exits with 3. No way in.",
        ),
        (
            "sitecustomize",
            "print('Welcome!')",
            "hook prints what the client cannot read: 'Welcome!",
        ),
        ("sqlite3", "raise OSError('No SQLite.')", "No SQLite."),
    ],
)
def test_a_hook_that_is_installed_and_does_not_work(
    module, code, expected, vault, tmp_path, monkeypatch
):
    set_up("gemini", vault, capture=True)
    (tmp_path / f"{module}.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    assert expected in faults(vault)
