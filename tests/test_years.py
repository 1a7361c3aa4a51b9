"""Memory after long use: what matters loads, whatever its age, and the rest can be fetched."""

import re
import sys
from datetime import date, timedelta

import pytest
from test_projects import git, repository

from vault_librarian import NotFoundError

RULE = "Never log Authorization headers"


def write_days(vault, count, lines):
    for n in range(count):
        vault.write(f"daily/{date(2027, 1, 5) - timedelta(2 * n)}.md", lines(n))


def make(vault, call):
    return eval(f"librarian.{call}", {"librarian": vault.librarian, "true": True})


@pytest.fixture
def aged(vault):
    vault.librarian.save_project("shop")
    write_days(
        vault,
        270,
        lambda n: (
            f"## Key Decisions\n- Stream tweak d{n}x #project/shop\n  - Why: it was a bit slow\n"
            f"## Discoveries\n- Quirk q{n}x #project/shop\n"
            f"## Action Items\n- [ ] Chore t{n}x #project/shop\n"
        ),
    )
    vault.write(
        "daily/2025-07-01.md",
        f"## Key Decisions\n- {RULE} #project/shop\n## Preferences\n- Answer in Dutch\n"
        "## Discoveries\n- Turns out the proxy always drops idle sockets\n"
        "## Notes\n- The door code is on the fridge #pinned\n- [ ] File taxes 📅 2027-01-07\n",
    )
    return vault


def test_what_matters_loads_whatever_its_age(aged):
    text = aged.context(project="shop")
    assert all(words in text for words in (RULE, "idle sockets"))
    assert re.search(r"Be brief.\n\n# Preferences and pins\n- The door.*\n- Answer in Dutch", text)
    assert "# Open tasks\n- [ ] File taxes" in text
    assert "t200x" not in text
    assert "(225 over 90 days old)" in text
    frame = re.findall(r"(?m)^#.*|#project/\S+", text)
    assert len("".join(frame)) < len(text) / 10


@pytest.mark.parametrize("options", [{"project": "shop"}, {"budget": 2000}, {"date": "2026-09-01"}])
def test_the_calls_for_what_is_left_out_return_just_that(aged, options):
    text, left_out = aged.context(**options).split("# Left out")
    calls = re.findall(r"(?m)^- (\d+) .*: (search\(.*\))$", left_out)
    assert len(calls) == 3
    for count, call in calls:
        marks = re.findall(r"\b[dqt]\d+x", str(make(aged, call)))
        assert len([mark for mark in marks if f" {mark}" not in text]) == int(count)
        assert len(marks) == int(count)


def test_pins_that_outgrow_their_room_are_named(vault):
    write_days(vault, 60, lambda n: f"- Fact p{n}x, which has to be known at all times #pinned\n")
    vault.configure("budget: 1000\ndays: 0")
    text = vault.context()
    assert "outgrown their room" in text
    rest = str(make(vault, re.search(r"search\(tag=.*", text)[0]))
    assert len(re.findall(r"p\d+x", text + rest)) == len({*re.findall(r"p\d+x", text + rest)}) == 60
    assert "Too many pins" in vault.run("review")


def test_a_link_to_a_decision_adds_to_its_worth(vault):
    write_days(vault, 3, lambda n: f"- Decided on plan {n} ^plan{n}\n")
    vault.write("knowledge/Why.md", "See [[2027-01-01#^plan2]].\n")
    assert "plan 2" in vault.librarian.search(kind="decision", sort="relevance").results[0].text


def test_an_old_handoff_states_its_age(vault):
    vault.write("daily/2026-12-14.md", "## Handoff\n- Next: deploy\n")
    assert "(Monday, 23 days ago)\n- Next: deploy" in vault.context()


def test_no_one_note_starves_the_others(vault):
    write_days(vault, 4, lambda n: f"- Real work r{n}x\n## Decisions\n- Real choice c{n}x\n")
    vault.write(
        "daily/2026-06-01.md", "## Decisions\n- Real choice old\n## Handoff\n- Next: real\n"
    )
    vault.write(
        "daily/2027-01-06.md", "".join(f"Decided, he said, on {n}.\n\n" for n in range(900))
    )
    listed = "".join(f"- Option {n} of the long document is the chosen one\n" for n in range(80))
    vault.write("knowledge/Spec.md", f"## Decisions\n{listed}## Handoff\n- Next: undated\n")
    text = vault.context(budget=2000)
    assert all(f"r{n}x" in text and f"c{n}x" in text for n in range(4))
    assert "choice old" in text
    assert "Next: real" in text


def test_a_question_about_a_period_gets_its_work_in_order(vault):
    write_days(vault, 30, lambda n: f"- Job j{n}x\n")
    vault.write("daily/2026-06-01.md", "- [x] Old errand ✅ 2026-12-31\n")
    vault.librarian.rotate()
    for reply in (
        str(vault.librarian.search("What did I do last week?")),
        vault.context(query="what did I do last week", days=0).split("# Earlier")[0],
    ):
        assert re.findall(r"j\dx|Old errand", reply) == ["j4x", "j3x", "Old errand", "j2x", "j1x"]


def test_pages_of_a_search_join_up(aged):
    def lines(**page):
        return [(hit.path, hit.line) for hit in aged.librarian.search("tweak", **page).results]

    assert [one for n in range(0, 90, 30) for one in lines(offset=n, limit=30)] == lines(limit=90)
    assert lines(sort="oldest") == sorted(lines(sort="oldest"))
    first = aged.librarian.search("tweak", budget=600)
    second = aged.librarian.search("tweak", budget=600, offset=first.next_offset)
    assert "\n  - Why: it was" in first.results[0].text
    assert "Be brief" not in str(aged.librarian.search("brief tweak", budget=600))
    assert not {hit.text for hit in first.results} & {hit.text for hit in second.results}


def test_a_standing_entry_is_not_repeated_but_gains_what_is_new(vault):
    old = "daily/2026-12-01.md"
    vault.write(old, "## Key Decisions\n- Use Memcached ^m\n## Action Items\n- [ ] Wash\n")
    assert vault.librarian.remember("use memcached.", "decision").id is None
    vault.librarian.remember("Use Memcached", "decision", why="It runs", pin=True)
    vault.librarian.remember("Wash", "task", due="2027-01-08")
    assert "- Use Memcached #pinned ^m\n  - Why: It runs\n" in vault.read(old)
    assert "- [ ] Wash 📅 2027-01-08\n" in vault.read(old)
    assert not (vault.root / "daily/2027-01-06.md").exists()


@pytest.mark.parametrize("kind", ["discovery", "preference", "task", "note", "focus", "handoff"])
def test_any_kind_can_be_superseded(vault, kind):
    vault.librarian.remember("The port is 80", kind, pin=kind != "handoff")
    for _ in range(2):
        vault.librarian.remember("The port is 443", kind, supersedes="port is 80")
    text = vault.context(days=0)
    assert text.count("port is 443") == 1
    assert "port is 80" not in text
    vault.librarian.summarize_week("this")
    assert not re.search("(?m)^- The port is 80", vault.read("weekly/2027-W01-summary.md"))


def test_a_repository_is_a_project_without_being_told(vault, tmp_path):
    vault.librarian.remember("Be kind everywhere", "decision")
    work, hobby = (
        repository(tmp_path / owner / "api", f"git@example.com:{owner}/api.git")
        for owner in ("work", "hobby")
    )
    assert "Created project api" in vault.run("remember", "Next: ship", "--kind=handoff", cwd=work)
    before, text = vault.snapshot(), vault.run("context", cwd=hobby / "src")
    assert all(words in text for words in ("Be kind", "- api (active", "first write"))
    assert "Next: ship" not in text
    assert "Created" not in vault.run(
        "remember", "Be kind everywhere", "--kind=decision", "--project=all", cwd=hobby
    )
    assert vault.snapshot() == before
    assert "Created project hobby-api" in vault.run("remember", "Play", cwd=hobby)
    assert "Created" not in vault.run("remember", "Play on", cwd=hobby)
    assert "Next: ship" in vault.run("context", cwd=work)


def test_the_vaults_repository_and_the_home_folder_are_no_projects(vault, scratch_home):
    for folder in (vault.root, scratch_home):
        git(folder, "init")
        (folder / "sub").mkdir()
        assert "for all projects" in vault.run("remember", f"In {folder.name}", cwd=folder / "sub")


def test_a_dismissed_finding_stays_dismissed_on_any_machine(vault, monkeypatch, tmp_path):
    vault.configure("archive_after_days: 30")
    vault.write("daily/2026-10-01.md", "- [ ] Renew the lease\n")
    vault.write("daily/2026-10-02.md", "- [ ] Fix the roof\n")
    first, second = vault.librarian.review().findings
    assert "lease" not in vault.run("review", "--dismiss", first.id)
    with pytest.raises(NotFoundError):
        vault.librarian.review(dismiss=["zzzzzz"])
    vault.librarian.rotate()
    monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / "other"))
    assert re.findall(r"\[(\w{6})\]", vault.run("review")) == [second.id]


def test_a_day_carries_over_a_few_lines(aged):
    aged.librarian.today()
    lines = re.findall(r"(?m)^- .*", aged.read("daily/2027-01-06.md"))
    assert len(lines) <= 4
    assert "File taxes" in "".join(lines)


def test_a_stale_task_loads_once_it_is_asked_for_again_or_a_step_of_it_is_due(aged):
    aged.write("daily/2026-02-02.md", "- [ ] Launch\n  - [ ] Renew TLS 📅 2027-01-05\n")
    aged.librarian.remember("Chore t200x", "task", "shop")
    text = aged.context(project="shop")
    assert "# Open tasks\n- [ ] Launch" in text
    assert text.count("t200x") == 1


def test_an_empty_period_is_said_to_be_empty(aged):
    assert "Nothing was written" in str(aged.librarian.search("what changed in March 2024"))
    assert aged.librarian.search("what did I do", since="2027-01-05").results


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no folder named con")
def test_a_new_project_keeps_its_repository(vault, tmp_path):
    one, other = (vault.librarian.for_client(None, repository(tmp_path / x)) for x in ("a", "con"))
    one.save_project("a", "Named as announced")
    assert "Created" not in one.remember("Hello").message
    first = other.remember("One")
    other.remember("Two", "decision")
    other.undo(first.id)
    assert "Created" not in other.remember("Three").message
    assert "Two" in other.load_context().text


def test_what_held_everywhere_is_replaced_everywhere_unless_a_project_is_named(vault, tmp_path):
    here = vault.librarian.for_client(None, repository(tmp_path / "shop"))
    vault.librarian.remember("- Answer in English\n- Indent with tabs", "preference")
    assert "for all projects" in here.remember("Answer in German", supersedes="English").message
    assert "have neither" in here.remember("Use spaces", project="shop", supersedes="tabs").message
