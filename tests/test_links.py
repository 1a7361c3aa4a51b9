"""Links resolve as in Obsidian, through `graph`, `links` and `read`."""

import json

import pytest

from vault_librarian import NotFoundError


@pytest.mark.parametrize(
    ("files", "source", "link", "target"),
    [
        (["Log.md"], "s.md", "[[LOG]]", "Log.md"),
        (["Log.md"], "s.md", "[[Log.MD]]", "Log.md"),
        (["Note.md", "a/Note.md"], "a/s.md", "[[Note]]", "Note.md"),
        (["b/Note.md", "zzzz/Note.md"], "zzzz/s.md", "[[Note]]", "zzzz/Note.md"),
        (["b/Note.md", "zzzz/Note.md"], "zzzz/deep/s.md", "[[Note]]", "b/Note.md"),
        (["a/b/Note.md", "zzzz/Note.md"], "s.md", "[[Note]]", "a/b/Note.md"),
        (["a/b/Note.md"], "s.md", "[[b/Note#Missing]]", "a/b/Note.md"),
        (["a/Note.md"], "s.md", "[[/Note]]", None),
        (["a/Note.md", "Note.md"], "a/b/s.md", "[x](../Note.md)", "a/Note.md"),
        (["pic.png"], "s.md", "[[pic]]", None),
        (["pic.png"], "s.md", "![[pic.png]]", "pic.png"),
        (["v1.2.md"], "s.md", "[[v1.2]]", "v1.2.md"),
        (["Cafe\u0301.md"], "s.md", "[[Café]]", "Cafe\u0301.md"),
        ([".hidden/Note.md"], "s.md", "[[Note]]", None),
        ([], "s.md", "[[#Heading]]", "s.md"),
    ],
)
def test_resolution(vault, files, source, link, target):
    for path in files:
        vault.write(path, "")
    vault.write(source, link)
    assert [edge.target for edge in vault.librarian.graph().links] == [target]


def test_graph_as_json_has_each_occurrence(vault):
    vault.write("B.md", "---\naliases: [AI]\n---\n")
    vault.write("A.md", '---\nup: "[[B]]"\n---\n[[B|b]]\n![[B]] [[AI]]\n')
    vault.write("Map.canvas", json.dumps({"nodes": [{"file": "B.md"}, {"text": "see [[A]]"}]}))
    graph = json.loads(vault.run("graph", "--format", "json"))
    assert graph["notes"] == ["A.md", "AGENTS.md", "B.md", "Map.canvas"]
    assert graph["links"][:4] == [
        {"source": "A.md", "target": "B.md", "raw": "[[B]]", "line": 2, "kind": "property"},
        {"source": "A.md", "target": "B.md", "raw": "[[B|b]]", "line": 4, "kind": "link"},
        {"source": "A.md", "target": "B.md", "raw": "![[B]]", "line": 5, "kind": "embed"},
        {"source": "A.md", "target": None, "raw": "[[AI]]", "line": 5, "kind": "link"},
    ]
    assert [link["target"] for link in graph["links"][4:]] == ["B.md", "A.md"]


def test_links_lists_both_directions_and_neighbours(vault):
    vault.write("A.md", "intro\nas told in [[B]]\n")
    vault.write("B.md", "[[C]] [[Nowhere]]")
    vault.write("C.md", "[[D]]")
    vault.write("D.md", "")
    text = vault.run("links", "b", "--depth", "2")
    assert "- C.md\n- [[Nowhere]] (unresolved)" in text
    assert "- A.md:2 as told in [[B]]" in text
    assert "- D.md (2 links away)" in text


def test_excluded_files_leave_the_graph_but_still_resolve(vault):
    vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["old/"]}))
    vault.write("Old/Thing.md", "zebra [[A]]")
    vault.write("A.md", "[[Thing]]")
    assert [(one.source, one.target) for one in vault.librarian.graph().links] == [
        ("A.md", "Old/Thing.md")
    ]
    assert vault.librarian.search("zebra").results == []


def test_read_takes_a_name_section_block_or_alias(vault):
    vault.write(
        "k/Db.md",
        "---\naliases: [Store]\n---\n# Db\n## Pool: size\ntwenty ^n1\n### Deep\nx\n## Other\ny\n",
    )
    read = vault.librarian.read_note
    assert read("[[db#pool size|label]]").text == "## Pool: size\ntwenty ^n1\n### Deep\nx"
    assert read("Store", section="^N1").text == "twenty ^n1"
    assert vault.run("read", "k/Db.md").startswith(f"k/Db.md (revision {read('Db').revision})")
    with pytest.raises(NotFoundError, match="The note has: Db, Pool: size"):
        read("Db", section="Nope")
    with pytest.raises(NotFoundError, match=r"Did you mean k/Db\.md"):
        read("Dbs")
