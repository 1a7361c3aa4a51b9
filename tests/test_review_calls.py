"""Every call that `review` suggests runs, in the order given, and clears its finding."""

import pytest

PROSE = (
    "The gauge reports every six minutes, and the relay batches ten readings for the office. " * 2
)


def findings(vault):
    review = vault.librarian.review()
    return review.findings + review.more


def mend_all(vault):
    """Make every call of one review, and return the findings that are left."""
    for call in [call for finding in findings(vault) for call in finding.mends]:
        getattr(vault.librarian, call.tool)(**call.arguments)
    return findings(vault)


@pytest.mark.parametrize(
    "link",
    [
        "[[Dockerfile]]",
        "[it](../ops/Dockerfile)",
        "[it](../ops/)",
        "[it](../ops)",
        "[[ops]]",
        "[it](./)",
        "[it](..)",
        "[it](../../other/Plan.md)",
        "[it](/home/me/Plan.md)",
        "[it](~/Plan.md)",
    ],
)
def test_a_link_to_what_is_no_note_is_left_alone(vault, link):
    vault.write("ops/Dockerfile", "FROM scratch")
    vault.write("ops/Plan.md", "#tag")
    for name in "abc":
        vault.write(f"notes/{name}.md", link)
    assert not findings(vault)


@pytest.mark.parametrize("link", ["[[Datum]]", "[[sea/Datum]]", "[it](../Datum.md)", "[[Vue.js]]"])
def test_a_note_that_is_wanted_is_made_where_its_link_leads(vault, link):
    vault.write("notes/a.md", link)
    assert findings(vault)
    assert not mend_all(vault)
    assert vault.read("notes/a.md") == link


@pytest.mark.parametrize(
    "link",
    ["![[chart.png]]", "[[Map.canvas]]", "[it](run.sh)", "[[Why?]]", "[[templates/x]]", "[[|a]]"],
)
def test_no_call_is_suggested_where_none_would_help(vault, link):
    for name in "abc":
        vault.write(f"{name}.md", link)
    assert [(one.kind, one.mends) for one in findings(vault)] == [("unresolved link", [])]


def test_what_only_the_owner_can_edit_is_a_finding_of_its_own(vault):
    vault.configure("read_only_folders: [kept]")
    vault.write("Tide gauges.md", "#tag")
    for path in ("a.md", "kept/b.md"):
        vault.write(path, "[[Tide guages]]")
    assert [(one.note, one.mends) for one in mend_all(vault)] == [("kept/b.md", [])]


def test_neighbouring_links_are_mended_in_turn(vault):
    for name in ("Tide gauges", "Tide tables"):
        vault.write(f"{name}.md", "#tag")
    vault.write("a.md", "[[Tide guages]] [[Tide tabels]]\n" * 3)
    assert len(mend_all(vault)) == 1
    assert not mend_all(vault)
    assert vault.read("a.md") == "[[Tide gauges]] [[Tide tables]]\n" * 3


def test_deleting_a_duplicate_breaks_no_link_and_no_other_call(vault):
    vault.write("Tide tables.md", "#tag")
    for name in ("Gauges", "Gauges again"):
        vault.write(f"{name}.md", f"{PROSE}[[Tide tabels]]")
    vault.write("a.md", "[[Gauges]]")
    assert not mend_all(vault)


def test_like_notes_that_are_both_linked_to_stay(vault):
    for name in ("Ebb", "Flood"):
        vault.write(f"{name}.md", PROSE)
    vault.write("a.md", "[[Ebb]] [[Flood]]")
    assert [(one.kind, one.mends) for one in findings(vault)] == [("duplicate", [])]


def test_an_orphan_is_linked_to_a_note_that_names_it(vault):
    vault.write("knowledge/Neap tide.md", "The least range of the month.\n")
    vault.write("knowledge/Moon.md", "#sky A quarter moon brings a neap tide.")
    assert not mend_all(vault)
    assert vault.read("knowledge/Neap tide.md").endswith("\n\nSee also [[Moon]].\n")


def test_old_tasks_that_read_alike_are_all_finished(vault):
    tasks = "- [ ] Call 📅 2026-10-02\n- [ ] Call 📅 2026-10-03\n- [ ] Call\n- [ ] Call Bo\n"
    vault.write("daily/2026-10-01.md", tasks + "- [ ] Mow 🔁 every week 📅 2026-10-02\n")
    assert not mend_all(vault)
    assert vault.read("daily/2026-10-01.md").count("[ ]") == 1


def test_a_call_for_another_projects_task_runs_where_the_review_did(vault):
    for name in ("api", "site"):
        vault.librarian.save_project(name)
    vault.write("daily/2026-10-01.md", "- [ ] Paint #project/site\n- [ ] Sand #project/shed\n")
    calls = [call for one in findings(vault) if one.kind == "old task" for call in one.mends]
    for call in calls:
        vault.librarian.finish_task(**{"project": "api"} | call.arguments)
    assert "[ ]" not in vault.read("daily/2026-10-01.md")
