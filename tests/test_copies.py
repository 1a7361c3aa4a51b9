"""Copies never become memory, lists stay current, and what the person types in one is kept."""

import re

import pytest
from summarised_week import (
    FRIDAY,
    LIST,
    MONDAY,
    MONDAYS_WORDS,
    TODAY,
    WEEK,
    correct_a_number,
    delete,
    is_reported,
    leaks,
    mark,
    move_into_private,
    rename_into_private,
    shown,
)
from views import (
    change,
    decisions,
    on_disk,
    prettier,
    quoted_in,
    reformat,
    region,
)

# Copies do not become memory


def test_the_reformatter_does_what_prettier_does():
    text = "# A\n| a | b |\n|-|-|\n| *long* | 5*3 |\n\nList:\n* __b__  _x\n  * `c  d`"
    assert prettier(text) == (
        "# A\n\n| a      | b    |\n| ------ | ---- |\n| _long_ | 5\\*3 |\n\n"
        "List:\n\n- **b** \\_x\n  - `c  d`\n"
    )


def in_copies(old, new):
    def restyle(vault):
        for path in (WEEK, LIST, TODAY, "INDEX.md"):
            vault.write(path, vault.read(path).replace(old, new))

    return restyle


RESTYLED = {
    "prettier": reformat,
    "full stop": in_copies("database (", "database. ("),
    "full stop at the end": in_copies("]])\n", "]]).\n"),
    "stars": in_copies("\n- ", "\n* "),
    "tabs": in_copies("\n  - ", "\n\t- "),
    "spaces": in_copies("SQLite for", "SQLite   for"),
    "bold": in_copies("SQLite", "**SQLite**"),
    "loose lists": in_copies("]])\n", "]])\n\n"),
    "line endings": in_copies("\n", "\r\n"),
}


@pytest.mark.parametrize("is_elsewhere", [False, True], ids=["here", "elsewhere"])
@pytest.mark.parametrize("how", RESTYLED)
def test_a_restyled_copy_is_still_a_copy(prose, second_machine, how, is_elsewhere):
    RESTYLED[how](prose)
    vault = second_machine(prose) if is_elsewhere else prose
    assert decisions(vault, "SQLite") == ["standing"]
    vault.librarian.remember("Use Postgres", project="shop", supersedes="SQLite")
    vault.librarian.finish_task("spare disk")
    vault.librarian.save_project("shop", status="paused")
    vault.librarian.rotate()

    assert decisions(vault, "SQLite") == ["superseded"]
    assert vault.librarian.tasks().tasks == []
    for path in (WEEK, LIST):
        [line] = [line for line in vault.read(path).splitlines() if "SQLite" in line]
        assert "Superseded: ~~" in line
    assert vault.read(WEEK).count("cold") == vault.read(WEEK).count("Written from") == 1
    rows = [line for line in vault.read("INDEX.md").splitlines() if line.startswith("|")]
    assert [bool(re.fullmatch(r"[-| ]+", row)) for row in rows] == [False, True, False]
    assert "withheld" not in on_disk(vault)
    assert vault.librarian.rotate().id is None


@pytest.mark.parametrize("how", RESTYLED)
def test_a_restyled_copy_is_hidden_with_its_day(prose, how):
    RESTYLED[how](prose)
    rename_into_private(prose)
    for _ in range(2):
        assert leaks(prose, *MONDAYS_WORDS, "marsupials", "cache costs") == {}
        prose.librarian.rotate()


def test_a_line_that_a_merge_doubled_counts_once(week):
    line = "- Use SQLite for the database ([[2026-12-28|2026-12-28]])\n  - Why: one file\n"
    change(week, LIST, line, line * 2)
    assert decisions(week, "SQLite") == ["standing"]
    week.librarian.rotate()
    assert shown(week, LIST).count("SQLite") == 1


def test_a_search_finds_the_source_and_not_its_copies(week):
    for query in ("SQLite", "quokka", '"spare disk"'):
        assert [hit.path for hit in week.librarian.search(query).results] == [MONDAY]


# What the person types in a region


@pytest.mark.parametrize("path", [WEEK, LIST, TODAY])
@pytest.mark.parametrize("line", ["- Ask the wombat first", "  - Ask the wombat first"])
def test_a_typed_line_stays_in_place_and_is_found(week, path, line):
    above = "2026-12-28]])\n" if path == TODAY else "Why: one file\n"
    change(week, path, above, f"{above}{line}\n")
    change(week, MONDAY, "## Discoveries", "- Ship on Fridays #project/shop\n\n## Discoveries")
    for _ in range(2):
        assert f"{above}{line}\n" in shown(week, path)
        assert path in [hit.path for hit in week.librarian.search("wombat").results]
        week.librarian.rotate()
        assert f"{above}{line}\n" in week.read(path)


def test_typed_decisions_and_tasks_count(week):
    change(week, LIST, "- Use SQLite", "- Sell by the gram\n- Use SQLite")
    change(week, TODAY, "- Order a spare", "- [ ] Feed the wombat\n- Order a spare")
    for _ in range(2):
        assert decisions(week, "by the gram") == ["standing"]
        assert "Feed the wombat" in str(week.librarian.tasks())
        week.librarian.rotate()
    week.librarian.finish_task("wombat")
    assert "- [x] Feed the wombat" in week.read(TODAY)


@pytest.mark.parametrize("hide", [delete, mark])
@pytest.mark.parametrize("line", ["- Ask the wombat", "  - Ask the wombat"])
@pytest.mark.parametrize("above", ["database ([[2026-12-28|Mon]])\n", "one file\n"])
def test_a_typed_line_outlives_the_lines_around_it(week, hide, line, above):
    change(week, WEEK, above, f"{above}{line}\n")
    hide(week)
    for _ in range(2):
        assert "Ask the wombat" in shown(week)
        assert leaks(week, *MONDAYS_WORDS) == {}
        week.librarian.rotate()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (WEEK, "holds 500 pellets", "holds 500 zorbly pellets"),
        (WEEK, "pellets ([[2026-12-28|Mon]])", "pellets ([[2026-12-28|Mon]]) zorbly"),
        (WEEK, "Why: one file", "Why: one file, zorbly"),
        (LIST, "Use SQLite", "Use zorbly SQLite"),
        (TODAY, "Order a spare", "Order a zorbly spare"),
        ("INDEX.md", "seeds", "zorbly seeds"),
    ],
)
def test_a_reworded_line_moves_to_a_region_that_no_reply_shows(week, path, old, new):
    change(week, path, old, new)
    for _ in range(2):
        assert leaks(week, "zorbly") == {}
        assert old in shown(week, path)
        week.librarian.rotate()
        assert new in region(week.read(path), "withheld")
        assert week.read(path).count("zorbly") == 1
    assert week.librarian.rotate().id is None
    assert decisions(week, "SQLite") == ["standing"]
    assert is_reported(week) == (path == WEEK)


@pytest.mark.parametrize("hide", [delete, mark, correct_a_number])
def test_a_reworded_line_is_not_lost_when_its_day_changes_too(week, hide):
    change(week, WEEK, "500 pellets", "500 zorbly pellets")
    hide(week)
    week.librarian.rotate()
    assert "500 zorbly pellets" in week.read(WEEK)
    assert leaks(week, "zorbly") == {}


def test_a_deleted_line_comes_back(week):
    before = week.read(WEEK)
    change(week, WEEK, "- Backups take nine minutes ([[2027-01-01|Fri]])\n", "")
    assert "Backups take nine minutes" in shown(week)
    week.librarian.rotate()
    assert week.read(WEEK) == before


# Lists are current


def test_a_reply_shows_a_region_as_its_sources_are_now(week):
    change(week, MONDAY, "Use SQLite", "Use DuckDB")
    change(week, MONDAY, "spare disk", "spare cable")
    change(week, "projects/shop/context.md", "seeds", "bulbs")
    week.write("knowledge/Compost.md", "Turn it.\n")
    before = week.snapshot()
    assert "- Use DuckDB for the database ([[2026-12-28|Mon]])" in shown(week)
    assert "Use DuckDB" in shown(week, LIST)
    assert "Use DuckDB" in week.librarian.show_project("shop")
    assert "spare cable" in shown(week, TODAY)
    assert "bulbs" in shown(week, "INDEX.md")
    assert leaks(week, "SQLite", "spare disk", "seeds") == {}
    assert week.snapshot() == before

    week.librarian.rotate()
    assert quoted_in({"disk": on_disk(week)}, ["SQLite", "spare disk", "seeds"]) == {}
    assert week.read(WEEK).count("DuckDB") == week.read(LIST).count("DuckDB") == 1


@pytest.mark.parametrize(("struck", "other"), [(LIST, WEEK), (WEEK, LIST)])
def test_striking_a_listed_decision_reaches_the_other_list(week, struck, other):
    words = "Use SQLite for the database"
    change(week, struck, words, f"~~{words}~~")
    assert f"~~{words}~~" in shown(week, other)
    for _ in range(2):
        week.librarian.rotate()
        assert decisions(week, "SQLite") == ["superseded"]
        for path in (struck, other):
            assert week.read(path).count(words) == week.read(path).count(f"~~{words}~~") == 1


def test_ticking_a_carried_over_line_reaches_the_summary(week):
    change(week, TODAY, "- Order a spare", "- [x] Order a spare")
    assert "Outstanding" not in shown(week)
    for _ in range(2):
        week.librarian.rotate()
        assert week.librarian.tasks().tasks == []
        assert "Outstanding" not in week.read(WEEK)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (LIST, "Use SQLite for the database", "~~Use SQLite for the database~~"),
        (TODAY, "- Order a spare", "- [x] Order a spare"),
    ],
)
def test_a_struck_or_ticked_copy_is_hidden_with_its_day(week, path, old, new):
    change(week, path, old, new)
    rename_into_private(week)
    for _ in range(2):
        assert leaks(week, *MONDAYS_WORDS) == {}
        week.librarian.rotate()


WRITES = {
    "a decision by its lead": (
        lambda one: one.remember("Decision: use Redis", project="shop"),
        {LIST: "use Redis"},
    ),
    "a decision by its tag": (
        lambda one: one.remember("Use Redis #project/shop", "decision"),
        {LIST: "Use Redis"},
    ),
    "supersede": (
        lambda one: one.remember("Use Redis", supersedes="SQLite"),
        {LIST: "~~Use SQLite", WEEK: "~~Use SQLite"},
    ),
    "append": (
        lambda one: one.write_note(FRIDAY, "- Use Redis #project/shop", section="Key Decisions"),
        {LIST: "Use Redis", WEEK: "Use Redis"},
    ),
    "edit": (
        lambda one: one.edit_note(MONDAY, "spare cable", find="spare disk"),
        {WEEK: "spare cable", TODAY: "spare cable"},
    ),
    "finish": (lambda one: one.finish_task("spare disk"), {MONDAY: "[x] Order"}),
    "project": (lambda one: one.save_project("garden"), {"INDEX.md": "garden"}),
}


@pytest.mark.parametrize("write", WRITES)
def test_a_write_and_its_undo_keep_the_lists_on_disk_current(week, write):
    before, (call, expected) = week.snapshot(), WRITES[write]
    receipt = call(week.librarian)
    assert [path for path, words in expected.items() if words not in week.read(path)] == []
    written = week.snapshot()
    week.librarian.rotate()
    assert week.snapshot() == written
    week.librarian.undo(receipt.id)
    assert week.snapshot() == before


# Removed text does not return


async def history_resource(client, path):
    return (await client.read_resource(f"librarian://history/{path}")).contents[0].text


@pytest.mark.anyio
@pytest.mark.parametrize("how", ["by hand", "edit_note", "undo"])
async def test_removed_text_is_shown_to_the_person_and_never_to_an_assistant(week, how):
    week.librarian.remember("Ship on Fridays", "decision", "shop")
    receipt = week.librarian.remember("Hire the wombat", "decision", "shop")
    line = "- Hire the wombat #project/shop\n"
    if how == "by hand":
        change(week, TODAY, line, "")
    elif how == "edit_note":
        week.librarian.edit_note(TODAY, "", find=line)
    else:
        week.librarian.undo()

    assert leaks(week, "wombat") == {}
    async with week.client() as client:
        texts = {path: await history_resource(client, path) for path in (TODAY, LIST)}
    assert quoted_in(texts, ["wombat"]) == {}
    assert receipt.id in texts[TODAY]
    assert "Hire the wombat" in str(week.librarian.history(TODAY))
    assert "Hire the wombat" in week.run("history")


def test_an_overwritten_write_is_reported_by_its_id(week):
    stale = week.read(TODAY)
    receipt = week.librarian.remember("The wombat digs at night", "discovery")
    week.write(TODAY, stale)
    review = week.librarian.review()
    assert receipt.id in str(review)
    assert "wombat" not in f"{review}{review!r}"


@pytest.mark.anyio
async def test_the_history_resource_quotes_nothing_that_is_held_back(prose):
    delete(prose)
    prose.librarian.rotate()
    async with prose.client() as client:
        texts = {path: await history_resource(client, path) for path in (WEEK, LIST, TODAY)}
    assert quoted_in(texts, [*MONDAYS_WORDS, "marsupials"]) == {}


@pytest.mark.parametrize("hide", [delete, rename_into_private, mark, move_into_private])
def test_history_does_not_show_a_note_that_is_private_or_gone(week, hide):
    week.librarian.remember("Hire the wombat", "decision", "shop")
    hide(week, TODAY)
    for _ in range(2):
        assert "wombat" not in str(week.librarian.history())
        week.librarian.rotate()


@pytest.mark.parametrize("path", [TODAY, WEEK])
@pytest.mark.parametrize("task", ["Paint shed", "Paint shed ⏫ 📅 2027-01-08"])
@pytest.mark.parametrize(
    "struck", [r"- ~~\1\2~~\3", r"- ~~\1~~\2\3", r"- ~~\1\2\3~~", r"- [ ] ~~\1\2~~\3"]
)
def test_striking_a_tasks_copy_cancels_it(vault, path, task, struck):
    vault.write(FRIDAY, f"- [ ] {task}\n")
    vault.librarian.today()
    vault.librarian.rotate()
    vault.write(path, re.sub(r"- (Paint shed)(.*)( \(.*)", struck, vault.read(path)))
    for _ in range(2):
        assert [one.status for one in vault.librarian.tasks(closed=True).tasks] == ["cancelled"]
        vault.librarian.rotate()
    assert "withheld" not in on_disk(vault)
    assert "already cancelled" in vault.librarian.finish_task("Paint shed").message


@pytest.mark.parametrize("task", ["~~Paint shed~~", "Drop REST (superseded by gRPC)"])
def test_a_copy_that_only_repeats_its_tasks_marks_cancels_nothing(vault, task):
    vault.write(FRIDAY, f"- [ ] {task}\n")
    vault.librarian.today()
    assert len(vault.librarian.tasks().tasks) == 1


def test_a_tick_in_a_summary_counts_for_a_task_from_late_in_its_week(vault):
    vault.write(FRIDAY, "- [ ] Paint shed\n")
    vault.librarian.rotate()
    change(vault, WEEK, "- Paint shed", "- [x] Paint shed")
    assert vault.librarian.tasks().tasks == []
