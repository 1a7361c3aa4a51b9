"""Vaults that were in use already: by version 0.1, by Logseq, or for others' text."""

import json
from datetime import date, timedelta

import pytest
from conftest import TODAY
from test_recurrence import use_plugin
from test_tasks import titles

from vault_librarian.errors import RefusedError
from vault_librarian.periods.locales import Locale
from vault_librarian.periods.moment import format_moment


def obsidian(vault, **files):
    for name, data in files.items():
        vault.write(f".obsidian/{name.replace('_', '-')}.json", json.dumps(data))


def calendar(vault, **data):
    obsidian(vault, community_plugins=["calendar"])
    vault.write(".obsidian/plugins/calendar/data.json", json.dumps(data))


def test_tasks_written_without_the_global_filter_stay_tasks(vault):
    use_plugin(vault, globalFilter="#task")
    old = "## Action Items\n\n- [ ] Call Ann\n- [ ] Pay\n  - [ ] Log in\n"
    vault.write("daily/2027-01-04.md", old + "## Shop\n- [ ] Milk\n- [ ] Ship #project/api\n")
    vault.write("daily/2027-01-05.md", "- [x] #task Pay\n")
    vault.write("Trip.md", "## To do\n- [ ] Socks\n")
    assert titles(vault) == ["Call Ann", "Ship"]
    assert "already stands" in str(vault.librarian.remember("Call Ann", kind="task"))
    vault.librarian.finish_task("Ann")
    assert titles(vault) == ["Ship"]
    assert "lack of #task: 2 in daily notes" in str(vault.librarian.tasks())


@pytest.mark.parametrize(
    ("path", "properties"),
    [
        ("Clippings/Page.md", ""),
        ("Inbox/Page.md", "source: https://example.org/page"),
        ("Page.md", "tags: [clippings]"),
        ("Modèles/Projet.md", ""),
        ("Extras/90 Templates/Trip.md", ""),
    ],
)
def test_others_text_holds_no_tasks(vault, path, properties):
    use_plugin(vault)
    vault.write(path, f"---\n{properties}\n---\n> - [ ] Wire it ⏫\n\n- [ ] Now 📅 2027-01-06\n")
    assert not titles(vault)


@pytest.mark.parametrize("path", ["conversations/2027/Talk.md", "Filed/Talk.md"])
def test_in_a_conversation_only_the_persons_own_line_is_a_task(vault, path):
    use_plugin(vault)
    body = "> - [ ] Wire it ⏫\n\n- [ ] Ask\n"
    vault.write(path, f"---\nproject: api\nconversation: abc\n---\n{body}")
    assert [task.text for task in vault.librarian.tasks().tasks] == ["- [ ] Ask"]


def test_a_long_list_elsewhere_does_not_starve_the_days(vault):
    use_plugin(vault)
    lines = (f"- [ ] Chore {n} 📅 2027-01-0{5 if n % 2 else 9}\n" for n in range(600))
    vault.write("Chores.md", "".join(lines))
    vault.write("daily/2026-12-01.md", "- [ ] Call Ann\n- [ ] Pay rent 📅 2027-01-10\n")
    context = vault.context(days=0, budget=2000)
    assert context.index("Chore 1 ") < context.index("Pay rent")
    assert "Call Ann" in context


def test_ticking_a_copy_does_not_end_a_series(vault):
    use_plugin(vault)
    vault.write("daily/2027-01-05.md", "- [ ] Bins 🔁 every week 📅 2027-01-06\n- [ ] Milk\n")
    vault.librarian.remember("Hello")
    ticked = vault.read(TODAY).replace("- Bins", "- [x] Bins").replace("- Milk", "- [x] Milk")
    vault.write(TODAY, ticked)
    assert titles(vault) == ["Bins 🔁 every week 📅 2027-01-06"]


@pytest.mark.parametrize(
    "page",
    [
        "- ## Decisions\n  collapsed:: true\n\t- Use Redis\n\t\t- fast\n\t- Use Go\n- Lunch\n",
        "- ## Key decisions #project/api\n  - Use Redis\n    - fast\n  - Use Go\n- Lunch\n",
        "## Decisions\n\t- Use Redis\n\t\t- fast\n\t- Use Go\n",
    ],
)
def test_logseqs_headings_give_their_children_a_kind(vault, page):
    def standing():
        found = vault.librarian.search("", kind="decision", status="standing")
        return {word for word in ("Redis", "Go", "Zig", "Lunch") if word in str(found)}

    vault.write("logseq/config.edn", "{}")
    vault.write("journals/2027_01_05.md", page)
    assert standing() == {"Redis", "Go"}
    assert "Lunch" not in vault.context().partition("Use Redis")[2]
    reply = str(vault.librarian.remember("Use Zig", kind="decision", supersedes="Use Go"))
    assert ("for api" in reply) == ("#project" in page)
    assert standing() == {"Redis", "Zig"}


@pytest.mark.parametrize(
    ("locale", "pattern", "name"),
    [
        ("fa", "D MMMM YYYY", "2 فوریهٔ 2026"),
        ("hi", "MMMM Do YYYY", "फ़रवरी 2 2026"),
        ("hu", "LL", "February 2, 2026"),
        ("lt", "ddd DD MMM YYYY", "pr 02 vas. 2026"),
        ("ru", "ll", "2 февр. 2026 г."),
        ("sk", "D MMMM YYYY", "2 februára 2026"),
        ("sv", "dddd, Do MMMM YYYY", "måndag, 2 februari 2026"),
    ],
)
def test_days_that_the_first_version_named_are_read(vault, monkeypatch, locale, pattern, name):
    vault.configure(f"week_locale: {locale}\ndaily_format: {pattern}")
    vault.write(f"daily/{name}.md", "- [ ] Call Ann\n")
    monkeypatch.setenv("LIBRARIAN_NOW", "2026-02-02T10:00:00Z")
    vault.librarian.remember("Hello")
    assert [path.stem for path in (vault.root / "daily").iterdir()] == [name]
    assert titles(vault) == ["Call Ann"]


@pytest.mark.parametrize(
    ("language", "today"),
    [("am-et", "ጃንዩወሪ 6ኛ, 2027"), ("nl", "januari 6de, 2027"), ("fr-ca", "janvier 6e, 2027")],
)
def test_ordinals_are_read_and_written_in_any_language(vault, language, today):
    locale = Locale.named(language)
    for day in (date(2027, 1, 5) - timedelta(3 * n) for n in range(15)):
        vault.write(f"daily/{format_moment(day, 'MMMM Do, YYYY', locale)}.md", f"- [ ] Job {day}\n")
    assert "Job 2027-01-05" in titles(vault)
    assert f"daily/{today}.md" in str(vault.librarian.remember("Hi"))


def german_days(vault, pattern, last, count):
    obsidian(vault, daily_notes={"folder": "Tage", "format": pattern})
    for day in (last - timedelta(n) for n in range(count)):
        vault.write(f"Tage/{format_moment(day, pattern, Locale.named('de'))}.md", "- Gut\n")


def test_months_that_english_shares_do_not_change_the_language(vault, monkeypatch):
    german_days(vault, "YYYY/MM-MMMM/YYYY-MM-DD", date(2027, 9, 30), 70)
    calendar(vault, showWeeklyNote=True, weeklyNoteFolder="Wochen")
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-10-01T10:00:00Z")
    assert "Tage/2027/10-Oktober/2027-10-01.md" in str(vault.librarian.remember("Hallo"))
    assert "Wochen/2027-W39.md" in str(vault.librarian.summarize_week("this"))


def test_english_weeks_that_are_summarised_already_stay(vault):
    german_days(vault, "YYYY-MM-DD dddd", date(2027, 1, 5), 2)
    calendar(vault, showWeeklyNote=True, weeklyNoteFolder="W")
    region = "<!-- librarian:begin summary -->\n\n{}\n\n<!-- librarian:end summary -->\n"
    vault.write("W/2027-W02.md", region.format("2027-01-03 to 2027-01-09"))
    for _ in range(2):
        vault.librarian.summarize_week("this")
        assert [path.name for path in (vault.root / "W").iterdir()] == ["2027-W02.md"]
    assert "2027-01-06 Mittwoch" in str(vault.librarian.remember("Hallo"))


def test_a_found_language_leaves_our_own_summaries_weeks(vault):
    german_days(vault, "YYYY-MM-DD dddd", date(2027, 1, 5), 3)
    calendar(vault, weekStart="tuesday")
    vault.librarian.summarize_week("this")
    assert [path.name for path in (vault.root / "weekly").iterdir()] == ["2027-W02-summary.md"]


def test_conversations_and_the_report_link_in_the_vaults_style(vault, tmp_path):
    obsidian(vault, app={"useMarkdownLinks": True, "newLinkFormat": "relative"})
    vault.write("Big hub.md", "Hi\n")
    vault.write("Spoke.md", "[hub](Big%20hub.md)\n")
    assert "| [Big hub](Big%20hub.md) |" in vault.librarian.report()
    said = {"sender": "human", "text": "Why so slow?", "created_at": "2027-01-05T10:00:00Z"}
    export = tmp_path / "conversations.json"
    export.write_text(json.dumps([{"uuid": "a", "name": "Slow", "chat_messages": [said]}]))
    vault.run("import", "claude-ai", export)
    (note,) = (vault.root / "conversations/2027").iterdir()
    assert "[2027-01-05](../../daily/2027-01-05.md)" in note.read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "heading"),
    [("It was a fine day for all", "Key Decisions"), ("Это был хороший день", "Решения")],
)
def test_a_day_starts_bare_where_the_owners_do(vault, line, heading):
    vault.configure("daily_folder: Log")
    for day in "345":
        vault.write(f"Log/2027-01-0{day}.md", f"{line}\n")
    before = vault.snapshot()
    vault.librarian.remember("Use Go", kind="decision")
    assert vault.read("Log/2027-01-06.md") == f"## {heading}\n\n- Use Go\n"
    vault.librarian.undo()
    assert vault.snapshot() == before


def test_days_that_have_our_layout_keep_it(vault, monkeypatch):
    vault.configure("daily_folder: Log")
    for day in "3456":
        monkeypatch.setenv("LIBRARIAN_NOW", f"2027-01-0{day}T10:00:00Z")
        vault.librarian.remember("Hello")
    assert "## Handoff" in vault.read("Log/2027-01-06.md")


def test_a_new_logseq_graph_keeps_its_names_and_a_clipped_page_has_no_tasks(vault):
    vault.write("logseq/config.edn", "{}")
    vault.run("init", "--share", "all")
    vault.write("pages/Clip.md", "title:: A\nsource:: https://example.org\n\n- TODO Wire it\n")
    assert "journals/2027_01_06.md" in str(vault.librarian.remember("Hello"))
    assert not titles(vault)


def test_a_note_that_agents_names_is_no_orphan(vault):
    vault.configure(body="Read `NOTES.md`.\n")
    vault.write("NOTES.md", "Tea, please.\n")
    assert "Orphan" not in str(vault.librarian.review())


def test_the_retry_for_a_task_of_a_project_with_no_folder_runs(vault):
    vault.librarian.save_project("api")
    vault.write("Plan.md", "---\nproject: shed\n---\n- [ ] Paint\n")
    with pytest.raises(RefusedError, match=r'belongs to shed.*project="all"'):
        vault.librarian.finish_task("Paint", project="api")
    assert "Done" in str(vault.librarian.finish_task("Paint", project="all"))
