"""`remember`: the right day and heading, once, and inside its entry."""

import re
from datetime import date
from functools import partial

import pytest
from conftest import TODAY
from hypothesis import given
from hypothesis import strategies as st
from test_slips import run_first_call, texts

from vault_librarian.errors import (
    AmbiguousError,
    ConflictError,
    InputError,
    NotFoundError,
    RefusedError,
)
from vault_librarian.markdown.escaping import as_item
from vault_librarian.markdown.note import Note
from vault_librarian.memory.remember import NewEntry, remember

PIECES = [
    "\n",
    "\n",
    "\n\n",
    "\r",
    " ",
    "    ",
    "\t",
    "word",
    "# ",
    "## Handoff",
    "- ",
    "1. ",
    "> ",
]
PIECES += ["```", "````", "~~~", "`", "%%", "%", "$$", "<!--", "-->", "<pre>", "<div>", "<?", "\\"]
PIECES += ["---", "===", "[x] ", "|", "<!-- librarian:end carried-over -->"]


def under(vault, heading, path=TODAY):
    return vault.librarian.read_note(path, heading).text.partition("\n")[2].strip()


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join).filter(str.strip))
def test_no_text_breaks_out_of_its_entry(text):
    entry = as_item(text, suffix="#project/p", children=[f"Why: {text}"])
    note = Note(f"## A\n\n- before\n{entry}\n- after [[Link]]\n\n## B\n\n%% mine %%\n")
    assert [heading.text for heading in note.outline.headings] == ["A", "B"]
    blocks = [note.text[block.start : block.end] for block in note.outline.blocks]
    assert blocks == ["- before", entry, "- after [[Link]]", "%% mine %%"]
    assert [note.text[slice(*span)] for span in note.outline.comments] == ["%% mine %%"]
    assert [link.target for link in note.links] == ["Link"]
    assert "project/p" in [tag.name for tag in note.body_tags]
    assert entry.count("word") == 2 * text.count("word")


def test_code_keeps_its_text(vault):
    vault.librarian.remember("Use `a %% b`:\n```sh\n# note\necho $$\n```")
    assert under(vault, "Session Notes") == "- Use `a %% b`:\n  ```sh\n  # note\n  echo $$\n  ```"


@pytest.mark.parametrize(
    ("kind", "heading", "entry"),
    [
        ("note", "Session Notes", "- Words"),
        ("decision", "Key Decisions", "- Words"),
        ("discovery", "Discoveries", "- Words"),
        ("task", "Action Items", "- [ ] Words"),
        ("focus", "Focus", "- Words"),
        ("handoff", "Handoff", "- 10:00 Words"),
    ],
)
def test_each_kind_goes_under_its_heading_once(vault, kind, heading, entry):
    assert vault.librarian.remember("Words", kind).id
    assert vault.librarian.remember("Words", kind).id is None
    assert under(vault, heading) == entry


def test_the_persons_own_heading_is_used_or_one_is_made(vault):
    vault.write(TODAY, "# Day\r\n### TIL\r\n- mine\r\n### Other")
    vault.run("remember", "Found", "--kind", "discovery")
    vault.run("remember", "Chosen", "--kind", "decision", "--why", "cheap")
    assert vault.read(TODAY) == (
        "# Day\r\n### TIL\r\n- mine\r\n- Found\r\n### Other\r\n\r\n"
        "### Key Decisions\r\n\r\n- Chosen\r\n  - Why: cheap"
    )


@pytest.mark.parametrize(
    ("settings", "now", "day", "week"),
    [
        ("timezone: America/Los_Angeles", "2027-03-15T01:17:00Z", "2027-03-14", "2027-W10"),
        ('day_starts: "04:00"', "2027-01-04T01:30:00Z", "2027-01-03", "2026-W53"),
        ("", "2027-01-01T12:00:00Z", "2027-01-01", "2026-W53"),
        ("week_locale: en", "2027-01-01T12:00:00Z", "2027-01-01", "2027-W01"),
    ],
)
def test_the_day_is_the_vaults(vault, monkeypatch, settings, now, day, week):
    vault.configure(settings)
    monkeypatch.setenv("LIBRARIAN_NOW", now)
    vault.librarian.remember("On the right day")
    assert f"|{week}]]" in vault.read(f"daily/{day}.md")
    assert "On the right day" in vault.context(date=day)


@pytest.mark.parametrize(
    "texts", [("09:00 Deployed", "21:00 Deployed"), (r"Use a\b", "Use ab"), ("Ship it", "Ship")]
)
def test_entries_that_are_merely_alike_are_both_kept(vault, texts):
    assert all(vault.librarian.remember(text).id for text in texts)


def test_a_finished_task_can_be_added_again(vault):
    vault.librarian.remember("- [ ] Water")
    vault.librarian.finish_task("Water")
    vault.librarian.remember("Water", "task")
    assert under(vault, "Action Items") == "- [x] Water ✅ 2027-01-06\n- [ ] Water"


def test_the_latest_handoff_leads_the_next_context(vault, monkeypatch):
    first = "Done: the parser\nNext: the lexer"
    for text in (first, "Done: nothing", first):
        assert vault.librarian.remember(text, "handoff").id
    vault.librarian.remember("Chatter")
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T10:05:00Z")
    assert vault.librarian.remember(first, "handoff").id is None
    context = vault.context()
    assert context.index("- Next: the lexer") < context.index("Chatter")


@pytest.mark.parametrize(
    ("old", "marked"),
    [
        ("- Use SQLite\n  - Why: x", "- Use SQLite ^ID\n  - Why: x\n  - Superseded by NEW"),
        ("1. Use SQLite\n   for now", "1. Use SQLite\n   for now ^ID\n   - Superseded by NEW"),
        ("Use SQLite", "Use SQLite\nSuperseded by NEW ^ID"),
        ("Use SQLite ^mine", "Use SQLite\nSuperseded by NEW ^mine"),
    ],
)
def test_superseding_links_both_ways(vault, old, marked):
    vault.write("daily/2027-01-04.md", f"## Decisions\n\n{old}\n")
    vault.librarian.remember("Use Postgres", supersedes="sqlite")
    new = under(vault, "Key Decisions")
    ids = re.fullmatch(
        r"- Use Postgres \^(\S+)\n  - Supersedes \[\[2027-01-04#\^(\S+)\|2027-01-04]]", new
    )
    marked = marked.replace("ID", ids[2]).replace("NEW", f"[[2027-01-06#^{ids[1]}|2027-01-06]]")
    assert under(vault, "Decisions", "daily/2027-01-04.md") == marked
    assert "Use SQLite" in vault.librarian.read_note("2027-01-04", f"^{ids[2]}").text
    assert not re.search(r"(?mi)^(?!.*superseded).*SQLite", vault.context())


def test_superseding_keeps_the_project_and_can_be_retried(vault):
    vault.librarian.save_project("Shop")
    vault.librarian.remember("Use SQLite", "decision", "Shop")
    assert vault.librarian.remember("Use Postgres, not SQLite", supersedes="SQLite").id
    assert vault.librarian.remember("Use Postgres, not SQLite", supersedes="SQLite").id is None
    assert "- Use Postgres, not SQLite #project/shop ^" in vault.read(TODAY)
    assert "~~Use SQLite~~" in vault.read("projects/Shop/decisions.md")


def test_one_decision_can_supersede_two(vault):
    vault.write("daily/2027-01-04.md", "## Decisions\n- Use SQLite\n- Use Redis\n")
    vault.librarian.remember("Only Postgres", "decision")
    with pytest.raises(AmbiguousError, match="Use Redis"):
        vault.librarian.remember("Only Postgres", supersedes="Use")
    for old in ("SQLite", "Redis"):
        vault.librarian.remember("Only Postgres", supersedes=old)
    assert vault.read("daily/2027-01-04.md").count("Superseded by") == 2
    assert vault.read(TODAY).count("Only Postgres") == 1


@pytest.mark.parametrize("text", ["", " \n\0", "x" * 20_001, "\ud800"])
def test_unfit_text_is_refused(vault, text):
    with pytest.raises(InputError):
        vault.librarian.remember(text)
    assert TODAY not in vault.snapshot()


def test_a_private_day_is_left_alone(vault):
    vault.write(TODAY, "---\nprivate: true\n---\n")
    with pytest.raises(RefusedError, match="Today's note is private"):
        vault.librarian.remember("Words")


def test_a_batch_is_one_write_with_each_entry_in_its_own_day(vault):
    monday, tuesday = date(2027, 1, 4), date(2027, 1, 5)
    batch = [
        NewEntry(monday, "Use SQLite", "decision"),
        NewEntry(monday, "Buy a disk", "task"),
        NewEntry(tuesday, "Use Postgres", supersedes="SQLite"),
    ]
    before = vault.snapshot()
    receipt = vault.librarian.session.write("remember", partial(remember, entries=batch))
    assert receipt.paths == ("daily/2027-01-04.md", "daily/2027-01-05.md")
    assert "- [ ] Buy a disk" in vault.read("daily/2027-01-04.md")
    assert "Use Postgres" in vault.context(days=0)
    assert "SQLite" not in vault.context(days=0)
    vault.librarian.undo()
    assert vault.snapshot() == before


def test_a_word_in_another_alphabet_names_a_note_to_supersede(vault):
    vault.librarian.remember("Сервер стоит в ПОДВАЛЕ")
    vault.librarian.remember("Λόγος και πράξη")
    assert "Superseded: Сервер" in vault.librarian.remember("Чердак", supersedes="подвале").message
    assert "Superseded: Λόγος" in vault.librarian.remember("Έργο", supersedes="ΛΌΓΟΣ").message


@pytest.mark.parametrize(
    ("old", "words"),
    [("Trust the vendor", "Rust"), ("Use port 8080", "port 80"), ("Ship\n  - Why: trust", "Rust")],
)
def test_part_of_a_word_supersedes_nothing(vault, old, words):
    vault.librarian.remember(old, "decision")
    before = vault.snapshot()
    assert "No standing decision" in vault.run("remember", "Go", "--supersedes", words, fails=True)
    assert vault.snapshot() == before


@pytest.mark.parametrize(
    "ended",
    [
        "~~Use port 80~~",
        "Use port 80 (superseded)",
        "2026-12-01: Use port 80. #superseded",
        "Use port 80 ^a\n  - Superseded by [[B]]",
    ],
)
def test_an_ended_decision_that_fits_better_is_not_passed_over(vault, ended):
    vault.write(TODAY, f"## Decisions\n- {ended}\n- Use port 8080\n- Use port 80 in tests\n")
    with pytest.raises(ConflictError, match="superseded already") as error:
        vault.librarian.remember("Use port 443", supersedes="Use port 80")
    assert "8080" not in str(error.value)
    assert "Superseded: Use port 80 in tests" in run_first_call(vault, error).message
    vault.librarian.remember("Use port 80", "decision")
    reply = vault.librarian.remember("Use a socket", supersedes="Use port 80").message
    assert reply.endswith("Superseded: Use port 80")


def test_an_exact_fit_of_another_kind_beats_a_loose_decision(vault):
    vault.librarian.remember("Submit report as PDF", "decision")
    vault.librarian.remember("Submit report", due="friday")
    for said in ("Superseded: Submit report 📅", "already stands"):
        assert said in vault.librarian.remember("Mail it", supersedes="Submit report").message


def test_a_task_that_was_closed_before_does_not_make_a_call_a_retry(vault):
    vault.write("daily/2026-06-01.md", "- [-] Call Ann\n")
    vault.librarian.remember("- Call Ann\n- Call Bob", "task")
    assert vault.librarian.remember("Call Bob", "task", supersedes="Call Ann").id
    assert vault.librarian.remember("Call Bob", "task", supersedes="Call Ann").id is None
    assert [task.title for task in vault.librarian.tasks().tasks] == ["Call Bob"]


def test_a_long_entry_is_offered_by_whole_words(vault):
    long = "Keep " + "extraordinarily " * 20
    vault.librarian.remember(f"- {long}one\n- {long}two", "decision")
    with pytest.raises(AmbiguousError) as several:
        vault.librarian.remember("Drop it", supersedes="Keep")
    listed = str(several.value).rpartition("\n- ")[2]
    assert vault.librarian.remember("Drop it", supersedes=listed).message.endswith("two")
    with pytest.raises(NotFoundError) as miss:
        vault.librarian.remember("Drop that", supersedes="extraordinary")
    assert run_first_call(vault, miss).message.endswith("one")


HEAD = "| Topic | Choice |\n|---|---|\n"
TABLE = f"{HEAD}| DB | Postgres |\n| Queue | Rabbit |"
TABLES = [
    TABLE,
    TABLE.replace("\n", "\r\n"),
    "Topic | Choice\n:-- | --\nDB | Postgres\nQueue | Rabbit",
    "> [!note]\n> " + TABLE.replace("\n", "\n> "),
    "- Stack\n\n  " + TABLE.replace("\n", "\n  "),
]


@pytest.mark.parametrize("table", TABLES)
def test_one_row_of_a_table_is_refused_with_calls_that_replace_it(vault, table):
    vault.write(
        TODAY, saved := f"## Decisions\n\n{table}\n\n## Other\n\n%% | Queue | Rabbit | %%\n"
    )
    with pytest.raises(RefusedError, match="one row") as error:
        vault.librarian.remember("Queue is NATS", supersedes="Rabbit")
    assert vault.read(TODAY) == saved
    for offered in str(error.value).split("\n- ")[1:]:
        eval(f"librarian.{offered}", {"librarian": vault.librarian})
    table, new = texts(vault, kind="decision", status="standing")
    assert ("DB | Postgres" in table, "~~Queue~~ | ~~Rabbit~~" in table) == (True, True)
    assert new == "- Queue is NATS"


@pytest.mark.parametrize("table", TABLES)
def test_forgetting_a_row_leaves_the_rest_of_its_table(vault, table):
    vault.write(TODAY, saved := f"## Decisions\n\n{table}\n")
    assert "still stand" not in vault.run("forget", "Postgres")
    assert vault.read(TODAY) == re.sub(r".*Postgres.*\n", "", saved)
    vault.librarian.forget("Rabbit")
    assert "Topic" not in vault.read(TODAY)


@pytest.mark.parametrize(
    ("old", "words", "marked"),
    [
        (TABLE, "Topic", "OLD\n\nREMARK ^ID"),
        (f"{HEAD}| Queue | Rabbit |", "Rabbit", "OLD\n\nREMARK ^ID"),
        (f"{TABLE}\n\n^mine", "Topic", "OLD\n\nREMARK ^ID"),
        (f"```\n{TABLE}\n```", "Rabbit", "OLD\n\nREMARK ^ID"),
        ("```\nRabbit\n```\nMore", "Rabbit", "```\nRabbit\n```\n\nREMARK ^ID\n\nMore"),
        ("> Rabbit\n> - for now", "Rabbit", "OLD\n>\n> REMARK ^ID"),
        ("> Rabbit\n> for now ^mine", "Rabbit", "> Rabbit\n> for now\n>\n> REMARK ^ID"),
    ],
)
def test_a_remark_stands_apart_from_a_table_quote_or_code(vault, old, words, marked):
    vault.write("daily/2027-01-04.md", f"## Decisions\n\n{old}\n")
    assert vault.librarian.remember("Queue is NATS", supersedes=words).id
    assert vault.librarian.remember("Queue is NATS", supersedes=words).id is None
    new, own = re.search(r"(?s)NATS \^(\S+).*?#\^([\w-]+)", vault.read(TODAY)).groups()
    remark = f"Superseded by [[2027-01-06#^{new}|2027-01-06]]"
    marked = marked.replace("OLD", old).replace("REMARK", remark).replace("^ID", f"^{own}")
    assert vault.read("daily/2027-01-04.md") == f"## Decisions\n\n{marked}\n"
    assert ["Rabbit" in text for text in texts(vault, status="superseded")] == [True]
