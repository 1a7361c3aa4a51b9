"""What the owner keeps out of the vault stays out, whichever way it would have come in."""

import json

import pytest
from test_capture import client  # noqa: F401

from vault_librarian import user
from vault_librarian.clients.hooks.capture import save_waiting, waiting
from vault_librarian.conversations.cleaning import cleaned


@pytest.fixture
def claude(client):  # noqa: F811
    return client(recall=False)


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret/.git").mkdir(parents=True)
    return tmp_path / "secret"


def exclude(place):
    user.config_file().parent.mkdir(parents=True, exist_ok=True)
    user.config_file().write_text(f"[capture]\nexclude = [{json.dumps(str(place))}]\n")


def saved(vault):
    save_waiting(vault.root)
    assert waiting(vault.root) == []
    return b"".join(vault.snapshot().values()).decode()


def transcript(path, *turns):
    common = {"type": "user", "sessionId": "one", "gitBranch": "main"}
    records = (common | {"cwd": str(cwd), "message": {"content": text}} for cwd, text in turns)
    path.write_text("".join(json.dumps(one) + "\n" for one in records))
    return path


@pytest.mark.parametrize("folder", ["projects/hid", "private/hid"])
def test_a_turn_in_a_private_project_is_left_out_of_any_conversation(vault, claude, secret, folder):
    vault.write(f"{folder}/context.md", f"---\nprivate: true\nrepo: {secret}\n---\n")
    claude.send("prompt", "About bees")
    claude.send("prompt", "About zebras", cwd=str(secret))
    text = saved(vault)
    assert "bees" in text
    assert "zebras" not in text


def test_an_import_leaves_out_the_turns_of_an_excluded_folder(vault, secret, tmp_path):
    exclude(secret)
    file = transcript(tmp_path / "t.jsonl", (tmp_path, "About bees"), (secret, "About zebras"))
    assert "Added 1 turn" in vault.run("import", "claude-code", file)


@pytest.mark.parametrize("is_excluded", [False, True])
def test_a_repository_that_is_gone_is_known_by_its_remote(vault, tmp_path, is_excluded):
    vault.librarian.save_project("api", repo="github.com/me/api")
    exclude("github.com/corp/api" if is_excluded else "github.com/a/b")
    meta = {"id": "one", "cwd": "/gone/api", "git": {"repository_url": "git@github.com:corp/api"}}
    records = [
        {"type": "session_meta", "payload": meta},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "About zebras"}},
    ]
    (file := tmp_path / "rollout-1.jsonl").write_text("\n".join(map(json.dumps, records)))
    vault.run("import", "codex", file)
    assert "zebras" not in vault.run("search", "zebras", "--project", "api")
    assert ("zebras" in vault.run("search", "zebras")) != is_excluded


@pytest.mark.parametrize("how", ["exclude", "no-capture", "read-only", "purge"])
def test_a_waiting_prompt_is_dropped_once_it_is_unwanted(vault, claude, how):
    vault.librarian.remember("The zebras sleep")
    claude.send("prompt", "Again: the zebras sleep well")
    if how == "exclude":
        exclude(claude.cwd)
    elif how == "read-only":
        vault.configure("read_only_folders: [conversations]")
    elif how == "purge":
        vault.librarian.forget("zebras sleep", purge=True)
    else:
        vault.run("setup", "claude-code", "--no-capture")
    assert "sleep well" not in saved(vault)


def test_a_prompt_that_was_imported_while_it_waited_is_there_once(vault, claude, tmp_path):
    claude.send("prompt", "Count the zebras")
    file = transcript(tmp_path / "t.jsonl", (claude.cwd, "Count the zebras"), (claude.cwd, "Now"))
    vault.run("import", "claude-code", file)
    assert saved(vault).count("> Count the zebras") == 1


@pytest.mark.parametrize(
    "text",
    [
        "see <system-reminder> <private> </system-reminder> zebra</private>",
        "url%3Dghp_zebra" + "a" * 33,
        r"log\tghp_zebra" + "a" * 33,
    ],
)
def test_what_is_private_or_secret_goes_wherever_it_stands(text):
    assert "zebra" not in cleaned("person", text)
