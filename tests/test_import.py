"""`import`, on files in each source's format."""

import json
import re
import sys
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.conversations import claude_code, codex, exports, gemini, importing
from vault_librarian.conversations.saving import capture
from vault_librarian.conversations.turns import Conversation, Turn

TIME = "2027-01-05T09:00:00Z"
KEY = "sk-ant-api03-" + "Ab1" * 12


def write(path, *records, end="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(one, separators=(",", ":")) + end for one in records)
    path.write_bytes("".join(lines).encode())
    return path


def user(content, kind="user", **more):
    return {"type": kind, "message": {"content": content}, "timestamp": TIME, **more}


def reply(text, *blocks):
    return user([{"type": "text", "text": text}, *blocks], "assistant")


def said(vault):
    """Each turn in the vault, as its callout and its words."""
    text = "".join(one.read_text("utf-8") for one in sorted(vault.root.glob("conv*/*/*.md")))
    turns = re.findall(r"(?ms)^> \[!(\w+)[^\n]*\n(.*?)\n<!--", text)
    return [f"{kind}: {re.sub('(?m)^> ?', '', words)}" for kind, words in turns]


@pytest.fixture
def transcript(scratch_home):
    return scratch_home / ".claude/projects/-work-shop/abc.jsonl"


def test_claude_code_gives_what_was_typed_and_each_final_reply(vault, transcript, scratch_home):
    refusal = "The user doesn't want to proceed with this tool use. So, the user said:\nNot that"
    result = {"type": "tool_result", "content": "OUTPUT"}
    write(
        transcript,
        {"type": "summary", "summary": "Another's title", "leafUuid": "elsewhere"},
        user("<command-name>/clear</command-name>"),
        user("INJECTED", isMeta=True),
        user(f"Fix it with {KEY}<system-reminder>INJECTED <private></system-reminder> now"),
        reply("Looking.", {"type": "tool_use"}),
        user([result, {"type": "text", "text": "And test it"}]),
        user([result | {"content": refusal}]),
        {"type": "queue-operation", "operation": "enqueue", "content": "Be quick"},
        {"type": "queue-operation", "operation": "remove"},
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": "Be quick"},
        },
        user("A sub-agent's task", isSidechain=True),
        reply("Fixed.", {"type": "thinking", "thinking": "REASONING"}),
        user("<task-notification>INJECTED</task-notification>"),
        user("This session is being continued.\n\nSummary:\nWe fixed it.", isCompactSummary=True),
        user("Thanks", cwd="/gone/shop/.worktrees/1", gitBranch="main"),
        end="\r\n",
    )
    transcript.write_bytes(b"\xef\xbb\xbf" + transcript.read_bytes() + b'{"type":"us')
    assert "Added 7 turns, in 1 conversation." in vault.run("import", "claude-code")
    assert said(vault) == [
        "question: Fix it with (secret left out) now",
        *("question: And test it", "question: Not that", "question: Be quick"),
        *("note: Fixed.", "summary: We fixed it.", "question: Thanks"),
    ]
    assert "Fix it with now (" in vault.context()
    assert "Thanks" in vault.run("list", "--where", "project=shop", "--include-content")
    ours = [*vault.root.rglob("*"), *(scratch_home / "librarian").rglob("*")]
    assert not any(KEY.encode() in one.read_bytes() for one in ours if one.is_file())


def test_a_second_run_adds_only_what_is_new_and_undo_takes_it_back(vault, transcript):
    records = [user("yes"), reply("Done."), user("yes"), reply("Done.")]
    write(transcript, *records[:2])
    before = vault.snapshot()
    assert "would add 2 turns" in vault.run("import", "claude-code", "--dry-run")
    assert "Nothing is new" in vault.run("import", "claude-code", "--since", "2027-01-06")
    assert vault.snapshot() == before
    vault.run("import", "claude-code")
    first = vault.snapshot()
    assert vault.run("import", "claude-code") == "Nothing is new.\nUp to date: 1 conversation.\n"
    assert vault.snapshot() == first
    write(transcript, *records)
    vault.run("import", "claude-code")
    vault.run("undo")
    assert vault.snapshot() == first
    vault.run("import", "claude-code")
    assert said(vault) == ["question: yes", "note: Done."] * 2


def test_captured_turns_are_not_added_again_and_earlier_ones_go_first(vault, transcript):
    time = datetime(2027, 1, 5, 9, tzinfo=UTC)
    turns = [Turn("person", "Second", time, "2"), Turn("assistant", "Well. Two.", time, "2")]
    capture(vault.root, Conversation("claude-code", "abc", turns=turns))
    write(transcript, user("First"), reply("One."), user("Second"), reply("Two."), user("Third"))
    for _ in range(2):
        vault.run("import", "claude-code")
        words = [one.partition(": ")[2] for one in said(vault)]
        assert words == ["First", "One.", "Second", "Well. Two.", "Third"]


def test_missing_replies_go_between_a_prompt_that_recurs(vault, transcript):
    time, rounds = datetime(2027, 1, 5, 9, tzinfo=UTC), range(3000)
    words = [one for n in rounds for one in ("Go on", f"Step {n}.")]
    turns = [
        Turn("assistant" if n % 2 else "person", one, time, str(n))
        for n, one in enumerate(words)
        if n % 6 != 1
    ]
    capture(vault.root, Conversation("claude-code", "abc", turns=turns))
    write(transcript, *(one for n in rounds for one in (user("Go on"), reply(f"Step {n}."))))
    vault.run("import", "claude-code")
    assert [one.partition(": ")[2] for one in said(vault)] == words


def test_what_was_forgotten_or_deleted_does_not_come_back(vault, transcript):
    write(transcript, user("First"), reply("A zebra."), user("Second"), reply("Two."))
    vault.run("import", "claude-code")
    vault.run("forget", "zebra")
    (note,) = vault.root.glob("conversations/*/*.md")
    note.write_text(
        re.sub(r"> \[!question.*\n> Second\n.*\n", "", note.read_text("utf-8")), "utf-8"
    )
    vault.run("import", "claude-code")
    assert said(vault) == ["question: First", "note: Two."]
    note.unlink()
    assert "Kept out" in vault.run("import", "claude-code")
    assert said(vault) == []


def test_repositories_of_one_name_stay_apart_and_an_excluded_one_out(vault, tmp_path, scratch_home):
    for owner in "abc":
        (repo := tmp_path / owner / "shop/.git").mkdir(parents=True)
        write(tmp_path / f"in/{owner}.jsonl", user(f"Word{owner}", cwd=str(repo.parent)))
    (config := scratch_home / "librarian/config").mkdir(parents=True)
    (config / "config.toml").write_text(f"[capture]\nexclude = ['{tmp_path / 'c'}']", "utf-8")
    assert "excluded: 1 conversation" in vault.run("import", "claude-code", tmp_path / "in")
    for project, own, other in (("shop", "Worda", "Wordb"), ("b-shop", "Wordb", "Worda")):
        assert own in vault.context(project=project)
        assert other not in vault.context(project=project)


def rollout(id, source, *payloads):
    meta = {"type": "session_meta", "payload": {"id": id, "source": source}}
    injected = {"type": "response_item", "payload": {"type": "agent_message", "message": "NO"}}
    events = ({"timestamp": TIME, "type": "event_msg", "payload": one} for one in payloads)
    return [meta, *events, injected]


def test_codex_in_both_formats_and_compressed(vault, scratch_home):
    def item(kind, text, **more):
        content = [{"type": "Text", "text": text}]
        return {"type": "item_completed", "item": {"type": kind, "content": content, **more}}

    zstd = pytest.importorskip(
        "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    )
    old = [{"type": "user_message", "message": "Old"}, {"type": "agent_message", "message": "Was."}]
    new = [item("UserMessage", "New"), item("AgentMessage", "Is.", phase="final_answer")]
    new.append(item("AgentMessage", "Looking.", phase="commentary"))
    day = scratch_home / ".codex/sessions/2027/01/05"
    write(day / "rollout-1.jsonl", *rollout("1", "cli", *new))
    write(day / "rollout-2.jsonl", *rollout("2", {"subagent": "review"}, *new))
    packed = write(
        day.parents[3] / "archived_sessions/rollout-3.jsonl.zst", *rollout("3", "", *old)
    )
    packed.write_bytes(zstd.compress(packed.read_bytes()))
    write(day / "rollout-4.jsonl.zst", "not compressed")
    assert "rollout-4.jsonl.zst: it cannot be decompressed" in vault.run("import", "codex")
    assert said(vault) == ["question: New", "note: Is.", "question: Old", "note: Was."]


def test_gemini_is_replayed(vault, scratch_home):
    def message(id, kind, text):
        return {"id": id, "type": kind, "content": [{"text": text}], "timestamp": TIME}

    write(
        scratch_home / ".gemini/tmp/shop/chats/session-1.jsonl",
        {"sessionId": "s", "kind": "main"},
        {"$set": {"messages": [message("0", "user", "<session_context>NO</session_context>")]}},
        message("1", "user", "Hello<hook_context>NO</hook_context>"),
        message("2", "gemini", "H"),
        message("2", "gemini", "Hi."),
        message("3", "user", "A slip"),
        {"$rewindTo": "3"},
    )
    vault.run("import", "gemini")
    assert said(vault) == ["question: Hello", "note: Hi."]


def chat(id):
    def node(parent, role, text, **more):
        message = {"author": {"role": role}, "content": {"parts": [text]}, **more}
        return {"parent": parent, "message": message}

    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "NO", metadata={"is_visually_hidden_from_conversation": True}),
        "b": node("a", "user", f"Ask {id}"),
        "c": node("b", "assistant", "NO", recipient="web"),
        "d": node("c", "assistant", "Answer\ue200cite\ue202turn0\ue201."),
        "retry": node("b", "assistant", "NO"),
    }
    return {"id": id, "create_time": 1.7e9, "mapping": mapping, "current_node": "d"}


def test_a_conversation_keeps_the_repository_that_it_began_in(transcript):
    began, left = {"cwd": "/gone/shop", "gitBranch": "main"}, {"cwd": "/tmp", "gitBranch": ""}
    write(transcript, user("One", **began), user("Two", **left))
    assert claude_code.read(transcript).repo == "/gone/shop"
    write(transcript, user("One", **left), user("Two", **began))
    assert claude_code.read(transcript).repo is None


def test_the_last_batch_lists_the_projects_of_all(vault, transcript, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "BATCH", 1)
    for name in ("barn", "shop"):
        (tmp_path / name / ".git").mkdir(parents=True)
        write(transcript.with_stem(name), user("Hello", cwd=str(tmp_path / name)))
    vault.librarian.import_from("claude-code")
    assert re.findall(r"context\\\|(\w+)", vault.read("INDEX.md")) == ["barn", "shop"]


def test_a_project_is_listed_though_the_last_batch_adds_nothing(
    vault, transcript, tmp_path, monkeypatch
):
    monkeypatch.setattr(importing, "BATCH", 1)
    for name in ("shop", "barn"):
        (tmp_path / name / ".git").mkdir(parents=True)
        write(transcript.with_stem(name), user("Hello", cwd=str(tmp_path / name)))
        vault.librarian.import_from("claude-code")
    assert re.findall(r"context\\\|(\w+)", vault.read("INDEX.md")) == ["barn", "shop"]
    assert vault.librarian.import_from("claude-code").id is None


def test_broken_json_of_gemini_is_called_that(vault, tmp_path):
    (path := tmp_path / "session-1.json").write_text('{"messages": [')
    assert "its JSON is broken" in vault.run("import", "gemini", path, fails=True)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere names are always Unicode")
def test_a_locale_without_utf_8_imports_any_title(vault, transcript, monkeypatch):
    write(transcript, user("Plan the café in 東京"))
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    vault.run("import", "claude-code")
    assert said(vault) == ["question: Plan the café in 東京"]


def test_capture_set_to_false_is_not_taken_for_no_exclusions(vault, transcript, scratch_home):
    write(transcript, user("Hello"))
    (config := scratch_home / "librarian/config").mkdir(parents=True)
    (config / "config.toml").write_text("capture = false")
    assert "[capture] in" in vault.run("import", "claude-code", fails=True)


def test_a_chatgpt_zip_is_streamed_in_batches(vault, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "_CHUNK", 7)
    monkeypatch.setattr(importing, "BATCH", 2)
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("conversations-000.json", "\ufeff" + json.dumps([chat("1"), chat("2")]))
        archive.writestr("x/conversations-001.json", json.dumps([chat("3"), chat("4")])[:-30])
    report = str(vault.librarian.import_from("chatgpt", str(path)))
    assert "cut short" in report
    assert "earlier batches" in report
    assert said(vault) == [one for n in "123" for one in (f"question: Ask {n}", "note: Answer.")]
    assert "Use `import chatgpt`" in vault.run("import", "claude-ai", path, fails=True)


def test_claude_ai_leaves_reasoning_out(vault, tmp_path):
    blocks = [{"type": "thinking", "thinking": "NO"}, {"type": "text", "text": "Hi."}]
    messages = [{"sender": "human", "text": "Hello"}, {"text": "NO Hi.", "content": blocks}]
    export = [{"uuid": "1", "name": "A/B: #1?", "created_at": TIME, "chat_messages": messages}]
    vault.run("import", "claude-ai", write(tmp_path / "conversations.json", export))
    assert said(vault) == ["question: Hello", "note: Hi."]
    assert "[[2027-01-05 A B 1 (" in vault.context()


@pytest.mark.parametrize(
    ("source", "name", "content", "cause"),
    [
        ("claude-code", "a.jsonl", b"", "it is empty"),
        ("codex", "a.jsonl", b'{"type": "new"}', "no typed prompt"),
        ("chatgpt", "a.zip", b"PK", "not a zip"),
        ("chatgpt", "a.json", b"<html>", "not a JSON list"),
        ("auto-memory", "a.md", b"\xff\xfe", "utf-8"),
    ],
)
def test_a_file_that_yields_nothing_is_named(vault, tmp_path, source, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert re.search(f"{name}: .*{cause}", vault.run("import", source, tmp_path / name, fails=True))


def test_auto_memory_becomes_notes_and_preferences_of_its_project(vault, tmp_path, scratch_home):
    (repo := tmp_path / "my.shop/.git").mkdir(parents=True)
    folder = re.sub("[^A-Za-z0-9]", "-", str(repo.parent))
    (memory := scratch_home / ".claude/projects" / folder / "memory").mkdir(parents=True)
    (memory / "MEMORY.md").write_text("# Index\n\n- [Tabs](tabs.md) — tabs\n", "utf-8")
    text = f"---\ndescription: Indent with tabs\nmetadata:\n  type: feedback\n---\nSince {KEY}.\n"
    (memory / "tabs.md").write_text(text)
    assert "in 1 note" in vault.run("import", "auto-memory")
    vault.librarian.save_project("boat")
    assert "- Preference: Indent with tabs" in vault.context(project="my-shop")
    assert "tabs" not in vault.context(project="boat")
    vault.run("forget", "Indent with tabs", "--project", "my-shop")
    (memory / "tabs.md").write_text(f"{text}\nAlso in YAML.\n")
    assert "Added 1 paragraph" in vault.run("import", "auto-memory")
    note = vault.read("projects/my-shop/memory/tabs.md")
    assert note.endswith("Since (secret left out).\n\nAlso in YAML.\n")
    assert "Indent" not in note
    vault.run("forget", "tabs.md", "--project", "my-shop")
    assert "Nothing is new" in vault.run("import", "auto-memory")


WORDS = st.sampled_from(
    """type user assistant message content text uuid timestamp summary leafUuid attachment payload
    item item_completed session_meta id git source messages $set $rewindTo mapping parent author
    role parts current_node chat_messages sender operation queue-operation toolUseResult answers
    user_message create_time remove enqueue gemini""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    WORDS | st.none() | st.floats() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=5),
)


@given(st.lists(st.dictionaries(WORDS, VALUES), max_size=4))
def test_a_reader_skips_records_of_any_shape(tmp_path, records):
    path = write(tmp_path / "a.jsonl", *records)
    found = [reader.read(path) for reader in (claude_code, codex, gemini)]
    for source, key in (("chatgpt", "mapping"), ("claude-ai", "chat_messages")):
        listed = [one | {key: one.get("item")} for one in records]
        found += exports.read(write(tmp_path / "a.json", listed), source)
    assert all(isinstance(turn.text, str) for one in found if one for turn in one.turns)
