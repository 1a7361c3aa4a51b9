"""`init` on empty folders and on people's own vaults, and the settings that follow from them."""

import json

import pytest
from conftest import run


def test_an_empty_folder_becomes_the_default_vault(folder):
    assert "No vault is set" in run("context", fails=True)
    run("init", folder.root)
    assert "archive_after_days: 30" in folder.read("AGENTS.md")
    assert "Check old memory against the code" in run("context")
    before = folder.snapshot()
    assert "Nothing was missing" in run("init", folder.root)
    assert folder.snapshot() == before
    assert "(0 unresolved)" in run("stats")


def test_a_folder_without_agents_is_not_a_vault(tmp_path):
    assert "librarian init" in run("context", "--vault", tmp_path, fails=True)


def test_existing_notes_need_a_choice(folder):
    folder.write("Diary.md", "mine")
    assert "--share memory" in run("init", folder.root, fails=True)
    assert list(folder.snapshot()) == ["Diary.md"]


@pytest.mark.parametrize(
    "name", ["Journal/2027-01-05", "2027-01-05", "log/2027/01/2027_01_05", "Days/January 5, 2027"]
)
def test_share_all_finds_daily_notes_by_their_names(folder, name):
    folder.write(".obsidian/daily-notes.json", json.dumps({"folder": "Gone"}))
    folder.write("AGENTS.md", "\ufeffMy rules\r\n")
    folder.write(f"{name}.md", "- Yesterday's news\n")
    before = folder.snapshot()
    assert "1 daily note" in run("init", folder.root, "--share", "all")
    after = folder.snapshot()
    assert after["AGENTS.md"].endswith(b"---\r\nMy rules\r\n")
    assert all(after[path] == before[path] for path in before if path != "AGENTS.md")
    assert "archive_after_days" not in folder.read("AGENTS.md")
    assert "Yesterday's news" in run("context")


@pytest.mark.parametrize("diary", ["Journal", "Daily", "projects/x"])
def test_share_memory_shows_none_of_the_existing_notes(folder, diary):
    folder.write(".obsidian/daily-notes.json", json.dumps({"folder": diary}))
    folder.write(f"{diary}/2027-01-06.md", "- Dear diary\n")
    assert "will see only" in run("init", folder.root, "--share", "memory")
    run("remember", "A fact")
    assert "A fact" in run("context")
    assert "diary" not in run("load-all")
    assert folder.read(f"{diary}/2027-01-06.md") == "- Dear diary\n"


@pytest.mark.parametrize(
    "periodic",
    [
        {
            "daily": {"enabled": True, "folder": "/Cal/", "format": "YYYY/MM-MMMM/DD"},
            "weekly": {"enabled": True, "folder": "Weeks", "format": ""},
        },
        {
            "activeCalendarSet": "B",
            "calendarSets": [
                {"id": "A", "day": {"enabled": True, "folder": "Wrong"}},
                {
                    "id": "B",
                    "day": {"enabled": True, "folder": "Cal", "format": "YYYY/MM-MMMM/DD"},
                    "week": {"enabled": True, "folder": "Weeks"},
                },
            ],
        },
    ],
)
def test_periodic_notes_overrides_core_and_agents_overrides_both(vault, periodic):
    vault.write(".obsidian/community-plugins.json", '\ufeff["periodic-notes"]')
    vault.write(".obsidian/daily-notes.json", json.dumps({"folder": "Core"}))
    vault.write(".obsidian/plugins/periodic-notes/data.json", json.dumps(periodic))
    vault.write("Cal/2027/01-January/05.md", "- From the plugin\n")
    vault.write("Weeks/2027-W01.md", "The week before\n")
    text = vault.context()
    assert "in week 2027-W02" in text
    assert "From the plugin" in text
    assert "(2026-12-27 to 2027-01-02)\nThe week before" in text
    vault.configure("daily_folder: Elsewhere")
    assert "From the plugin" not in vault.context()


def test_broken_obsidian_settings_are_named(vault):
    vault.write(".obsidian/daily-notes.json", "{")
    assert ".obsidian/daily-notes.json" in vault.run("context", fails=True)


def test_the_next_steps_name_a_vault_that_is_not_the_default(tmp_path):
    assert "Next: `librarian context` shows" in run("init", tmp_path / "first")
    (tmp_path / "first").rename(tmp_path / "moved")
    reply = run("init", tmp_path / "moved")
    assert "first, which is gone. To change that, set `vault` in" in reply
    assert "Next: `librarian context --vault " in reply
