"""A Markdown report on the vault's shape, to read in Obsidian."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Any

import networkx

from ..index.queries import File, Index
from ..markdown.links import unlink
from ..markdown.resolver import stem
from ..markdown.text import plural
from ..periods.dates import leading_date
from .analytics import analytics
from .graph import mermaid

_HUBS = 10
_CLUSTERS = 8
_WEEKS = 12
_DRAWN_NOTES = 25
_DRAWN_LINKS = 50
_BAR = 20


def report(index: Index) -> str:
    view = analytics(index)
    # The index, templates and summaries link by rote, and would pass for hubs.
    files = {file.path: file for file in index.files("note", "project", "daily")}
    paths = {name: path.as_posix() for name, path in view.md_file_index.items()}
    graph = networkx.DiGraph()
    graph.add_nodes_from(files)
    graph.add_edges_from(
        (paths[a], paths[b])
        for a, b in view.graph.edges()
        if a != b and paths.get(a) in files and paths.get(b) in files
    )
    topics = networkx.DiGraph(graph)
    topics.remove_nodes_from(path for path, file in files.items() if file.role == "daily")
    sections = {
        "Hubs": list(_hubs(index, graph, topics)),
        "Clusters": list(_clusters(index, topics)),
        "Growth by week": list(_growth(index, list(files.values()))),
        "Core graph": list(_picture(topics)),
    }
    lines = [
        f"# Vault report, {index.vault.periods.today()}",
        "",
        f"{plural(len(files), 'note')}, with {plural(graph.number_of_edges(), 'connection')} "
        f"between them. Without any: {networkx.number_of_isolates(graph):,}.",
    ]
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *(body or ["None yet."])]
    return "\n".join(lines)


def _hubs(index: Index, graph: Any, topics: Any) -> Iterator[str]:
    linked = [path for path in topics if graph.in_degree(path)]
    if linked:
        yield from ("| Note | Linked from | Links to |", "| --- | ---: | ---: |")
    for path in sorted(linked, key=graph.in_degree, reverse=True)[:_HUBS]:
        yield f"| {_link(index, path)} | {graph.in_degree(path)} | {graph.out_degree(path)} |"


def _clusters(index: Index, topics: Any) -> Iterator[str]:
    """Notes that link to each other more than to the rest, named by the best linked."""
    linked = networkx.Graph(list(topics.edges))
    found = networkx.community.louvain_communities(linked, seed=0) if linked else []
    for cluster in sorted(found, key=lambda one: (-len(one), min(one)))[:_CLUSTERS]:
        best = sorted(cluster, key=lambda path: (-linked.degree(path), path))[:4]
        links = ", ".join(_link(index, path) for path in best)
        yield f"- {plural(len(cluster), 'note')} around {links}"


def _growth(index: Index, files: list[File]) -> Iterator[str]:
    """The latest weeks in which notes were added."""
    periods = index.vault.periods
    today = periods.today()
    properties = index.properties(file.path for file in files)
    days = (
        day for file in files if (day := _created(file, properties[file.path])) and day.year > 1000
    )
    added = Counter(periods.week(day) for day in days if day <= today)
    weeks = sorted(added)[-_WEEKS:]
    if weeks:
        yield from ("| Week | New notes | Total | |", "| --- | ---: | ---: | --- |")
    for week in weeks:
        total = sum(count for other, count in added.items() if other <= week)
        bar = "█" * max(1, _BAR * added[week] // max(added[one] for one in weeks))
        yield f"| {week.label} | {added[week]:,} | {total:,} | {bar} |"


def _picture(topics: Any) -> Iterator[str]:
    if linked := [path for path in topics if topics.degree(path)]:
        yield from ("```mermaid", mermaid(linked, topics.edges, _DRAWN_NOTES, _DRAWN_LINKS), "```")


def _created(file: File, values: dict[str, Any]) -> date | None:
    properties = {key.lower(): value for key, value in values.items()}
    known = (file.day, properties.get("created"), properties.get("date created"), file.date)
    dates = (leading_date(unlink(one)) for one in known if isinstance(one, str))
    return next((found[0] for found in dates if found), None)


def _link(index: Index, path: str) -> str:
    """A link, or else plain text where the name would break out of one."""
    if re.search(r"[\[\]|#^<`$\x00-\x1f]|%%", path):
        return re.sub(r"[^\w ]", lambda mark: f"&#{ord(mark[0])};", stem(path))
    if index.vault.settings.markdown_links:
        return index.names.link(path, stem(path))
    return f"[[{index.names.resolver.link_text(path)}]]"
