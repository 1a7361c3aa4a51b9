"""The shortcuts that large vaults need give the results of the long way round."""

import random
import sys

import networkx
import pytest

from vault_librarian.reports.clusters import clusters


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
