"""What is not a note is passed over, and `doctor` and `init` say so."""

import json
import os
import unicodedata

import pytest
from conftest import Vault, run

from vault_librarian import Librarian
from vault_librarian.errors import RefusedError, SettingsError
from vault_librarian.install.doctor import examine
from vault_librarian.user import config_file


def doctor(vault):
    return str(examine(str(vault.root), lambda jobs, label: jobs))


def is_found(librarian):
    return "README" in str(librarian.search("walrus"))


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("site/node_modules", {}),
        ("tools/py", {"tools/py/pyvenv.cfg": "home = /usr/bin"}),
        ("app/vendor", {".gitignore": "\ufeffvendor/\r\n"}),
        ("app/vendor", {"app/.gitignore": "/vendor"}),
        ("app/venv", {".gitignore": "**/*env/*"}),
        ("projects/shop/build", {".gitignore": "build"}),
    ],
)
def test_dependency_folders_are_not_notes(vault, folder, files):
    for path, text in files.items():
        vault.write(path, text)
    with Librarian(vault.root, watch=True) as watching:
        assert not is_found(watching)
        vault.write(f"{folder}/tusk/README.md", "A walrus for your build\n")
        assert not is_found(watching)
    assert not is_found(vault.librarian)
    assert f"are not notes: {folder}." in doctor(vault)
    with pytest.raises(RefusedError, match="never read"):
        vault.librarian.write_note(f"{folder}/Idea", "It would be lost", create=True)


@pytest.mark.parametrize(
    ("folder", "rules"),
    [
        ("Diary", "Diary/"),
        ("vendor", ""),
        ("app/vendor", "/vendor"),
        ("vendor", "vendor\n!vendor"),
        ("projects/build", "build/"),
        ("knowledge/build", "build/"),
    ],
)
def test_the_owners_folders_are_notes_whatever_git_ignores(vault, folder, rules):
    vault.write(".gitignore", rules)
    vault.write(f"{folder}/README.md", "I saw a walrus\n")
    assert is_found(vault.librarian)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_a_linked_folder_is_named_unless_its_place_is_private(vault, tmp_path):
    vault.write("private/a.md", "")
    for link in ("Shared drive", "private/Affair"):
        (vault.root / link).symlink_to(tmp_path / "home")
    assert "Linked folders are not followed: Shared drive." in doctor(vault)


def test_a_base_is_readable(vault):
    vault.write("Books.base", 'filters:\n  and:\n    - file.hasTag("book")\n')
    vault.write("private/Debts.base", "filters: {}\n")
    assert 'file.hasTag("book")' in vault.run("read", "Books.base")
    assert "No note has that name" in vault.run("read", "Debts.base", fails=True)


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({".obsidian/daily-notes.json": '{"template": "Gone"}'}, "note  Templates: "),
        ({"daily/30 december 2026.md": "a"}, "The names so far fit sv, "),
        ({"pages/Plan.org": ""}, "end in .md are notes: pages/Plan.org"),
        (
            {".obsidian/daily-notes.json": '{"folder": "daily", "format": "MM-DD"}'},
            "the format MM-DD does not tell its day",
        ),
        ({".obsidian/daily-notes.json": '{"folder": "private"}'}, "Today's note cannot be written"),
        ({".obsidian/app.json": '{"userIgnoreFilters": ["/(?<a>x)/"]}'}, "regex is not understood"),
        ({".obsidian/app.json": "{}", ".obsidian-ipad/app.json": "{}"}, "and not .obsidian-ipad"),
        ({"daily/2027-01-04.md": "a", "daily/2027/2027-01-04.md": "b"}, "two notes"),
        ({f"Log/{day}.01.2027.md": "a" for day in ("01", "02", "03")}, "3 notes in Log/ are named"),
        ({"AGENTS.md": "---\nread_only_folders: [Refrence]\n---\n"}, "Refrence is listed, but"),
    ],
)
def test_doctor_names_what_it_cannot_honour(vault, files, found):
    assert found not in doctor(vault)
    for path, text in files.items():
        vault.write(path, text)
    assert found in doctor(vault)


def test_doctor_names_a_misspelt_table(vault):
    config_file().parent.mkdir(parents=True, exist_ok=True)
    config_file().write_text('[Capture]\nexclude = ["/work"]\n')
    assert "Capture is no setting" in doctor(vault)


def test_init_counts_weeks_as_the_weekly_notes_do(tmp_path):
    folder = Vault(tmp_path / "notes", None)
    folder.write(".obsidian/community-plugins.json", '["calendar"]')
    folder.write(".obsidian/plugins/calendar/data.json", '{"weeklyNoteFolder": "Weeks"}')
    folder.write("Weeks/2026-W50.md", "From 2026-12-07 to 2026-12-13\n")
    folder.write("Weeks/2026-W51.md", "From 2026-12-14 to 2026-12-20\n")
    run("init", folder.root, "--share", "all")
    assert "in week 2027-W01" in run("context")


def test_curly_quotes_and_decomposed_accents_name_the_same_folder(vault):
    vault.write("Tägliches/2027-01-04.md", "- Earlier\n")
    vault.write("Mine/A.md", "Text\n")
    decomposed = unicodedata.normalize("NFD", "Tägliches")
    vault.write(".obsidian/daily-notes.json", json.dumps({"folder": f"./{decomposed}\\"}))
    vault.configure("read_only_folders: [“Mine”]")
    vault.librarian.remember("A fact")
    assert "A fact" in vault.read("Tägliches/2027-01-06.md")
    assert "Earlier" in vault.context()
    with pytest.raises(RefusedError):
        vault.librarian.write_note("A", "More")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("days:\xa07", "a plain space after days"),
        ("daily_format: YYYY-mm-dd", "MM for the month"),
        ('daily_format: "%Y-%m-%d"', "MM for the month"),
        ("read_only_folders: A，B", "has a comma"),
        ("headings: {Agreed: decision}", "a kind must be one of"),
    ],
)
def test_a_slip_in_the_settings_is_named(vault, line, cause):
    vault.configure(line)
    with pytest.raises(SettingsError, match=cause):
        vault.context()


@pytest.mark.parametrize(
    "setting",
    ["{decision: [Agreed, Settled]}", '["decisions: Settled"]', "{decision: 'A, Settled'}"],
)
def test_headings_are_read_in_each_form(vault, setting):
    vault.configure(f"headings: {setting}")
    vault.write("daily/2027-01-04.md", "## Settled\n- Tabs\n")
    assert vault.librarian.stats().standing_decisions == 1
