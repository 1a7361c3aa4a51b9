"""`import` on files that are huge, odd or damaged. benchmarks/limits.py has the real sizes."""

import json
import zipfile
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_import import TIME, reply, said, user, write

from vault_librarian.conversations import auto_memory, cleaning, exports, records, turns
from vault_librarian.conversations.importing import TRANSCRIPT_READERS
from vault_librarian.conversations.saving import Saver, made_clean
from vault_librarian.errors import InputError
from vault_librarian.markdown.note import Note
from vault_librarian.vault.draft import Draft


def chat(id, text):
    return {"uuid": id, "chat_messages": [{"sender": "human", "text": text}]}


def zipped(path, text, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("conversations.json", text)
    return path


@pytest.fixture
def small(monkeypatch):
    """Limits that a small file can pass."""
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 2000)
    monkeypatch.setattr(records, "MAX_VALUES", 200)
    monkeypatch.setattr(records, "MAX_RECORDS", 100)
    monkeypatch.setattr(records, "_ANY_RATIO_BYTES", 100_000)
    monkeypatch.setattr(turns, "MAX_TURNS", 10)
    monkeypatch.setattr(turns, "MAX_CHARACTERS", 5000)
    monkeypatch.setattr(exports, "_CHUNK", 100)
    monkeypatch.setattr(auto_memory, "MAX_BYTES", 100)


@pytest.mark.parametrize("content", ["a" * 9000, [{}] * 200], ids=["bytes", "values"])
def test_a_huge_line_is_named_and_the_rest_is_kept(vault, tmp_path, small, content):
    result = user([{"type": "tool_result", "content": "a" * 9000}])
    file = write(tmp_path / "a.jsonl", user("First"), result, user(content), reply("Last."))
    receipt = vault.librarian.import_from("claude-code", str(file))
    assert f"Skipped line 3 of {file}: over the limit" in str(receipt)
    assert said(vault) == ["question: First", "note: Last."]


@pytest.mark.parametrize(
    ("source", "name", "lines", "cause"),
    [
        ("claude-code", "a.jsonl", [{}] * 101, "limit of 100 lines"),
        ("claude-code", "a.jsonl", [user("Yes")] * 11, "limit of 10 turns"),
        ("claude-code", "a.jsonl", [user("a" * 1500)] * 4, "5,000 characters"),
        ("gemini", "a.json", [{"messages": ["a" * 2000]}], "over the limit"),
        ("auto-memory", "a.md", ["a" * 100], "over the limit"),
        ("claude-ai", "a.json", [[chat("a", "é" * 1000)]], "a conversation is over the limit"),
        ("claude-ai", "a.json", [[{"a": [{}] * 300}]], "a conversation is over the limit"),
        ("claude-ai", "a.json", [[{}] * 101], "limit of 100 conversations"),
    ],
)
def test_a_file_past_a_limit_is_refused(vault, tmp_path, small, source, name, lines, cause):
    before = vault.snapshot()
    with pytest.raises(InputError, match=cause):
        vault.librarian.import_from(source, str(write(tmp_path / name, *lines)))
    assert vault.snapshot() == before


@pytest.mark.parametrize(
    ("text", "method", "cause"),
    [
        ("[" + " " * 500_000, zipfile.ZIP_DEFLATED, "100 times its size"),
        ("[" + " " * 5000, zipfile.ZIP_DEFLATED, "over the limit"),
        ("[]", zipfile.ZIP_BZIP2, "Unpack it first"),
    ],
    ids=["inflates", "blank", "bzip2"],
)
def test_a_zip_past_a_limit_is_refused(vault, tmp_path, small, text, method, cause):
    with pytest.raises(InputError, match=cause):
        vault.librarian.import_from("chatgpt", str(zipped(tmp_path / "a.zip", text, method)))


def test_an_export_may_be_far_larger_than_one_conversation(vault, tmp_path, small):
    chats = [chat(str(n), f"Café number {n}") for n in range(90)]
    file = zipped(tmp_path / "a.zip", json.dumps(chats, ensure_ascii=False))
    assert "Added 90 turns" in str(vault.librarian.import_from("claude-ai", str(file)))
    assert "question: Café number 89" in said(vault)


def test_deep_nesting_is_named(vault, tmp_path):
    with pytest.raises(InputError, match="nested too deeply"):
        vault.librarian.import_from("chatgpt", str(zipped(tmp_path / "a.zip", '{"a":[' * 200_000)))


def test_a_huge_turn_keeps_its_start_and_no_private_part(monkeypatch):
    monkeypatch.setattr(cleaning, "MAX_READ", 1000)
    text = cleaning.cleaned("person", f"Look <private>{'a ' * 1000}SECRET</private>")
    assert text == "Look (private)\n\n*(cut: over the limit of 1,000 characters)*"
    assert cleaning.cleaned("person", text) == text


def test_a_fence_with_words_after_it_does_not_end_the_code_in_a_turn(vault, tmp_path):
    file = write(tmp_path / "a.jsonl", user("```\n```python\n%%time%% %%\n```"), reply("Quick."))
    path = vault.librarian.import_from("claude-code", str(file)).paths[0]
    note = Note(vault.read(path))
    assert [note.text[start:end][:9] for start, end in note.outline.comments] == ["<!-- turn"] * 2


ODD = st.sampled_from(
    [None, 1e308, [], {}, "", "\0", "a\ud800", "a\n---\nb", "..", "/" + "a" * 300, "/a" * 3000]
)


def fields(**usual):
    """Objects in which each field has its usual value, or an odd one."""
    return st.fixed_dictionaries({key: st.just(value) | ODD for key, value in usual.items()})


RECORDS = {
    "claude-code": fields(sessionId="a", cwd="/a", gitBranch="b", timestamp=TIME).map(
        lambda about: [user("Hello", **about)]
    ),
    "codex": st.tuples(fields(id="a", cwd="/a"), fields(repository_url="a/b")).map(
        lambda parts: [
            {"type": "session_meta", "payload": parts[0] | {"git": parts[1]}},
            {"payload": {"type": "user_message", "message": "Hello"}},
        ]
    ),
    "gemini": fields(sessionId="a", summary="A").map(
        lambda facts: [facts, {"id": "1", "type": "user", "content": "Hello"}]
    ),
    "claude-ai": fields(uuid="a", name="A", created_at=TIME).map(
        lambda about: [[chat("a", "Hello") | about]]
    ),
    "chatgpt": fields(id="a", title="A", create_time=1e9, current_node="1").map(
        lambda about: [[about | {"mapping": {"1": {"message": _HELLO}}}]]
    ),
}
_HELLO = {"author": {"role": "user"}, "content": {"parts": ["Hello"]}}


@pytest.mark.parametrize("source", RECORDS)
def test_odd_facts_about_a_conversation_do_not_cost_its_turns(vault, tmp_path, source):
    opened = vault.librarian.session.vault()
    read = TRANSCRIPT_READERS.get(source, lambda file: next(exports.read(file, source)))

    @given(RECORDS[source])
    def check(lines):
        conversation, draft = made_clean(read(write(tmp_path / "a.jsonl", *lines))), Draft(opened)
        add = partial(Saver(draft).add, conversation)
        assert (add(), add()) == (1, 0)
        assert any(b"> Hello" in (at + one.after).encode() for at, one in draft.changes.items())

    check()


def test_a_damaged_zip_is_imported_or_named(vault, tmp_path):
    whole = zipped(file := tmp_path / "a.zip", json.dumps([chat("a", "Hello")])).read_bytes()

    @given(st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), max_size=3))
    def check(changes):
        file.write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(whole)))
        try:
            answer = str(vault.librarian.import_from("claude-ai", str(file), dry_run=True))
        except InputError as error:
            answer = str(error)
        assert "would add 1 turn" in answer or f"Skipped {file}" in answer

    check()
