"""Notes are read as Obsidian reads them."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_librarian.markdown.note import Note
from vault_librarian.markdown.properties import read_properties, write_value
from vault_librarian.markdown.properties.full import read_yaml
from vault_librarian.markdown.properties.simple import read_simple
from vault_librarian.markdown.text import Splice, normalise, splice
from vault_librarian.model.parsing.parser import read_entries

FRAGMENTS = [
    *("\n", "\n\n", " ", "  ", "\t", "- ", "* ", "1. ", "> ", "# ", "## ", "[ ] ", "[x] ", "word"),
    *("[[", "]]", "[", "](", ")", "|", "\\", "`", "```", "~~~", "%%", "$", "$$", "<!--", "-->"),
    *(
        "---\n",
        "a: ",
        "#tag",
        "^id",
        "!",
        "é",
        "日本",
        "😀",
        "<div>",
        "|---|",
        "===",
        "2026-03-15: ",
    ),
]
markdown = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[Note]] ![[Pic.png]] [x](Other.md) [x](Bare)", ["Note", "Pic.png", "Other.md", "Bare"]),
        ("[[ A |b|c]]", ["A"]),
        ("| h |\n|---|\n| [[A\\|b]] |", ["A"]),
        ("| h | i |\n|---|---|\n| [[A|b]] |", []),
        ("[[Sq]uare]]", ["Sq]uare"]),
        ("[[a [[b]] c]]", ["b"]),
        ("[[]] [x]() [[a\nb]] [x][ref]", []),
        ("[[#H]] [x](#H)", ["#H", "#H"]),
        ("[x](My%20Note.md) [x](<My Note.md>)", ["My Note.md", "My Note.md"]),
        ("[x](https://example.com) [x](./a:b.md) [[https://x.com]]", ["./a:b.md", "https://x.com"]),
        ("[![alt](pic.png)](Note.md)", ["Note.md", "pic.png"]),
        ("`[[a]]` <!-- [[b]] --> $[[c]]$\n\n```\n[[d]]\n```\n\n    [[e]]", []),
        ("%% [[a]] %%\n\n%%\n[[b]]\n%%\n\n[[c]]", ["a", "c"]),
        ("```\n%%\n```\n[[a]]", ["a"]),
        (
            '---\nup: "[[A]]"\nl: ["[[B]]", "see [[C]]"]\nm: "[x](D.md)"\nn: [[E]]\n---\n',
            ["A", "B", "D.md"],
        ),
        ("日本語 😀 `x` [[ノート]]", ["ノート"]),
    ],
)
def test_links(text, targets):
    assert [link.target for link in Note(text).links] == targets


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#a/b #1a #日本語 #😀", ["a/b", "1a", "日本語", "😀"]),
        ("#1984 a#b `#code` [[N#head]] [[N| #x]] https://x.com/#y\n# Heading", []),
        ("#tag, #end.", ["tag", "end"]),
        ("---\ntags: a, b\n---", []),
        ("---\nTags: a\n---", ["a"]),
        ('---\ntags: ["#a", b]\ntag: c\n---', ["a", "b"]),
    ],
)
def test_tags(text, tags):
    note = Note(text)
    assert [*note.property_tags, *(tag.name for tag in note.body_tags)] == tags


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *((text, text) for text in ("no", "on", "12:30", "2026-01-05", "2026-02-30", "1_000", "=")),
        *(("010", 10), ("1e3", 1000), ("0o10", 8), ("true", True), ("", None), ('"1"', "1")),
    ],
)
def test_properties_are_yaml_1_2(typed, value):
    assert read_properties(f"---\nkey: {typed}\n---\n").values == {"key": value}


@pytest.mark.parametrize(
    ("yaml", "cause"),
    [
        ("a: 1\na: 2", "line 3: broken properties (a key is set twice)"),
        ("a: [", "broken properties"),
        ("- a", "not `key: value`"),
        ("a: " + "[" * 99 + "]" * 99, "nested more than"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "aliases",
        ),
    ],
)
def test_broken_properties_say_why_and_the_body_is_still_read(yaml, cause):
    note = Note(f"---\n{yaml}\n---\n[[Body]]")
    assert note.properties.values == {}
    assert cause in note.properties.problem
    assert [link.target for link in note.links] == ["Body"]


def test_an_entry_takes_its_kind_from_its_box_heading_or_lead():
    text = """# Monday
## KEY DECISIONS:
* Use Postgres
  * Why: joins
- ~~Use SQLite~~
### Details
1. Pool at 20
## 💡 TIL
A paragraph
over two lines
## Other
- [/] Halfway
- [-] Dropped
- 2026-03-15: Decided to ship
-
- Chatter %% aside %%
"""
    assert [
        (one.kind, one.status, one.date or "None", one.text) for one in read_entries(Note(text))
    ] == [
        ("decision", "", "None", "* Use Postgres\n  * Why: joins"),
        ("decision", "superseded", "None", "- ~~Use SQLite~~"),
        ("decision", "", "None", "1. Pool at 20"),
        ("discovery", "", "None", "A paragraph\nover two lines"),
        ("task", "open", "None", "- [/] Halfway"),
        ("task", "cancelled", "None", "- [-] Dropped"),
        ("decision", "", "2026-03-15", "- 2026-03-15: Decided to ship"),
        ("note", "", "None", "- Chatter"),
    ]


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-15",
        "2026/3/15",
        "**15 March 2026**",
        "Mar 15th, 2026",
        "[[2026-03-15]]",
        "15.03.2026",
    ],
)
def test_leading_dates_in_any_clear_spelling(typed):
    (entry,) = read_entries(Note(f"- {typed}: Decided to ship"))
    assert (entry.kind, entry.date) == ("decision", "2026-03-15")


@given(markdown)
def test_spans_point_into_the_text(text):
    note = Note(text)
    assert len(note.prose) == len(text)
    assert all(text[link.start : link.end] == link.raw for link in note.links if link.start)
    assert all(text[box.mark_at] == box.mark for box in note.checkboxes)
    entries = list(read_entries(note))
    assert all(one.last_line < other.line for one, other in pairwise(entries))


@given(markdown, st.sampled_from(["", "\ufeff"]), st.sampled_from(["\r\n", "\r"]))
def test_line_ends_and_a_bom_change_nothing(text, mark, newline):
    clean, saved = Note(text), Note(mark + text.replace("\n", newline))
    assert (saved.links, list(read_entries(saved))) == (clean.links, list(read_entries(clean)))


@given(st.text("ab\n", max_size=20), st.sampled_from(["", "\ufeff"]), st.data())
def test_a_splice_changes_only_its_span(text, mark, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    before, after = (part.replace("\n", "\r\n") for part in (text[:start], text[end:]))
    saved = mark + text.replace("\n", "\r\n")
    assert splice(saved, [Splice(start, end, "X")]) == f"{mark}{before}X{after}"
    assert normalise(saved) == text


@given(
    st.recursive(
        st.booleans() | st.integers(-999, 999) | st.text(max_size=12), st.lists, max_leaves=4
    )
)
def test_a_written_value_reads_back(value):
    assert read_properties(f"---\nkey: {write_value(value)}\n---\n").values == {"key": value}


YAML_LEADS = ["a:", "b: ", "c d:  ", "1: ", "日: ", "a : ", "- ", "  - ", " -", "-", "  ", ""]
YAML_PIECES = [
    *"-?:,[]{}#&*!|>'\"%@`\\~. \t\xa0\x85\u2028\ufeff😀",
    *("a", "b c", "1", "0x1f", "true", "null", ": ", " #", ", ", "[a, 1]", '"q"', "'q'", "---"),
]
yaml_lines = st.tuples(
    st.sampled_from(YAML_LEADS), st.lists(st.sampled_from(YAML_PIECES), max_size=4)
)


@settings(max_examples=500, derandomize=True)
@given(st.lists(yaml_lines, max_size=4))
def test_simple_properties_are_read_as_libyaml_reads_them(lines):
    source = "".join(f"{lead}{''.join(pieces)}\n" for lead, pieces in lines)
    values = read_simple(source)
    assert values is None or repr((values, None)) == repr(read_yaml(source))
