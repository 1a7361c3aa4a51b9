"""Tasks as the Tasks plugin has them, and what makes two lines one task."""

import re

import pytest
from conftest import TODAY
from hypothesis import given
from hypothesis import strategies as st
from test_recurrence import use_plugin
from test_slips import run_first_call

from vault_librarian.errors import ConflictError, LibrarianError, NotFoundError
from vault_librarian.model.tasks.fields import in_format, plan_of, without_fields


def days(vault, **texts):
    for name, text in texts.items():
        vault.write(
            f"daily/{'2026-12' if name[0] == 'd' else '2027-01'}-{name[1:]}.md", text + "\n"
        )


def titles(vault, status="open", **arguments):
    tasks = vault.librarian.tasks(closed=status != "open", **arguments).tasks
    return [task.title for task in tasks if task.status == status]


def completed(vault, week):
    vault.librarian.summarize_week(week)
    text = vault.read(f"weekly/{week}-summary.md")
    section = re.search(r"(?s)# Completed\n(.*?)(?:\n#|<!--)", text)
    return re.findall(r"- (.*) \(", section[1]) if section else []


def statuses(*rows):
    keys = ("symbol", "type", "nextStatusSymbol")
    return {"customStatuses": [dict(zip(keys, row, strict=True)) for row in rows]}


def test_unknown_marks_are_open(vault):
    days(vault, j05="- [!] a\n- [?] b\n- [>] c\n- [/] d\n- [x] e\n- [X] f\n- [-] g")
    assert titles(vault) == ["a", "b", "c", "d"]
    assert completed(vault, "2027-W01") == ["e", "f"]


def test_the_vaults_own_statuses_hold_as_soon_as_they_change(vault):
    days(vault, j05="- [d] a\n- [i] b\n- [~] c\n- [w] d\n- [R] e 🔁 every day")
    assert len(titles(vault)) == 5
    own = [("d", "DONE", "R"), ("i", "NON_TASK", "i"), ("~", "CANCELLED", " ")]
    use_plugin(vault, statusSettings=statuses(*own, ("w", "ON_HOLD", " "), ("R", "TODO", "d")))
    assert [titles(vault, one) for one in ("done", "cancelled")] == [["a"], ["c"]]
    vault.librarian.finish_task("e 🔁")
    assert "- [R] e 🔁 every day\n- [d] e 🔁 every day ✅" in vault.read("daily/2027-01-05.md")
    assert titles(vault) == ["d", "e 🔁 every day"]


@pytest.mark.parametrize("odd", [None, 3, [], {"customStatuses": [1, {"symbol": None}, {}]}])
def test_odd_settings_are_the_defaults(vault, odd):
    use_plugin(vault, statusSettings=odd, globalFilter=odd, setDoneDate=odd)
    days(vault, j06="- [ ] a")
    vault.librarian.finish_task("a")
    assert vault.read(TODAY) == "- [x] a ✅ 2027-01-06\n"


def test_the_global_filter_is_read_and_written(vault):
    use_plugin(vault, globalFilter="#task")
    days(vault, j05="## Decisions\n- [ ] Milk\n- [ ] #task Call Ann\n- [ ] #task Call Ann's bank")
    vault.write("Home.md", "- [ ] Socks\n- [ ] Fix the tap #task\n")
    for text in ("Book a room", "Book a room", "#task Pay"):
        vault.librarian.remember(text, kind="task")
    assert "- [ ] #task Book a room\n- [ ] #task Pay\n" in vault.read(TODAY)
    assert "Fix the tap" in (context := vault.context(days=0))
    assert "Milk" not in context
    assert "Socks" not in context
    assert "lack of #task: 1 in daily notes" in vault.run("tasks")
    assert "Milk" in vault.run("tasks", "--checklists")
    vault.librarian.finish_task("call ann")
    assert titles(vault, "done") == ["#task Call Ann"]


def test_with_the_plugin_a_dated_checkbox_is_a_task_in_any_note(vault):
    vault.write("Chores.md", "- [ ] Socks\n- [ ] Bins 🔁 every week 📅 2027-01-07\n")
    assert not titles(vault)
    use_plugin(vault)
    assert titles(vault) == ["Bins 🔁 every week 📅 2027-01-07"]


def test_a_checklists_item_is_ticked_only_by_its_whole_name(vault):
    vault.write("Packing.md", "- [ ] Warm socks\n")
    with pytest.raises(LibrarianError):
        vault.librarian.finish_task("socks")
    days(vault, j05="- [x] Warm socks")
    assert "already done" in str(vault.librarian.finish_task("warm socks"))
    days(vault, j05="- Hello")
    vault.librarian.finish_task("warm socks")
    assert vault.read("Packing.md").startswith("- [x]")


def test_a_task_is_written_in_the_vaults_format(vault):
    use_plugin(vault, taskFormat="dataview", setCreatedDate=True)
    vault.librarian.remember("Pay rent ⏫ 🔁 every month", kind="task", due="2027-01-31")
    vault.librarian.remember("Call Ann", kind="task")
    vault.librarian.remember("Call Ann", kind="task", due="friday")
    vault.librarian.finish_task("Ann", cancelled=True)
    assert (
        "- [ ] Pay rent  [priority:: high]  [repeat:: every month]  [created:: 2027-01-06]"
        "  [due:: 2027-01-31]\n"
        "- [-] Call Ann  [created:: 2027-01-06]  [due:: 2027-01-08]  [cancelled:: 2027-01-06]\n"
    ) in vault.read(TODAY)


def test_a_due_date_joins_the_first_line_of_a_task_that_stands(vault):
    days(vault, j05="- [ ] Call Ann ^a\n  about the roof")
    vault.librarian.remember("Call Ann\nabout the roof", kind="task", due="friday")
    assert (
        vault.read("daily/2027-01-05.md") == "- [ ] Call Ann 📅 2027-01-08 ^a\n  about the roof\n"
    )


def test_a_task_that_replaces_another_has_the_filter_and_its_date(vault):
    use_plugin(vault, globalFilter="#task", taskFormat="dataview")
    days(vault, j05="- [ ] #task Call Ann  [due:: 2027-01-08]")
    for _ in range(2):
        vault.librarian.remember("Call Bob", kind="task", supersedes="Ann")
    assert titles(vault) == ["#task Call Bob [due:: 2027-01-08]"]


def test_dates_and_priorities_order_a_context(vault):
    order = [
        "a [due:: 2027-01-04]",
        "b ⏳ 2027-01-06",
        "c 🔺 📆 2027-01-08",
        "d 📅 2027-01-08",
        "e [priority:: highest]",
        "f ⏫",
        "g 🔼",
        "h ⏳ 2027-03-01",
        "i",
        "j 🔽",
        "k ⏫ 🛫 2027-02-01",
        "l (  due::2021-01-01)",
    ]
    days(vault, j04="\n".join(f"- [ ] {one}" for one in reversed(order)))
    assert re.findall(r"- \[ \] (.*)", vault.context(days=0)) == order
    vault.librarian.remember("Hello")
    assert re.findall(r"(?m)^- (\w) ", vault.read(TODAY)) == ["c", "d", "b"]


def test_the_templates_routine_is_no_backlog_and_a_ticked_one_is_content(vault):
    routine = "- [ ] Lunch\n- Habits\n\t- [ ] Nap\n\t- [ ] Run"
    vault.write("templates/daily.md", routine + "\n")
    ran = routine.replace("[ ] Run", "[x] Run")
    days(vault, d29=ran, j03=routine, j04=ran, j05=f"{ran}\n- [ ] Call Ann", j06=routine)
    assert titles(vault) == ["Call Ann"]
    context = vault.context()
    assert (context.count("[x] Run"), "Nap" in context, "Lunch" in context) == (3, False, False)
    assert completed(vault, "2026-W53") == completed(vault, "2027-W01") == ["Run"]
    vault.librarian.finish_task("lunch")
    assert vault.read(TODAY).startswith("- [x] Lunch")


def test_another_due_date_makes_another_task_unless_it_was_forwarded(vault):
    days(
        vault,
        j04="- [ ] Invoice 📅 2027-01-15\n- [>] Tax 📅 2027-01-04\n- [ ] Call",
        j05="- [ ] Invoice 📅 2027-02-15\n- [ ] Tax 📅 2027-01-09\n- [ ] Call ⏫ 📅 2027-01-07",
        j06="- [ ] Invoice [due:: 2027-01-15]",
    )
    dues = [task.due[5:] for task in vault.librarian.tasks().tasks]
    assert dues == ["02-15", "01-09", "01-07", "01-15"]


@pytest.mark.parametrize(
    ("first", "second"),
    [("", ""), (" ✅ 2026-12-29", " ✅ 2027-01-05"), (" ✅ 2026-12-29", "")],
)
@pytest.mark.parametrize("later", ["- [ ] Water plants", "- [-] Water plants", "- Hello"])
def test_no_week_loses_what_was_done_in_it(vault, first, second, later):
    done = "- [x] Water plants"
    days(vault, d28="- [ ] Water plants", d29=done + first, j05=done + second, j06=later)
    assert completed(vault, "2026-W53") == completed(vault, "2027-W01") == ["Water plants"]
    assert len(titles(vault)) == ("[ ]" in later)


def test_a_ticked_line_that_is_copied_along_was_done_once(vault):
    days(
        vault,
        d29="- [x] A ✅ 2026-12-29",
        j04="- [x] A ✅ 2026-12-29\n- [ ] B",
        j05="- [x] B",
        j06="- [x] B",
    )
    assert titles(vault, "done") == ["A", "B"]
    assert completed(vault, "2027-W01") == ["B"]


def test_twice_in_one_day_is_once_but_for_steps_of_different_items(vault):
    steps = "- Clients\n  - Ann\n    - [ ] Bill\n  - Bob\n    - [ ] Bill"
    days(vault, j06=f"- [ ] Call\n- [x] Walk\n{steps}\n## Later\n- [ ] Call\n- [x] Walk")
    assert (titles(vault), titles(vault, "done")) == (["Bill", "Bill", "Call"], ["Walk"])
    vault.librarian.finish_task("Call")
    assert vault.read(TODAY).count("[x] Call") == 2
    assert titles(vault, "done") == ["Call", "Walk"]


FIELDS = [
    "⏫",
    "🔽",
    "🔁 every week",
    "📅 2027-01-08",
    "⏳\ufe0f2027-01-07",
    "[start:: 2027-01-01]",
]


@given(st.lists(st.sampled_from([*FIELDS, "#tag", "(due::2027-02-01)"]), unique_by=lambda x: x[0]))
def test_a_plan_is_the_same_in_either_format(parts):
    line = " ".join(["- [ ] Pay `📅 2020-01-01`", *parts])
    for other in (in_format(line, True), in_format(line, False)):
        assert plan_of(other) == plan_of(line)
        assert without_fields(other) == "- [ ] Pay `📅 2020-01-01`" + " #tag" * ("#tag" in parts)


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ("Fix bug 12", "Fix bug 123"),
        ("Call Tom", "Call Tomas about rent"),
        ("Pay tax", "Pay tax advisor"),
        ("Pay tax", "Pay tax #firm"),
        ("交税", "交税务顾问费"),
    ],
)
@pytest.mark.parametrize("due", ["", " 📅 2027-01-08"])
def test_a_retry_ticks_nothing_else(vault, first, other, due):
    days(vault, d01=f"- [x] {first} 📅 2026-12-01", j04=f"- [ ] {first}{due}\n- [ ] {other}")
    if due and "#" in other:
        first += due
    assert "Done" in vault.librarian.finish_task(first).message
    assert "already done" in vault.librarian.finish_task(first).message
    assert titles(vault) == [other]


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("Call Tomas", "Call Tom"),
        ("Trust him", "rust"),
        ("Move to 3.11.2", "3.11"),
        ("Pay 📅 2027-01-12", "12"),
        ("Learn C++", "Learn C"),
        ("修复错误123", "错误12"),
        ("किताबें खरीदो", "किताब"),
    ],
)
def test_part_of_a_word_or_number_is_only_offered(vault, task, words):
    days(vault, j05=f"- [ ] {task}\n- [ ] Other")
    with pytest.raises(NotFoundError) as error:
        vault.librarian.finish_task(words)
    assert task in run_first_call(vault, error).message


@pytest.mark.parametrize(
    ("task", "words"),
    [
        ("明天提交季度报告", "季度报"),
        ("報告書を提出する", "提出"),
        ("ส่งรายงานพรุ่งนี้", "รายงาน"),
        ("보고서를 제출하기", "보고서"),
        ("Redis를 올리기", "redis"),
        ("升级Redis集群", "Redis"),
        ("Trust Ann's **Rust**-based fix", "rust"),
        ("Fix bug #12, then rest", "12"),
    ],
)
def test_a_word_needs_no_spaces_around_it(vault, task, words):
    days(vault, j05=f"- [ ] {task}")
    assert vault.librarian.finish_task(words).id


def test_a_task_done_long_ago_blocks_no_namesake_and_makes_a_loose_fit_a_question(vault):
    days(vault, d01="- [x] Pay tax", j05="- [ ] Pay tax advisor\n- [ ] Pay tax ⏫ #home")
    assert "#home" in vault.librarian.finish_task("Pay tax").message
    days(vault, j05="- [ ] Pay tax advisor")
    with pytest.raises(ConflictError, match="already done, in daily/2026-12-01") as error:
        vault.librarian.finish_task("Pay tax")
    assert "Done" in run_first_call(vault, error).message


def test_a_routine_beats_a_looser_task_on_every_call(vault):
    vault.write("templates/daily.md", "- [ ] Stretch\n")
    days(vault, j05="- [x] Stretch\n- [ ] Stretch the canvas", j06="- [ ] Stretch")
    assert vault.librarian.finish_task("Stretch").paths == (TODAY,)
    assert "already done" in vault.run("done", "Stretch")
    assert titles(vault) == ["Stretch the canvas"]


def test_a_retry_by_place_leaves_a_namesake_open(vault):
    use_plugin(vault, setDoneDate=False)
    days(vault, d01="- Ann\n  - [ ] Bill\n- Bob\n  - [ ] Bill")
    for said in ("Done", "already done"):
        assert said in vault.librarian.finish_task("daily/2026-12-01.md:2 Bill").message
    assert titles(vault) == ["Bill"]


def test_superseding_a_task_by_its_own_words_moves_its_date(vault):
    vault.librarian.remember("Submit report", due="2027-01-08")
    for due in ("2027-01-20", "2027-01-20", "2027-01-25", "2027-01-08"):
        vault.librarian.remember("Submit report", due=due, supersedes="Submit report")
        assert titles(vault) == [f"Submit report 📅 {due}"]


def test_a_retry_may_hold_a_keyword_that_has_changed(vault):
    vault.write("logseq/config.edn", "{}")
    vault.write("journals/2027_01_06.md", "- TODO Pay tax\n- TODO Pay tax advisor\n")
    for said in ("Done", "already done"):
        assert said in vault.librarian.finish_task("TODO Pay tax").message


def test_what_passes_for_a_retry_names_the_open_task(vault):
    vault.write("daily/2027-01-05.md", "- [x] Deploy\n")
    vault.write("daily/2027-01-06.md", "- [ ] Deploy #staging\n")
    assert 'finish_task(task="Deploy #staging")' in vault.librarian.finish_task("Deploy").message
    assert "Done" in vault.librarian.finish_task("Deploy #staging").message
