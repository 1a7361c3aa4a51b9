"""What was asked for is what is stored, and a harmless slip costs no second call."""

import json

import pytest
from conftest import TODAY

from vault_librarian import AmbiguousError, InputError, NotFoundError


def texts(vault, **filters):
    return [hit.text for hit in vault.librarian.search(sort="oldest", limit=99, **filters).results]


def run_first_call(vault, error):
    """Make the first call that an error offers."""
    offered = str(error.value).split("\n- ")[1]
    return eval(f"librarian.{offered}", {"librarian": vault.librarian, "true": True})


@pytest.mark.parametrize("leads", [["- "] * 3, ["1. ", "2. ", "3. "], ["* [ ] "] * 3, ["• "] * 3])
def test_a_list_of_tasks_is_several_tasks(vault, leads):
    lines = (lead + word for lead, word in zip(leads, ["Wash", "Dry", "Fold"], strict=True))
    vault.librarian.remember("\n".join(lines), "task")
    vault.librarian.finish_task("Dry")
    assert texts(vault, status="open") == ["- [ ] Wash", "- [ ] Fold"]


def test_a_list_of_decisions_is_several_decisions(vault):
    vault.librarian.remember("Decisions:\n- Use Rust\n  - not Go\n- Use tabs", "decision")
    vault.librarian.remember("Use spaces", supersedes="tabs")
    assert [text[:10] for text in texts(vault, status="standing")] == ["- Use Rust", "- Use spac"]


def test_a_sub_bullet_does_not_name_the_task_above_it(vault):
    vault.write(TODAY, "- [ ] Wash\n  Iron\n  - Dry\n")
    for words in ("Iron", "Dry"):
        with pytest.raises(NotFoundError, match='finish_task\\(task="Wash"'):
            vault.librarian.finish_task(words)
    vault.librarian.remember("Before the trip:\n- pack\n- lock up", "task")
    vault.librarian.finish_task("lock up")
    assert "- [ ] pack\n  - [x] lock up" in vault.read(TODAY)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("decision", "Drop REST (superseded by gRPC)"),
        ("decision", "REST — superseded by gRPC"),
        ("decision", "Tag old posts #superseded"),
        ("decision", "~~Strike drafts~~"),
        ("decision", "Status: rejected"),
        ("decision", "Drop REST\nSuperseded by gRPC"),
        ("decision", "TIL posts go out on Fridays"),
        ("discovery", "We decided too early"),
        ("preference", "Decision: short answers"),
        ("focus", "Decided to rest"),
    ],
)
def test_an_entry_has_the_kind_that_was_asked_for(vault, kind, text):
    vault.librarian.remember("Keep this", "decision")
    vault.librarian.remember(text, kind)
    assert vault.librarian.remember(text, kind).id is None
    vault.librarian.summarize_week("this")
    assert len(texts(vault, kind=kind, status="standing")) == 1 + (kind == "decision")
    assert "- Keep this" in texts(vault, status="standing")


@pytest.mark.anyio
async def test_harmless_spellings_are_understood_by_the_server(vault):
    vault.write("daily/2027-01-05.md", "- Walked\n")
    vault.write("daily/2026-12-01.md", "- Walked long ago\n")
    calls = [
        ("remember", {"text": "Use Rust", "kind": "Decision"}, "Key Decisions"),
        ("remember", {"text": "Wash", "kind": "todo", "due": "tomorrow"}, "Action Items"),
        ("remember", {"text": "Plain", "kind": "", "pin": ""}, "Session Notes"),
        ("remember", {"entries": json.dumps([{"text": "Dry", "kind": "Tasks"}])}, "Action Items"),
        ("finish_task", {"task": '["Wash", "Dry"]'}, "Dry"),
        ("write_note", {"note": "N", "text": "x", "create": True, "tags": '["a"]'}, "Created"),
        ("edit_note", {"note": "N", "properties": '{"n": 1}'}, "Edited"),
        ("read_note", {"note": "Yesterday"}, "Walked"),
        ("search", {"query": "walked", "since": "last week", "kind": ""}, "1 result"),
        ("search", {"status": "Completed", "sort": "latest"}, "2 results"),
    ]
    async with vault.client() as client:
        for name, arguments, expected in calls:
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            assert expected in result.content[0].text
        listed = (await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)
    assert len(listed) < 9000
    assert "Wash 📅 2027-01-07" in vault.read(TODAY)


def test_a_miss_offers_the_likeliest_candidates_with_their_calls(vault):
    for text in ("Renew the TLS certificate", *(f"Errand {n}" for n in range(9))):
        vault.librarian.remember(text, "task")
    vault.librarian.remember("- Cache sessions in Memcached\n- Indent with tabs", "decision")
    before = vault.snapshot()
    with pytest.raises(NotFoundError) as task:
        vault.librarian.finish_task(["Errand 1", "certificate renewal"])
    with pytest.raises(NotFoundError) as decision:
        vault.librarian.remember("Use Valkey", "decision", why="fast", supersedes="session caching")
    assert vault.snapshot() == before
    assert "TLS" in run_first_call(vault, task).message
    assert "Superseded: Cache sessions" in run_first_call(vault, decision).message
    assert "Why: fast" in vault.read(TODAY)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_previews_text_can_be_edited_and_keeps_its_line_breaks(vault, end):
    saved = "- Pumps run\n  - at night\n  - for two hours\n".replace("\n", end)
    vault.write("N.md", saved)
    [preview] = texts(vault, query="pumps")
    vault.librarian.edit_note("N", preview.replace("two", "six") + "…", find=preview + "…")
    assert vault.read("N.md") == saved.replace("two", "six")
    vault.librarian.edit_note("N", "run daily - at night", find="run - at night")
    assert vault.read("N.md") == saved.replace("two", "six").replace("run", "run daily")


def test_twin_headings_are_offered_by_their_parents(vault):
    vault.write("N.md", "## A\n### Notes\none\n## B\n### Notes\ntwo\n")
    with pytest.raises(AmbiguousError) as error:
        vault.librarian.read_note("N", "Notes")
    assert error.value.candidates == ("A#Notes", "B#Notes")


def test_a_bare_name_keeps_a_moved_note_in_its_folder(vault):
    vault.librarian.write_note("Foo", "x", create=True)
    assert "to knowledge/Baz.md" in vault.run("move", "Foo", "Baz")
    assert "to Qux.md" in vault.run("move", "Baz", "./Qux")


def test_a_summary_says_which_week_it_is_of(vault):
    vault.write("daily/2026-12-29.md", "- Walked\n")
    assert 'week="this"' in vault.librarian.summarize_week().message
    assert 'week="this"' not in vault.librarian.summarize_week("2026-W53").message


def test_a_batch_is_one_write(vault):
    vault.librarian.save_project("shop")
    entries = [
        {"text": "Use Rust", "kind": "decision", "why": "safe"},
        {"text": "Wash", "pin": True},
    ]
    before = vault.snapshot()
    with pytest.raises(InputError, match="has no knd"):
        vault.librarian.remember(entries=[*entries, {"text": "x", "knd": "task"}])
    with pytest.raises(InputError, match="at most 200"):
        vault.librarian.remember(entries=entries * 101)
    vault.run("remember", "--entries", "-", "--project", "shop", input=json.dumps(entries))
    assert "- Use Rust #project/shop\n  - Why: safe" in vault.read(TODAY)
    assert "- Wash #project/shop #pinned" in vault.read(TODAY)
    vault.librarian.undo()
    assert vault.snapshot() == before
