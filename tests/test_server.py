"""The server on standard input and output, as a client meets it."""

import json
import subprocess
import sys
import time
from pathlib import Path

import anyio
import pytest
from conftest import COMMAND
from hosting import fill
from mcp import MCPError
from mcp.types import Implementation

from vault_librarian.cli.derived import build
from vault_librarian.cli.table import Derived

pytestmark = pytest.mark.anyio
READING = ["load_context", "search", "read_note", "links", "review"]


async def call(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert (result.is_error, result.structured_content) == (fails, None), content.text
    return content.text


async def test_every_tool_is_listed_briefly_and_works(vault):
    async with vault.client() as client:
        listed = await client.list_tools()
        assert len(json.dumps(listed.model_dump(by_alias=True, exclude_none=True))) <= 9000
        for tool in listed.tools:
            assert tool.description.endswith(".")
            assert tool.annotations.read_only_hint == (tool.name in READING)
            assert tool.annotations.open_world_hint is False
        additive = [one.name for one in listed.tools if one.annotations.destructive_hint is False]
        assert additive == ["remember", "finish_task", "write_note"]

        steps = [
            ("save_project", {"name": "tides"}, "tides"),
            ("remember", {"text": "Fit the gauge.", "kind": "task"}, "Undo id"),
            ("load_context", {"query": None}, "Fit the gauge."),
            ("finish_task", {"task": "gauge"}, "Undo id"),
            ("write_note", {"note": "Neap", "text": "See [[AGENTS]].", "create": True}, "Neap"),
            ("edit_note", {"note": "Neap", "find": "See", "text": "Moonlit"}, "Undo id"),
            ("move_note", {"note": "Neap", "to": "knowledge/Spring.md"}, "Spring"),
            ("read_note", {"note": "Spring"}, "Moonlit"),
            ("search", {"query": "moonlit", "limit": "3"}, "Spring"),
            ("links", {"note": "Spring"}, "AGENTS"),
            ("summarize_week", {"week": "this"}, "Fit the gauge."),
            ("forget", {"what": "Moonlit"}, "Forgot"),
            ("review", {}, ""),
            ("undo", {}, "Undo id"),
        ]
        assert {tool for tool, _, _ in steps} == {tool.name for tool in listed.tools}
        for tool, arguments, expected in steps:
            assert expected in await call(client, tool, **arguments)


async def test_bad_calls_are_refused_with_the_next_step(vault):
    before = vault.snapshot()
    async with vault.client() as client:
        assert "takes: text, kind" in await call(client, "remember", True, text="a", knd="task")
        assert "quick" in await call(client, "load_context", True, quick=True)
        assert "note: Field required" in await call(client, "read_note", True)
        assert "note, decision" in await call(client, "remember", True, text="a", kind="idea")
        with pytest.raises(MCPError, match="The tools are"):
            await client.call_tool("rotate", {})
        assert vault.snapshot() == before

        vault.configure("budget: plenty")
        assert "AGENTS.md, line 3" in await call(client, "load_context", True)
        vault.configure()
        assert "Be brief." in await call(client, "load_context")


async def test_a_keyword_only_flag_is_in_the_command_and_not_in_the_tool(vault, capsys):
    command = build("summarize", Derived("summarize_week", "[week]", flags=("unattended",)))
    [flag] = [one for one in command.params if one.name == "unattended"]
    assert flag.is_flag
    assert flag.help.startswith("Have the configured summarizer")
    vault.librarian.remember("Fitted the gauge.")
    for flags in ([], ["--unattended"]):
        command.main(["this", "--vault", str(vault.root), *flags], standalone_mode=False)
        assert ("Fitted the gauge." in capsys.readouterr().out) == (not flags)
    async with vault.client() as client:
        assert "unattended" not in str(await client.list_tools())


@pytest.mark.parametrize(
    ("name", "mode", "limit"),
    [("Visual Studio Code", "legacy", 8192), ("codex-mcp-client", "auto", 40_000)],
)
async def test_replies_keep_to_the_clients_cap(name, mode, limit, vault):
    fill(vault)
    text = "".join(f"Строка {number} 🙂\n" for number in range(3000))
    vault.write("Long.md", text)
    async with vault.client(
        client_info=Implementation(name=name, version="1"), mode=mode
    ) as client:
        context = await call(client, "load_context", budget=100_000)
        assert 0.8 * limit < len(context.encode()) <= limit
        assert "# Left out" in context

        lines, offset = [], "0"
        while offset:
            page = await call(client, "read_note", note="Long", offset=int(offset))
            assert len(page.encode()) <= limit
            lines += [line for line in page.splitlines() if line.startswith("Строка")]
            offset = "".join(filter(str.isdigit, page.partition("offset=")[2]))
        assert lines == text.splitlines()


async def test_resources_and_prompts(vault):
    vault.librarian.save_project("tides", "Predicts tides.")
    vault.librarian.write_note("Café 100%", "Sharp.", create=True)
    vault.write("private/Diary.md", "Secret.")
    for number in range(520):
        vault.write(f"many/{number}.md", "One of many.")

    async with vault.client() as client:

        async def read(uri):
            return (await client.read_resource(uri)).contents[0].text

        first = await client.list_resources()
        second = await client.list_resources(cursor=first.next_cursor)
        uris = {one.name: one.uri for one in first.resources + second.resources}
        assert sum(name.startswith("many/") for name in uris) == 520
        assert (second.next_cursor, "Diary" in str(uris)) == (None, False)
        [note] = [uri for name, uri in uris.items() if "100%" in name]
        assert "Sharp." in await read(note)
        assert "+ Sharp." in await read(note.replace("//note/", "//history/"))
        assert "Predicts tides." in await read(uris["Projects"])
        assert "Predicts tides." in await read(uris["Project tides"])
        for uri in ("librarian://note/private/Diary.md", "librarian://nothing"):
            with pytest.raises(MCPError):
                await read(uri)

        prompts = {
            one.name: (await client.get_prompt(one.name)).messages[0].content.text
            for one in (await client.list_prompts()).prompts
        }
        assert prompts["load-context"] == vault.context()
        assert all(word in prompts["wrap-up"] for word in ("decision", "task", "handoff"))
        with pytest.raises(MCPError):
            await client.get_prompt("wrap-up", {"unknown": "1"})


async def test_parallel_calls_all_land(vault):
    async with vault.client() as client, anyio.create_task_group() as group:
        for number in range(5):
            group.start_soon(client.call_tool, "remember", {"text": f"Parallel {number}."})
            group.start_soon(call, client, "load_context")
    assert vault.read("daily/2027-01-06.md").count("Parallel") == 5


async def test_read_only_offers_nothing_that_writes(vault):
    before = vault.snapshot()
    async with vault.client("--read-only") as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == READING
        assert [one.name for one in (await client.list_prompts()).prompts] == ["load-context"]
        assert "read-only" in await call(client, "remember", True, text="No.")
    assert vault.snapshot() == before


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_rests_when_idle_and_ends_with_its_input(vault):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "serve", "--vault", vault.root], text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return "id" in message and json.loads(server.stdout.readline())

        def rests():
            stat = Path(f"/proc/{server.pid}/stat")
            before = stat.read_text().split()[13:15]  # CPU ticks
            time.sleep(1)
            return stat.read_text().split()[13:15] == before

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        assert "Be brief." in str(send(id=2, method="tools/call", params={"name": "load_context"}))
        assert any(rests() for _ in range(20))
        assert server.communicate(timeout=60) == ("", "")
    assert server.returncode == 0


async def test_undo_takes_back_the_connections_own_writes(vault):
    async with vault.client() as mine, vault.client() as theirs:
        vault.librarian.remember("The person's.")
        assert "no write left" in await call(mine, "undo", True)
        for text in ("First.", "Second."):
            await call(mine, "remember", text=text)
        third = await call(mine, "remember", text="Third.")
        await call(theirs, "remember", text="Theirs.")
        await call(mine, "undo", id=third.split()[-1])
        assert "- - Second." in await call(mine, "undo")
        assert "- - First." in await call(mine, "undo", id=" ")
        assert "no write left" in await call(mine, "undo", True)
    assert "- The person's.\n- Theirs.\n" in vault.read("daily/2027-01-06.md")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_read_gets_the_same_result_in_a_thread_as_on_the_loop(vault, mode):
    vault.write("Tides.md", "Neap tides are small.")
    async with vault.client(mode=mode) as client:
        calls = [("read_note", {"note": "Nowhere"}), ("search", {"query": "neap"})]
        first, again = [[await client.call_tool(*one) for one in calls] for _ in range(2)]
    assert [one.is_error for one in first] == [True, False]
    assert first == again
