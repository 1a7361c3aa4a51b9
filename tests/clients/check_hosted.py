"""The real clients on two machines, and one server. Start it with run.py."""

import os
import time
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from check_turns import EACH, KINDS, REPLY, RULE, SYMPTOM, api  # noqa: F401
from conftest import run
from hosting import hosted

from vault_librarian.clients.hooks.capture import waiting


@pytest.fixture
def machine(vault, api, tmp_path):  # noqa: F811
    """Enters a home of its own, with a client and a clone. The first time, it runs `setup`."""
    tokens = {name: vault.run("token", "add", name) for name in ("laptop", "desktop")}

    @contextmanager
    def entered(name, kind, port):
        home, url = tmp_path / name, f"http://127.0.0.1:{port}/mcp"
        client, clone = kind(home, api), home / f"code-on-{name}"
        with patch.dict(os.environ, HOME=str(home), LIBRARIAN_HOME=str(home / "librarian")):
            if not home.exists():
                (clone / ".git").mkdir(parents=True)
                (clone / ".git/HEAD").write_text("ref: refs/heads/main\n")
                remote = '[remote "origin"]\nurl = https://example.invalid/acme/billing\n'
                (clone / ".git/config").write_text(remote)
                client.prepare()
                run("setup", client.name, "--url", url, "--capture", input=tokens[name])
                client.trust()
            yield client, clone, url

    return entered


def sent(url):
    """Whether the process that a client left behind has sent every turn."""
    deadline = time.monotonic() + 30
    while waiting(url) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not waiting(url)


@EACH
def test_what_is_said_on_one_machine_reaches_the_first_request_on_another(kind, machine, vault):
    other = KINDS[KINDS.index(kind) - 1]
    with hosted() as port:
        with machine("laptop", kind, port) as (client, clone, url):
            client.converse(clone, ("remember", {"text": "Fit the gauge."}), prompt=RULE)
            assert sent(url)
        with machine("desktop", other, port) as (client, clone, url):
            request = client.converse(clone, prompt=SYMPTOM)[0]
            assert sent(url)
    assert (request.count(RULE), REPLY in request) == (1, True)
    assert "Fit the gauge. #project/billing" in vault.read("daily/2027-01-06.md")


@EACH
def test_what_is_said_while_the_server_is_down_is_sent_later(kind, machine, vault):
    with hosted() as port, machine("laptop", kind, port):
        pass
    with machine("laptop", kind, port) as (client, clone, url):
        requests = client.converse(clone, ("load_context", {}), prompt=RULE)
    assert "Memory was not loaded" in requests[0]
    assert "nothing was done" in requests[-1]
    with hosted("--port", str(port)), machine("laptop", kind, port) as (client, clone, url):
        client.converse(clone)
        assert sent(url)
    notes = "".join(file.read_text() for file in vault.root.glob("conversations/*/*.md"))
    assert notes.count(f"> {RULE}") == 1
