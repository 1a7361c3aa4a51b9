"""Signing in through TLS and a browser. Start it with run.py: a plain `pytest` passes it by."""

import os
import pty
import re
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import anyio
import httpx2
import pytest
from conftest import run
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mock_api import MockApi
from proxy import OTHER_SITE, PUBLIC, allow, chromium, nginx, server
from real_clients import ClaudeCode, Codex
from signing_in import Assistant, error_of

from vault_librarian.server import grants

MCP = f"{PUBLIC}/mcp"
TOMORROW = "2027-01-07T10:00:00+00:00"  # when the first access token has expired


@pytest.fixture(autouse=True)
def proxy(tmp_path_factory):
    with nginx(folder := tmp_path_factory.mktemp("nginx")):
        yield folder


@pytest.fixture
def trust(proxy):
    return ssl.create_default_context(cafile=proxy / "ca.pem")


@pytest.fixture
def token(vault):
    return vault.run("token", "add", "phone").strip()


def sign_in(url, token):
    with chromium() as page:
        page.goto(url)
        assert "a program on this device" in page.inner_text("#receiver")
        allow(page, token)


def assert_refreshed(proxy):
    """One sign-in was made, and then refreshed."""
    [grant] = grants.load().values()
    assert grant.refreshed > grant.created
    requests = (proxy / "access.log").read_text().splitlines()
    assert "POST /register 201" in requests
    assert requests.count("POST /consent 303") == 1


def test_the_page_in_a_browser(token, trust, tmp_path):
    name = "<img src=x onerror=alert(1)><b>Claude"
    with server(), httpx2.Client(base_url=PUBLIC, verify=trust) as web, chromium() as page:
        assistant = Assistant(web, f"{OTHER_SITE}/callback", client_name=name)
        link = str(assistant.authorize(state='"><script>alert(1)</script>').url)
        complaints, sent = [], []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: sent.append(request))
        page.goto(link)
        page.screenshot(path=tmp_path / "consent.png", caret="initial")
        assert (page.inner_text("#client"), page.inner_text("#receiver")) == (name, "127.0.0.1")
        assert page.locator("img, script, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert (complaints, len(sent)) == ([], 1)

        allow(page, "wrong")
        assert "not a token" in page.get_by_role("alert").inner_text()
        page.screenshot(path=tmp_path / "wrong.png", caret="initial")
        allow(page, token)
        assert page.inner_text("body") == "Another site"
        assert (sent[-1].method, sent[-1].all_headers().get("referer")) == ("GET", None)
        assert token not in page.url
        issued = assistant.exchange(dict(parse_qsl(urlsplit(page.url).query))["code"]).json()
        assert assistant.refresh(issued).is_success

        page.set_content(f'<iframe src="{link}"></iframe>')
        assert any("frame-ancestors" in one for one in complaints)
        assert page.frames[1].locator("form").count() == 0

        page.goto(link)
        page.get_by_role("button", name="Deny").click()
        page.wait_for_url(f"{OTHER_SITE}/callback?error=access_denied*")


def test_what_must_fail_fails_through_the_proxy(token, trust, vault):
    reader, before = vault.run("token", "add", "reader", "--read-only").strip(), vault.snapshot()
    with server(), httpx2.Client(base_url=PUBLIC, verify=trust) as web:
        assistant = Assistant(web)

        def remember(issued):
            call = {"name": "remember", "arguments": {"text": "New."}}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            bearer = {"Authorization": f"Bearer {issued['access_token']}"}
            return web.post("/mcp", json=message, headers=bearer)

        code = assistant.code(token)
        for wrong in ({"code_verifier": "w" * 50}, {"redirect_uri": MCP}, {"resource": OTHER_SITE}):
            assert assistant.exchange(code, **wrong).status_code == 400
        assert [assistant.exchange(code).status_code for _ in range(2)] == [200, 400]
        first = assistant.sign_in(reader)
        second = assistant.refresh(first).json()
        assert error_of(assistant.refresh(first)) == (400, "invalid_grant")
        assert "read-only" in remember(second).text
        run("token", "revoke", "reader")
        assert remember(second).status_code == 401
        assert assistant.authorize(state="s" * 2000).status_code == 200  # fits nginx's buffer
    assert vault.snapshot() == before


def test_the_sdks_client(token, trust, vault, proxy, monkeypatch):
    async def remember(text):
        async with (
            httpx2.AsyncClient(auth=auth, verify=trust, timeout=60) as web,
            Client(streamable_http_client(MCP, http_client=web)) as client,
        ):
            await client.call_tool("remember", {"text": text})

    async def open_url(url):
        visits.append(browser.submit(sign_in, url, token))

    async def two_days():
        with server():
            await remember("Oil the gate.")
        monkeypatch.setenv("LIBRARIAN_NOW", TOMORROW)
        with server():
            await remember("Paint the gate.")

    new_web, visits = partial(httpx2.AsyncClient, verify=trust), []
    auth = BrowserAuth("SDK", http_client_factory=new_web, open_url=open_url)
    with ThreadPoolExecutor() as browser:
        anyio.run(two_days)
    assert [visit.result() for visit in visits] == [None]
    assert_refreshed(proxy)
    assert "Oil the gate." in vault.context()
    assert "Paint the gate." in vault.context()


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_a_real_client(kind, token, vault, proxy, scratch_home, monkeypatch):
    class Trusting(kind):
        def variables(self):
            names = ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE")
            return super().variables() | dict.fromkeys(names, str(proxy / "ca.pem"))

        def arguments(self, prompt, resume):
            words = super().arguments(prompt, resume)
            return words[words.index("exec") :] if kind is Codex else words  # less those for stdio

    with MockApi() as api:
        client = Trusting(scratch_home, api)
        client.prepare()
        with server():
            if kind is ClaudeCode:
                client.run("mcp", "add", "-s", "user", "-t", "http", "vault-librarian", MCP)
            else:  # its `mcp add` would open a browser of its own
                with open(scratch_home / ".codex/config.toml", "a") as config:
                    config.write(f'[mcp_servers.vault-librarian]\nurl = "{MCP}"\n')
            log_in(client, token)
            client.converse(scratch_home, ("remember", {"text": "Oil the gate."}))
        monkeypatch.setenv("LIBRARIAN_NOW", TOMORROW)
        with server():
            client.converse(scratch_home, ("remember", {"text": "Paint the gate."}))
        api.shutdown()
    print(run("token", "list"))
    assert_refreshed(proxy)
    assert "Oil the gate." in vault.context()
    assert "Paint the gate." in vault.context()


def log_in(client, token):
    """Run the client's `mcp login` at a terminal, and open the link that it prints."""
    command = [*client.program(), "mcp", "login", "--no-browser", "vault-librarian"]
    keyboard, terminal = pty.openpty()
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=client.environment(), text=True, **pipes) as login:
        try:
            links = (re.search(rf"{PUBLIC}/authorize[^\s\a\x1b]+", line) for line in login.stdout)
            sign_in(next(filter(None, links))[0], token)
            said = login.communicate(timeout=60)[0]
        finally:
            login.kill()
            os.close(keyboard)
            os.close(terminal)
    assert login.returncode == 0, said
