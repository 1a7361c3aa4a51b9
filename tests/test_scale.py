"""The shortcuts that large vaults need give the results of the long way round."""

import random
import re
import sys
from itertools import combinations

import networkx
import pytest

from vault_librarian.index import background
from vault_librarian.index.queries import Index
from vault_librarian.reports.clusters import clusters
from vault_librarian.review.inverted import InvertedIndex
from vault_librarian.review.overlaps import overlapping


@pytest.mark.parametrize("seed", range(20))
def test_clusters_are_as_good_as_networkxs(seed):
    graph = networkx.relaxed_caveman_graph(8, 6, 0.2, seed=seed)
    graph = networkx.Graph((str(a), str(b)) for a, b in graph.edges if a != b)
    theirs = networkx.community.louvain_communities(graph, seed=0)
    ours = clusters(graph.edges)
    assert networkx.community.modularity(graph, ours) > (
        networkx.community.modularity(graph, theirs) - 0.03
    )


@pytest.mark.parametrize("size", range(3, 40))
def test_clustering_ends_where_every_move_is_a_tie(size):
    ring = [(str(n), str((n + 1) % size)) for n in range(size)]
    random.Random(size).shuffle(ring)
    assert sorted(int(one) for group in clusters(ring) for one in group) == list(range(size))


def test_findings_that_are_not_listed_have_their_calls_too(vault):
    for n in range(25):
        vault.write(f"notes/Tide gauge {n}.md", "#sea")
        vault.write(f"notes/{n}.md", f"See [[Tide-gauge {n}]].")
    review = vault.librarian.review()
    assert "Less pressing: broken link (5)." in str(review)
    assert [len(one.mends) for one in review.more] == [1] * 5
    assert len({one.note for one in review.findings + review.more}) == 25


@pytest.mark.skipif(sys.platform == "win32", reason="Symbolic links need a privilege")
def test_review_offers_no_edit_through_a_symbolic_link(vault):
    vault.write("notes/Tide gauges.md", "#sea")
    vault.write("notes/Datum.md", "See [[Tide guages]].")
    (vault.root / "notes/Same.md").symlink_to("Datum.md")
    calls = {one.note: len(one.mends) for one in vault.librarian.review().findings}
    assert calls == {"notes/Datum.md": 1, "notes/Same.md": 0}


@pytest.mark.parametrize("seed", range(15))
def test_overlaps_are_those_that_comparing_every_pair_finds(seed):
    chance = random.Random(seed)
    pool = ["".join(chance.choices("abc déf 潮汐", k=chance.randrange(40))) for _ in range(200)]
    texts = {
        f"{n:03}": chance.choice("\n.,。？").join(chance.choices(pool, k=chance.randrange(5)))
        for n in range(chance.choice([0, 1, 30, 450]))
    }
    clauses = {name: set(re.findall(r"[^\n.,。？]{12,}", text)) for name, text in texts.items()}
    rare = {one for one in pool if sum(one in own for own in clauses.values()) <= 6}
    sizes = {name: sum(map(len, own)) for name, own in clauses.items()}
    expected = [
        (-shared, a, b)
        for a, b in combinations(texts, 2)
        if (shared := sum(map(len, clauses[a] & clauses[b] & rare)))
        if 3 * shared >= max(sizes[a], sizes[b])
    ]
    assert overlapping(texts.items()) == [pair[1:] for pair in sorted(expected)]


@pytest.mark.parametrize("seed", range(10))
def test_whatever_has_two_thirds_of_the_terms_is_a_candidate(seed):
    chance = random.Random(seed)
    texts = [frozenset(chance.choices("abcdefghijkl", k=chance.randrange(1, 9))) for _ in range(99)]
    index = InvertedIndex(texts[:60], iter)
    for terms in texts:
        close = {one for one in texts[:60] if 3 * len(one & terms) >= 2 * len(terms)}
        assert close <= set(index.candidates(terms))


def test_search_follows_any_number_of_reversals(vault):
    chain = "".join(f"- Use port {n}x ^d{n}\n  - Superseded by [[#^d{n + 1}]]\n" for n in range(50))
    vault.write("daily/2027-01-04.md", f"## Decisions\n\n{chain}- Use a socket ^d50\n")
    reply = str(vault.librarian.search("3x"))
    assert reply.index("Use a socket") < reply.index("Use port 3x")


def test_reversals_that_go_round_in_a_circle_have_no_successor(vault):
    vault.write(
        "daily/2027-01-04.md",
        "## Decisions\n\n- Use tabs ^a\n  - Superseded by [[#^b]]\n"
        "- Use spaces ^b\n  - Superseded by [[#^a]]\n",
    )
    reply = str(vault.librarian.search("tabs"))
    assert "(superseded) Use tabs" in reply
    assert "spaces" not in reply


def test_a_week_that_is_too_large_to_summarise_holds_up_no_other(vault, monkeypatch):
    monkeypatch.setattr("vault_librarian.rendering.sandbox.MAX_OUTPUT", 1000)
    vault.write(
        "daily/2026-12-21.md",
        "## Decisions\n\n" + "".join(f"- Moor boat {n} at the north pier\n" for n in range(50)),
    )
    vault.write("daily/2026-12-28.md", "## Decisions\n\n- Buy rope\n")
    assert "2026-W52 was skipped. That is too much" in vault.librarian.rotate().message
    assert [file.name for file in vault.root.glob("weekly/*")] == ["2026-W53-summary.md"]


def test_a_second_process_changes_no_reply(vault, monkeypatch):
    text = "The gauge at the harbour mouth, read at every high water, drifts in cold weather. " * 3
    vault.write("notes/Gauge.md", f"{text}[[Datum]]")
    vault.write("notes/Gauge copy.md", text)
    vault.write("private/Salary.md", text)
    librarian = vault.librarian
    replies = [str(librarian.review()), librarian.report(), librarian.load_all()]
    assert "Duplicate" in replies[0]
    monkeypatch.setattr(background, "LARGE", 0)
    assert [str(librarian.review()), librarian.report(), librarian.load_all()] == replies


def test_a_second_process_does_not_answer_from_newer_notes(vault, monkeypatch):
    monkeypatch.setattr(background, "LARGE", 0)

    def job(index):
        vault.write("notes/Later.md", "New")
        vault.run("stats")
        with background.in_background(index, Index.roles) as result:
            return result()

    assert "notes/Later.md" not in vault.librarian.session.read(job)


def test_a_long_list_has_each_note_once_in_either_order(vault):
    for n in range(70):
        vault.write(f"notes/{n:02}.md", f"---\ncreated: 2026-01-{n % 9 + 1:02}\n---\nText")
    newest, oldest = (
        [hit.path for hit in vault.librarian.search(folder="notes", limit=99, sort=sort).results]
        for sort in ("newest", "oldest")
    )
    assert len(set(newest)) == 70
    assert newest == oldest[::-1]
