"""Two git clones merge by themselves, and every entry keeps its words, kind and status."""

import re
from datetime import timedelta

import pytest
from clones import Simulation, meet, two_clones
from conftest import run

WAYS = [("--no-rebase", "merge"), ("--rebase", "merge"), ("--no-rebase", "diff3")]
TODAY = "daily/2027-01-04.md"


@pytest.fixture
def clones(tmp_path):
    return two_clones(tmp_path)


def kinds(clone):
    return sorted((entry.kind, entry.text.split()[-1]) for entry in clone.entries())


def later(days, *clones):
    for clone in clones:
        clone.day += timedelta(days)


@pytest.mark.parametrize(("how", "style"), [*WAYS, ("--no-rebase", "zdiff3")])
def test_a_day_that_both_start_keeps_each_entry_under_its_heading(tmp_path, how, style):
    one, other = two_clones(tmp_path, style)
    written = {
        one: ["decision", "discovery", "handoff"],
        other: ["focus", "decision", "note", "handoff"],
    }
    for clone, own in written.items():
        for kind in own:
            clone.remember(f"By {clone.root.name}", kind)
    meet(one, other, how)
    assert kinds(one) == sorted((kind, x.root.name) for x, own in written.items() for kind in own)


def test_an_empty_day_from_obsidian_merges_as_well(clones):
    for clone, own in zip(clones, (["decision", "discovery"], ["decision"]), strict=True):
        (clone.root / "daily").mkdir(exist_ok=True)
        (clone.root / TODAY).write_text("")
        for kind in own:
            clone.remember(f"By {clone.root.name}", kind)
    meet(*clones)
    assert [kind for kind, _ in kinds(clones[0])] == ["decision", "decision", "discovery"]


def test_decisions_and_new_notes_merge_with_their_lists(clones):
    for clone in clones:
        clone.remember(f"Host on the {clone.root.name}", "decision", "shop", why="it is cheap")
        clone.write_note(f"About the {clone.root.name}", "Words", create=True)
    meet(*clones)
    one = clones[0]
    assert [entry.text.count("Why: it is cheap") for entry in one.entries()] == [1, 1]
    one.rotate()
    for name in ("laptop", "desktop"):
        assert one.notes()["projects/shop/decisions.md"].count(f"Host on the {name}") == 1
        assert one.notes()["INDEX.md"].count(f"[[About the {name}|") == 1
    assert "Held back" not in "".join(one.notes().values())


@pytest.mark.parametrize("order", [1, -1])
def test_a_tick_and_a_reversal_hold_next_to_the_other_sides_entries(clones, order):
    one, other = clones
    one.remember("Buy rope", "task")
    one.remember("Use SQLite", "decision", why="it is one file")
    meet(one, other)
    other.remember("Buy tar", "task")
    other.remember("Ship on Fridays", "decision")
    later(1, one)
    one.finish_task("rope")
    one.remember("Use Postgres", supersedes="SQLite")
    meet(*clones[::order])
    assert [task.text for task in one.tasks().tasks] == ["- [ ] Buy tar"]
    ended = [entry.text for entry in one.entries() if entry.status == "superseded"]
    assert len(ended) == 1
    assert "Use SQLite" in ended[0]
    assert "Tidied 1 note" in str(one.rotate())
    assert one.notes()[TODAY].count("Buy rope") == 1


@pytest.mark.parametrize("order", [1, -1])
def test_both_reverse_one_decision_and_both_successors_stand(clones, order):
    clones[0].remember("Use SQLite", "decision")
    meet(*clones)
    clones[0].remember("Use Postgres", supersedes="SQLite")
    later(1, clones[1])
    clones[1].remember("Use DuckDB", supersedes="SQLite")
    meet(*clones[::order])
    found = [(entry.text.split()[2], entry.status) for entry in clones[0].entries()]
    assert found == [("SQLite", "superseded"), ("Postgres", ""), ("DuckDB", "")]


def test_a_decision_that_is_taken_again_after_its_reversal_stands(clones):
    one = clones[0]
    one.remember("Use SQLite", "decision", why="it is one file")
    one.remember("Use Postgres", supersedes="SQLite")
    one.remember("Use SQLite", supersedes="Postgres", why="it was enough")
    assert [entry.status for entry in one.entries()] == ["superseded", "superseded", ""]


def test_a_task_that_is_added_again_after_its_tick_is_open(clones):
    one = clones[0]
    for _ in range(2):
        one.remember("Water the beans", "task")
        assert len(one.tasks().tasks) == 1
        one.finish_task("beans")
    one.rotate()
    assert [task.status for task in one.tasks(closed=True).tasks] == ["done"]  # twice in one day


def test_the_later_handoff_leads_whichever_side_pulls(clones):
    one, other = clones
    other.hour = 9
    one.remember("Done: the later work", "handoff")
    other.remember("Done: the earlier work", "handoff")
    meet(other, one)
    context = one.load_context().text
    assert context.index("later work") < context.index("earlier work")


def test_a_day_is_archived_on_one_side_and_ticked_on_the_other(clones):
    one, other = clones
    one.remember("Buy rope", "task")
    meet(one, other)
    later(40, one, other)
    assert "Archived 1 day" in str(one.rotate())
    other.finish_task("rope")
    meet(one, other)
    assert "[x] Buy rope" in one.notes()["daily/archive/2027/2027-01-04.md"]
    assert TODAY not in one.notes()


def test_a_project_that_both_make_is_one(clones):
    for clone in clones:
        clone.save_project("boat", "Floats")
        clone.write_note("projects/boat/notes", f"- From the {clone.root.name}")
    meet(*clones)
    assert clones[0].notes()["projects/boat/notes.md"].count("From the") == 2


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_prose_from_both_sides_is_held_back_when_it_loses_its_source(tmp_path, style):
    one, other = clones = two_clones(tmp_path, style)
    for clone in clones:
        clone.remember(f"The {clone.root.name} hums", "discovery")
        clone.summarize_week("this", f"A noisy {clone.root.name}.")
    meet(one, other)
    week = "weekly/2027-W01-summary.md"
    assert one.read_note(week).text.count("A noisy") == 2
    one.edit_note(TODAY, "is quiet", find="desktop hums")
    assert "noisy desktop" not in one.load_all()
    one.edit_note(TODAY, "is still", find="laptop hums")
    for _ in range(2):
        assert "noisy" not in one.load_all()
        one.rotate()


@pytest.mark.parametrize("order", [1, -1])
def test_a_summary_that_holds_text_back_merges_with_one_that_has_grown(clones, order):
    one, other = clones
    one.remember("The pump hums", "discovery")
    later(1, one, other)
    one.remember("The valve leaks", "discovery")
    one.summarize_week("this")
    meet(one, other)
    one.move_note(TODAY, ".trash/")
    other.remember("The tank is full", "discovery")
    meet(*clones[::order])
    for _ in range(2):
        assert one.entries("weekly/2027-W01-summary.md") == []
        assert "pump" not in one.load_all()
        one.rotate()


def test_a_day_saved_with_crlf_on_one_side_is_not_doubled(clones):
    one, other = clones
    one.remember("First")
    meet(one, other)
    (one.root / TODAY).write_bytes(one.notes()[TODAY].replace("\n", "\r\n").encode())
    one.remember("Second", "discovery")
    other.remember("Third")
    meet(one, other)
    assert other.notes()[TODAY].count("## Focus") == 1


def test_both_changing_one_line_of_a_projects_context_is_a_conflict_that_is_named(clones):
    one, other = clones
    one.write_note("projects/shop/context", "Ships twice a day")
    meet(one, other)
    for clone in clones:
        clone.edit_note("projects/shop/context", clone.root.name, find="twice")
    one.sync()
    with pytest.raises(AssertionError, match="CONFLICT"):
        other.sync()
    text = other.load_context(project="shop").text
    assert "merge conflict" in text
    assert "Ships" not in text


def test_an_undo_before_the_push_survives_a_rebase(clones):
    one, other = clones
    one.remember("Kept")
    other.remember("A slip")
    other.undo()
    meet(one, other, "--rebase")
    assert kinds(other) == [("note", "Kept")]


def test_an_undone_entry_that_a_merge_puts_back_is_reported(clones):
    one, other = clones
    one.remember("First")
    slip = one.remember("A slip")
    meet(one, other)
    one.undo(slip.id)
    other.remember("Next to it")
    meet(one, other)
    (finding,) = one.review().findings
    one.edit_note(**finding.mends[0].arguments)
    assert kinds(one) == [("note", "First"), ("note", "it")]
    assert one.review().findings == []


@pytest.mark.parametrize(("how", "style"), WAYS[:2])
def test_weeks_of_random_work_and_pulls_need_nobody(tmp_path, how, style):
    simulation = Simulation(tmp_path, 1, how, style).run(days=15)
    assert simulation.counts["pulls"] > 3
    assert simulation.faults() + simulation.returned() == []


def test_doctor_sends_a_git_vault_to_init_which_keeps_its_own_lines(vault):
    assert "Git" not in vault.run("doctor")
    vault.configure("daily_folder: My days")
    vault.write(".gitattributes", "*.png binary")
    (vault.root / ".git").mkdir()
    assert "--git`" in vault.run("doctor")
    (vault.root / ".git").rmdir()
    run("init", vault.root, "--git")
    assert vault.read(".gitattributes").startswith("*.png binary\n")
    assert "/My?days/**/*.md text=auto merge=union" in vault.read(".gitattributes")
    before = vault.snapshot()
    run("init", vault.root, "--git")
    assert vault.snapshot() == before
    assert "--git`" not in vault.run("doctor")


def test_days_in_the_root_are_told_from_other_notes_by_their_names(clones):
    one = clones[0]
    (one.root / ".obsidian/daily-notes.json").write_text('{"format": "D MMMM YYYY"}')
    (one.root / ".gitattributes").unlink()
    one.init(one.root, git=True).close()
    merged = one.git(
        "check-attr", "merge", "4 May 2027.md", "archive/2027/4 May 2027.md", "Plan.md"
    )
    assert [line.split()[-1] for line in merged.splitlines()] == ["union", "union", "unspecified"]


def test_a_due_date_and_two_snippets_survive_a_merge(clones):
    one, other = clones
    one.remember("Wash", "task")
    meet(one, other)
    one.remember("Wash", "task", due="2027-02-01")
    other.remember("Dry", "task")
    for clone in clones:
        clone.remember(f"Run:\n```sh\n{clone.root.name}\n```")
    meet(one, other)
    assert sorted(task.text for task in one.tasks().tasks) == [
        "- [ ] Dry",
        "- [ ] Wash 📅 2027-02-01",
    ]
    assert [x.text.count("```") for x in one.entries() if x.kind == "note"] == [2, 2]


def test_a_marker_that_a_merge_left_in_another_region_makes_no_memory(vault):
    week = "weekly/2026-W53-summary.md"
    vault.write("daily/2026-12-29.md", "- Walked\n")
    vault.librarian.summarize_week(summary="Zebras")
    prose, summary = re.findall(r"(?s)<!-- librarian:begin.*?librarian:end.*?-->", vault.read(week))
    stray = prose.replace("Zebras\n", "Quaggas\n\n" + summary.rpartition("\n")[2] + "\n")
    vault.write(week, f"{prose}\n\n{summary}\n\n{stray}\n")
    vault.write("daily/2026-12-29.md", "#private\n")
    assert "Quaggas" not in vault.librarian.load_all()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("change", ["reverses the next", "adds one"])
def test_a_reworded_reason_stays_with_its_decision(clones, order, change):
    one, other = clones
    one.remember("Alert by email", "decision", why="it is free")
    if change == "reverses the next":
        one.remember("Queue in Redis", "decision", why="it is installed")
    meet(one, other)
    file = other.root / TODAY
    file.write_text(file.read_text("utf-8").replace("is free", "is free for all"), "utf-8")
    old = "in Redis" if change == "reverses the next" else None
    one.remember("Queue in SQLite", "decision", why="it lasts", supersedes=old)
    meet(*clones[::order])
    for _ in ("as merged", "as tidied"):
        (holder,) = [entry.text for entry in one.entries() if "free for all" in entry.text]
        assert holder.startswith("- Alert by email")
        one.rotate()


def test_an_entry_that_was_copied_and_reworded_by_hand_keeps_its_reason(clones):
    clones[0].remember("Alert by email", "decision", why="it is free")
    file = clones[0].root / TODAY
    entry = re.search("- Alert.*\n.*\n", text := file.read_text("utf-8"))[0]
    copy = entry.replace("Alert by email", "Log to disk").replace("free", "simple")
    file.write_text(text.replace(entry, entry + copy), "utf-8")
    clones[0].rotate()
    assert copy in file.read_text("utf-8")
