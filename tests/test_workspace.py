"""A server that an editor starts in the home folder still writes to the open folder's project."""

import json
import subprocess
import sys

import pytest
from conftest import COMMAND
from mcp import types

from vault_librarian.clients.folders import as_folder

pytestmark = pytest.mark.anyio


@pytest.fixture
def repository(tmp_path):
    def made(name):
        (tmp_path / "my wörk" / name / ".git").mkdir(parents=True, exist_ok=True)
        return (tmp_path / "my wörk" / name).resolve()

    return made


def project_of(vault, text):
    [line] = [line for line in vault.read("daily/2027-01-06.md").splitlines() if text in line]
    return line.partition("#project/")[2]


@pytest.mark.filterwarnings("ignore:The roots capability")
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_write_follows_the_roots(mode, vault, repository):
    folders = []

    async def list_roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=one.as_uri()) for one in folders])

    async with vault.client(mode=mode, list_roots_callback=list_roots) as client:
        for text, names in {"First": ["tides"], "Second": ["moon", "tides"], "Third": []}.items():
            folders[:] = map(repository, names)
            await client.call_tool("remember", {"text": text})
        folders[:] = [repository("tides")]
        context = (await client.get_prompt("load-context")).messages[0].content.text
    assert [project_of(vault, text) for text in ("First", "Second", "Third")] == [
        "tides",
        "moon",
        "",
    ]
    assert ("First" in context, "Second" in context) == (True, False)


def remember_by_hand(command, answer, cwd=None):
    """Be a client that answers a request for its roots in its own way, or with None never."""
    hello = {"protocolVersion": "2025-11-25", "clientInfo": {"name": "editor", "version": "1"}}
    call = {"name": "remember", "arguments": {"text": "Noted"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=cwd, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id="hello", method="initialize", params=hello | {"capabilities": {"roots": {}}})
        server.stdout.readline()
        send(method="notifications/initialized")
        send(id="call", method="tools/call", params=call)
        for message in map(json.loads, server.stdout):
            if message.get("method") == "roots/list" and answer:
                send(id=message["id"], **answer)
            elif message.get("id") == "call":
                break


def roots(*uris):
    return {"result": {"roots": [{"uri": uri} for uri in uris]}}


def test_a_bare_path_is_a_root_too(vault, repository):
    as_cursor_sends = "/" + repository("tides").as_posix().lstrip("/")
    command = [*COMMAND, "serve", "--vault", vault.root]
    remember_by_hand(command, roots("vscode-remote://ssh/code", as_cursor_sends))
    assert project_of(vault, "Noted") == "tides"


@pytest.mark.parametrize(
    "answer", [None, {"error": {"code": -32601, "message": "No."}}, {"result": {"roots": 1}}]
)
def test_a_write_goes_on_without_an_answer(answer, vault):
    remember_by_hand([*COMMAND, "serve", "--vault", vault.root], answer)
    assert project_of(vault, "Noted") == ""


def test_a_server_started_in_a_repository_stays_there(vault, repository):
    command = [*COMMAND, "serve", "--vault", vault.root]
    remember_by_hand(command, roots(repository("moon").as_uri()), cwd=repository("tides"))
    assert project_of(vault, "Noted") == "tides"


def test_each_form_of_a_folder_is_read(repository, scratch_home):
    folder = repository("100% a+b")
    uri = folder.as_uri()
    forms = [str(folder), uri, uri.replace("file://", "file://localhost"), f"{uri}/"]
    if sys.platform == "win32":
        forms += [f"/{folder.as_posix()}", "file:" + uri[5:].replace(":", "%3A")]
    assert {as_folder(form) for form in forms} == {folder}
    assert as_folder("~") == scratch_home.resolve()
    assert {as_folder(form) for form in ("", ".", "${workspaceFolder}", f"{uri}/no", "/\0")} == {
        None
    }
