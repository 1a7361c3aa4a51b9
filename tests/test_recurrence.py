"""Finishing a recurring task writes the next one, as the Tasks plugin would."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.model.tasks.recurrence import next_day

DAY = "daily/2027-01-05.md"
DONE = "✅ 2027-01-06"


def use_plugin(vault, **settings):
    vault.write(".obsidian/community-plugins.json", '["obsidian-tasks-plugin"]')
    vault.write(".obsidian/plugins/obsidian-tasks-plugin/data.json", json.dumps(settings))


def finished(vault, text, **arguments):
    vault.write(DAY, text)
    reply = str(vault.librarian.finish_task("rent", **arguments))
    return vault.read(DAY), reply


@pytest.mark.parametrize(
    ("rule", "due", "following"),
    [
        ("every 3 days", "2027-01-01", "2027-01-04"),
        ("every 10 days when done", "2026-03-01", "2027-01-16"),
        ("every weekday", "2027-01-08", "2027-01-11"),
        ("Every Mon, Wed and Fri", "2027-01-04", "2027-01-06"),
        ("every 3 weeks on Friday", "2027-01-08", "2027-01-29"),
        ("every month", "2027-01-31", "2027-02-28"),
        ("every 3 months", "2027-01-31", "2027-04-30"),
        ("every month on the 31st", "2027-01-31", "2027-03-31"),
        ("every month on the last", "2027-02-28", "2027-03-31"),
        ("every month on the 2nd last Friday", "2027-01-22", "2027-02-19"),
        ("every 6 months on the 2nd Wednesday", "2027-01-13", "2027-07-14"),
        ("every February on the last", "2027-02-28", "2028-02-29"),
        ("every April and December on the 1st and 24th", "2027-04-24", "2027-12-01"),
        ("every year", "2028-02-29", "2029-02-28"),
    ],
)
def test_the_next_one_stands_above(vault, rule, due, following):
    text, reply = finished(vault, f"- [ ] Pay rent 🔁 {rule} 📅 {due}\n")
    assert (
        text
        == f"- [ ] Pay rent 🔁 {rule} 📅 {following}\n- [x] Pay rent 🔁 {rule} 📅 {due} {DONE}\n"
    )
    assert following in reply
    assert [task.due for task in vault.librarian.tasks().tasks] == [following]


def test_other_dates_keep_their_distance_and_ids_stay_behind(vault):
    line = (
        "> * [/] rent 🆔 a ⛔ b,c ⏫ 🔁 every week ➕ 2026-12-01 🛫 2027-01-01 📅 2027-01-05 #home"
    )
    text, _ = finished(vault, f"\ufeff> [!todo]\r\n{line} ^x\r\n>   * by transfer\r\n")
    assert text.split("\r\n") == [
        "\ufeff> [!todo]",
        "> * [ ] rent ⏫ 🔁 every week 🛫 2027-01-08 📅 2027-01-12 #home",
        f"{line.replace('[/]', '[x]')} {DONE} ^x",
        ">   * by transfer",
        "",
    ]


def test_the_plugins_settings_place_and_date_it(vault):
    use_plugin(
        vault,
        recurrenceOnNextLine=True,
        setCreatedDate=True,
        setDoneDate=False,
        removeScheduledDateOnRecurrence=True,
    )
    line = "rent 🔁 every month ⏳ 2027-01-02 📅 2027-01-05"
    text, _ = finished(vault, f"- [ ] {line}")
    assert text == f"- [x] {line}\n- [ ] rent 🔁 every month ➕ 2027-01-06 📅 2027-02-05"


def test_the_dataview_format_recurs(vault):
    use_plugin(vault, taskFormat="dataview")
    line = "rent  [repeat:: every day when done]  (due:: 2027-01-01)"
    assert finished(vault, f"- [ ] {line}\n")[0] == (
        f"- [ ] {line.replace('01-01', '01-07')}\n- [x] {line}  [completion:: 2027-01-06]\n"
    )


@pytest.mark.parametrize("below", [False, True])
def test_one_without_a_date_is_open_again_each_time(vault, below):
    use_plugin(vault, recurrenceOnNextLine=below)
    finished(vault, "- [ ] rent 🔁 every day\n")
    vault.librarian.finish_task("rent")
    assert vault.read(DAY).count(DONE) == 2
    assert [task.text for task in vault.librarian.tasks().tasks] == ["- [ ] rent 🔁 every day"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- a\n- [ ] rent 🏁 delete\n- b\n", "- a\n- b\n"),
        ("- a\n- [ ] rent [onCompletion:: delete]", "- a"),
        (
            "- [ ] rent 🔁 every day 🏁 delete ⏳ 2027-01-05",
            "- [ ] rent 🔁 every day 🏁 delete ⏳ 2027-01-06",
        ),
        ("- [ ] rent 🏁 keep", f"- [x] rent 🏁 keep {DONE}"),
        ("- [ ] rent 🏁 delete\n  - why", f"- [x] rent 🏁 delete {DONE}\n  - why"),
    ],
)
def test_a_line_that_asks_to_be_deleted_is(vault, before, after):
    assert finished(vault, before)[0] == after
    vault.librarian.undo()
    assert vault.read(DAY) == before


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ("🔁 every other week 📅 2027-01-05", "cannot read"),
        ("🔁 every February on the 30th", "cannot read"),
        ("🔁 every day 📅 2027-02-30", "cannot read"),
        ("🔁 every day 📅 9999-12-31", "cannot read"),
        ("🔁 every day 📅 2027-01-05 or so.", "cannot read"),
        ("🔁 every week until January 9, 2027 📅 2027-01-05", "last of its series"),
    ],
)
def test_the_reply_says_why_a_series_ends(vault, fields, said):
    text, reply = finished(vault, f"- [ ] rent {fields}\n")
    assert text == f"- [x] rent {fields} {DONE}\n"
    assert said in reply


def test_a_cancelled_one_does_not_recur(vault):
    text, reply = finished(vault, "- [ ] rent 🔁 every day\n", cancelled=True)
    assert text == "- [-] rent 🔁 every day ❌ 2027-01-06\n"
    assert "does not recur" in reply


def test_several_in_one_call_each_recur_once(vault):
    vault.write(DAY, "- [ ] rent 🔁 every day\n- [ ] bins 🔁 every week\n")
    vault.librarian.finish_task(["rent", "bins"])
    assert [line[:10] for line in vault.read(DAY).splitlines()] == [
        *("- [ ] rent", "- [x] rent", "- [ ] bins", "- [x] bins")
    ]


WORDS = "2 13 day week month year weekday on the last 1st 31st 60th friday march and when done"


@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=6),
    st.dates(date(2020, 1, 1), date(2040, 1, 1)),
)
def test_any_rule_gives_a_later_day_or_is_refused(words, day):
    try:
        following = next_day(" ".join(["every", *words]), day, day)
    except ValueError:
        return
    assert following > day
