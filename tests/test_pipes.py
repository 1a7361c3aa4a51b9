"""The server's standard streams, of each kind that a client may give it."""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from subprocess import PIPE

import pytest
from conftest import COMMAND, IS_WINE

from vault_librarian.index.database import index_path

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def line(id, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}) + "\n"


@pytest.mark.skipif(sys.platform == "win32", reason="a socket cannot be a standard stream")
def test_a_client_may_send_much_before_it_reads_anything(vault):
    """Node gives a child sockets. Both directions fill up here, and neither side may stall."""
    vault.write("knowledge/Long.md", "Ünïcode tides. " * 2000)
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    command = [*COMMAND, "serve", "--vault", vault.root]
    with ours, theirs, subprocess.Popen(command, stdin=theirs, stdout=theirs) as server:
        call = {"name": "read_note", "arguments": {"note": "Long" + " " * 100_000}}
        calls = "".join(line(id, "tools/call", **call) for id in range(1, 31))
        try:
            ours.sendall(line(0, "initialize", **HELLO).encode() + b"\xff\n" + calls.encode())
            replies = {}
            with ours.makefile(encoding="utf-8") as stream:
                while len(replies.keys() - {None}) < 31:
                    reply = json.loads(stream.readline())
                    replies[reply["id"]] = reply
        finally:
            ours.shutdown(socket.SHUT_WR)
    assert server.returncode == 0
    assert all("Ünïcode tides." in replies[id]["result"]["content"][0]["text"] for id in (1, 30))


def test_requests_may_come_from_a_file(vault, tmp_path):
    (requests := tmp_path / "requests").write_text(line(0, "initialize", **HELLO))
    with requests.open() as file:
        command = [*COMMAND, "serve", "--vault", vault.root]
        output = subprocess.check_output(command, stdin=file, timeout=60)
    assert json.loads(output)["result"]["serverInfo"]["name"] == "vault-librarian"


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
def test_a_client_may_leave_before_its_reply(vault):
    command = [*COMMAND, "serve", "--vault", vault.root]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:
        server.stdout.close()
        os.write(server.stdin.fileno(), line(0, "initialize", **HELLO).encode())
        assert (server.stderr.read(), server.wait()) == (b"", 0)


def test_a_search_that_waits_for_the_index_holds_up_no_ping(vault):
    command = [*COMMAND, "serve", "--vault", vault.root]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, encoding="utf-8") as server:

        def first_reply(*lines):
            print(*lines, sep="", end="", file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        search = {"name": "search", "arguments": {"query": "tides"}}
        first_reply(line(0, "initialize", **HELLO))
        for id in 1, 2, 3:
            first_reply(line(id, "tools/call", **search))
        other = sqlite3.connect(index_path(vault.root), check_same_thread=False)
        other.execute("BEGIN IMMEDIATE")  # as another process does while it indexes
        (rescue := threading.Timer(20, other.close)).start()
        vault.write("knowledge/Sea.md", "Spring tides.")
        time.sleep(3 if IS_WINE else 0.5)  # on some systems the event comes late
        assert first_reply(line(4, "tools/call", **search), line(5, "ping"))["id"] == 5
        rescue.cancel()
        other.close()
        assert "Spring tides." in first_reply()["result"]["content"][0]["text"]
