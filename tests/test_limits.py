"""Each limit in docs/limits.md: what is past it is refused, and the rest goes on working."""

import json
import os

import pytest

from vault_librarian.errors import InputError, SettingsError, StorageError
from vault_librarian.markdown.limits import excess
from vault_librarian.markdown.note import Note
from vault_librarian.markdown.properties import read_properties
from vault_librarian.model.parsing.parser import read_entries
from vault_librarian.rendering import sandbox
from vault_librarian.vault import writer
from vault_librarian.vault.files import Vault

WIDE_TABLE = "|a" * 500 + "\n" + "|-" * 500 + "\n" + "a\n" * 500 + "\n"
NOTES = {
    "5 MB": "a" * 5_000_001,
    "500,000 lines": "a\n" * 500_001,
    "table cells": WIDE_TABLE * 3,
    "marks": "> - " * 250_001,
    "1,000 accents": "a" + "\u0301\u0316" * 20_000,
}


def doubling(first, times):
    lines = [f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}]" for n in range(times)]
    return "\n".join([f"k0: &k0 {first}", *lines])


PROPERTIES = {
    "32 deep": "a: " + "[" * 33 + "]" * 33,
    "nested more": f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a{']' * 20}",
    "100 aliases": "a: &a 1\nb: [" + "*a, " * 101 + "]",
    "expand to over 250,000": doubling("x" * 10_000, 8),
    "are over 250,000": "a: " + "x" * 250_000,
}


@pytest.mark.parametrize("limit", NOTES)
def test_a_note_past_a_limit_is_named_and_stops_nothing(vault, limit):
    vault.write("daily/2027-01-05.md", NOTES[limit])
    vault.librarian.remember("Still here")
    context = vault.context()
    assert "Still here" in context
    assert "2027-01-05" in context
    assert limit in str(vault.librarian.stats())


@pytest.mark.parametrize("limit", NOTES)
def test_no_write_takes_a_note_past_a_limit(vault, limit):
    with pytest.raises(InputError, match=limit):
        vault.librarian.write_note("N", NOTES[limit], create=True)
    assert list(vault.snapshot()) == ["AGENTS.md"]


def test_a_large_ordinary_note_is_within_the_limits():
    section = "## Day\n\nSome **plain** words, with a [[link]]. " + "More of them follow. " * 8
    table = "| name | value |\n|---|---|\n" + "| something | another thing |\n" * 20_000
    assert excess(f"{section}\n\n" * 20_000 + table) is None


def test_an_oversized_note_stays_private_however_late_it_says_so(vault):
    vault.write("Diary.md", f"---\na: {'x' * 200_000}\nprivate: true\n---\n{NOTES['5 MB']}")
    assert "Diary" not in str(vault.librarian.stats())


@pytest.mark.parametrize("limit", PROPERTIES)
def test_properties_past_a_limit_are_dropped_and_the_body_stays(limit):
    note = Note(f"---\n{PROPERTIES[limit]}\n---\nBody")
    assert limit in note.properties.problem
    assert [entry.text for entry in read_entries(note)] == ["Body"]


def test_a_number_too_large_for_json_stays_text():
    assert read_properties("---\na: 1e999\n---").values == {"a": "1e999"}


def test_deep_tasks_and_long_headings_are_not_copied_without_end():
    note = Note("## " + "x" * 600 + "\n" + "".join(f"{'  ' * n}- [ ] a\n" for n in range(25)))
    lines = [note.text[box.start : box.end].count("\n") + 1 for box in note.checkboxes]
    assert lines == [*range(25, 5, -1), 1, 1, 1, 1, 1]
    assert len(read_entries(note)[0].heading) == 500


@pytest.mark.parametrize(
    ("method", "arguments", "limit"),
    [
        ("search", {"query": "a" * 10_001}, "10,000"),
        ("search", {"query": "a", "limit": 10_001}, "10,000"),
        ("load_context", {"budget": 299}, "300"),
        ("load_context", {"budget": 2_000_001}, "2,000,000"),
        ("links", {"note": "AGENTS", "depth": 6}, "5"),
        ("remember", {"text": "a" * 19_000, "kind": "decision", "why": "b" * 1_001}, "20,000"),
        ("summarize_week", {"week": "this", "summary": "a" * 20_001}, "20,000"),
        ("write_note", {"note": "é" * 120, "text": "a", "create": True}, "240"),
        ("save_project", {"name": "a" * 61}, "60"),
    ],
)
def test_an_argument_past_a_limit_is_refused(vault, method, arguments, limit):
    vault.librarian.remember("Something happened")
    before = vault.snapshot()
    with pytest.raises(InputError, match=limit):
        getattr(vault.librarian, method)(**arguments)
    assert vault.snapshot() == before


def growing(step):
    loop = f"{{% for n in range(60) %}}{{% set a.s = {step} %}}{{% endfor %}}"
    return "{% set a = namespace(s='xx') %}" + loop


@pytest.mark.parametrize(
    ("template", "limit"),
    [
        ("{% for n in range(10001) %}{% endfor %}", "10,000 rounds"),
        ("{% for n in range(9999) %}{{ 'x' * 9999 }}{% endfor %}", "1,000,000"),
        ("{% set s = 'x' | center(2000000000) %}", "1,000,000"),
        ("{% set s = 'x'.ljust(2000000000) %}", "1,000,000"),
        ("{% set s = '%9999999999999d' % 1 %}", "could make"),
        ("{% set s = '%*d' % (9999999999999, 1) %}", "could make"),
        ("{% set s = '%9999999999999d' | format(1) %}", "could make"),
        ("{% set s = '{:9999999999999}'.format(1) %}", "could make"),
        ("{% set s = 'a' * 999999 %}{% set s = s.replace('a', s) %}", "could make"),
        ("{% set s = 'a' * 999999 %}{% set s = s | join(s) %}", "could make"),
        pytest.param("{% if 1 %}{% endif %}" * 10_000, "200,000", id="long"),
        (growing("a.s ~ a.s"), "1,000,000"),
        (growing("a.s + a.s"), "1,000,000"),
        ("{% set _limits = namespace(check=cycler) %}{% set s = 'x'.ljust(2000000) %}", "1,000,"),
        ("{% set s = 'x' * 99999 %}{% for a in s %}{% for b in s %}{% endfor %}{% endfor %}", " s"),
        ("{% macro m(n) %}{{ n and m(n - 1) ~ m(n - 1) }}{% endmacro %}{{ m(60) }}", "runs for"),
    ],
)
def test_a_runaway_template_is_stopped(vault, monkeypatch, template, limit):
    monkeypatch.setattr(sandbox, "MAX_SECONDS", 0.2)
    vault.write("templates/daily.md", template)
    with pytest.raises(SettingsError, match=rf"templates/daily\.md failed: .*{limit}"):
        vault.librarian.today()


def test_waiting_for_another_writer_ends(vault, monkeypatch):
    monkeypatch.setattr(writer, "LOCK_SECONDS", 0)
    with writer.locked(Vault.open(vault.root)), pytest.raises(StorageError, match="Another write"):
        vault.librarian.remember("Later")


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("Board.canvas", {"nodes": [{"file": "\ud83d"}, {"text": "[[\ud83d]]"}]}),
        (".obsidian/community-plugins.json", 1),
        (".obsidian/app.json", {"userIgnoreFilters": True}),
        (".obsidian/app.json", {"userIgnoreFilters": ["/a{99999999999}/"]}),
    ],
)
def test_odd_json_stops_nothing(vault, path, content):
    vault.write(path, json.dumps(content))
    vault.librarian.remember("Still here")
    assert "Still here" in vault.context()


def test_a_file_from_before_1970_is_read(vault):
    vault.write("Old.md", "Fossil")
    os.utime(vault.root / "Old.md", (-(10**9), -(10**9)))
    assert "Old.md" in str(vault.librarian.search("fossil"))
