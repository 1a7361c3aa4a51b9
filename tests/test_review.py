"""`review` finds what is amiss, and the calls that it gives do mend it."""

import json
import sys
from subprocess import run

import pytest

PROSE = (
    "The gauge reports every six minutes, and the relay batches ten readings. When the link drops, "
    "the relay keeps a day of them on its card. Readings arrive out of order after that, so sort "
    "them by their own clock. The datum is the lowest astronomical tide."
)


def found(vault, kind, project=None):
    review = vault.librarian.review(project)
    return [one for one in review.findings + review.more if one.kind == kind]


def mend(vault, kind):
    """Make the calls of every finding of a kind, after which none may be left."""
    findings = found(vault, kind)
    assert findings
    for call in (call for finding in findings for call in finding.mends):
        getattr(vault.librarian, call.tool)(**call.arguments)
    assert not found(vault, kind)
    return findings


def test_a_vault_in_ordinary_use_needs_no_attention(vault, monkeypatch):
    librarian = vault.librarian
    for name in ("api", "site"):
        librarian.save_project(name, summary="Work")
        librarian.remember("Use SQLite for storage", "decision", name)
    librarian.remember("Write the manual", "task", "api")
    librarian.remember("Use Postgres for storage", project="api", supersedes="SQLite")
    librarian.write_note("Tides", "See [[2031-05-05]] and [[2031-W07]].", create=True)
    librarian.edit_note("Tides", "Compare", find="See")
    librarian.move_note("Tides", "knowledge/Sea")
    librarian.undo(librarian.remember("A slip").id)
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-01-12T10:00:00+00:00")
    librarian.finish_task("manual")
    librarian.today()
    librarian.rotate()

    before = vault.snapshot()
    assert vault.run("review") == "# Review of all projects\nNothing needs attention.\n"
    assert vault.snapshot() == before


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("[[Tide guages]]", "[[Tide gauges]]"),
        ("[[tide-gauges#Datum|them]]", "[[Tide gauges#Datum|them]]"),
        ("![[old/Tide gauges]]", "![[Tide gauges]]"),
        ("[them](tide_gauges.md)", "[them](../knowledge/Tide%20gauges.md)"),
        ("[[Mareographs]]", "[[Tide gauges|Mareographs]]"),
        ("| a |\n|---|\n| [[Mareographs]] |", "| a |\n|---|\n| [[Tide gauges\\|Mareographs]] |"),
        ("[[Tide gauge]] [[Tide gauge]]", "[[Tide gauges]] [[Tide gauges]]"),
        ("`[[Tide gauge]]` or [[Tide gauge]]", "`[[Tide gauge]]` or [[Tide gauges]]"),
    ],
)
def test_a_broken_link_is_pointed_at_its_likely_target(vault, typed, mended):
    vault.write("knowledge/Tide gauges.md", "---\naliases: [Mareographs]\n---\nText")
    vault.write("notes/a.md", f"Read\r\n\r\n{typed}\r\n")
    mend(vault, "broken link")
    assert vault.read("notes/a.md") == f"Read\r\n\r\n{mended}\r\n"


def test_a_doubtful_target_is_not_suggested(vault):
    for name in ("Chapter 1", "Library", "Cart", "C++"):
        vault.write(f"{name}.md", "#tag")
    vault.write("a.md", "[[Chapter 2]] [[zlibrary]] [[Card]] [[C]]")
    assert not found(vault, "broken link")
    assert len(found(vault, "unresolved link")) == 4


def test_a_note_that_several_want_is_missing(vault):
    for name in "abc":
        vault.write(f"{name}.md", "[[Datum]] ![[chart.png]]")
    assert len(mend(vault, "missing note")) == 1


def test_days_to_come_in_the_vaults_own_format_are_not_broken_links(vault):
    vault.configure("daily_format: D MMMM YYYY")
    vault.write("a.md", "[[9 March 2027]] [[2027-W09-summary]] [me](a\\.md)")
    vault.write("templates/note.md", "[[Parent]]")
    assert not vault.librarian.review().findings


def test_an_ambiguous_link_is_given_the_nearest_note(vault):
    for path in ("x/Plan.md", "work/shared/Plan.md", "x/beside.md", "work/2027/far.md"):
        vault.write(path, "Text" if "Plan" in path else "[[Plan]]")
    (finding,) = mend(vault, "ambiguous link")
    assert "opens x/Plan.md" in finding.message
    assert vault.read("work/2027/far.md") == "[[work/shared/Plan]]"


def test_private_notes_make_no_difference(vault):
    vault.write("knowledge/Plan.md", PROSE)
    vault.write("knowledge/Lonely.md", "Nothing links here.")
    for name in "abc":
        vault.write(f"{name}.md", "[[Salary]] [[Salarry]] [[Plan]] [[Diary]] [[private/Salary]]")
    without = vault.run("review", "--format", "json")

    vault.write("private/Salary.md", "[[Lonely]] [[Gone]]")
    vault.write("private/Plan.md", PROSE)
    vault.write("private/bad.md", b"\xff")
    vault.write("Diary.md", f"---\nprivate: true\n---\n{PROSE}")
    vault.write("Diary.sync-conflict-20270105-1.md", "---\nprivate: true\n---\n")
    assert vault.run("review", "--format", "json") == without
    assert "private" not in without


def test_the_index_does_not_save_a_note_from_being_an_orphan(vault):
    vault.librarian.save_project("api")
    vault.librarian.write_note("Lonely", "Text", create=True)
    vault.librarian.write_note("Tagged", "Text", tags=["sea"], create=True)
    assert [one.note for one in found(vault, "orphan")] == ["knowledge/Lonely.md"]


def test_unlinked_notes_outside_knowledge_are_let_be_where_they_are_the_rule(vault):
    vault.write("clippings/0.md", "Text")
    assert len(found(vault, "orphan")) == 1
    for n in range(1, 9):
        vault.write(f"clippings/{n}.md", "Text")
    assert not found(vault, "orphan")


def test_of_two_near_duplicates_the_linked_one_is_kept(vault):
    vault.write("knowledge/Gauges.md", PROSE)
    vault.write("knowledge/Relay notes.md", PROSE.replace("ten", "twelve") + " Ask first.")
    vault.write("a.md", "[[Gauges]]")
    assert [one.note for one in mend(vault, "duplicate")] == ["knowledge/Relay notes.md"]


def test_notes_on_one_pattern_are_not_duplicates(vault):
    vault.write("templates/person.md", PROSE.upper())
    for name in ("Ebb", "Flood"):
        vault.write(f"{name}.md", f"{name} is a phase. {PROSE} Mind the {name} at {name} gates.")
        vault.write(f"people/{name} keeper.md", PROSE.upper())
    assert not found(vault, "duplicate")


def test_rival_decisions_are_settled_by_superseding_the_older(vault):
    vault.write(
        "daily/2026-12-01.md",
        "## Decisions\n- Use SQLite for the database\n- Deploy on Tuesdays\n"
        "- Use DuckDB for the database #project/stats\n",
    )
    vault.librarian.remember("Use Postgres for the database", "decision")
    (finding,) = mend(vault, "rival decisions")
    assert "Postgres" in finding.message
    assert "(superseded) Use SQLite" in vault.context()


def test_decisions_that_share_a_field_or_add_detail_are_not_rivals(vault):
    vault.write(
        "daily/2026-12-01.md",
        "## Decisions\n- Add a --schema option to acme\n- Add a --flatten option to acme\n"
        "- Drop the deprecated API\n- Drop the deprecated proxies API\n"
        "- `docs/design/storage.md`\n- `docs/design/billing.md`\n",
    )
    assert not found(vault, "rival decisions")


def test_a_lesson_learnt_again_becomes_a_knowledge_note(vault):
    vault.write("daily/2026-11-02.md", "## TIL\n- The gateway drops idle connections #project/a\n")
    vault.write(
        "daily/2026-12-01.md",
        "## Discoveries\n- Idle connections are dropped by the gateway: retry #project/b\n"
        "- The gateway has two disks\n",
    )
    (finding,) = mend(vault, "recurring lesson")
    assert "2 days, in 2 projects" in finding.message


def test_an_old_task_is_aged_from_its_first_copy(vault):
    vault.librarian.save_project("shelved", status="paused")
    vault.write(
        "daily/2026-10-01.md",
        "- [ ] Renew the lease\n- [ ] File taxes 📅 2027-04-01\n- [ ] Wait #project/shelved\n",
    )
    vault.write("daily/2027-01-05.md", "- [ ] Renew the lease\n- [ ] Buy rope\n")
    (finding,) = mend(vault, "old task")
    assert finding.message.startswith("“Renew the lease”, open since 2026-10-01.")


def test_a_quiet_project_is_stale(vault, monkeypatch):
    for name, status in [("quiet", None), ("busy", None), ("shipped", "done")]:
        vault.librarian.save_project(name, status=status)
    monkeypatch.setenv("LIBRARIAN_NOW", "2027-04-01T10:00:00+00:00")
    vault.librarian.remember("Still going", project="busy")
    assert [one.note for one in mend(vault, "stale project")] == ["projects/quiet/context.md"]


def test_unreadable_notes_are_named_with_the_cause(vault):
    vault.write("latin.md", b"caf\xe9")
    vault.write("yaml.md", "---\na: [\n---\nText")
    text = vault.run("review")
    assert "1. Unreadable note, latin.md: It is not UTF-8" in text
    assert "2. Broken properties, yaml.md" in text


def test_instructions_that_crowd_the_budget(vault):
    vault.configure("budget: 1000", "# Rules\nBe brief.\n## Tides\n" + f"{PROSE}\n\n" * 10)
    (finding,) = found(vault, "long instructions")
    assert "move “Tides” to a note" in finding.message


@pytest.mark.parametrize(
    "suffix", [".sync-conflict-20270105-101500-ABCDEFG", " (conflicted copy 2027-01-05)", " 2"]
)
def test_a_sync_conflict_copy_is_reported_and_not_counted(vault, suffix):
    vault.write("daily/2027-01-05.md", "- [ ] Buy rope\n")
    vault.write(f"daily/2027-01-05{suffix}.md", "- [ ] Buy rope\n- From the phone\n")
    assert vault.context().count("Buy rope") == 1
    (finding,) = mend(vault, "sync conflict copy")
    assert "1 line that daily/2027-01-05.md lacks" in finding.message


def test_reading_before_today_has_synced_creates_nothing(vault):
    before = vault.snapshot()
    vault.context()
    vault.librarian.review()
    assert vault.snapshot() == before


@pytest.mark.parametrize("typed_meanwhile", ["", "\nTyped in the editor.\n"])
def test_overwritten_writes_are_reported_by_id_and_not_quoted(vault, typed_meanwhile):
    path = "daily/2027-01-06.md"
    vault.librarian.remember("Buy rope", "task")
    stale = vault.read(path)
    vault.librarian.remember("Store UTC", "decision", why="Clocks change")
    vault.librarian.remember("The relay batches readings", "discovery")
    vault.librarian.finish_task("rope")
    vault.write(path, stale + typed_meanwhile)

    assert "Store UTC" in str(vault.librarian.history(path))
    findings = found(vault, "overwritten write")
    ids = [write.id for write in vault.librarian.history().writes][:3]
    assert sorted(finding.message.split()[1] for finding in findings) == sorted(ids)
    assert "UTC" not in vault.run("review", "--format", "json")


def test_an_overwritten_write_is_of_its_project_when_punctuation_follows_the_tag(vault):
    path = "daily/2027-01-06.md"
    for name in ("api", "site"):
        vault.librarian.save_project(name)
    vault.librarian.remember("Buy rope", "task")
    stale = vault.read(path)
    vault.librarian.write_note(path, "- In #project/api, the relay batches readings")
    vault.write(path, stale)
    assert found(vault, "overwritten write", "api")
    assert not found(vault, "overwritten write", "site")


def test_a_write_that_was_lost_in_several_places_is_one_finding(vault):
    text = "- Rope\n- Tar\n- Oakum\n- Pitch\n- Canvas\n"
    vault.write("notes/Stores.md", text)
    new = "- Shackles\n- Rope\n- Tar\n- Oakum\n- Pitch\n- Canvas\n- Whipping twine\n"
    vault.librarian.edit_note("Stores", new, find=text)
    vault.write("notes/Stores.md", text)
    assert len(found(vault, "overwritten write")) == 1


@pytest.mark.parametrize(
    ("ours", "reworded"),
    [
        ("Gauge 7 read 412 mm at the north pier", "Gauge 7 read 421 mm at the northern pier"),
        ("Recalibration", "Recallibration"),
        ("北码头的潮位计每天校准一次", "北码头的潮位计每周校准一次"),
    ],
)
def test_a_reworded_line_is_found_among_many(vault, ours, reworded):
    vault.write("notes/Log.md", "".join(f"- North pier: buoy {n} is sound\n" for n in range(300)))
    vault.librarian.write_note("Log", f"- {ours}")
    vault.write("notes/Log.md", vault.read("notes/Log.md").replace(ours, reworded))
    assert not found(vault, "overwritten write")


def test_the_persons_own_edits_are_not_overwrites(vault):
    path = "daily/2027-01-06.md"
    vault.librarian.remember("Buy forty metres of rope", "task")
    vault.librarian.remember("The relay batches readings", "discovery")
    vault.librarian.remember("Moved elsewhere")
    text = vault.read(path).replace("[ ]", "[x]").replace("batches", "batches its")
    vault.write(path, text.replace("- Moved elsewhere", ""))
    vault.write("other.md", "- Moved elsewhere\n")
    assert not found(vault, "overwritten write")


def test_a_write_to_a_note_now_private_is_not_reported(vault):
    vault.librarian.write_note("Pay", "The figure", create=True)
    vault.write("knowledge/Pay.md", "---\nprivate: true\n---\n")
    assert not vault.librarian.review().findings


def test_a_scoped_review_leads_with_its_own_and_omits_the_others(vault):
    for name in ("api", "site"):
        vault.librarian.save_project(name)
        vault.write(f"projects/{name}/notes.md", f"[[Gone from {name}]]")
    vault.write("daily/2026-09-01.md", "- [ ] Anywhere\n")
    vault.write(
        "daily/2026-10-01.md", "- [ ] Mine #project/api\n- [ ] Theirs [[Lost]] #project/site\n"
    )
    text = vault.run("review", "--project", "api")
    assert text.startswith("# Review of api\n1. Old task, daily/2026-10-01.md:1: “Mine”")
    assert "Anywhere" in text
    assert "Gone from api" in text
    assert not any(word in text for word in ("site", "Theirs", "Lost"))


@pytest.mark.anyio
async def test_the_list_stays_short_with_the_gravest_first(vault):
    for n in range(1, 29):
        vault.write(f"daily/2026-02-{n:02}.md", f"- [ ] Task {n} [[Idea {n}]]\n")
    vault.write("z.md", b"\xff")
    async with vault.client() as client:
        text = (await client.call_tool("review", {})).content[0].text
    assert "\n1. Unreadable note" in text
    assert "\n20. " in text
    assert "\n21. " not in text
    assert "unresolved link (28), old task (9)" in text
    assert len(json.loads(vault.run("review", "--format", "json"))["more"]) == 37


def test_review_loads_no_model(vault, monkeypatch):
    monkeypatch.delenv("LIBRARIAN_EMBEDDINGS")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    vault.write("a.md", PROSE)
    command = [sys.executable, "-X", "importtime", "-m", "vault_librarian", "review"]
    imported = run([*command, "--vault", vault.root], capture_output=True, text=True, check=True)
    assert not any(name in imported.stderr for name in ("onnxruntime", "tokenizers", "pandas"))


def test_a_decision_repeated_in_another_case_is_no_rival(vault):
    vault.write("daily/2026-12-29.md", "## Key Decisions\n- Applied latest black\n")
    vault.write("daily/2026-12-30.md", "## Key Decisions\n- Applied latest Black\n")
    assert "Rival" not in str(vault.librarian.review())
