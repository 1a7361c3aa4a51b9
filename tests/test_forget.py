"""What is forgotten leaves the notes, every region and every reply."""

import pytest
from views import change, on_disk, quoted_in, replies

from vault_librarian import AmbiguousError, NotFoundError, RefusedError

DAY, WEEK = "daily/2026-12-29.md", "weekly/2026-W53-summary.md"


@pytest.fixture
def week(vault, monkeypatch):
    """A summarised week, whose decision and task have been copied into lists."""
    librarian = vault.librarian
    librarian.save_project("shop")
    with monkeypatch.context() as patch:
        patch.setenv("LIBRARIAN_NOW", "2026-12-29T10:00:00+00:00")
        librarian.remember("Hire Zebulon", "decision", "shop", why="he knows quaggas")
        librarian.remember("Call Xerxes", "task")
        librarian.remember("Keep bees", "decision")
        patch.setenv("LIBRARIAN_NOW", "2026-12-30T10:00:00+00:00")
        librarian.remember("Rained")
    librarian.summarize_week(summary="Zebulon joined, and Xerxes waits.")
    librarian.today()
    return vault


def files_with(word, *folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return [file for file in files if word.lower().encode() in file.read_bytes().lower()]


@pytest.mark.parametrize(
    ("what", "words"),
    [
        ("Zebulon", ["Zebulon", "quaggas"]),
        ("call xerxes", ["Xerxes"]),
        (DAY, ["Zebulon", "Xerxes", "bees"]),
    ],
)
def test_it_leaves_everything_and_undo_brings_it_back(week, what, words):
    before = week.snapshot()
    week.run("forget", what)
    history = {"history": str(week.librarian.history(removed=False))}
    assert quoted_in(replies(week, "hire call") | history | {"disk": on_disk(week)}, words) == {}
    assert "Rained" in week.read(WEEK) + week.context()
    week.run("undo")
    assert week.snapshot() == before


def test_a_struck_or_edited_copy_goes_too(week):
    change(week, "projects/shop/decisions.md", "Hire Zebulon", "~~Hire Zebulon~~")
    change(week, WEEK, "Hire Zebulon", "Hire Zebulon at once")
    week.librarian.rotate()
    week.librarian.forget("Zebulon")
    assert "Zebulon" not in on_disk(week)
    assert "quaggas" not in on_disk(week)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_sub_bullet_goes_alone_and_every_copy_of_a_task_goes(vault, end):
    saved = (
        "- Met ops\n  - about Zebulon\n    - twice\n  - about bees\n\nA paragraph.\n\n- [ ] Wash"
    )
    vault.write(DAY, saved.replace("\n", end))
    vault.write("daily/2026-12-30.md", "- [ ] Wash\n- Rained\n")
    for what in ("Zebulon", "paragraph", "Wash"):
        vault.librarian.forget(what)
    assert vault.read(DAY).rstrip() == "- Met ops\n  - about bees".replace("\n", end)
    assert vault.read("daily/2026-12-30.md") == "- Rained\n"


def test_it_never_guesses(week):
    week.librarian.save_project("farm")
    week.librarian.remember("Hire a van")
    before = week.snapshot()
    with pytest.raises(AmbiguousError):
        week.librarian.forget("Hire")
    with pytest.raises(NotFoundError, match='forget\\(what="Keep bees"'):
        week.librarian.forget("the keeping of bees")
    with pytest.raises(RefusedError, match="belongs to shop"):
        week.librarian.forget("Zebulon", "farm")
    with pytest.raises(RefusedError):
        week.librarian.forget("AGENTS.md")
    assert week.snapshot() == before


@pytest.mark.parametrize("is_forgotten", [False, True])
@pytest.mark.parametrize("what", ["Zebulon", DAY])
def test_after_a_purge_no_file_of_ours_holds_it(week, scratch_home, what, is_forgotten):
    other = week.librarian.remember("Unrelated")
    if is_forgotten:
        week.librarian.forget(what)
    assert "Undo id" not in week.run("forget", what, "--purge")
    for word in ("Zebulon", "quagga"):
        assert files_with(word, week.root, scratch_home) == []
    assert "Unrelated" in week.librarian.undo(other.id).message


def test_a_purge_says_what_git_still_has(vault):
    vault.run("init", "--git")
    vault.librarian.remember("Hire Zebulon")
    assert "Git still has it, in 2 commits" in vault.run("forget", "Zebulon", "--purge")


@pytest.mark.anyio
async def test_an_assistant_can_forget_but_not_purge(week):
    async with week.client() as client:
        assert (await client.call_tool("forget", {"what": "bees", "purge": True})).is_error
        assert not (await client.call_tool("forget", {"what": "bees"})).is_error
    assert "bees" not in on_disk(week)


def test_only_whole_words_of_an_entry_name_it(vault):
    vault.write(DAY, "- Concatenate the logs\n## Vicuna affair\nFirst part.\n")
    for what in ("cat", "Vicuna affair", f"{DAY}:1 Another line"):
        with pytest.raises(NotFoundError):
            vault.librarian.forget(what)
    assert "First part" in vault.librarian.forget(f"{DAY}:1 First part.").message


def test_what_a_forgotten_entry_replaced_can_be_had_back(week):
    week.librarian.remember("Keep wasps", supersedes="bees")
    assert 'remember(text="Keep bees", kind="decision"' in week.librarian.forget("wasps").message


def test_a_purge_takes_earlier_wordings_and_spares_other_writes(vault):
    vault.librarian.write_note("Plan", "Go on to a good outcome", create=True)
    plan = vault.librarian.forget("Plan")
    vault.librarian.remember("Carol loathes:\n- Go\n- C")
    vault.librarian.edit_note("today", "Carol dislikes", find="Carol loathes")
    vault.librarian.forget("dislikes", purge=True)
    assert files_with("Carol", vault.root) == []
    vault.librarian.undo(plan.id)
    assert "good outcome" in vault.read("knowledge/Plan.md")


def test_a_purge_does_not_claim_text_that_is_still_in_a_note(vault):
    vault.librarian.save_project("shop", "Buy gerenuk corp")
    with pytest.raises(NotFoundError, match="It is in projects/shop/context"):
        vault.librarian.forget("gerenuk", purge=True)
    assert len(vault.librarian.history().writes) == 1


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("Купить новый велосипед весной", "новый велосипед"),
        ("Купить НОВЫИ\u0306 Велосипед", "велосипед"),
        ("Ring 555-0134 today", "555-0134"),
        ("明天去北京开会，然后回家", "去北京开会"),
        ("Résumé for the naïve café", "naïve café"),
        ("कल बाज़ार जाना है", "बाज़ार जाना"),
        ("It is not to be", "not to be"),
        ("See [[Gauges|the tide gauges]] for C++", "the tide gauges"),
        ("Token " + "字" * 130 + "abcdefghij" * 3 + "字" * 130, "abcdefghij" * 3),
    ],
)
def test_words_of_any_script_name_an_entry(vault, line, what):
    vault.write("notes/Log.md", f"- Kept\n- {line}\n")
    vault.librarian.forget(what)
    assert vault.read("notes/Log.md") == "- Kept\n"


def test_a_purge_wipes_an_index_that_another_process_has_open(vault, scratch_home):
    for n in range(60):
        vault.write(f"notes/{n}.md", f"- Reading {n} of the gauge\n" * 40)
    vault.write(DAY, "- Hire Zebulonq\n- Keep bees\n")
    assert vault.librarian.search("zebulonq").results
    vault.write(DAY, "- Hire Zebulonq\n- Keep wasps\n")
    assert vault.librarian.search("wasps").results
    vault.run("forget", "Zebulonq", "--purge")
    assert files_with("ebulonq", vault.root, scratch_home) == []
    assert not vault.librarian.search("zebulonq").results
    assert vault.librarian.search("wasps").results


def test_a_purge_wipes_the_terms_of_an_index_that_has_doubled(vault, scratch_home):
    """FTS5 then has empty levels, and a recent SQLite's `optimize` keeps the deleted terms."""
    for n, size in enumerate([2000, 1, 20_000]):
        vault.write(f"notes/{n}.md", "\n".join(f"- gauge{n}x{one}" for one in range(size)))
        vault.write(DAY, "- Hire Zebulonq\n- Keep bees\n")
        vault.librarian.forget("Zebulonq", purge=True)
        assert files_with("ebulonq", vault.root, scratch_home) == []
        assert vault.librarian.search("gauge0x1999").results[0].line == 2000


def _delete_lines(vault):
    lines = vault.read(DAY).splitlines(keepends=True)
    vault.write(DAY, "".join(x for x in lines if not quoted_in({0: x}, ["Zeb", "quag", "Xerx"])))


@pytest.mark.parametrize("what", ["Zebulon", "Call Xerxes", "quaggas"])
@pytest.mark.parametrize("is_rotated", [False, True])
@pytest.mark.parametrize(
    "remove",
    [
        _delete_lines,
        lambda vault: (vault.root / DAY).unlink(),
        lambda vault: vault.librarian.move_note(DAY, ".trash/"),
    ],
)
def test_a_purge_takes_the_copies_that_outlived_their_source(
    week, scratch_home, remove, is_rotated, what
):
    remove(week)
    if is_rotated:
        week.librarian.rotate()
    message = week.librarian.forget(what, purge=True).message
    assert "still stand" not in message
    left = files_with(what.split()[-1], week.root, scratch_home)
    assert [file for file in left if ".trash" not in file.parts] == []
    assert ("A deleted note" in message) == bool(left)
    assert "Keep bees" in week.read(WEEK)


def test_a_purge_leaves_no_empty_callout_and_takes_a_deleted_note_by_name(week):
    week.librarian.move_note(DAY, ".trash/")
    week.run("forget", "2026-12-29", "--purge")
    assert not quoted_in({0: on_disk(week)}, ["Zebulon", "Xerxes", "bees", "Held back"])
    assert "Rained" in on_disk(week)
    assert files_with("Zebulon", week.root / ".librarian") == []


def test_a_purge_takes_a_held_back_copy_along_with_a_live_entry(week):
    (week.root / DAY).unlink()
    week.librarian.remember("Pay Zebulon")
    assert WEEK in week.librarian.forget("Zebulon", purge=True).message
    assert files_with("Zebulon", week.root) == []


def test_a_purge_takes_a_ticked_copy_only_once_its_source_is_gone(week):
    today = "daily/2027-01-06.md"
    change(week, today, "- Call Xerxes", "- [x] Call Xerxes")
    week.write("notes/Log.md", "- Xerxes\n")
    week.librarian.forget("notes/Log.md:1 Xerxes", purge=True)
    assert "- [x] Call Xerxes" in week.read(today)
    _delete_lines(week)
    week.librarian.forget("Xerxes", purge=True)
    assert files_with("Xerxes", week.root) == []


def test_a_purge_spares_what_was_held_back_of_other_entries(vault):
    vault.write("daily/2027-01-04.md", "## Key Decisions\n- Use Redis\n")
    vault.librarian.summarize_week("this", "We chose Redis, and will call Bob.")
    path = "weekly/2027-W01-summary.md"
    vault.write(path, vault.read(path).replace("- Use Redis", "- Use Redis, but call Bob in May"))
    vault.write("daily/2027-01-04.md", "## Key Decisions\n- Use Valkey\n")
    vault.librarian.summarize_week("this")
    before = vault.read(path)
    vault.write("knowledge/IT.md", "- Call Bob\n- The printer is upstairs\n")
    assert f"still stand in {path}" in str(vault.librarian.forget("Call Bob", purge=True))
    assert vault.read(path) == before
