"""The whole link graph, also in other tools' formats. A note's name is only ever text in them."""

from collections import Counter
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from heapq import nsmallest
from itertools import chain

from ..index.queries import Index
from ..markdown.resolver import stem
from ..markdown.text import plural
from ..notes.links import Edge, edges
from ..patterns import regex
from ..vault.files import has_text
from .garbage import collector_paused

# By default Mermaid refuses more than 500 edges or 50,000 characters.
MAX_DRAWN_NOTES = 100
MAX_DRAWN_LINKS = 400
_LABEL_LENGTH = 48

_NOT_XML = regex("[\x00-\x1f\x85\u2028\u2029\ufffe\uffff]")


@dataclass(frozen=True)
class Graph:
    notes: list[str]
    links: list[Edge]

    def __str__(self) -> str:
        lines = [f"{plural(len(self.notes), 'note')}, {plural(len(self.links), 'link')}."]
        for edge in self.links:
            lines.append(
                f"{edge.source}:{edge.line} -> {edge.target or f'{edge.raw} (unresolved)'}"
            )
        return "\n".join(lines)

    def graphml(self) -> str:
        return graphml(self.notes, self.links)

    def mermaid(self) -> str:
        return mermaid(self.notes, ((edge.source, edge.target) for edge in self.links))


@collector_paused()
def whole_graph(index: Index) -> Graph:
    roles = index.roles()
    notes = sorted(path for path, role in roles.items() if role != "ignored" and has_text(path))
    return Graph(notes, all_edges(index, roles))


def all_edges(index: Index, shown: Container[str]) -> list[Edge]:
    """Every link, resolved. `shown` has the path of each file that a reply may name."""
    opened = index.names.of_all_files().resolve

    def resolve(target: str, source: str) -> str | None:
        return path if (path := opened(target, source)) in shown else None

    return edges(index.links(), resolve)


def graphml(notes: Iterable[str], links: Iterable[Edge]) -> str:
    """Each note and linked attachment by its path, and an edge for each resolved link."""
    import networkx

    def text(path: str) -> str:
        return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], path)

    resolved = [(link, link.target) for link in links if link.target]
    graph = networkx.MultiDiGraph()
    for path in [*notes, *(target for _, target in resolved)]:
        graph.add_node(text(path), label=text(stem(path)))
    for number, (link, target) in enumerate(resolved):
        graph.add_edge(text(link.source), text(target), number, kind=link.kind, line=link.line)
    return "\n".join(networkx.generate_graphml(graph, named_key_ids=True))


def mermaid(
    notes: Collection[str],
    links: Iterable[tuple[str, str | None]],
    most_notes: int = MAX_DRAWN_NOTES,
    most_links: int = MAX_DRAWN_LINKS,
) -> str:
    """A flowchart of the notes or, if they are too many, of the best linked."""
    known = set(notes)
    pairs = {(a, b) for a, b in links if b and a != b and a in known and b in known}
    degree = Counter(chain.from_iterable(pairs))
    core = nsmallest(most_notes, notes, key=lambda path: (-degree[path], path))
    ids = {path: number for number, path in enumerate(core)}
    drawn = sorted(((ids[a], ids[b]) for a, b in pairs if a in ids and b in ids), key=_outermost)
    del drawn[most_links:]

    lines = ["flowchart LR"]
    if len(core) < len(notes) or len(drawn) < len(pairs):
        lines.append(
            f"  %% The core: {len(core)} of {len(notes):,} notes, "
            f"{len(drawn)} of {len(pairs):,} links."
        )
    lines += [f'  n{number}["{_label(path)}"]' for path, number in ids.items()]
    return "\n".join([*lines, *(f"  n{a} --> n{b}" for a, b in drawn)])


def _outermost(pair: tuple[int, int]) -> tuple[int, ...]:
    return max(pair), *pair


def _label(path: str) -> str:
    """A note's name with all marks as entity codes, since Mermaid reads markup in a label."""
    name = stem(path)
    name = name if len(name) <= _LABEL_LENGTH else f"{name[:_LABEL_LENGTH]}…"
    return "".join(one if one.isalnum() or one == " " else f"#{ord(one)};" for one in name)
