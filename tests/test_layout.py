"""A vault's language and layout are found from its notes, so that one day has one note."""

import json
import unicodedata
from datetime import date, timedelta

import pytest
from conftest import run
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.periods.formats import guess_format
from vault_librarian.periods.languages import languages_of
from vault_librarian.periods.locales import ISO, Locale
from vault_librarian.periods.moment import format_moment
from vault_librarian.periods.names import locale_names


def configure(vault, /, plugins=None, **daily):
    vault.write(".obsidian/app.json", "{}")
    vault.write(".obsidian/community-plugins.json", json.dumps(list(plugins or ())))
    for name, data in (plugins or {}).items():
        vault.write(f".obsidian/plugins/{name}/data.json", json.dumps(data))
    if daily:
        vault.write(".obsidian/daily-notes.json", json.dumps(daily))


def write_days(vault, *names):
    for name in names:
        vault.write(f"{name}.md", "- The owner wrote this\n")


def note_of_today(vault):
    """The path that an entry goes to, in a vault whose earlier days are seen."""
    before = vault.snapshot()
    vault.librarian.remember("A fact")
    assert "The owner wrote this" in vault.context()
    (path,) = (path for path, data in vault.snapshot().items() if data != before.get(path))
    return path.removesuffix(".md")


@pytest.mark.parametrize(
    ("pattern", "names", "today"),
    [
        ("YYYY-MM-DD_dddd", ["2027-01-04_星期一"], "2027-01-06_星期三"),
        ("YYYY-MM-DD ddd", ["2027-01-04 週一"], "2027-01-06 週三"),
        ("YYYY-MM-DD(ddd)", ["2027-01-04(月)", "2027-01-05(火)"], "2027-01-06(水)"),
        ("DD. MMMM YYYY", ["30. december 2026", "04. januar 2027"], "06. januar 2027"),
        ("DD. MMMM YYYY", ["30. december 2026"], "06. januar 2027"),
        ("DD. MMMM YYYY", ["30. Dezember 2026"], "06. Januar 2027"),
        ("D MMMM YYYY", ["3 listopada 2026", "1 grudnia 2026"], "6 stycznia 2027"),
        ("D MMMM YYYY", ["3 listopada 2026", "1 prosinca 2026"], "6 siječnja 2027"),
        ("YYYY/MM-MMMM/YYYY-MM-DD", ["2026/12-декабрь/2026-12-30"], "2027/01-январь/2027-01-06"),
        ("ll", [unicodedata.normalize("NFD", "30 déc. 2026")], "6 janv. 2027"),
        ("YYYY-MM-DD", ["٢٠٢٧-٠١-٠٤"], "٢٠٢٧-٠١-٠٦"),
        ("YYYY-MM-DD dddd", ["2027-01-04 Montag", "2027-01-04 Monday"], "2027-01-06 Mittwoch"),
        (
            "YYYY-MM-DD dddd",
            ["2027-01-03 Sunday", "2027-01-04 Monday", "2027-01-05 mardi"],
            "2027-01-06 Wednesday",
        ),
    ],
)
@pytest.mark.parametrize("folder", ["Days/", ""])
def test_a_day_is_named_in_the_language_of_the_others(vault, folder, pattern, names, today):
    configure(vault, folder=folder, format=pattern)
    write_days(vault, *(folder + name for name in names))
    assert note_of_today(vault) == folder + today


@pytest.mark.parametrize("name", ["2027-01-06_星期三", "2027-01-06", "2027/2027-01-06_mercredi"])
def test_a_day_that_has_a_note_gets_no_second(vault, name):
    vault.configure("daily_format: YYYY-MM-DD_dddd")
    write_days(vault, "daily/2027-01-04_Monday", "daily/2027-01-05_Tuesday", f"daily/{name}")
    assert note_of_today(vault) == f"daily/{name}"


def test_old_names_tell_two_languages_apart():
    recent = tuple(f"{day:02}. januar 2027" for day in range(20, 0, -1))
    assert languages_of((*recent, "03. mars 2026"), "DD. MMMM YYYY", ISO)[0] == "nb"
    assert languages_of((*recent, "03. marts 2026"), "DD. MMMM YYYY", ISO)[0] == "da"


def test_weeks_are_counted_as_in_the_language(vault):
    calendar = {"calendar": {"weeklyNoteFolder": "Uger"}}
    configure(vault, plugins=calendar, format="DD. MMMM YYYY")
    write_days(vault, "04. januar 2027")
    assert "in week 2027-W01" in vault.context()


@pytest.mark.parametrize(
    ("names", "today"),
    [
        (["2026/12/2026-12-30"], "2027/01/2027-01-06"),
        (["2026/12/2026-12-30", "2026/9/2026-09-01"], "2027/1/2027-01-06"),
        (["2026/12/30", "2026/12/09"], "2027/01/06"),
        (["2026/Q4/December/2026-12-30"], "2027/Q1/January/2027-01-06"),
        (["2026/12 - Dezember/2026-12-30"], "2027/01 - Januar/2027-01-06"),
        (["2026年/12月/2026年12月30日"], "2027年/01月/2027年01月06日"),
        (["2026-12/2026-12-30 Wed"], "2027-01/2027-01-06 Wed"),
        (["2026-12-30 quarta-feira"], "2027-01-06 quarta-feira"),
        (["30.12.2026"], "06.01.2027"),
        (["Dec 30th, 2026"], "Jan 6th, 2027"),
        (["20261230"], "20270106"),
        (["26-12-27", "26-12-28", "26-12-30"], "27-01-06"),
        (["12-27-26", "12-28-26", "12-30-26"], "01-06-27"),
        (["2026/12/30/2026-12-30"], "2027/01/06/2027-01-06"),
        (["2025/2025-03-01", "2027-01-04", "2027-01-05"], "2027-01-06"),
        (["2027-01-03 Hike", "2027-01-04 Standup", "2027-01-05/Trip", "30.12.2020"], "2027-01-06"),
    ],
)
def test_without_settings_a_day_goes_beside_the_others(vault, names, today):
    write_days(vault, *(f"Daily/{name}" for name in names))
    assert note_of_today(vault) == f"Daily/{today}"


def test_obsidian_decides_where_it_has_settings(vault):
    vault.write(".obsidian/daily-notes.json", '{"folder": "Daily"}')
    write_days(vault, "Daily/2026/12/2026-12-30")
    assert note_of_today(vault) == "Daily/2027-01-06"


@pytest.mark.parametrize(
    ("live", "other"),
    [
        (".obsidian.desktop", None),
        (".obsidian.desktop", ".obsidian"),
        (".config-of-mine", ".obsidian"),
        (".obsidian", ".obsidian.desktop"),
        (".obsidian", ".obsidian-mobile"),
    ],
)
def test_the_configuration_that_made_the_latest_days_is_read(vault, live, other):
    vault.write(f"{live}/daily-notes.json", '{"folder": "Now", "format": "YYYY.MM.DD"}')
    if other:
        vault.write(f"{other}/daily-notes.json", '{"folder": "Then"}')
    write_days(vault, "Then/2021-03-01", *(f"Now/2026.12.{day}" for day in (28, 29)))
    assert note_of_today(vault) == "Now/2027.01.06"


@pytest.mark.parametrize(
    ("other", "folder"),
    [(".obsidian-desktop", "B"), (".obsidian-mobile", "A"), (".obsidian-desktop.bak", "A")],
)
def test_without_days_a_configuration_goes_by_its_name(vault, other, folder):
    vault.write(".obsidian/daily-notes.json", '{"folder": "A"}')
    vault.write(f"{other}/daily-notes.json", '{"folder": "B"}')
    assert f"{folder}/2027-01-06.md" in str(vault.librarian.remember("A fact"))


@pytest.mark.parametrize(
    ("own", "summary"),
    [(None, "weekly/2027-W01.md"), ("2026-W50.md", "2027-W01.md"), ("Old/2027-W01.md",) * 2],
)
def test_calendar_without_a_weekly_folder(vault, own, summary):
    configure(vault, plugins={"calendar": {"showWeeklyNote": True, "weeklyNoteFolder": ""}})
    write_days(vault, "daily/2026-12-30", *[own[:-3]] if own else ())
    vault.librarian.rotate()
    assert [path for path in vault.snapshot() if "W01" in path] == [summary]


def test_the_journals_plugin(vault):
    journal = {
        "write": {"type": "day"},
        "folder": "Log/{{date:YYYY}}",
        "nameTemplate": "Day {{date}}",
        "dateFormat": "YYYY-MM-DD",
    }
    configure(vault, plugins={"journals": {"journals": {"Mine": journal}}})
    write_days(vault, "Log/2026/Day 2026-12-30")
    assert note_of_today(vault) == "Log/2027/Day 2027-01-06"


@pytest.mark.parametrize(
    "rules",
    [
        {
            "folder_templates": [
                {"folder": "/", "template": "Any.md"},
                {"folder": "Days", "template": "Forms/Day.md"},
            ]
        },
        {
            "enable_file_templates": True,
            "file_templates": [{"regex": "("}, {"regex": r"\d{4}-", "template": "Forms/Day.md"}],
        },
    ],
)
def test_templaters_own_rules_give_the_template(vault, rules):
    configure(vault, plugins={"templater-obsidian": rules})
    vault.write(".obsidian/daily-notes.json", '{"folder": "Days"}')
    vault.write("Forms/Day.md", "## My own layout\n")
    vault.librarian.today()
    assert vault.read("Days/2027-01-06.md").startswith("## My own layout\n")


@pytest.mark.parametrize(
    ("config", "day", "today"),
    [
        (';; :journals-directory "x"\n{}', "journals/2027_01_04", "journals/2027_01_06"),
        (
            '{:journals-directory "log" :journal/file-name-format "dd-MM-yyyy"}',
            "log/04-01-2027",
            "log/06-01-2027",
        ),
    ],
)
def test_a_logseq_graph(vault, config, day, today):
    vault.write("logseq/config.edn", config)
    vault.write("logseq/bak/pages/Old/2026-01-01T10_00_00.Desktop.md", "- A bygone walrus\n")
    write_days(vault, day)
    assert note_of_today(vault) == today
    assert "bygone" not in str(vault.librarian.search("walrus"))


@pytest.mark.parametrize(
    ("names", "today"),
    [
        (["memory/2027-01-04"], "memory/2027-01-06"),
        (["SOUL", "memory/2027-01-04-vendor-pitch"], "memory/2027-01-06"),
        (["SOUL", "memory/2027-01-04", "daily/2027-01-05"], "daily/2027-01-06"),
    ],
)
def test_an_agents_workspace(vault, names, today):
    write_days(vault, *names)
    assert note_of_today(vault) == today


def test_init_finds_the_fullest_folder_of_days_in_any_language(folder):
    write_days(folder, "Møder/2026-11-02", "Dagbog/2026/30. december 2026")
    write_days(folder, "Dagbog/2027/04. januar 2027", "Zettel/202701041200", "Møder/2027-01-04 Bo")
    run("init", folder.root, "--share", "all")
    assert "Dagbog/2027/06. januar 2027.md" in run("remember", "A fact")


def test_init_finds_the_configured_format_in_another_folder(folder):
    configure(folder, folder="Gone", format="MM-DD-YY [log]")
    write_days(folder, "Timeline/01-02-27 log")
    run("init", folder.root, "--share", "all")
    assert "Timeline/01-06-27 log.md" in run("remember", "A fact")


def test_init_ends_with_what_it_understood(folder):
    configure(folder, folder="Days", format="YYYY-MM-DD_dddd", template="Gone")
    write_days(folder, "Days/2027-01-04_星期一")
    said = run("init", folder.root, "--share", "all").partition("Understood:")[2]
    assert "Today's note is Days/2027-01-06_星期三.md (from Daily notes in .obsidian)" in said
    assert "the locale is zh-cn" in said
    assert "template Gone is missing" in said
    assert "made from" not in said


def test_init_takes_the_folder_above_an_archive(folder):
    write_days(folder, "Log/2027-01-04", "Log/Old/2026-11-02", "Log/Old/2026-11-03")
    run("init", folder.root, "--share", "all")
    assert "Log/2027-01-06.md" in run("remember", "A fact")


def test_init_does_not_guess_between_day_and_month(folder):
    write_days(folder, "Days/01-02-2026", "Days/01-03-2026")
    assert "day first or month first" in run("init", folder.root, "--share", "all", fails=True)


def test_init_finds_the_language_that_the_template_wrote(folder):
    folder.write("Tage/2027-01-04.md", "# Montag, 4. Januar\n")
    folder.write("Tage/2027-01-05.md", "# Dienstag, 5. Januar\n- See you on Monday\n")
    run("init", folder.root, "--share", "all")
    run("today")
    assert "Mittwoch" in folder.read("Tage/2027-01-06.md")


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(locale_names()),
    st.sampled_from(["YYYY-MM-DD_dddd", "DD. MMMM YYYY", "YYYY/MMM/YYYY-MM-DD ddd"]),
)
def test_a_year_of_names_gives_the_next(last, name, pattern):
    days = [last - timedelta(17 * n) for n in range(24)]
    names = tuple(format_moment(day, pattern, Locale.named(name)) for day in days[1:])
    found = Locale.named(languages_of(names, pattern, ISO)[0])
    assert format_moment(last, pattern, found) == format_moment(last, pattern, Locale.named(name))


@given(st.lists(st.text("0129-/. 年月MayQW[\\", max_size=24), max_size=3))
def test_a_guessed_format_reads_a_name(names):
    guess = guess_format(names)
    assert guess is None or guess.days > 0
