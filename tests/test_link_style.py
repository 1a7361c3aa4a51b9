"""What we write links as Obsidian is set to, and reads back the same in every style."""

import json
import posixpath
import re
from urllib.parse import unquote

import pytest

STYLES = [(False, "absolute"), (False, "relative"), (True, "shortest"), (True, "relative")]


def set_style(vault, is_markdown, paths):
    style = {"useMarkdownLinks": is_markdown, "newLinkFormat": paths}
    vault.write(".obsidian/app.json", json.dumps(style))


def fill(vault):
    vault.configure("daily_folder: My days\narchive_after_days: 3")
    vault.write(
        "My days/2026-12-22.md", "## Decisions\n- Use Redis #project/shop\n- [ ] Call Ann\n"
    )
    vault.write(
        "INDEX.md", "<!-- librarian:begin knowledge -->\n<!-- librarian:end knowledge -->\n"
    )
    vault.librarian.save_project("shop")
    vault.librarian.write_note("Tea (green)", "Steep it briefly.", create=True)
    vault.librarian.remember("Use Valkey", kind="decision", project="shop", supersedes="Use Redis")
    vault.librarian.summarize_week("2026-W52", summary="A week of caches.")


def notes(vault):
    return {path: data.decode() for path, data in vault.snapshot().items() if path[-3:] == ".md"}


def test_markdown_links_are_written_as_obsidian_writes_them(vault):
    set_style(vault, True, "relative")
    fill(vault)
    assert "- [Tea (green)](knowledge/Tea%20%28green%29.md)\n" in vault.read("INDEX.md")
    assert "([2027-01-06](../../My%20days/2027-01-06.md))" in vault.read(
        "projects/shop/decisions.md"
    )
    assert "Supersedes [2026-12-22](2026-12-22.md#^d-" in vault.read("My days/2027-01-06.md")
    assert not [path for path, text in notes(vault).items() if "[[" in text]


def test_relative_links_lead_straight_to_their_notes_after_archiving(vault):
    set_style(vault, True, "relative")
    fill(vault)
    vault.librarian.rotate()
    written = notes(vault)
    assert "My days/archive/2026/2026-12-22.md" in written
    ways = [
        posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target)))
        for path, text in written.items()
        for target in re.findall(r"\]\(([^)#]*2026-12-22\.md)", text)
    ]
    assert len(ways) > 4
    assert set(ways) == {"My days/archive/2026/2026-12-22.md"}
    assert not any("Held back" in text for text in written.values())


@pytest.mark.parametrize(("is_markdown", "paths"), STYLES)
def test_copies_never_become_memory(vault, is_markdown, paths):
    set_style(vault, is_markdown, paths)
    fill(vault)
    vault.librarian.rotate()
    assert "A week of caches." in vault.run("read", "2026-W52")
    assert "Supersedes" not in vault.context()
    for path in notes(vault):
        if path.endswith(("2026-12-22.md", "Tea (green).md")):
            vault.write(path, "#private\n" + vault.read(path))
    shown = vault.run("load-all") + vault.run("read", "INDEX")
    assert not re.search("Redis|Call Ann|Tea|caches", shown)


def test_a_machine_with_another_style_leaves_the_lists_alone(vault):
    fill(vault)
    before = notes(vault)
    set_style(vault, True, "relative")
    vault.librarian.write_note("Tea (green)", "At 80 degrees.")
    for path in ("INDEX.md", "projects/shop/decisions.md", "weekly/2026-W52-summary.md"):
        assert vault.read(path) == before[path]


def test_a_markdown_link_typed_among_wikilinks_stays(vault):
    fill(vault)
    row, typed = "|Tea (green)]]\n", "- [My tea](knowledge/Tea%20%28green%29.md)\n"
    vault.write("INDEX.md", vault.read("INDEX.md").replace(row, row + typed))
    vault.librarian.write_note("Coffee", "Grind it fresh.", create=True)
    assert typed in vault.read("INDEX.md")
