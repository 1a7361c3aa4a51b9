"""New notes, from packaged, Jinja and Obsidian templates, and beside Templater."""

import json

import pytest
from conftest import TODAY

from vault_librarian.errors import RefusedError, SettingsError


def today_from(vault, template):
    vault.write(".obsidian/daily-notes.json", json.dumps({"folder": "daily", "template": "T/Day"}))
    vault.write("T/Day.md", template)
    vault.librarian.today()
    return vault.read(TODAY)


def test_the_packaged_day_links_its_neighbours_and_open_tasks(vault):
    vault.write("daily/2027-01-02.md", "- [ ] Water\n")
    assert vault.run("today").startswith(TODAY)
    text = vault.read(TODAY)
    assert "[[2027-01-02|← 2027-01-02]] · [[2027-W01-summary|2027-W01]] · [[2027-01-07|" in text
    assert "- Water ([[2027-01-02|2027-01-02]])" in text
    assert "[ ]" not in text
    assert vault.librarian.today().id is None


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{title}} {{DATE}} {{time}}", "2027-01-06 2027-01-06 10:00"),
        ("{{date:dddd Do}} {{date:gggg-[W]ww}}", "Wednesday 6th 2027-W02"),
        ("{{yesterday}} {{date+1M:MMM}} {{monday:D}}", "2027-01-05 Feb 4"),
        ("{{weather}} {{VALUE:x}} {#id}", "{{weather}} {{VALUE:x}} {#id}"),
        ("{{ day | moment('MMM') }} {{date:D}} {{weather}} {#id}", "Jan 6 {{weather}} {#id}"),
        ("{% if week %}{{ week.label }} {% endif %}{{ date.year }}", "2027-W01 2027"),
        ("{{ now.hour }}", "10"),
    ],
)
def test_the_vaults_own_template_is_used(vault, template, expected):
    assert today_from(vault, template) == f"{expected}\n"


def test_an_empty_template_gives_way(vault):
    assert "# Wednesday, 6 January 2027" in today_from(vault, " \n")


@pytest.mark.parametrize(
    "template",
    [
        "{% if %}",
        "{{ day.__class__.__mro__ }}",
        "{% include 'AGENTS.md' %}",
        "{% for n in range(10**9) %}{% endfor %}",
        "{% for n in range(9999) %}{{ 'x' * 9999 }}{% endfor %}",
    ],
)
def test_a_faulty_template_is_named_and_writes_nothing(vault, template):
    with pytest.raises(SettingsError, match=r"T/Day\.md"):
        today_from(vault, template)
    assert TODAY not in vault.snapshot()


@pytest.mark.parametrize(
    ("template", "expected"),
    [("# {{ title }}\n{{ text }}\nEnd\n", "# N\nTEXT\nEnd\n"), ("{{date:YYYY}}", "2027\n\nTEXT\n")],
)
def test_a_notes_text_is_never_dropped_or_rendered(vault, template, expected):
    vault.write("templates/note.md", template)
    text = "{{date}} {{ 1 + 1 }} {% raw %}"
    vault.librarian.write_note("N", text, create=True)
    assert vault.read("knowledge/N.md") == expected.replace("TEXT", text)


def test_an_assistants_text_never_becomes_templater_code(vault):
    settings = json.dumps({"trigger_on_file_creation": True})
    vault.write(".obsidian/plugins/templater-obsidian/data.json", settings)
    vault.write("Mine.md", "<%*\nmine()\n%>\n<% mine() %>\n")
    librarian = vault.librarian
    librarian.write_note("N", "<%* run() %>", create=True)
    librarian.remember("<% run() %>")
    assert librarian.remember("<% run() %>").id is None
    assert "<%" not in vault.read("knowledge/N.md") + vault.read(TODAY)

    with pytest.raises(RefusedError, match="Templater"):
        librarian.edit_note("Mine", "run()\n", find="mine()\n")
    with pytest.raises(RefusedError, match="Templater"):
        librarian.edit_note("N", properties={"key": "<% run() %>"})
    librarian.edit_note("Mine", "run() ", find="mine() ")
    assert vault.read("Mine.md") == "<%*\nmine()\n%>\n<\\% run() %>\n"


def test_moment_says_that_it_needs_a_date(vault):
    vault.write("templates/daily.md", '{{ day }} {{ dya | moment("D") }}')
    assert "`moment` formats a date" in vault.run("today", fails=True)
