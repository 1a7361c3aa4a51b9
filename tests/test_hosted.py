"""One server, and machines with homes of their own that run the hooks and the bridge."""

import json
import os
import re
import socket
import stat
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch

import pytest
from hosting import Caller, fill, hosted
from mcp import Client, MCPError, StdioServerParameters
from test_capture import KEY, RULE, SYMPTOM, exclude, holding
from test_server import call

from vault_librarian import user
from vault_librarian.clients.hooks import capture
from vault_librarian.clients.hooks.hosted import WAIT_SECONDS
from vault_librarian.clients.hooks.outcomes import outcomes
from vault_librarian.clients.remote import FOLDER_KEY, Host
from vault_librarian.errors import InputError, LibrarianError
from vault_librarian.server import tokens

REMOTE = "git@example.org:acme/billing.git"
# Whatever the load on the machine that runs the tests, a server that answers is waited for.
PATIENT = """import runpy, vault_librarian.clients.hooks.hosted as hosted
hosted.WAIT_SECONDS = hosted.HostedVault.saving_seconds = 60
runpy.run_module("vault_librarian.clients.hooks", run_name="__main__")"""


class Relay(BaseHTTPRequestHandler):
    """Stands before the server as a proxy does. It records requests, and fails as it is told."""

    def do_POST(self):
        relay, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        relay.seen.append(body.decode())
        if relay.fault == "slow":  # once
            relay.fault = time.sleep(WAIT_SECONDS + 0.2)
        status, text = relay.fault if isinstance(relay.fault, tuple) else (502, "Bad gateway")
        if relay.fault in (None, "loses replies"):
            reply = Caller(relay.target, None).post(headers=self.headers.items(), body=body)
            status, text = (status, text) if relay.fault else (reply.status, reply.text)
        elif relay.fault == "hangs":
            relay.released.wait()
            return
        self.send_response(status)
        self.send_header("Location", f"http://127.0.0.1:{relay.server_port}/moved")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def relay():
    with hosted() as port, ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        relay.target, relay.seen, relay.fault, relay.released = port, [], None, threading.Event()
        threading.Thread(target=relay.serve_forever, args=[0.02]).start()
        yield relay
        relay.released.set()
        relay.shutdown()


@dataclass
class Machine:
    """Another computer, with a clone of one repository."""

    home: Path
    host: Host
    cwd: Path

    @property
    def environment(self):
        names = dict.fromkeys(["HOME", "USERPROFILE"], str(self.home))
        return os.environ | names | {"LIBRARIAN_HOME": str(self.home / "librarian")}

    @contextmanager
    def here(self):
        with patch.dict(os.environ, self.environment):
            yield

    def hook(self, *jobs, python=(), **fields):
        python = python or ["-c", PATIENT]
        transcript = str(self.home / ".claude/one.jsonl")
        event = {"session_id": "one", "cwd": str(self.cwd), "transcript_path": transcript} | fields
        command = [sys.executable, *python, "claude-code", self.host.url, *jobs]
        self.last = subprocess.run(
            command, input=json.dumps(event), env=self.environment, capture_output=True, text=True
        )
        assert self.last.returncode == 0
        printed = self.last.stdout
        return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]

    def start(self, part=1, count=1, **fields):
        return self.hook("start", str(part), str(count), **fields)

    def prompt(self, text, jobs=("recall", "capture"), **fields):
        return self.hook(*jobs, hook_event_name="UserPromptSubmit", prompt=text, **fields)

    def turn(self, prompt, reply="Done.", **fields):
        self.prompt(prompt, **fields)
        self.hook("capture", hook_event_name="Stop", last_assistant_message=reply, **fields)
        return self.settle()

    def settle(self):
        """Try to send what waits, and return how many turns still do."""
        with self.here():
            if capture.waiting(self.host.url):
                capture.save_waiting(self.host.url)
            return len(capture.waiting(self.host.url))

    def problem(self, job):
        with self.here():
            return outcomes(self.host.url).get(job, ("", ""))[1]

    @asynccontextmanager
    async def client(self, *arguments, **options):
        words = ["-m", "vault_librarian.server.bridge", "claude-code", self.host.url, *arguments]
        bridge = StdioServerParameters(
            command=sys.executable, args=words, env=self.environment, cwd=self.cwd
        )
        async with Client(bridge, **options) as client:
            yield client


def clone(folder, remote=REMOTE):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[remote "origin"]\nurl = {remote}\n' * bool(remote))
    return folder


@pytest.fixture
def machine(relay, vault, tmp_path):
    def connected(name="laptop", read_only=False):
        host = Host.at(f"http://127.0.0.1:{relay.server_port}", "claude-code")
        made = Machine(tmp_path / name, host, clone(tmp_path / name / f"{name}-code"))
        token = tokens.add(name, str(vault.root), read_only=read_only).token
        with made.here():
            host.save_token(token, host.status(token).is_read_only)
        return made

    return connected


def notes(vault):
    return "".join(file.read_text("utf-8") for file in vault.root.glob("conversations/*/*.md"))


def test_what_is_said_on_one_machine_reaches_the_first_request_on_another(machine, vault):
    laptop, desktop = machine(), machine("desktop")
    laptop.turn(RULE, "Ясно 🙂")
    assert re.search(f"(?s)projects/billing/.*{RULE}.*Ясно 🙂", notes(vault))
    assert re.search(f"(?s)Project: billing.*{RULE}", desktop.start(session_id="two"))
    assert desktop.prompt(SYMPTOM, ["recall"], session_id="two") == ""  # it has had that
    assert RULE in desktop.prompt(SYMPTOM, ["recall"], session_id="three")
    other = clone(desktop.home / "garden", "https://example.org/acme/garden")
    assert desktop.prompt(SYMPTOM, ["recall"], session_id="four", cwd=str(other)) == ""


def test_the_parts_of_a_context_take_one_request_even_if_it_fails(machine, relay, vault):
    laptop = machine()
    fill(vault)
    parts = [laptop.start(n, 4, cwd=str(laptop.home)) for n in (2, 1, 3, 4)]
    assert "".join(parts[n].partition("\n")[2] for n in (1, 0, 2, 3)) == vault.context()
    relay.fault = "down"
    second, first = (laptop.start(n, 2, session_id="two") for n in (2, 1))
    assert (first.startswith("Memory was not loaded."), second) == (True, "")
    assert sum("librarian/context" in one for one in relay.seen) == 2


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_tool_call_is_for_the_project_that_the_client_works_in(mode, machine, vault):
    async with machine().client(mode=mode) as one, machine("desktop").client(mode=mode) as other:
        assert "Created project billing" in await call(one, "remember", text=RULE, kind="decision")
        await call(other, "remember", text="The desktop has no ledger.")
        assert RULE in vault.read("projects/billing/decisions.md")
        assert "example.org/acme/billing" in vault.read("projects/billing/context.md")
        assert "Project: billing" in (await one.get_prompt("load-context")).messages[0].content.text
        listed = [str(resource.uri) for resource in (await one.list_resources()).resources]
        assert RULE in (await one.read_resource(listed[1])).contents[0].text
        await call(other, "remember", text="Nor a gateway.")
        await call(one, "remember", text="A slip.")
        await call(other, "undo")
    assert re.findall("Nor a|A slip", vault.context()) == ["A slip"]


@pytest.mark.anyio
async def test_the_bridge_starts_without_the_server(machine, relay, vault):
    laptop, relay.fault = machine(), "hangs"
    async with laptop.client("--read-only") as client:
        assert "search" in [tool.name for tool in (await client.list_tools()).tools]
        assert (await client.list_resources()).resources == []
        assert not any('"ping"' in one for one in relay.seen)
        relay.fault = "down"
        assert "nothing was done" in await call(client, "load_context", fails=True)
        relay.fault = "slow"
        assert "Be brief." in await call(client, "load_context")
        with pytest.raises(MCPError, match="No such tool"):
            await call(client, "remember", text=RULE)
    assert list(vault.snapshot()) == ["AGENTS.md"]


def test_turns_wait_through_every_failure_and_are_saved_once(machine, relay, vault):
    laptop = machine()
    faults = ["down", (200, "<h1>Sign in to the hotel</h1>"), (403, "{}"), "loses replies"]
    for number, relay.fault in enumerate(faults, 1):
        assert laptop.turn("Try again.", f"Reply {number}.") == 2 * number
    assert "HTTP 502" in laptop.problem("saving")
    relay.fault = None
    laptop.start(session_id="two")
    said = re.findall(r"(?m)^> (?!\[!)(.*)", notes(vault))
    assert said == [one for n in range(1, 5) for one in ("Try again.", f"Reply {n}.")]
    assert (laptop.settle(), laptop.problem("saving")) == (0, "")


def test_turns_outlast_a_revoked_token_and_a_removed_worktree(machine, vault):
    laptop = machine()
    tokens.revoke("laptop")
    assert laptop.turn(RULE) == 2
    assert "wrong or revoked" in laptop.problem("saving")
    laptop.cwd.rename(laptop.home / "gone")
    token = tokens.add("again", str(vault.root), read_only=False).token
    with laptop.here():
        laptop.host.save_token(token, False)
    assert laptop.settle() == 0
    assert re.search(f"(?s)projects/billing/.*{RULE}", notes(vault))


def test_a_long_backlog_goes_in_requests_that_a_proxy_allows(machine, relay, vault):
    laptop = machine()
    with laptop.here():
        folder = capture.vault_at(laptop.host.url, "claude-code").origin(laptop.cwd)
        for n in range(230):
            text = f"Turn {n} " + "字" * (49_000 if n < 8 else 900_000 if n == 9 else 1)
            capture.enqueue(laptop.host.url, "claude-code", "one", folder, "person", text, str(n))
    assert laptop.settle() == 0
    assert re.findall(r"> Turn (\d+)", notes(vault)) == list(map(str, range(230)))
    assert max(len(one.encode()) for one in relay.seen) < 1_000_000


def test_a_server_that_hangs_has_one_allowance_for_a_turn(machine, relay):
    laptop, relay.fault = machine(), "hangs"
    usual = {"python": ["-m", "vault_librarian.clients.hooks"]}
    assert re.match("Memory was not loaded.* time", laptop.start(**usual))
    assert laptop.prompt(SYMPTOM, ["recall"], **usual) == ""
    assert not any("librarian/recall" in one for one in relay.seen)
    assert "this turn's time" in laptop.problem("recall")


def test_what_a_lost_reply_held_is_recalled_later(machine, relay):
    laptop = machine()
    laptop.turn(RULE)
    relay.fault = "loses replies"
    assert RULE not in laptop.start(session_id="two")
    assert laptop.prompt(SYMPTOM, ["recall"], session_id="two") == ""
    relay.fault = None
    assert RULE in laptop.prompt(SYMPTOM, ["recall"], session_id="two")
    assert laptop.prompt(SYMPTOM, ["recall"], session_id="two") == ""


def test_secrets_and_private_parts_are_neither_kept_nor_sent(machine, relay, tmp_path):
    laptop, relay.fault = machine(), "down"
    laptop.turn(f"Deploy the ledger with {KEY} <private>my salary</private>.", f"Used {KEY}.")
    assert holding("Deploy the ledger", laptop.home)
    assert holding(KEY, tmp_path) == holding("salary", tmp_path) == []
    assert re.search("librarian/recall.*Deploy the ledger", sent := "".join(relay.seen))
    assert not re.search(f"{KEY}|salary", sent)


def test_nothing_said_in_an_excluded_project_is_sent(machine, relay, vault):
    laptop, relay.fault = machine(), "down"
    laptop.turn("Said before the exclusion.")
    with laptop.here():
        exclude("exclude = ['~/laptop-code']")
    assert laptop.settle() == 0
    relay.fault, relay.seen = None, []
    assert laptop.turn(RULE) == 0
    assert not re.search("ledger|Said before", "".join(relay.seen) + notes(vault))


@pytest.mark.anyio
@pytest.mark.parametrize("place", ["'~/laptop-code'", "'example.org/acme/billing'", "3"])
async def test_an_excluded_project_is_not_named_to_the_server(place, machine, relay, vault):
    laptop = machine()
    with laptop.here():
        exclude(f"exclude = [{place}]")
    async with laptop.client() as client:
        await client.call_tool("remember", {"text": "Invoices have no gaps", "kind": "decision"})
    assert "Invoices have no gaps" in laptop.start()
    assert not re.search("acme|billing|laptop-code", f"{relay.seen} {vault.snapshot()}")
    vault.librarian.save_project("boat")
    assert "no gaps" not in vault.context(project="boat")
    assert "no gaps" in machine("desktop").start()  # which does not exclude it


@pytest.mark.parametrize("repo", [REMOTE, "Acme/Billing", "~/laptop-code"])
def test_an_excluded_project_keeps_the_memory_that_it_has(repo, machine, relay, vault):
    vault.write("projects/pay/context.md", f"---\nrepo: {repo}\n---\nPaid monthly.\n")
    laptop = machine()
    with laptop.here():
        exclude("exclude = ['~/laptop-code']")
    assert "Paid monthly." in laptop.start()
    assert not re.search("acme|billing|laptop-code", "".join(relay.seen))


@pytest.mark.parametrize("how", ["excluded", "private"])
def test_the_server_keeps_its_own_projects_out(how, machine, vault):
    if how == "excluded":
        exclude("exclude = ['example.org/acme/billing']")
    else:
        vault.write("projects/pay/context.md", f"---\nprivate: true\nrepo: {REMOTE}\n---\n")
    assert machine().turn(RULE) == 0
    assert notes(vault) == ""


def test_a_read_only_token_captures_nothing(machine, vault):
    laptop, before = machine(read_only=True), vault.snapshot()
    laptop.prompt(RULE)
    assert holding("ledger", laptop.home) == []
    with laptop.here():
        assert "read-only" in laptop.host.status().no_capture
        laptop.host.save_token(laptop.host.token(), False)  # the server does not take its word
    assert laptop.turn(RULE) == 0
    assert "Be brief." in laptop.start()
    assert vault.snapshot() == before


def test_a_path_from_a_client_is_only_text(machine, vault, tmp_path):
    laptop, on_server = machine(), clone(tmp_path / "on-server")
    vault.librarian.save_project("billing", repo=REMOTE)
    for name, repo in {"tilde": "~/plain", "drive": "C:\\code\\app\\"}.items():
        vault.write(f"projects/{name}/context.md", f"---\nrepo: '{repo}'\n---\n")

    def context(*identities):
        meta = {FOLDER_KEY: {"identities": identities, "repo": None}}
        params = {"name": "load_context", "_meta": meta}
        with laptop.here():
            return laptop.host.request("tools/call", params, 60)["content"][0]["text"]

    assert "Project: all" in context(str(on_server), "C:/acme/billing")
    assert "Project: drive" in context("C:/code/app/src", "C:/code/app")
    assert "Project: tilde" in laptop.start(cwd=str(clone(laptop.home / "plain", "")))
    with pytest.raises(LibrarianError, match="too long"):
        context(*map(str, range(501)))


TURN = {"speaker": "person", "text": "Hello.", "time": "2027-01-06T10:00:00Z", "id": "1"}
WRONG_TURNS = [
    [TURN] * 201,
    [TURN | {"text": "a" * 50_001}],
    [TURN | {"time": "9999-12-31T23:59:59-12:00"}],
    [TURN | {"speaker": "system"}],
    "Hello.",
]


def test_a_request_past_a_limit_is_refused(machine, relay, vault):
    laptop = machine()
    about = {"source": "codex", "conversation": "one", "turns": [TURN]}
    wrong = [{"turns": one} for one in WRONG_TURNS] + [{"source": "../x"}, {"conversation": 5}]
    for change in wrong:
        with laptop.here(), pytest.raises(LibrarianError, match="Invalid"):
            laptop.host.request("librarian/capture", about | change, 60)
    tiny = {"conversation": None, "cap": {"limit": 0, "unit": "bytes"}, "is_new": True}
    with laptop.here(), pytest.raises(LibrarianError, match="Invalid"):
        laptop.host.request("librarian/context", tiny, 60)
    assert Caller(relay.target, None).post("librarian/capture", about).status == 401
    assert notes(vault) == ""


def test_the_token_is_the_users_alone_and_follows_no_redirect(machine, relay):
    laptop = machine()
    with laptop.here():
        [file] = holding(laptop.host.token(), laptop.home)
        assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600
        for status in (301, 302, 307, 308):
            relay.fault, relay.seen = (status, ""), []
            with pytest.raises(LibrarianError, match="redirect"):
                laptop.host.status()
            assert len(relay.seen) == 1
        assert Host(laptop.host.url, "codex").token() == ""
        laptop.host.forget_token()
        assert not file.exists()


def test_plain_http_goes_through_no_proxy(relay, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{relay.server_port}")
    monkeypatch.setenv("no_proxy", "")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(LibrarianError, match=r"cannot be reached|in time"):
            Host.at(f"http://127.0.0.1:{closed.getsockname()[1]}", "codex").request(
                "ping", {}, 1, token="a"
            )
    assert relay.seen == []


@pytest.mark.parametrize(
    "url",
    [
        "http://memory.example.org",
        "HTTP://192.0.2.1:8765/mcp",
        "http://localhost.example.org",
        "http://127.0.0.1.example.org",
        "http://127.0.0.1@example.org",
        "http://example.org#@127.0.0.1",
        "https://me:hunter2@example.org",
        "https://example.org/?token=hunter2",
        "https://example.org:99999",
        "https://[:::]",
        "ftp://127.0.0.1",
        "example.org",
    ],
)
def test_an_unsafe_url_is_refused_before_any_request(url):
    with pytest.raises(InputError) as raised:
        Host.at(url, "codex")
    assert "hunter2" not in str(raised.value)


def test_a_url_has_one_spelling():
    typed = ["https://Example.org/Me", " HTTPS://example.org/Me/mcp/\n", "https://example.org/Me/"]
    assert {Host.at(one, "codex").url for one in typed} == {"https://example.org/Me/mcp"}
    assert Host.at("http://[::1]:8765", "codex").url == "http://[::1]:8765/mcp"
    assert Host.at("https://mcp", "codex").url == "https://mcp/mcp"


def test_a_probe_leaves_no_trace(machine, relay, vault, monkeypatch):
    laptop = machine()
    monkeypatch.setenv("LIBRARIAN_HOOK", "probe")
    assert "Be brief." in laptop.start()
    assert laptop.turn(SYMPTOM) == 0
    assert (notes(vault), list(user.folder("state").glob("*-given/*"))) == ("", [])
    relay.fault = "down"
    laptop.prompt(SYMPTOM)
    assert ("HTTP 502" in laptop.last.stderr, laptop.problem("recall")) == (True, "")


def test_the_hooks_import_little(machine):
    laptop = machine()
    timed = {"python": ["-X", "importtime", "-m", "vault_librarian.clients.hooks"]}
    heavy = r"\| +(click|mcp|numpy|yaml|sqlite3|vault_librarian.(?:librarian|index|vault))$"
    for run in (lambda: laptop.start(**timed), lambda: laptop.prompt(SYMPTOM, **timed)):
        run()
        assert "hooks.hosted" in laptop.last.stderr
        assert not re.findall(heavy, laptop.last.stderr, re.M)
