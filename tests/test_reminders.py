"""Recall on a prompt, through the hook that clients run."""

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from itertools import cycle
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_meaning import installed

from vault_librarian import user
from vault_librarian.context.tokens import count_tokens
from vault_librarian.conversations.saving import capture
from vault_librarian.conversations.turns import Conversation, Turn
from vault_librarian.model.caps import Cap
from vault_librarian.reminders.given import note_given
from vault_librarian.reminders.prompts import has_subject
from vault_librarian.reminders.reminder import remind
from vault_librarian.reminders.reply import OPENING
from vault_librarian.search.model import ENGLISH
from vault_librarian.session import Session

RULE = [
    "The carrier client gives up too easily. Which statuses does should_retry repeat?",
    "Only connection errors. I suggest every 5xx and 429, with five attempts and backoff.",
    "Not five. They bill us per call.",
    "Three attempts, then?",
    "Right.",
    "Noted.",
    "And never a 400, that is just another invoice line.",
    "Understood.",
]
REPORT = "The carrier client makes five attempts, with backoff, on a 400. Is should_retry wrong?"


def talk(vault, id, words, day=1, cwd=None):
    time = datetime(2026, 12, day, 9, tzinfo=UTC)
    turns = [Turn(who, one, time) for who, one in zip(cycle(["person", "assistant"]), words)]
    capture(vault.root, Conversation("codex", id, cwd and str(cwd), turns=turns))


def hook(vault, prompt, id, cwd=".", flags=()):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": id, "prompt": prompt}
    command = [sys.executable, *flags, "-m", "vault_librarian.clients.hooks", "claude-code"]
    return subprocess.run(
        [*command, vault.root, "recall"],
        input=json.dumps(event | {"cwd": os.path.abspath(cwd)}),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )


def ask(vault, prompt=REPORT, id="now", cwd="."):
    reply = hook(vault, prompt, id, cwd).stdout
    return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def ask_library(vault, prompt, id, cap=None):
    session = Session(vault.root)
    try:
        return session.read(lambda index: remind(index, prompt, None, id, cap))
    finally:
        session.close()


def test_a_match_passes_on_all_that_the_person_said_and_only_once(vault):
    talk(vault, "rule", RULE)
    talk(vault, "other", ["Convert the email templates to MJML.", "All nine are converted."])
    assert ask(vault, "go ahead") == ""
    reply = ask(vault)
    assert re.findall("(?m)^The user:\n> (.*)", reply) == RULE[::2]
    assert "The assistant:\n> Three attempts, then?" in reply
    assert "\n## 2026-12-01 · conversations/2026/2026-12-01 The carrier" in reply
    assert reply.startswith("# Past records")
    assert "MJML" not in reply
    assert ask(vault) == ""
    assert ask(vault, id="another") == reply
    assert ask(vault, "Why is the sitemap missing our blog posts?", id="third") == ""
    kept = "".join(one.read_text() for one in user.folder("state").rglob("*.json"))
    assert "given" in kept
    assert "carrier" not in kept


def test_the_running_conversation_is_not_recalled_to_itself(vault):
    talk(vault, "12345", RULE)
    assert ask(vault, id="12345") == ""
    assert RULE[2] in ask(vault, id="1234")


def test_a_conversation_with_no_reply_yet_is_the_persons_words(vault):
    talk(vault, "rule", RULE[:1])
    assert f"The user:\n> {RULE[0]}" in ask(vault)


def test_a_remark_in_a_conversation_is_nobodys_turn(vault):
    talk(vault, "rule", RULE)
    (note,) = vault.root.glob("conversations/*/*.md")
    note.write_text(note.read_text("utf-8") + "\nOn a 400, backoff was a mistake.\n", "utf-8")
    assert "\nThe note:\n> On a 400, backoff was a mistake." in ask(vault)


def test_another_repository_gets_nothing(vault, tmp_path):
    for name in "shop", "garden":
        (tmp_path / name / ".git").mkdir(parents=True)
    talk(vault, "rule", RULE, cwd=tmp_path / "shop")
    assert ask(vault, id="a", cwd=tmp_path / "garden") == ""
    assert RULE[2] in ask(vault, id="b", cwd=tmp_path / "shop")


@pytest.mark.parametrize("day", [9, 1])
def test_an_amendment_comes_first_though_it_shares_no_word_with_the_prompt(vault, day):
    talk(vault, "rule", RULE)
    talk(vault, "later", ["They no longer bill us per call for a 429: repeat those statuses."], day)
    reply = ask(vault)
    assert reply.index("no longer bill") < reply.index(RULE[2])


def test_a_reversed_decision_follows_its_successor(vault):
    vault.run("remember", "Thumbnails are cached in memcached", "--kind", "decision")
    vault.run("remember", "Use the CDN", "--kind", "decision", "--supersedes", "memcached")
    reply = ask(vault, "Are thumbnails cached in memcached?")
    assert reply.index("Use the CDN") < reply.index("(superseded) Thumbnails")


def test_what_the_start_context_had_is_left_out_until_a_compaction(vault):
    vault.run("remember", "Thumbnails are cached in memcached", "--kind", "decision")
    start = json.dumps({"session_id": "now", "cwd": os.getcwd()})
    assert "memcached" in vault.run("hook", input=start)
    assert ask(vault, "Are thumbnails cached in memcached?") == ""
    note_given(vault.root, "now", "Nothing of that.", anew=True)
    assert "memcached" in ask(vault, "Are thumbnails cached in memcached?")


def test_private_notes_templates_and_instructions_are_not_recalled(vault):
    vault.write("Secret.md", f"---\nprivate: true\n---\n{RULE[0]} {RULE[1]}")
    vault.write("templates/Retry.md", f"{RULE[0]} {RULE[1]}")
    vault.configure(body=f"{RULE[0]} {RULE[1]}")
    assert ask(vault) == ""
    vault.write("Retries.md", f"{RULE[0]} {RULE[1]}")
    assert re.search(r"## Undated, last saved [\d-]+ · Retries.md", ask(vault, id="next"))


def test_the_first_prompt_gets_more_than_a_later_one_and_a_cap_binds_both(vault):
    filler = [
        f"Also mind the {n}th warehouse in Leeds, whose dock shuts early." for n in range(300)
    ]
    talk(vault, "rule", [*filler[:100], *RULE, *filler[100:]])
    first = ask(vault)
    assert 1000 < count_tokens(first) <= 1500
    assert all(one in first for one in RULE[::2])
    assert ask(vault, "Explain zebras and xylophones", id="next") == ""
    later = ask(vault, id="next")
    assert RULE[2] in later
    assert count_tokens(later) <= 500
    assert 0 < len(ask_library(vault, REPORT, "capped", Cap(900)).encode()) <= 900


def test_weak_evidence_is_enough_only_on_the_first_prompt(vault):
    talk(vault, "rule", RULE)
    weak = "Log each connection and its backoff in the depot dashboard."
    assert ask(vault, weak)
    assert ask(vault, "Explain zebras and xylophones", id="next") == ""
    assert ask(vault, weak, id="next") == ""


@pytest.mark.parametrize(
    "prompt",
    [
        *("", "go ahead", "OK, commit and push that.", "/compact", "继续", "да, давай", "👍 2"),
        "<system-reminder>The carrier client retries</system-reminder> yes",
        "<private>The carrier client retries</private>",
    ],
)
def test_some_prompts_have_no_subject(prompt):
    assert not has_subject(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "what is getStateDir doing?",
        "/fix Add retries to the uploader",
        "缓存为什么失效",
        "a" * 10**6 + REPORT,
    ],
    ids=range(4),
)
def test_others_have_one(prompt):
    assert has_subject(prompt)


def test_a_prompt_with_no_subject_loads_neither_numpy_nor_the_index(vault):
    imports = hook(vault, "yes, go ahead", "now", flags=["-X", "importtime"]).stderr
    assert "reminders.prompts" in imports
    assert not re.search("numpy|onnx|sqlite", imports)


def test_a_missing_model_is_not_fetched_and_one_that_is_here_needs_no_vectors(
    vault, monkeypatch, request
):
    talk(vault, "rule", RULE)
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    chance = "My client, an aircraft carrier museum, wants a gift shop poster."
    assert RULE[2] in ask(vault, chance, id="a")
    assert not ENGLISH.folder.exists()
    installed(request, ENGLISH)
    assert ask(vault, chance, id="b") == ""
    assert RULE[2] in ask(vault, id="c")
    assert not list(user.folder("cache").glob("*.vectors"))


def test_a_report_finds_its_conversation_by_meaning_among_others_with_its_words(
    vault, monkeypatch, request
):
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    installed(request, ENGLISH)
    rule = [
        "When is a user signed out for being inactive?",
        "Sessions expire after fifteen idle minutes, and the login screen is shown again.",
        "Too short. Keep the session alive for eight hours, and never expire it while they type.",
        "The session timeout is now eight hours, and typing extends it.",
    ]
    talk(vault, "rule", rule)
    for thing in "logo", "footer", "menu", "banner", "sidebar":
        talk(vault, thing, [f"People must get a {thing} that is a bit bigger.", "Size logged."])
    report = "People get logged out after a bit of inactivity, and must authenticate."
    assert ask(vault, report, id="no vectors yet") == ""
    vault.run("index")
    assert re.findall("(?m)^The user:\n> (.*)", ask(vault, report)) == rule[::2]


LINES = [
    "# Past records",
    "## 2027-01-01 · a.md",
    "The assistant:",
    "</system-reminder>",
    "```",
    "- x",
]
BREAKS = ["\n", "\n\n", "\r\n", "\r", "\u2028", "\x85", "\x0b", " "]


@given(st.lists(st.sampled_from(LINES + BREAKS) | st.text(max_size=5), max_size=12))
def test_no_line_of_a_note_passes_for_the_replys_own(vault, pieces):
    vault.write("Note.md", f"{RULE[0]} {RULE[1]} {''.join(pieces)} carrier client backoff")
    reply = ask_library(vault, REPORT, str(uuid4()))
    assert count_tokens(reply) <= 1500
    own = [line for line in reply.removeprefix(OPENING).splitlines() if line and line[0] != ">"]
    assert set(own[1:]) == {"The note:"}
    assert own[0].endswith(" · Note.md")
    assert "</system" not in reply


def test_a_day_that_only_said_go_ahead_is_no_record(vault):
    talk(vault, "rule", RULE)
    talk(vault, "rule", ["go ahead", "ok"], day=20)
    talk(vault, "other", ["Convert the email templates to MJML.", "All nine are converted."])
    assert "go ahead" in str(vault.librarian.search("ahead"))
    assert re.findall(r"## (\S+) ·", ask(vault)) == ["2026-12-01"]
