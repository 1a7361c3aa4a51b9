"""`serve --http` and `token`: who gets in, and what each can reach."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
from conftest import make_vault, run
from filelock import FileLock
from hosting import Caller, fill, hosted

from vault_librarian.server import tokens


def token_for(vault, name, read_only=False):
    return tokens.add(name, str(vault.root), read_only=read_only).token


@pytest.fixture
def other(tmp_path):
    made = make_vault(tmp_path / "other")
    yield made
    made.librarian.close()


def test_a_token_is_shown_once_and_stored_as_a_hash(vault, scratch_home):
    [token] = vault.run("token", "add", "laptop", "--read-only").splitlines()
    stored = scratch_home / "librarian/config/tokens.json"
    assert len(token) > 40
    assert token[4:] not in stored.read_text()
    assert sys.platform == "win32" or stored.stat().st_mode & 0o777 == 0o600
    listed = run("token", "list").strip().split(maxsplit=3)
    assert listed == ["laptop", "read-only", "2027-01-06", str(vault.root)]
    assert "Revoke it" in vault.run("token", "add", "laptop", fails=True)
    assert "No token is named" in run("token", "revoke", "phone", fails=True)
    assert "not a vault" in run("token", "add", "phone", "--vault", scratch_home, fails=True)
    vault.write("inner/AGENTS.md", "Another's.")
    assert "inside" in run("token", "add", "phone", "--vault", vault.root / "inner", fails=True)


def test_tokens_added_at_once_are_all_kept(vault):
    with ThreadPoolExecutor() as pool:
        added = list(pool.map(lambda number: token_for(vault, f"t{number}"), range(10)))
    assert all(map(tokens.find, added))


def test_only_a_standing_token_gets_in(vault, scratch_home):
    with hosted() as port:
        assert Caller(port, None).post().status == 401
        token, stored = token_for(vault, "laptop"), scratch_home / "librarian/config/tokens.json"
        [digest] = json.loads(stored.read_text())
        for wrong in (None, "", "é", token[:-1], digest):
            assert Caller(port, wrong).post().status == 401
        assert Caller(port, token).post().status == 200
        run("token", "revoke", "laptop")
        assert Caller(port, token).post().status == 401

        token = token_for(vault, "laptop")
        stored.write_text("damaged")
        assert Caller(port, token).post().status == 401
    assert "is damaged" in vault.run("token", "add", "phone", fails=True)
    assert stored.read_text() == "damaged"


def test_a_wrong_token_is_refused_before_the_body_is_read():
    with hosted() as port:  # most of this body is never sent
        assert Caller(port, "wrong").post(headers={"Content-Length": "100000"}).status == 401


def test_host_origin_and_size_are_checked(vault):
    with hosted("--allow-host", "memory.example.org") as port:
        caller = Caller(port, token_for(vault, "laptop"))
        for headers, status in [
            ({"Host": "elsewhere.example.org"}, 421),
            ({"Origin": "https://elsewhere.example.org"}, 403),
            ({"Origin": "null"}, 403),
            ({"Host": "memory.example.org", "Origin": "https://memory.example.org"}, 200),
            ({"Content-Length": str(5 * 1024 * 1024)}, 413),
        ]:
            assert caller.post(headers=headers).status == status
        assert caller.post(body="{not JSON").status == 400
        assert "bind on address" in run("serve", "--http", "--port", port, fails=True)
    assert "need --http" in run("serve", "--port", 1, fails=True)


def test_a_token_reaches_its_own_vault_and_learns_no_paths(vault, other, tmp_path):
    other.librarian.save_project("hidden", "Theirs alone.")
    receipt = other.librarian.write_note("Plan", "Theirs alone.", create=True)
    vault.librarian.save_project("here", repo=str(tmp_path / "home"))  # where the server runs
    before = other.snapshot()
    with hosted() as port:
        mine, theirs = Caller(port, token_for(vault, "a")), Caller(port, token_for(other, "b"))
        assert "Theirs alone." in theirs.call("read_note", note="Plan")
        assert "Project: all." in mine.call("load_context")
        replies = [
            mine.call("search", query="alone"),
            mine.call("load_context", project="hidden"),
            mine.call("undo", id=receipt.id),
            mine.post("resources/list").text,
            mine.post(
                "prompts/get", {"name": "load-context", "arguments": {"query": "alone"}}
            ).text,
        ]
        for note in ("Plan", "../other/knowledge/Plan.md"):
            replies += [mine.call(tool, note=note) for tool in ("read_note", "links")]
            replies.append(mine.call("write_note", note=note, text="Mine."))
            replies.append(mine.call("move_note", note=note, to="Taken.md"))
            for kind in ("note", "history", "project"):
                replies.append(
                    mine.post("resources/read", {"uri": f"librarian://{kind}/{note}"}).text
                )
        (vault.root / "AGENTS.md").unlink()
        replies += [mine.call("load_context"), mine.post("resources/list").text]
        (vault.root / "AGENTS.md").mkdir()
        replies.append(mine.call("load_context"))
    assert [one for one in replies if "Theirs" in one or str(tmp_path) in one] == []
    assert "is not a vault" in replies[-3]
    assert other.snapshot() == before


def test_a_callers_folder_is_not_looked_up_on_the_server(vault, scratch_home):
    vault.librarian.for_client(None, None).save_project("tides", repo="~/code")
    assert str(scratch_home) not in vault.read("projects/tides/context.md")


@pytest.mark.parametrize("arguments", [[], ["--read-only"]])
def test_a_read_only_token_or_server_changes_nothing(arguments, vault):
    vault.librarian.remember("Fit the gauge.", "task")
    vault.write("Note.md", "Text.")
    before = vault.snapshot()
    writes = {
        "remember": {"text": "New."},
        "finish_task": {"task": "gauge"},
        "write_note": {"note": "Note", "text": "New."},
        "edit_note": {"note": "Note", "find": "Text", "text": "New"},
        "move_note": {"note": "Note", "to": ".trash/"},
        "save_project": {"name": "new"},
        "summarize_week": {"week": "this"},
        "undo": {},
    }
    with hosted(*arguments) as port:
        caller = Caller(port, token_for(vault, "reader", read_only=not arguments))
        offered = {tool["name"] for tool in json.loads(caller.post().text)["result"]["tools"]}
        assert not offered & writes.keys()
        for tool, given in writes.items():
            assert "read-only" in caller.call(tool, **given)
        assert "Fit the gauge." in caller.call("load_context")
    assert vault.snapshot() == before


def test_an_older_client_keeps_its_cap_and_twenty_at_once_lose_nothing(vault):
    fill(vault)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "Visual Studio Code", "version": "1"}
    with hosted() as port, ThreadPoolExecutor(20) as pool:
        caller = Caller(port, token_for(vault, "laptop"))
        session = {"Mcp-Session-Id": caller.post("initialize", hello).headers["Mcp-Session-Id"]}
        assert len(caller.call("load_context", session)) < 8192 < len(caller.call("load_context"))
        list(pool.map(lambda number: caller.call("remember", text=f"At once {number}."), range(20)))
    assert vault.read("daily/2027-01-06.md").count("At once") == 20


def test_undo_takes_back_a_sessions_own_write_or_asks_for_the_id(vault):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "same:name", "version": "1"}
    with hosted() as port:
        caller, stranger = (Caller(port, token_for(vault, name)) for name in "ab")
        mine, theirs = (
            {"Mcp-Session-Id": caller.post("initialize", hello).headers["Mcp-Session-Id"]}
            for _ in range(2)
        )
        caller.call("remember", mine, text="Mine.")
        caller.call("remember", theirs, text="Theirs.")
        receipt = caller.call("remember", text="Nobody's.")
        assert "Give undo the `id`" in caller.call("undo")
        assert "Give undo the `id`" in stranger.call("undo", mine)
        assert "- - Mine." in caller.call("undo", mine)
        assert "- - Nobody's." in caller.call("undo", id=receipt.split()[-1])
    assert "- Theirs." in vault.read("daily/2027-01-06.md")


def test_waiting_calls_stall_no_other_vault_and_idle_connections_are_closed(vault, other):
    vault.librarian.today()
    with hosted() as port, ThreadPoolExecutor(50) as pool:
        locked, free = Caller(port, token_for(vault, "a")), Caller(port, token_for(other, "b"))
        head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        body = "Accept: application/json, text/event-stream\r\nContent-Length: 9999\r\n\r\n"
        starts = [
            None,
            head + "X: ",
            head + body,
            f"{head}Authorization: Bearer {free.token}\r\n{body}",
        ]
        with FileLock(vault.root / ".librarian/lock"):
            calls = [pool.submit(locked.call, "remember", text=f"Late {n}.") for n in range(43)]
            assert all(pool.map(partial(is_closed_in_the_end, port), starts))
            assert "Undo id" in free.call("remember", text="At once.")
            assert not any(call.done() for call in calls)
        assert all("Undo id" in call.result() for call in calls)


def is_closed_in_the_end(port, start):
    """Whether the server hangs up on a request that never ends, or with no `start` never begins."""
    with socket.create_connection(("127.0.0.1", port), timeout=1) as connection:
        try:
            for sent in [start, *" " * 60]:
                if start:
                    connection.sendall(sent.encode())
                with suppress(TimeoutError):
                    if not connection.recv(9999):
                        return True
        except ConnectionError:
            return True
    return False
