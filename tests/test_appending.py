"""Text is added in the note's own way: with its bullet, and on a Kanban board as cards."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_librarian.errors import InputError
from vault_librarian.markdown.edits import append

SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
LANES = (
    "---\n\nkanban-plugin: board\n\n---\n\n## Ideas\n\n- [ ] Paint\n\tthe shed\n\n\n"
    "## Doing\n\n\n\n## Done\n\n**Complete**\n- [x] Sweep\n\n\n"
)
ARCHIVE = "***\n\n## Archive\n\n- [x] Dig\n\n"


def added(vault, note, text, section=None):
    vault.write("N.md", note)
    vault.librarian.write_note("N", text, section=section)
    return vault.read("N.md")


@pytest.mark.parametrize(
    ("note", "text", "section", "expected"),
    [
        ("* a\n", "- b\n  - c", None, "* b\n  * c\n"),
        ("- a\n", "* [ ] b", None, "- [ ] b\n"),
        ("* a\n* b\n\n## B\n+ c\n", "- d", "B", "+ d\n"),
        ("+ a\n\n## B\n", "- b", "B", "\n+ b\n"),
        ("* a\n", "- b", "New", "\n## New\n\n* b\n"),
        ("* a\n", "- b\n  ```\n  - c\n  ```", None, "* b\n  ```\n  - c\n  ```\n"),
        ("* a\n", "1. b", None, "1. b\n"),
        ("* a\n", "- **", None, "- **\n"),
        ("Words\n", "+ b", None, "\n+ b\n"),
    ],
)
def test_items_take_the_notes_bullet(vault, note, text, section, expected):
    assert added(vault, note, text, section) == note + expected


@pytest.mark.parametrize("heading", ["<mark>Log</mark>", "📌 Log", "**2. Log** ✍️"])
def test_a_section_is_found_whatever_its_decoration(vault, heading):
    note = f"## {heading}\n- a\n\n## Logs\n"
    assert added(vault, note, "- b", "Log") == note.replace("- a", "- a\n- b")


def test_the_last_section_ends_above_a_footer_of_links(vault):
    note = "## Log\n- a\n\n---\n\n← [[2027-01-05]] | [[2027-01-07]] →\n"
    assert added(vault, note, "- b", "Log") == note.replace("- a", "- a\n- b")


def test_a_heading_with_other_decoration_is_another_section(vault):
    assert added(vault, "## 🔴 Due\n", "a", "🟢 Due") == "## 🔴 Due\n\n## 🟢 Due\n\na\n"


def test_memory_works_in_a_day_with_another_bullet(vault):
    day, librarian = "daily/2027-01-06.md", vault.librarian
    vault.write(day, "* Up early\n")
    for _ in range(2):
        librarian.remember("Use Redis", kind="decision", why="It is quick")
        librarian.remember("Stopped at the cache", kind="handoff")
        librarian.remember("Water the beans", kind="task")
    librarian.remember("Use Valkey", kind="decision", supersedes="Use Redis")
    librarian.remember("Stopped at the queue", kind="handoff")
    librarian.finish_task("Water the beans")
    text = vault.read(day)
    assert not [line for line in text.split("\n") if line.lstrip().startswith("- ")]
    assert (text.count("the cache"), text.count("* [x] Water"), text.count("Water")) == (1, 1, 1)
    assert "Use Redis" not in vault.run("search", "Use", "--status", "standing")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("tail", [SETTINGS, ARCHIVE + SETTINGS, ""])
@pytest.mark.parametrize(
    ("lane", "text", "after", "expected"),
    [
        ("Done", "Mow", "Sweep", "\n- [x] Mow"),
        ("Doing", "* Mow\n* [/] Rake", "## Doing", "\n\n- [ ] Mow\n- [/] Rake"),
        (None, "Mow\nthe lawn\n\nRake", "the shed", "\n- [ ] Mow\n\tthe lawn\n- [ ] Rake"),
        ("Later", "Mow", "Sweep", "\n\n## Later\n\n- [ ] Mow"),
        (None, "## Later\n- Mow", "Sweep", "\n\n## Later\n\n- [ ] Mow"),
    ],
)
def test_a_board_gets_cards_in_its_lanes(vault, lane, text, after, expected, tail, newline):
    board, grown = LANES + tail, LANES.replace(after, after + expected) + tail
    assert added(vault, board.replace("\n", newline), text, lane) == grown.replace("\n", newline)


def test_a_lane_is_found_without_its_limit(vault):
    board = LANES.replace("Doing", "Doing (3)")
    assert added(vault, board, "Mow", "doing") == board.replace("(3)", "(3)\n\n- [ ] Mow")


@pytest.mark.parametrize("tail", [SETTINGS, ARCHIVE + SETTINGS])
def test_replacing_the_last_lane_keeps_the_archive_and_settings(vault, tail):
    vault.write("N.md", LANES + tail)
    vault.librarian.edit_note("N", "Mow", section="Done")
    assert vault.read("N.md") == LANES.replace("Sweep", "Mow") + tail


@given(
    st.lists(st.sampled_from(["a", " ", "\n", "- ", "[x] ", "## ", "```", "***", "\t", "> "])),
    st.sampled_from([None, "Doing", "Done", "Archive", "New"]),
)
def test_no_text_is_lost_or_lands_below_a_boards_settings(parts, lane):
    board, text = LANES + ARCHIVE + SETTINGS, "".join(parts)
    try:
        grown = append(board, text, lane)
    except InputError:
        return
    rest = iter(grown.split("\n"))
    assert all(line in rest for line in board.split("\n"))
    assert grown.endswith(SETTINGS)
    assert grown.count("a") == board.count("a") + text.count("a")
