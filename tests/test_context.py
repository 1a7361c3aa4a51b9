"""What `load_context` returns, and what it does when that does not fit."""

import json
import subprocess
import sys

import pytest
from conftest import make_vault
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian import InputError
from vault_librarian.context.tokens import count_tokens
from vault_librarian.model.caps import Cap


def chatter(count, tag=""):
    return "".join(f"- Looked at thing {tag}{n} for a while and moved on\n" for n in range(count))


def test_each_part_stands_under_its_source(vault):
    vault.configure("days: 1", "Be brief. <!-- hush --> See [[Style#Code]].\n\n## Empty\n")
    vault.write("knowledge/Style.md", "## Code\nUse tabs.\n## Prose\nUse commas.\n")
    vault.write(
        "daily/2026-11-02.md",
        "## Decisions\n- Use Postgres\n## Notes\n- old talk\n- [ ] Renew TLS\n",
    )
    vault.write(
        "daily/2027-01-05.md",
        "---\nmood: fine\n---\n## Focus\n\n## Notes\n- Met ops\n## Handoff\n- Next: deploy\n",
    )
    vault.write("weekly/2026-W45-summary.md", "A quiet week.\n")
    assert (
        vault.run("context")
        == """\
Today is Wednesday 2027-01-06, in week 2027-W01. Project: all.

# Instructions (AGENTS.md)
Be brief.  See [[Style#Code]].

# Latest handoff
## daily/2027-01-05.md (Tuesday)
- Next: deploy

# Recent days
## daily/2027-01-05.md (Tuesday)
### Notes
- Met ops

# Open tasks
- [ ] Renew TLS

# Standing decisions
## 2026-11
- Use Postgres

# Notes that AGENTS.md links to
## knowledge/Style.md
### Code
Use tabs.

# Earlier weeks
## weekly/2026-W45-summary.md (2026-11-02 to 2026-11-08)
A quiet week.

# Left out
- Earlier days: load_context(date="2026-11-02", project="all")
"""
    )


def test_a_holiday_and_untouched_templates_do_not_empty_memory(vault):
    vault.write("templates/daily.md", "What went well?\n")
    vault.write("daily/2026-10-01.md", "- Before the holiday\n")
    for day in range(1, 7):
        nav = "<< [[2026-12-31]] | [[2027-01-07]] >>\n\n#daily\n\n```dataview\nLIST\n```\n"
        vault.write(f"daily/2027-01-0{day}.md", f"{nav}\nWhat went well?\n## Tasks\n- [ ] \n")
    assert "Before the holiday" in vault.context()
    assert "dataview" not in vault.context()


def test_date_loads_memory_as_it_was(vault):
    vault.write("daily/2027-01-01.md", "- [ ] Call the bank\n")
    vault.write("daily/2027-01-04.md", "- [x] Call the bank\n- Decided to close the account\n")
    text = vault.context(date="2 January 2027")
    assert "- [ ] Call the bank" in text
    assert "close the account" not in text


def test_a_long_agents_file_names_the_sections_it_loses(vault):
    rule = "Keep to this rule whenever it applies, and say so when you cannot. " * 19
    vault.configure(body="".join(f"## Rule {name}\n{rule}\n" for name in "ABCDEFGHIJKLMNOPQRST"))
    vault.write("daily/2027-01-05.md", "- The newest fact\n")
    shown, _, left_out = vault.context(budget=1500).partition("# Left out")
    assert "The newest fact" in shown
    assert "### Rule A" in shown
    for name in "ABCDEFGHIJKLMNOPQRST":
        assert (f"Rule {name}" in shown) != (f"Rule {name}" in left_out)


@pytest.mark.parametrize("log", [chatter(900), chatter(900).replace("- ", "")])
def test_the_end_of_a_long_log_survives(vault, log):
    vault.write("daily/2027-01-05.md", f"{log}{log[:2]}the key is under the mat\n")
    text = vault.context(budget=500)
    assert "the key is under the mat" in text
    assert "daily/2027-01-05.md" in text.partition("# Left out")[2]


def test_the_budget_holds_in_japanese(vault):
    vault.write("daily/2027-01-05.md", "今日は倉庫の在庫を数えて報告書を書いた。" * 400)
    text = vault.context(budget=2000)
    assert 1700 < count_tokens(text) <= 2000
    assert len(text) < 2200


def test_decisions_and_tasks_outlast_chatter(vault):
    vault.write("daily/2027-01-04.md", "- [ ] Rotate keys\n## Decisions\n- Use Postgres\n")
    vault.write("daily/2027-01-05.md", chatter(300))
    text = vault.context(budget=400)
    assert "Rotate keys" in text
    assert "Use Postgres" in text


def test_a_budget_too_small_is_refused_with_the_minimum(vault):
    assert "minimum budget is 300" in vault.run("context", "--budget", "50", fails=True)
    with pytest.raises(InputError):
        vault.context(days=-1)


def test_a_reversed_decision_says_so(vault):
    vault.write("daily/2027-01-05.md", "## Decisions\n- Use SQLite\n  - Superseded by Postgres\n")
    assert "- (superseded) Use SQLite" in vault.context()
    assert "SQLite" not in vault.context(days=0)


@pytest.mark.parametrize(
    ("settings", "now", "line"),
    [
        ("timezone: America/Los_Angeles", "2027-03-15T01:17:00Z", "Sunday 2027-03-14"),
        ('day_starts: "04:00"', "2027-01-04T01:30:00Z", "2027-01-03, in week 2026-W53"),
        ("", "2027-01-01T12:00:00Z", "2026-W53"),
        ("week_locale: en", "2027-01-01T12:00:00Z", "2027-W01"),
    ],
)
def test_the_right_day_and_week(vault, monkeypatch, settings, now, line):
    vault.configure(settings)
    monkeypatch.setenv("LIBRARIAN_NOW", now)
    assert line in vault.context().partition("\n")[0]


def test_a_day_can_have_more_than_the_date_in_its_name(vault):
    for name in ("2027-01-05", "2027-01-05 Standup", "old/Retro 2027-01-05"):
        vault.write(f"daily/{name}.md", f"- Written in {name}\n")
    assert vault.context(days=1).count("- Written in") == 3


def test_a_task_copied_from_day_to_day_counts_once(vault):
    vault.write("daily/2027-01-03.md", "- [ ] Ship it\n- [ ] Pay rent\n  - ask for a receipt\n")
    vault.write("daily/2027-01-04.md", "- [ ] Ship it\n")
    vault.write("daily/2027-01-05.md", "* [x] ship it ✅ 2027-01-05\n- [ ] Pay rent\n")
    text = vault.context()
    assert text.lower().count("ship it") == text.count("Pay rent") == 1
    assert "- [ ] Pay rent\n  - ask for a receipt" in text
    assert [task.text for task in vault.librarian.tasks().tasks] == [
        "- [ ] Pay rent\n  - ask for a receipt"
    ]


def test_a_task_keeps_its_children_wherever_it_stands(vault):
    vault.write(
        "daily/2026-01-05.md",
        "- [x] Done\n  - old detail\n- [ ] Open\n  - detail\n  - [ ] step\n"
        "- Meeting\n\t- [ ] Nested\n\n> [!todo]\n> - [ ] Quoted\n",
    )
    vault.write("knowledge/Packing.md", "- [ ] Socks\n")
    expected = "- [ ] Open\n  - detail\n  - [ ] step\n- [ ] Nested (under Meeting)\n- [ ] Quoted"
    assert expected in vault.context(days=0)
    assert vault.run("tasks") == f"3 tasks in all projects.\n## daily/2026-01-05.md\n{expected}\n"
    assert vault.context().count("Nested") == 1
    assert "Socks" in vault.run("tasks", "--checklists")


def test_a_few_old_open_tasks_all_load(vault):
    for n in range(1, 12):
        vault.write(f"daily/2026-{n:02}-20.md", f"- [ ] Errand {n}.\n")
    for n in range(1, 6):
        vault.write(f"daily/2027-01-0{n}.md", chatter(200, n) + "- [ ] Errand 12.\n" * (n == 5))
    text = vault.context(budget=2000)
    assert all(f"Errand {n}." in text for n in range(1, 13))


def test_reading_writes_nothing_to_the_vault(vault):
    vault.write("daily/2027-01-05.md", "- [ ] Something\n")
    before = sorted(vault.root.rglob("*"))
    for command in (
        ["context"],
        ["context", "what"],
        ["tasks"],
        ["stats"],
        ["load-all"],
        ["index"],
    ):
        assert vault.run(*command)
    assert sorted(vault.root.rglob("*")) == before


@pytest.mark.parametrize(
    "name",
    [
        ".sync-conflict-20270105-101010-ABCDEFG",
        " (conflicted copy 2027-01-05)",
        " 2",
        " (1)",
        " (Konflikt-Kopie 2027-01-05)",
    ],
)
def test_a_sync_conflict_copy_is_named_and_not_counted(vault, name):
    vault.write("daily/2027-01-05.md", "- [x] Task\n- Fact\n")
    vault.write(f"daily/2027-01-05{name}.md", "- [ ] Task\n- Fact\n")
    text = vault.context()
    assert text.count("Fact") == 1
    assert "- [ ] Task" not in text
    assert f"daily/2027-01-05{name}.md, a sync conflict copy" in text


def test_an_unreadable_note_is_named_and_the_rest_loads(vault):
    vault.write("daily/2027-01-04.md", "- café\n".encode("latin-1"))
    vault.write("daily/2027-01-05.md", "---\na: [\n---\n- Still here\n")
    vault.write("Huge.md", "word " * 1_100_000)
    text = vault.context()
    assert "Still here" in text
    assert "daily/2027-01-04.md is not UTF-8" in text
    assert "Huge.md is over the limit of 5 MB" in text
    assert "daily/2027-01-05.md, line 3: broken properties" in vault.run("stats")


def test_explain_accounts_for_the_budget(vault):
    vault.write("daily/2027-01-05.md", chatter(100))
    chart = vault.run("context", "--budget", "600", "--explain")
    parts = json.loads(vault.run("context", "--budget", "600", "--format", "json"))["parts"]
    days = next(part for part in parts if part["part"] == "Recent days")
    assert days["shown"] + days["cut"] == 100
    assert f"{days['shown']} shown, {days['cut']} cut" in chart
    assert "█" in chart


def test_context_imports_nothing_heavy(vault):
    command = [sys.executable, "-X", "importtime", "-m", "vault_librarian", "context"]
    done = subprocess.run(
        [*command, "--vault", vault.root], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {
        "mcp",
        "pandas",
        "numpy",
        "onnxruntime",
        "jinja2",
        "pendulum",
        "pydantic",
    }


words = st.sampled_from(
    ["alpha", "größe", "数据库", "😀", "0x9f3a", "данные", "`code`", "the plan"]
)
entries = st.tuples(
    st.sampled_from(["- ", "- [ ] ", "\n", "- Decided "]), st.lists(words, min_size=1, max_size=12)
)


@given(
    days=st.lists(st.lists(entries, max_size=25), max_size=7),
    budget=st.integers(300, 1500),
    cap=st.none()
    | st.builds(Cap, st.integers(1500, 4000), st.sampled_from(["bytes", "characters"])),
    query=st.sampled_from([None, "alpha plan"]),
)
def test_packing_keeps_its_promises(tmp_path_factory, days, budget, cap, query):
    vault, written = make_vault(tmp_path_factory.mktemp("packing") / "vault"), {}
    for day, listed in enumerate(days, 1):
        lines = {
            f"<{day}.{n}>": f"{lead}{' '.join(text)} <{day}.{n}>"
            for n, (lead, text) in enumerate(listed)
        }
        vault.write(f"daily/2026-12-0{day}.md", "\n".join(lines.values()))
        written |= lines
    with vault.librarian.for_client(cap, None) as librarian:
        text = librarian.load_context(query, days=7, budget=budget).text
        assert librarian.load_context(query, days=7, budget=budget).text == text
    assert count_tokens(text) <= budget
    assert cap is None or cap.size(text) <= cap.limit
    assert all(text.count(mark) <= 1 for mark in written)
    assert all(
        line.strip() in text for mark, line in written.items() if mark in text and "[…]" not in text
    )
    assert ("# Left out" in text) == any(line.strip() not in text for line in written.values())
