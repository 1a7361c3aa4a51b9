"""The `obsidiantools` view, the report, and the graph's exports."""

import json
import re
import sys
from collections import Counter

import networkx
import pytest
from obsidiantools.api import Vault

ODD_NAME = 'a"] --> x["<b>&amp; `c` %%'


@pytest.fixture
def garden(vault):
    notes = {
        "Hub.md": "---\nup: '[[Tides]]'\ntags: [sea]\n---\n#map ![[chart.png]] ![[lost.png]]",
        "Tides.md": "[[hub]] [[Hub#Top|again]] [[Unwritten]] [site](https://example.com/t)",
        "a/Plan.md": "![[Hub]] [[Salary]] `[[Tides]]` [[unwritten]]",
        "b/Plan.md": "---\ncreated: 2026-12-22\n---\n[x](../Hub.md)",
        "Alone.md": "---\ncreated: 2026-12-23\nupdated: 2027-01-05\n---\nText",
        "Board.canvas": json.dumps({"nodes": [{"type": "file", "file": "Tides.md"}]}),
        "chart.png": b"\x89PNG",
        "latin.md": b"caf\xe9",
        "private/Salary.md": "Hidden words [[Hub]] #hidden",
        "private/hidden.png": b"\x89PNG",
        "Hidden diary.md": "---\nprivate: true\n---\nHidden words [[Hub]]",
    }
    for path, text in notes.items():
        vault.write(path, text)
    return vault


def test_the_view_agrees_with_the_graph(garden):
    view = garden.librarian.analytics()
    graph = json.loads(garden.run("graph", "--format", "json"))
    table = view.get_note_metadata()

    assert isinstance(view, Vault)
    backlinks = Counter(link["target"] for link in graph["links"])
    assert {
        row.rel_filepath.as_posix(): row.n_backlinks
        for row in table[table.note_exists].itertuples()
    } == {path: backlinks[path] for path in graph["notes"] if path.endswith(".md")}
    assert table.n_backlinks[~table.note_exists].to_dict() == {"Unwritten": 2, "Salary": 1}
    assert view.get_backlink_counts("Hub") == {"Tides": 2, "a/Plan": 1, "b/Plan": 1}
    assert view.get_wikilinks("Tides") == ["Hub", "Hub", "Unwritten"]
    assert view.get_md_links("Tides") == ["https://example.com/t"]
    assert view.get_tags("Hub") == ["sea", "map"]
    assert view.get_front_matter("b/Plan") == {"created": "2026-12-22"}
    assert view.isolated_notes == ["AGENTS", "Alone", "latin"]
    assert view.get_media_file_metadata().file_exists.to_dict() == {
        "chart.png": True,
        "lost.png": False,
    }


def test_a_notebooks_connect_and_gather_find_nothing_private(garden):
    garden.write("daily/2026-12-29.md", "## Decisions\n- Hidden words\n")
    garden.librarian.summarize_week("2026-W53")
    garden.write("daily/2026-12-29.md", "---\nprivate: true\n---\n")

    view = garden.librarian.analytics().connect().gather()
    assert view.get_readable_text("Alone").strip() == "Text"
    assert "hidden" not in repr([vars(view), view.graph.nodes]).lower()


def test_the_report_has_hubs_clusters_growth_and_a_picture(garden):
    before = garden.snapshot()
    report = garden.run("report")
    assert "| ---: |\n| [[Hub]] | 3 | 1 |" in report
    assert re.search(r"- \d notes around \[\[Hub\]\]", report)
    assert "| 2026-W52 | 2 |" in report
    assert '```mermaid\nflowchart LR\n  n0["Hub"]' in report
    assert not re.search("(?i)hidden|salary", report)
    assert garden.snapshot() == before


def test_an_empty_vault_has_a_report_and_a_view(vault):
    assert vault.librarian.report().count("None yet.") == 4
    assert list(vault.librarian.analytics().get_note_metadata().index) == ["AGENTS"]


def test_graphml_holds_every_resolved_link(garden):
    graph = networkx.parse_graphml(garden.run("graph", "--format", "graphml"))
    links = garden.librarian.graph().links
    assert Counter(graph.edges()) == Counter(
        (one.source, one.target) for one in links if one.target
    )
    assert graph.nodes["a/Plan.md"]["label"] == "Plan"
    assert graph.edges["a/Plan.md", "Hub.md", next(iter(graph["a/Plan.md"]["Hub.md"]))] == {
        "kind": "embed",
        "line": 1,
    }


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot hold these names")
def test_names_stay_text(vault):
    vault.write("end.md", "Text")
    for name in (ODD_NAME, "bell\a"):
        vault.write(f"{name}.md", "[[end]]")

    graph = networkx.parse_graphml(vault.librarian.graph().graphml())
    assert {ODD_NAME, "bell\\x07"} < {label for _, label in graph.nodes("label")}

    _, *lines = vault.run("graph", "--format", "mermaid").splitlines()
    assert all(re.fullmatch(r'  n\d(\["([\w ]|#\d+;)+"\]| --> n\d)', line) for line in lines)
    assert ODD_NAME in re.sub(r"#(\d+);", lambda code: chr(int(code[1])), "".join(lines))
    assert "<b>" not in vault.librarian.report()


def test_a_large_graph_is_drawn_within_mermaids_limits(vault):
    for n in range(150):
        vault.write(f"{n}.md", " ".join(f"[[{other}]]" for other in range(n % 20)))
    picture = vault.librarian.graph().mermaid()
    assert "%% The core: 100 of 151 notes, 400 of" in picture
    assert picture.count("-->") == 400
