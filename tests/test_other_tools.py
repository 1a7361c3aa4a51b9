"""Notes that Logseq, the Kanban plugin, other plugins and agents keep."""

import pytest
from conftest import TODAY
from test_tasks import completed, days, titles

JOURNAL = "journals/2026_12_29.md"
BOARD = """---
kanban-plugin: board
---

## Doing

- [ ] Paint @{2027-01-07}
\tin blue
- [ ] Sweep 🔁 every week 📅 2027-01-08


## Geschafft

**Fertiggestellt**
- [ ] Sand


***

## Archive

- [ ] Old idea

%% kanban:settings
```
{"kanban-plugin":"board"}
```
%%"""


@pytest.fixture
def graph(vault):
    vault.write("logseq/config.edn", "{:preferred-workflow :todo}\n")
    vault.write(JOURNAL, "- Hello\n")
    return vault


def test_keywords_are_tasks_in_a_logseq_graph_alone(vault):
    days(vault, j05="- TODO Call\n- NOW we know")
    assert not titles(vault)


def test_logseqs_keywords_dates_and_priorities(graph):
    graph.write(
        JOURNAL,
        "- TODO a\n- DOING [#A] b\n- Meeting\n\t- LATER c\n\t  DEADLINE: <2027-01-07 Thu>\n"
        "- NOW d\n  id:: 6f\n- DONE e\n- CANCELED f\n- TODOS g\n- ```\n  - TODO h\n  ```\n",
    )
    graph.write("pages/House.md", "- WAITING i\n- Day\n  template:: day\n\t- TODO j\n")
    assert sorted(titles(graph)) == ["[#A] b", "a", "c", "d", "i"]
    assert completed(graph, "2026-W53") == ["e"]
    context = graph.context(days=0)
    assert context.index("LATER c") < context.index("DOING [#A] b") < context.index("TODO a")


def test_a_logseq_task_is_finished_in_logseqs_way(graph):
    clock = "\t  :LOGBOOK:\n\t  CLOCK: [2027-01-06 Wed 09:15:00]"
    graph.write(JOURNAL, f"- Work\n\t- DOING Call\n{clock}\n\t  :END:\n\t\t- why\n- TODO Write")
    graph.librarian.finish_task("Call")
    graph.librarian.finish_task("Write", cancelled=True)
    assert graph.read(JOURNAL) == (
        f"- Work\n\t- DONE Call\n\t  completed:: 2027-01-06\n{clock}"
        "--[2027-01-06 Wed 10:00:00] =>  00:45:00\n\t  :END:\n\t\t- why\n"
        "- CANCELED Write\n  completed:: 2027-01-06"
    )
    assert completed(graph, "2027-W01") == ["Call"]


@pytest.mark.parametrize(
    ("repeater", "day"),
    [("+1w", "2026-12-22 Tue"), ("++1w", "2027-01-12 Tue"), (".+1w", "2027-01-13 Wed")],
)
def test_a_logseq_task_that_repeats_stays_open(graph, repeater, day):
    graph.write(JOURNAL, f"- NOW Run\n  SCHEDULED: <2026-12-15 Tue 7:00 {repeater}>\n")
    assert day[:10] in str(graph.librarian.finish_task("Run"))
    assert graph.read(JOURNAL) == (
        f"- LATER Run\n  SCHEDULED: <{day} 7:00 {repeater}>\n  :LOGBOOK:\n"
        '  * State "DONE" from "NOW" [2027-01-06 Wed 10:00]\n  :END:\n'
    )
    assert titles(graph) == ["Run"]


def test_a_new_task_in_a_logseq_graph_has_its_keyword(graph):
    graph.write(JOURNAL, "- DOING Paint\n")
    for text in ("Call Ann", "Call Ann", "Paint"):
        graph.librarian.remember(text, kind="task", due="friday")
    today = graph.read("journals/2027_01_06.md")
    assert "- TODO Call Ann\n  DEADLINE: <2027-01-08 Fri>\n" in today
    assert today.count("TODO") + today.count("DOING") == 1
    assert graph.read(JOURNAL) == "- DOING Paint\n  DEADLINE: <2027-01-08 Fri>\n"
    graph.librarian.finish_task("Ann")
    assert "- DONE Call Ann\n  DEADLINE: <2027-01-08 Fri>\n\n" in graph.read(
        "journals/2027_01_06.md"
    )


def test_a_cards_lane_says_whether_it_is_done(vault):
    vault.write("House.md", BOARD)
    vault.write("4 Archive/Flat.md", BOARD)
    assert [task.due for task in vault.librarian.tasks().tasks] == ["2027-01-07", "2027-01-08"]
    assert titles(vault, "done") == ["Sand"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_finished_card_moves_to_the_lane_of_finished_ones(vault, end):
    vault.write("House.md", BOARD.replace("\n", end))
    assert "under Geschafft" in str(vault.librarian.finish_task(["Paint", "Sweep"]))
    moved = (
        "- [ ] Sand\n- [x] Sweep 🔁 every week 📅 2027-01-08 ✅ 2027-01-06\n"
        "- [x] Paint @{2027-01-07} ✅ 2027-01-06\n\tin blue"
    )
    expected = BOARD.replace("- [ ] Paint @{2027-01-07}\n\tin blue\n", "").replace("01-08", "01-15")
    assert vault.read("House.md") == expected.replace("- [ ] Sand", moved).replace("\n", end)


@pytest.mark.parametrize(
    "frame",
    [
        "| Time | What |\n|---|:--|\n|  |  |",
        "Time | What\n--- | ---",
        "![[Daily.base#Today]]",
        "> [!todo]- Due today\n> ```tasks\n> not done\n> ```",
        "- ```dataviewjs\n  dv.list([])\n  ```",
        "```journals-home\nshow: [day]\n```",
        "**Created:** `= this.file.ctime`",
        "`BUTTON[prev]` | `BUTTON[next]`",
        "- {{query (todo now)}}",
    ],
)
def test_a_day_of_frames_and_views_is_not_content(vault, frame):
    days(vault, j04="- Real work", j05=frame)
    assert "Real work" in vault.context(days=1)


@pytest.mark.parametrize(
    "text",
    [
        "| Time | What |\n|---|---|\n| 9 | Gym |",
        "> [!note] Buy milk",
        "> [!todo]\n> Ask Ann\n> ```tasks\n> ```",
        "```base64\nQQ==\n```",
        "In Excel, use `= SUM(A1)`",
    ],
)
def test_words_beside_them_are(vault, text):
    days(vault, j05=text)
    assert text in vault.context()


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_no_break_spaces_are_spaces_and_stay_as_typed(vault, space):
    text = "## Key Decisions\n- Use Redis\n  - Why: speed\n- Use Perl (superseded by Go)\n"
    text += "## To do\n- [ ] Pay rent 🔁 every day 📅 2027-01-06\n"
    vault.write(TODAY, text)
    plain = vault.context()
    vault.write(TODAY, text := text.replace(" ", space))
    assert vault.context() == plain
    vault.librarian.finish_task("Pay rent")
    vault.librarian.remember("Use Valkey", kind="decision", supersedes="Use Redis")
    stats = vault.librarian.stats()
    assert (stats.open_tasks, stats.standing_decisions) == (1, 1)
    assert vault.read(TODAY).count(space) >= text.count(space)


def test_the_notes_that_an_agents_workspace_names_are_loaded(vault):
    body = (
        "Read `MEMORY.md`, `memory/YYYY-MM-DD.md`, `DIARY.md`, a skill's `SKILL.md` and @USER.md.\n"
    )
    vault.configure(body=body)
    vault.write("MEMORY.md", "## Decisions\n- Deploy on Tuesdays\n")
    vault.write("DIARY.md", "---\nprivate: true\n---\nA secret\n")
    vault.write("skills/tts/SKILL.md", "Speak slowly\n")
    context = vault.context()
    assert ["Tuesdays" in context, "secret" in context, "slowly" in context] == [True, False, False]
    assert vault.librarian.stats().standing_decisions == 1
    vault.write("USER.md", "Lives in Oslo\n")
    assert "Oslo" in vault.context()


def test_the_owners_headings_hold_as_soon_as_they_are_set(vault):
    days(vault, j05="## Settled\n- Use Redis", j06="- Hello")
    assert vault.librarian.stats().standing_decisions == 0
    vault.configure("headings: {decision: [Settled]}")
    assert "under Settled" in str(vault.librarian.remember("Use Go", kind="decision"))
    assert vault.librarian.stats().standing_decisions == 2


def test_a_new_section_is_named_in_the_days_language(vault):
    days(vault, j06="## Задачи\n- [ ] Позвонить")
    vault.librarian.remember("Берём Redis", kind="decision")
    assert "Key Decisions" not in vault.read(TODAY)
    assert vault.librarian.stats().standing_decisions == 1
