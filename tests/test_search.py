"""Search by keyword, and its filters."""

from datetime import date, timedelta
from itertools import takewhile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian import InputError


def texts(vault, query="", **filters):
    return [hit.text for hit in vault.librarian.search(query, **filters).results]


def paths(vault, query="", **filters):
    return [hit.path for hit in vault.librarian.search(query, **filters).results]


@pytest.fixture
def notes(vault):
    vault.write(
        "daily/2026-03-10.md", "- Ported the parser to C++\n- Lunch at the Café Zürich #food/out\n"
    )
    vault.write("daily/2026-03-31.md", "## Decisions\n- Deploy on Fridays\n")
    vault.write(
        "daily/2027-01-05.md",
        "- [ ] Deploy the cache\n- TODO: write C bindings\n- Audit due 2026-03-31\n",
    )
    vault.write(
        "knowledge/中文.md",
        "今天讨论了数据库的迁移方案。\n\n東京で会議をしました。\n\n데이터베이스를 옮겼다.\n",
    )
    vault.write(
        "knowledge/K8s.md",
        "---\naliases: [Kubernetes]\nstatus: Draft\nupdated: 2026-06-01\n---\n"
        'He said "pods restart nightly.\n',
    )
    vault.write("books/Dune.md", '---\nauthor: ["[[Herbert]]"]\ncreated: 2020-01-01\n---\n')
    return vault


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("C++", "- Ported the parser to C++"),
        ("TODO:", "- TODO: write C bindings"),
        ("- [ ]", "- [ ] Deploy the cache"),
        ('"', 'He said "pods'),
        ("cafe zurich", "- Lunch at"),
        ("迁移", "今天讨论了"),
        ("会議", "東京で"),
        ("베이스", "데이터베이스를"),
        ("kubernetes", 'He said "pods'),
        ("herbert", "author: [[Herbert]]"),
        ("Which language were we porting our parsers to?", "- Ported the parser"),
        ("what did I deploy in March", "- Deploy on Fridays"),
        ("deploy last Tuesday", "- [ ] Deploy the cache"),
    ],
)
def test_what_comes_first(notes, query, first):
    assert texts(notes, query)[0].startswith(first)


def test_a_date_finds_its_day_and_its_mentions(notes):
    assert sorted(texts(notes, "2026-03-31")) == ["- Audit due 2026-03-31", "- Deploy on Fridays"]


def test_a_quoted_phrase_matches_exactly(notes):
    assert texts(notes, '"deploy ON fridays"') == ["- Deploy on Fridays"]
    assert texts(notes, '"fridays deploy"') == texts(notes, '"deploy on friday"') == []


def test_a_query_may_start_with_a_dash_and_find_nothing(notes):
    assert "## daily/2027-01-05.md (2027-01-05)\n- [ ] Deploy" in notes.run("search", "- [ ]")
    assert notes.run("search", "xylophone").startswith("0 results in all projects.")
    assert "No such option" in notes.run("search", "--limt", fails=True)


@pytest.mark.parametrize(
    ("query", "filters", "expected"),
    [
        ("deploy", {"kind": "decision"}, ["daily/2026-03-31.md"]),
        ("deploy", {"since": "2027-01-01"}, ["daily/2027-01-05.md"]),
        ("deploy", {"until": "2026-12-31"}, ["daily/2026-03-31.md"]),
        ("deploy pods", {"folder": "Knowledge/"}, ["knowledge/K8s.md"]),
        ("lunch parser", {"tag": "#Food"}, ["daily/2026-03-10.md"]),
        ("", {"where": "status=draft"}, ["knowledge/K8s.md"]),
        ("", {"where": "author=Herbert"}, ["books/Dune.md"]),
        ("", {"kind": "task"}, ["daily/2027-01-05.md"]),
        ("", {"folder": "daily", "limit": 2}, ["daily/2027-01-05.md", "daily/2026-03-31.md"]),
    ],
)
def test_filters(notes, query, filters, expected):
    assert paths(notes, query, **filters) == expected


def test_include_content_gives_whole_notes(notes):
    assert notes.read("daily/2026-03-10.md") in notes.run("search", "parser", "--include-content")


def test_a_common_word_gets_a_bounded_reply_that_says_how_to_go_on(vault):
    vault.write("Log.md", "".join(f"- meeting {n} {'and so on ' * 30}\n" for n in range(3000)))
    reply = vault.run("search", "meeting")
    assert len(reply) < 4000
    assert "There are more, from" in reply


def test_a_preview_shows_the_match_in_a_long_paragraph(vault):
    vault.write(
        "Long.md", "Filler words go on. " * 30 + "The zebra crossed. " + "More filler. " * 5
    )
    assert "zebra crossed" in texts(vault, "zebra")[0]


def test_the_current_decision_outranks_the_one_it_replaced(vault, monkeypatch):
    vault.librarian.remember("Use SQLite as the database", "decision")
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-03-01T10:00:00Z")
    vault.librarian.remember("Move to MySQL", "decision", supersedes="SQLite")
    vault.librarian.remember("Move to Postgres", "decision", supersedes="MySQL")
    first, *rest = texts(vault, "database")
    assert first.startswith("- Move to Postgres")
    assert [text[:25] for text in rest] == ["- (superseded) Use SQLite"]
    context = vault.context(query="database", days=0)
    assert context.index("Postgres") < context.index("(superseded) Use SQLite")


def test_copies_and_summaries_do_not_crowd_out_their_source(vault):
    for day in (21, 22, 23):
        vault.write(
            f"daily/2026-12-{day}.md", f"- [{'x' if day == 23 else ' '}] Renew the certificate\n"
        )
    vault.librarian.rotate()
    assert texts(vault, "certificate") == ["- [x] Renew the certificate"]


def test_a_context_with_a_query_reaches_past_the_recent_days(vault):
    vault.write("daily/2024-02-01.md", "- The staging password lives in the team's password safe\n")
    for day in range(1, 6):
        vault.write(
            f"daily/2027-01-0{day}.md", "".join(f"- Routine step {day}.{n}\n" for n in range(200))
        )
    text = vault.context(query="where is the staging password", budget=600)
    assert "# Passages for the query\n## daily/2024-02-01.md\n- The staging password" in text
    assert "Routine step 5.199" in text


def test_links_suggests_similar_notes_that_are_not_linked(vault):
    vault.write("Sourdough.md", "Feed the starter rye flour. [[Rye]]")
    vault.write("Rye.md", "Feed the starter rye flour daily.")
    vault.write("Starter.md", "A starter wants rye flour; feed it.")
    for n in range(20):
        vault.write(f"Other {n}.md", f"Taxes are due in month {n}.")
    assert vault.librarian.links("Sourdough").similar == ["Starter.md"]


def test_bad_arguments_are_refused(vault):
    for arguments in (
        {"query": "x" * 10_001},
        {"limit": 0},
        {"where": "status"},
        {"since": "soon"},
    ):
        with pytest.raises(InputError):
            vault.librarian.search(**arguments)


@given(
    st.text(st.characters() | st.sampled_from('"*-:^()+#§'), max_size=30)
    | st.sampled_from(["NEAR(a b)", "a AND", "9999-W99", "31 feb"])
)
def test_any_text_is_a_valid_query(notes, query):
    assert str(notes.librarian.search(query)).partition(" ")[0].isdigit()


def test_rewordings_find_what_the_query_does_not(notes):
    assert texts(notes, "midday meal") == []
    assert texts(notes, "midday meal", also=["lunch", "eating out"])[0].startswith("- Lunch at")
    assert "- Lunch at" in notes.context(query="midday meal", also=["lunch"], days=0)


def test_what_several_wordings_find_comes_first(vault):
    vault.write("A.md", "The zebra is in its pen.")
    vault.write("B.md", "The zebra is a striped horse.")
    vault.write("C.md", "The horse is in its stable.")
    assert paths(vault, "zebra", also=["horse"])[0] == "B.md"


@pytest.mark.parametrize("also", [list("abcdef"), ["x" * 10_001]])
def test_too_many_or_too_long_rewordings_are_refused(vault, also):
    with pytest.raises(InputError, match="at most"):
        vault.librarian.search("zebra", also=also)


def test_a_reply_says_when_its_matches_are_weak_or_none(notes):
    def notice(query, **arguments):
        return notes.librarian.search(query, **arguments).notice

    assert notice("parser") is None
    assert "weak. Try again with `also`" in notice("quarterly audit of giraffe enclosure budgets")
    assert "Nothing is close" in notice("giraffe enclosure")
    context = notes.context(query="giraffe enclosure", days=0)
    assert "No passage matches" in context
    assert "# Passages" not in context


def test_a_reply_stops_where_relevance_does(vault):
    vault.write("Answer.md", "The gateway's watchdog reboots after a brownout.")
    for n in range(200):
        vault.write(f"Other {n}.md", f"The gateway sent packet {n} and nothing else. " * 20)
    reply = vault.librarian.search("gateway watchdog brownout", budget=3000)
    assert [hit.path for hit in reply.results] == ["Answer.md"]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("> the amber\n> lantern glows", "amber lantern"),
        ("- the amber\\\n  lantern glows", "amber lantern"),
        ("| Lamp |\n|---|\n| the amber<br>lantern |", "amber lantern"),
        ("Behold the\n\namber lantern", "the amber lantern"),
        (
            "Some words fill it. " * 19 + "It is amber. Lanterns glow. " + "More. " * 60,
            "amber. Lanterns",
        ),
        (
            "Some words fill it. " * 19 + "It is all in amber\nlantern " + "glow " * 60,
            "amber lantern",
        ),
        ("数据库的迁\n移方案", "迁移方案"),
    ],
)
def test_a_phrase_is_found_across_a_line_break_or_a_cut(vault, text, phrase):
    vault.write("Found.md", text)
    vault.write("Other.md", "The lantern is amber. 方案迁移")
    assert paths(vault, f'"{phrase}"') == ["Found.md"]


@pytest.mark.parametrize(
    ("person", "assistant"),
    [
        ("User: ", "Assistant: "),
        ("- **You** (10:30): ", "- **Claude** (10:31): "),
        ("## User\n\n", "## Assistant\n\n"),
        ("> [!quote] User\n> ", "> [!note] Assistant\n> "),
    ],
)
def test_the_person_outranks_the_assistant_and_their_turn_stays_whole(vault, person, assistant):
    said = "I keep bees. " + " ".join(f"Aside {n} has nothing to do with it." for n in range(50))
    answers = [f"{assistant}Bees and their hives need care, tip {n}. " * 4 for n in range(30)]
    turns = [turn for answer in answers for turn in (answer, f"{person}Go on.")]
    vault.write("Chat.md", "\n\n".join([f"{person}Hello.", *turns, answers[0], person + said]))
    assert "I keep bees" in texts(vault, "bees")[0]
    assert said in vault.context(query="bees", days=0, budget=1500)
    assert said in str(vault.librarian.search("bees", budget=1500))


def test_a_preview_has_no_markup_of_ours(vault):
    turn = "> [!question] You · 2027-01-04 11:00\n> Batches of 50\n> are too small.\n"
    vault.write("conversations/Uploads.md", turn)
    vault.librarian.remember("Upload in batches of 500", kind="decision")
    decision, said = sorted(texts(vault, "batches"), key=lambda text: "User" in text)
    assert said == "- User, 11:00: Batches of 50 are too small."
    assert "batches of 500" in decision
    assert "^d-" not in decision


def test_a_passage_from_any_part_of_a_turn_says_who_spoke(vault):
    filler = "".join(f"> Step {n} of the upload went as it was planned.\n" for n in range(150))
    vault.write(
        "conversations/Uploads.md",
        "> [!question] You · 2027-01-04 11:00\n> Is the quota enough?\n\n"
        f"> [!note] Claude · 2027-01-04 11:01\n{filler}> The quota is 40 GB.\n{filler}",
    )
    found = vault.librarian.search("quota", budget=600)
    for reply in str(found), vault.context(query="quota", budget=800):
        assert "User, 2027-01-04 11:00:\n> Is the quota enough?\n" in reply
        _, answer = reply.split("\nAssistant, 2027-01-04 11:01:\n")
        quote = list(takewhile(lambda line: line.startswith(">"), answer.splitlines()))
        assert any(line.startswith("> The quota is 40 GB.") for line in quote)
        assert quote[-1].endswith("[…]")
        assert "[!" not in reply
    assert all(hit.text.startswith(("User, ", "Assistant, ")) for hit in found.results)


def test_no_results_gives_its_advice_once(notes):
    assert str(notes.librarian.search("xylophone")).count("Try ") == 1
    assert str(notes.librarian.search('"a xylophone"')).count("Try ") == 1


def test_a_logseq_task_shows_as_its_newest_copy(vault):
    vault.write("logseq/config.edn", "{:preferred-workflow :todo}\n")
    vault.write("journals/2027_01_04.md", "- TODO Calibrate the gauge\n")
    vault.write("journals/2027_01_05.md", "- DONE Calibrate the gauge\n")
    assert texts(vault, "calibrate") == ["- DONE Calibrate the gauge"]


def every_day(vault, line, days):
    for back in range(days):
        vault.write(f"daily/{date(2027, 1, 5) - timedelta(back)}.md", line)


def test_a_task_that_is_copied_daily_hides_no_other_result(vault):
    every_day(vault, "- [ ] Renew passport\n", 150)
    vault.write("knowledge/Papers.md", "The old passport lies in the grey box in the attic.\n")
    assert "knowledge/Papers.md" in paths(vault, "passport")


@pytest.mark.parametrize("options", [{}, {"budget": 2000}, {"sort": "newest"}])
def test_a_line_that_is_repeated_daily_hides_no_other_result(vault, options):
    every_day(vault, "- Took vitamin D with breakfast, one vitamin D tablet\n", 400)
    warning = "At the check-up, the doctor said that more vitamin D would harm the kidneys.\n"
    vault.write("knowledge/Health.md", warning)
    assert "knowledge/Health.md" in paths(vault, "vitamin D", **options)
    assert "kidneys" in vault.context(query="vitamin D")


def test_a_long_log_hides_no_other_whole_note(vault):
    log = "".join(
        f"- Run {n}: the pump held its pressure all through the day\n" for n in range(800)
    )
    vault.write("knowledge/Pump.md", log)
    vault.write("garden/Shed.md", "The spare pump is on the top shelf, behind the tins of paint.\n")
    assert "garden/Shed.md" in paths(vault, "pump pressure", include_content=True)


def test_the_last_of_many_properties_is_found(vault):
    vault.write("books/Dune.md", f"---\nplot: {'sand and spice. ' * 400}\nlent: Wilhelmina\n---\n")
    assert "Wilhelmina" in texts(vault, "wilhelmina")[0]
