"""A folder that a client reports finds the same project as the folder itself, and is not read."""

import os
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_hosted import REMOTE, clone

from vault_librarian.memory.projects.repositories import RemoteFolder, describe
from vault_librarian.memory.projects.scope import scope

PIECES = ["/", "\\", "~", '"', " ", "..", "file://", "C:", "\0", "\n", "{{", ": ", "🚀", "bait"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)


@pytest.mark.parametrize("remote", [REMOTE, ""])
@pytest.mark.parametrize("noted", [None, "{folder}", "~/code/billing", "acme/billing", REMOTE])
def test_it_finds_the_same_project(remote, noted, vault, scratch_home):
    folder = clone(scratch_home / "code/billing", remote)
    (folder / "src").mkdir()
    if noted:
        vault.write("projects/pay/context.md", f"---\nrepo: {noted.format(folder=folder)}\n---\n")
    opened = vault.librarian.session.vault()
    for cwd in (folder, folder / "src", scratch_home):
        here, there = (scope(opened, None, one) for one in (cwd, RemoteFolder.of(cwd)))
        assert (here and here.name) == (there and there.name)
        assert describe(".", cwd).replace("\\", "/") == describe(".", RemoteFolder.of(cwd))


def test_a_clone_of_the_vault_is_no_project(vault, scratch_home):
    clone(vault.root)
    reported = RemoteFolder.of(clone(scratch_home / "copy"))
    assert scope(vault.librarian.session.vault(), None, reported) is None


def test_any_name_makes_a_project(vault):
    for name in ("🚀app", "\0", "/", "con.txt"):
        reported = RemoteFolder((name,), name)
        assert scope(vault.librarian.session.vault(), None, reported).is_new


@settings(max_examples=30)
@given(name=NAMES)
def test_no_name_is_looked_up_on_the_server(name, vault):
    vault.write("projects/pay/context.md", "---\n---\n")
    librarian = vault.librarian.for_client(None, RemoteFolder((name,), name))
    with patch("os.lstat", wraps=os.lstat) as lstat, patch("os.stat", wraps=os.stat) as stat:
        for repo in (".", f"/{name}".replace("\0", "")):
            librarian.save_project("pay", repo=repo)
            librarian.tasks()
    looked_at = [str(call.args[0]) for call in (*lstat.mock_calls, *stat.mock_calls)]
    assert [one for one in looked_at if "bait" in one and str(vault.root) not in one] == []
