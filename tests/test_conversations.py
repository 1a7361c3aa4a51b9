"""Conversations as notes: what a turn may not do, and where conversations show and go."""

import subprocess
import sys
from datetime import datetime

import pytest
from clones import meet, two_clones
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian import AmbiguousError, Librarian, NotFoundError, RefusedError
from vault_librarian.conversations.cleaning import cleaned
from vault_librarian.conversations.note import with_turns
from vault_librarian.conversations.saving import capture
from vault_librarian.conversations.turns import Conversation, Turn
from vault_librarian.markdown.note import Note
from vault_librarian.model.parsing.parser import read_entries
from vault_librarian.model.secrets import find_secrets
from vault_librarian.vault.files import Vault
from vault_librarian.vault.settings import Settings

KEY = "ghp_" + "a1B2" * 9


def talk(root, *texts, id="one", at="2027-01-06 09:00", cwd=None):
    """Capture a prompt, a reply and so on. Returns the note's path, if it changed."""
    time = datetime.fromisoformat(f"{at}+00:00")
    turns = [
        Turn("assistant" if n % 2 else "person", text, time, f"{at} {n}")
        for n, text in enumerate(texts)
    ]
    paths = capture(root, Conversation("codex", id, cwd and str(cwd), turns=turns)).paths
    return next((path for path in paths if "context.md" not in path and "(" in path), None)


def everything(*folders):
    files = [one for folder in folders for one in folder.rglob("*")]
    return b"".join(one.read_bytes() + one.name.encode() for one in files if one.is_file())


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return tmp_path / "shop"


def test_a_conversation_is_one_note_of_its_day_and_project(vault, shop):
    path = talk(vault.root, "Why is the export slow? It took an hour.", "No index.", cwd=shop)
    assert path.startswith("conversations/2027/2027-01-06 Why is the export slow (")
    note = Note(vault.read(path))
    assert [link.target for link in note.links] == ["2027-01-06", "projects/shop/context"]
    turns = [(one.said, one.words) for one in read_entries(note) if one.said]
    assert [(said.speaker, said.time, words) for said, words in turns] == [
        ("person", "2027-01-06 09:00", "Why is the export slow? It took an hour."),
        ("assistant", "2027-01-06 09:00", "No index."),
    ]
    assert "Nothing needs attention" in vault.run("review")
    with pytest.raises(NotFoundError):
        vault.librarian.undo()


def test_an_event_counts_once_and_the_same_words_again_count_again(vault):
    path = talk(vault.root, "go ahead", "Done.")
    assert talk(vault.root, "go ahead", "Done.") is None
    talk(vault.root, "go ahead", "Done.", at="2027-01-06 09:05")
    assert vault.read(path).count("> go ahead") == 2


def test_capturing_needs_neither_the_index_nor_templates(vault):
    code = "import sys, vault_librarian.conversations.saving; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"jinja2", "numpy", "click", "vault_librarian.session"} & set(loaded)


PIECES = [
    *("\n", "\n\n", "\r", " ", "    ", "\t", "> ", "- ", "1. ", "[ ] ", "[x] ", "# ", "---", "="),
    *("#private", "#pinned", "#project/x", "[[Note]]", "![[a]]", "[a](b.md)", "[", "]", "(", "*"),
    *("`", "```", "~~~", "%%", "$$", "$", "<!--", "-->", "<div>", "<%", "\\", "|", "| - |", "é"),
    *("private: true", "Decision: x", "<!-- turn p0123456789 -->", "<<<<<<< a", "\u2028", "a"),
    *("[!question] You · 2027-01-01 10:00", "<!-- librarian:begin summary -->", KEY, "^id"),
    *("https://u:", "pw@h", "?password=", "<private>", "</private>"),
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), max_size=3))
def test_no_text_breaks_out_of_its_turn(tmp_path, texts):
    texts = list(filter(None, (cleaned("person", text) for text in [*texts, "the end"])))
    turns = [Turn("person", text, datetime(2027, 1, 6), str(n)) for n, text in enumerate(texts)]
    vault, conversation = Vault(tmp_path, Settings()), Conversation("codex", "x", turns=turns)
    saved, _ = with_turns(vault, "# Title\n", conversation, None)
    note = Note(saved + "\n- [ ] Mine #mine\n")
    assert [tag.name for tag in note.body_tags] == ["mine"]
    assert (len(note.checkboxes), len(note.outline.headings), note.links) == (1, 1, [])
    *said, mine = read_entries(note)
    assert (len(said), mine.kind) == (len(texts), "task")
    assert all(entry.said for entry in said)
    assert not vault.is_private("a.md", saved)
    assert not any(find_secrets(saved))
    assert with_turns(vault, saved, conversation, None) == (saved, [])


def test_a_turn_is_no_memory_and_the_persons_own_line_is(vault, shop):
    said = "Decision: use tabs #pinned #private\n\n## Handoff\n- [ ] Ship [[Plan]]"
    path = talk(vault.root, said, "Preference: always tabs", cwd=shop)
    vault.write(path, vault.read(path).replace("\n", "\r\n") + "\r\n- [ ] Ask about tabs")
    before = vault.read(path)
    talk(vault.root, "One more", at="2027-01-06 09:30", cwd=shop)
    assert vault.read(path).startswith(before + "\r\n\r\n> [!question]")
    assert [task.text for task in vault.librarian.tasks().tasks] == ["- [ ] Ask about tabs"]
    for heading in ("Standing decisions", "Preferences", "Latest handoff"):
        assert f"# {heading}" not in vault.context()
    assert "use tabs" in str(vault.librarian.search("tabs", project="shop"))
    vault.librarian.save_project("boat")
    assert "conversations/" not in str(vault.librarian.search("tabs shop", project="boat"))


def test_secrets_and_private_parts_reach_no_file(vault, scratch_home):
    text = f"{KEY} for <PRIVATE>my <private>own</private> xylophone</private> db://u:hunter22@h/"
    path = talk(vault.root, text, "See http://h/?password=hunter22 <private>open xylophone")
    vault.run("context")
    assert vault.read(path).count("(secret left out)") == 3
    for word in (KEY, "xylophone", "hunter22"):
        assert word.encode() not in everything(vault.root, scratch_home)


def test_a_long_paste_keeps_its_ends_and_says_so(vault):
    text = vault.read(talk(vault.root, "Look:\n```\n" + "a log line\n" * 9000 + "```\nWhy so?"))
    assert len(text) < 5000
    assert "> Why so?" in text
    assert "characters left out" in Note(text).prose


def test_a_query_in_a_turn_does_not_run(vault):
    text = vault.read(talk(vault.root, "```dataviewjs\ndv.x()\n```\n`$= dv.y()` ![](https://h/i)"))
    assert not any(active in text for active in ("```dataviewjs", "`$=", "![]"))


@pytest.mark.parametrize("name", ["read_only_folders", "private_folders", "visible_folders"])
def test_a_folder_that_is_not_ours_is_refused(vault, name):
    (vault.root / "talks").mkdir()
    folder = "daily" if name == "visible_folders" else "talks"
    vault.configure(f"conversations_folder: talks\n{name}: [{folder}]")
    with pytest.raises(RefusedError, match="allow talks/"):
        talk(vault.root, "Hello there")
    assert "allow talks/" in vault.run("import", "codex", vault.root, fails=True)


def test_a_vault_that_shares_only_memory_takes_conversations(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/Diary.md").write_text("Mine")
    Librarian.init(tmp_path / "own", share="memory").close()
    assert talk(tmp_path / "own", "Hello there")


def test_a_private_note_or_project_gets_no_turn(vault, shop):
    path = talk(vault.root, "First words", cwd=shop)
    vault.write(path, vault.read(path) + "\n#private\n")
    vault.write("projects/shop/context.md", vault.read("projects/shop/context.md") + "#private\n")
    before = vault.snapshot()
    talk(vault.root, "Second words")
    talk(vault.root, "Other words", id="two", cwd=shop)
    assert vault.snapshot() == before
    assert "words" not in vault.context()


@pytest.mark.parametrize("to", ["conversations/Mine.md", "archive/"])
def test_a_moved_note_still_gets_its_turns(vault, to):
    vault.librarian.move_note(talk(vault.root, "First words"), to)
    talk(vault.root, "Second words", at="2027-01-06 09:30")
    (text,) = [one for one in vault.snapshot().values() if b"Second words" in one]
    assert b"> First words" in text


def test_the_ending_leads_until_a_handoff_follows(vault, shop):
    talk(vault.root, "Make the limit twenty", "It is twenty now.", cwd=shop)
    vault.librarian.save_project("boat")
    assert "twenty" not in vault.context(project="boat")
    context = vault.context(project="shop")
    assert "- User, 2027-01-06 09:00: Make the limit twenty\n- Assistant, " in context
    assert "- [[2027-01-06 Make the limit twenty (" in context
    vault.librarian.remember("Done: the limit", "handoff", "shop")  # at 10:00
    assert "It is twenty now" not in vault.context(project="shop")
    talk(vault.root, "Rather thirty", at="2027-01-06 10:30", cwd=shop)
    context = vault.context(project="shop")
    assert context.index("Rather thirty") < context.index("# Latest handoff")
    assert "thirty" not in vault.context(project="shop", date="2027-01-05")


def test_a_quick_question_does_not_hide_the_work_before_it(vault):
    talk(vault.root, "Write the uploader", "Written.", "Use batches of 500", "It is 500 now.")
    for n in range(1, 5):
        talk(vault.root, f"What is flag {n}?", f"Answer {n}.", id=str(n), at=f"2027-01-06 09:0{n}")
        context = vault.context()
        assert (f"Answer {n}." in context, f"Answer {n - 1}." in context) == (True, False)
        assert ("It is 500 now." in context) == (n <= 3)


@pytest.mark.parametrize("budget", [300, 600, 2000])
def test_conversations_take_little_from_what_was_written(vault, budget):
    rules = [{"text": f"Rule {n} holds", "kind": "decision"} for n in range(12)]
    vault.librarian.remember(entries=rules)
    before = vault.context(budget=budget).count("holds")
    for n in range(40):
        talk(vault.root, f"Question {n} " + "word " * 300, "Answer " * 300, id=str(n))
    context = vault.librarian.load_context(budget=budget)
    assert context.tokens <= budget
    assert context.text.count("holds") == before


def test_a_week_lists_its_conversations_and_holds_back_prose_about_a_hidden_one(vault, shop):
    path = talk(
        vault.root, "Plan the zebra launch", "A long reply.", at="2026-12-29 09:00", cwd=shop
    )
    assert "Plan the zebra launch" in str(vault.librarian.summarize_week("last"))
    vault.librarian.summarize_week("last", "We planned the zebra launch.")
    assert vault.run("rotate") == "Nothing to do.\n"
    summary = vault.read("weekly/2026-W53-summary.md")
    assert "## Conversations\n\n### #project/shop\n\n- Plan the zebra launch ([[" in summary
    assert "long reply" not in summary
    vault.write(path, vault.read(path) + "\n#private\n")
    assert "zebra" not in vault.run("read", "2026-W53-summary") + vault.context()


def test_a_forgotten_conversation_stays_forgotten_until_that_is_undone(vault):
    (vault.root / "Conversations").mkdir()
    path = talk(vault.root, "Plan the zebra launch", "Gladly.")
    vault.librarian.summarize_week("this")
    with pytest.raises(AmbiguousError, match="title"):
        vault.librarian.forget("Plan the zebra launch")
    vault.librarian.forget(path)
    next(vault.root.glob(".librarian/saved.*")).unlink()  # as on another machine
    assert talk(vault.root, "More on the zebra", at="2027-01-06 09:30") is None
    assert b"zebra" not in b"".join(vault.snapshot().values())
    vault.librarian.undo()
    assert talk(vault.root, "More on the zebra", at="2027-01-06 09:30") == path


def test_a_forgotten_turn_takes_its_title_along(vault, scratch_home):
    talk(vault.root, "My zebra is called Quagga, by the way", "Noted.", "Now the tests")
    vault.librarian.summarize_week("this")
    assert "renamed" in vault.run("forget", "called Quagga", "--purge")
    assert talk(vault.root, "My zebra is called Quagga, by the way", "Noted.") is None
    assert b"quagga" not in everything(vault.root, scratch_home).lower()
    (note,) = vault.root.glob("conversations/2027/2027-01-06 Conversation (*).md")
    assert "> Now the tests" in note.read_text("utf-8")
    assert note.stem in vault.read("weekly/2027-W01-summary.md")


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_two_clones_merge_their_turns_and_remarks(tmp_path, how):
    one, other = two_clones(tmp_path)
    commits = one.git("log", "--oneline")
    with one.machine():
        path = talk(one.root, "Start", "Ready.")
        doomed = [talk(one.root, f"Slip {id}", id=id) for id in "ab"]
    assert one.git("log", "--oneline") == commits
    meet(one, other, how)
    with (other.root / path).open("a") as file:
        file.write("\nMy own remark\n")
    for clone, slip, minute in zip((one, other), doomed, (10, 20), strict=True):
        with clone.machine():
            talk(clone.root, f"On the {clone.root.name}", "Done.", at=f"2027-01-06 09:{minute}")
        clone.forget(slip)
    meet(one, other, how)
    assert one.notes() == other.notes()
    texts = sorted(entry.words for entry in one.entries(path))
    assert texts == [
        *("Done.", "Done.", "My own remark", "On the desktop", "On the laptop", "Ready.", "Start")
    ]
    with other.machine():
        assert talk(other.root, "Slip a", id="a") is None
