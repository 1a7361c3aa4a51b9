"""The person works in the same notes as the assistant, and memory follows what they do."""

import subprocess

import pytest
from conftest import symlink
from views import change

from vault_librarian import ConflictError, Librarian, RefusedError


@pytest.fixture
def shop(vault, monkeypatch):
    """Two projects with a day of work, two days ago."""
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-04T10:00:00Z")
    for name in ("shop", "api"):
        vault.librarian.save_project(name)
        vault.librarian.remember("Update the README", "task", name)
    vault.librarian.remember("Invoice as PDF", "decision", "shop")
    vault.librarian.remember("Order the printer", "task", "shop")
    vault.librarian.remember("Done: billing\nNext: style the PDF", "handoff", "shop")
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-06T10:00:00Z")
    return vault


def test_striking_a_listed_decision_reverses_its_source(shop):
    change(shop, "projects/shop/decisions.md", "Invoice as PDF", "~~Invoice as PDF~~")
    assert "- (superseded) Invoice as PDF" in shop.context(project="shop")
    assert "Invoice as PDF" not in shop.context(project="shop", days=0)
    assert all(hit.status == "superseded" for hit in shop.librarian.search("invoice").results)


def test_ticking_a_carried_over_line_finishes_its_task(shop):
    shop.librarian.today()
    change(shop, "daily/2027-01-06.md", "- Order the printer", "- [x] Order the printer")
    assert "printer" not in shop.run("tasks")


def test_a_project_renamed_outside_is_pointed_out(shop):
    (shop.root / "projects/shop").rename(shop.root / "projects/store")
    assert "no project has #project/shop" in shop.context(project="store")
    assert "#project/shop is on 4 entries" in shop.run("review")


def test_a_diary_with_the_same_day_does_not_hide_a_summary(vault, monkeypatch):
    vault.configure("visible_folders: [daily, weekly]")
    vault.write("daily/2026-12-29.md", "- Decided to use cards\n")
    vault.librarian.summarize_week("last", "A week of payments.")
    vault.write("Diary/2026-12-29.md", "Mine\n")
    vault.librarian.rotate()
    assert "A week of payments." in vault.librarian.read_note("2026-W53-summary").text


def test_a_handoff_says_when_a_decision_was_reversed_after_it(shop):
    assert "Since this handoff" not in shop.context(project="shop")
    shop.librarian.remember("Invoice as HTML", project="shop", supersedes="as PDF")
    assert "(Since this handoff, a decision was superseded" in shop.context(project="shop")
    with pytest.raises(ConflictError, match="superseded already"):
        shop.librarian.remember("Invoice on paper", project="shop", supersedes="as PDF")


def test_one_project_cannot_reverse_anothers_decision(shop):
    with pytest.raises(RefusedError, match="belongs to shop"):
        shop.librarian.remember("No invoices", project="api", supersedes="as PDF")


def test_a_task_that_two_projects_have_means_the_one_at_hand(shop, tmp_path):
    (tmp_path / "code").mkdir()
    shop.librarian.save_project("api", repo=str(tmp_path / "code"))
    assert "for api" in shop.run("done", "README", cwd=tmp_path / "code")
    assert "README" in shop.run("tasks", "--project", "shop")


@pytest.mark.parametrize("name", ["2026-12-29 therapy", "therapy"])
def test_a_day_that_is_renamed_as_it_goes_private_is_withheld(vault, name):
    vault.write("daily/2026-12-29.md", "- Decided to see the quokka\n")
    vault.librarian.summarize_week("last", "A quokka week.")
    (vault.root / "private").mkdir()
    (vault.root / "daily/2026-12-29.md").rename(vault.root / f"private/{name}.md")
    assert "quokka" not in vault.context() + vault.librarian.load_all()
    vault.librarian.rotate()
    assert "quokka" not in vault.context() + vault.librarian.load_all()


def test_one_list_for_several_projects_is_scoped_by_line(shop):
    lines = "- Standup\n  - Paint #project/shop\n  - Cache #project/api\n    - soon\n  - Coffee\n"
    shop.write("daily/2027-01-05.md", f"{lines}- Draft [[projects/api/unwritten]]\n")
    for reply in (shop.context(project="shop"), shop.context(project="shop", query="standup")):
        assert "- Standup\n  - Paint #project/shop\n  - Coffee\n" in reply
        assert "Draft" not in reply


def test_a_day_whose_name_cannot_be_read_is_named(vault):
    vault.write("daily/2027-01-04.md", "- Hello\n")
    vault.write("daily/5 janvier 2027.md", "- Bonjour\n")
    assert "daily/5 janvier 2027.md, whose name does not fit daily_format" in vault.context()


def test_where_takes_a_number_as_it_was_typed(vault):
    vault.write("A.md", "---\nv: 1.10\n---\n")
    assert "A.md" in vault.run("list", "--where", "v=1.10")


@pytest.mark.parametrize(
    "text",
    [
        "---\nstatus: Superseded\n---\n## Decision\nUse Riak\n",
        "# ADR 2\n## Status\nSuperseded by [[ADR 3]]\n## Decision\nUse Riak\n",
        "# Decisions\n## 2026-04-01: Storage\n**Status:** Deprecated\n\nUse Riak\n",
        "## Decisions\n- ~~Use Riak~~ (reversed 2027-01-06)\n",
        "## Decisions\n- Use Riak #superseded\n",
        "## Decisions\n- Use Riak [status:: superseded]\n",
    ],
)
def test_a_decision_reversed_by_hand_does_not_stand(vault, text):
    vault.write("knowledge/Record.md", text)
    assert "Riak" not in vault.context()
    assert "(superseded)" in vault.run("search", "riak")


@pytest.mark.parametrize(
    "text",
    [
        "## Decisions & Rationale\n- Use Riak\n",
        "## Решения\n- Use Riak\n",
        "**Decisions:**\n- Use Riak\n\nThen lunch.\n- Soup\n",
        "## Decisions\n- ~~Heroku~~ Use Riak\n",
        "# ADR 3\n## Status\nAccepted, and ADR 2 is superseded\n## Decision\nUse Riak\n",
    ],
)
def test_a_decision_typed_by_hand_stands(vault, text):
    vault.write("daily/2026-01-05.md", text)
    context = vault.context(days=0)
    assert "Use Riak" in context
    assert "Soup" not in context


def test_a_decision_may_be_a_heading(vault):
    vault.librarian.save_project("b")
    text = "# B\n## 2026-03-01: Use Rust\nBecause speed.\n\nAlso safety.\n## Use Kafka\n"
    vault.write("projects/b/decisions.md", text)
    assert "### 2026-03-01: Use Rust\nBecause speed." in vault.context()
    assert "Use Kafka" in vault.run("search", "kafka")
    vault.librarian.remember("Use Go", supersedes="Use Rust")
    assert "safety" not in vault.context()


@pytest.mark.parametrize("name", ["Trip 05-01-2027", "2027-01-05/Standup"])
def test_a_date_may_stand_anywhere_in_a_days_path(vault, name):
    vault.configure("daily_format: DD-MM-YYYY")
    vault.write(f"daily/{name}.md", "- Found\n")
    assert "- Found" in vault.context()


@pytest.mark.parametrize("then", ["rebuild", "settings", "rename"])
def test_a_renamed_private_day_stays_withheld(vault, then):
    vault.write("daily/2026-12-29.md", "- Decided to see the quokka\n")
    vault.librarian.summarize_week("last", "A quokka week.")
    vault.write("Health/notes.md", "")
    (vault.root / "daily/2026-12-29.md").rename(vault.root / "Health/one.md")
    vault.configure("private_folders: [Health]")
    assert "quokka" not in vault.librarian.load_all()
    if then == "rebuild":
        vault.librarian.index(rebuild=True)
    elif then == "settings":
        vault.configure("private_folders: [Health]\ntimezone: Europe/Paris")
    else:
        (vault.root / "Health/one.md").rename(vault.root / "Health/two.md")
    assert "quokka" not in vault.librarian.load_all()


@pytest.mark.parametrize("by_hand", [False, True])
def test_history_does_not_quote_a_private_day_whose_path_is_used_again(vault, by_hand):
    vault.librarian.remember("Saw the quokka", "discovery")
    (vault.root / "private").mkdir()
    (vault.root / "daily/2027-01-06.md").rename(vault.root / "private/2027-01-06.md")
    if by_hand:
        vault.write("daily/2027-01-06.md", "- Fresh start\n")
    vault.librarian.remember("Something else")
    assert "quokka" not in vault.run("history") + vault.run("review")


def test_a_watcher_sees_a_linked_note_turn_private(vault):
    vault.write("a/Real.md", "quokka")
    symlink(vault.root / "Link.md", vault.root / "a/Real.md")
    with Librarian(vault.root, watch=True) as watching:
        assert watching.search("quokka").results
        vault.write("a/Real.md", "---\nprivate: true\n---\nquokka")
        assert not watching.search("quokka").results


def test_a_staged_version_of_a_note_is_not_committed_over(vault):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=vault.root, text=True)

    vault.run("init", "--git")
    vault.librarian.write_note("N", "one", create=True)
    vault.write("knowledge/N.md", "staged\n")
    git("add", "knowledge/N.md")
    vault.write("knowledge/N.md", "working\n")
    assert "has staged changes" in vault.run("append", "N", "two")
    assert git("show", ":knowledge/N.md") == "staged\n"
