"""The link graph: who links to whom, as Obsidian resolves it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..index.queries import Index, Link
from ..markdown.links import LinkKind, target_of
from ..markdown.resolver import name_of
from ..markdown.text import abridged, normalise, shorten
from ..model.secrets import without_secrets
from ..patterns import regex
from ..vault.files import has_text

MAX_DEPTH = 5
_SHOWN = 60

_ATTACHMENT = regex(
    r"\.(?:avif|base|bmp|gif|jpe?g|png|svg|webp|flac|m4a|mp[34]|og[gv]|wav|webm|3gp|mkv|mov|pdf)$",
    re.IGNORECASE,
)


class Edge(NamedTuple):
    """One occurrence of a link."""

    source: str
    target: str | None  # None if it leads nowhere, or to a private note
    raw: str
    line: int
    kind: LinkKind


@dataclass(frozen=True)
class Backlink:
    source: str
    line: int
    text: str


@dataclass(frozen=True)
class Links:
    note: str
    outgoing: list[Edge]
    backlinks: list[Backlink]
    neighbours: dict[str, int]  # how many links away, from 2 up
    similar: list[str]

    def __str__(self) -> str:
        outgoing = Counter(edge.target or f"{edge.raw} (unresolved)" for edge in self.outgoing)
        lists = {
            "Links to": [name + (f" ×{n}" if n > 1 else "") for name, n in outgoing.items()],
            "Linked from": [f"{one.source}:{one.line} {one.text}" for one in self.backlinks],
            "Further out": [
                f"{path} ({hops} links away)" for path, hops in self.neighbours.items()
            ],
            "Similar, but not linked": self.similar,
        }
        lines = [f"# {self.note}"]
        for title, items in lists.items():
            if items:
                lines += [f"## {title} ({len(items)})", *(f"- {item}" for item in items[:_SHOWN])]
            if len(items) > _SHOWN:
                lines.append(f"- and {len(items) - _SHOWN} more: `librarian links --format json`")
        return "\n".join(lines if lines[1:] else [*lines, "No links, in or out."])


def edges(links: Iterable[Link], resolve: Callable[[str, str], str | None]) -> list[Edge]:
    """The links, resolved. A generated one whose source is not visible is no link at all."""
    return [
        Edge(source, path, raw, line, kind)
        for source, line, target, raw, kind, is_generated in links
        if (path := resolve(target, source)) or not is_generated
    ]


def typed_target(edge: Edge) -> str:
    """The file that a link names, as it was typed. A canvas's card has the bare path."""
    return (target_of(edge.raw.removeprefix("!")) or edge.raw).partition("#")[0].strip()


def is_attachment(target: str) -> bool:
    """Whether a link that resolves to nothing names one of Obsidian's other file types."""
    return bool(_ATTACHMENT.search(target))


def outgoing(index: Index, paths: Iterable[str]) -> list[Edge]:
    return edges(index.links(sources=paths), index.names.resolve)


def incoming(index: Index, paths: set[str], *, generated: bool = True) -> list[Edge]:
    """The links to these notes from others, with or without those in generated regions."""
    named = index.links(names=map(name_of, paths))
    found = edges((x for x in named if generated or not x.is_generated), index.names.resolve)
    return [edge for edge in found if edge.target in paths and edge.source != edge.target]


def still_linking(index: Index, gone: set[str]) -> list[str]:
    """A line that names the other notes that link to some deleted ones, if there are any."""
    left = sorted({edge.source for edge in incoming(index, gone, generated=False)} - gone)
    return [f"These notes still link to it: {abridged(left, 10)}."] if left else []


def links_of(index: Index, path: str, depth: int, similar: Iterable[str]) -> Links:
    """A note's links both ways, the notes up to `depth` links away, and unlinked `similar` ones."""
    if not 1 <= depth <= MAX_DEPTH:
        raise InputError(f"depth must be from 1 to {MAX_DEPTH}.")
    hops, frontier = {path: 0}, {path}
    for distance in range(1, depth + 1):
        found = {edge.target for edge in outgoing(index, frontier) if edge.target}
        found |= {edge.source for edge in incoming(index, frontier)}
        frontier = {one for one in found - hops.keys() if has_text(one)}
        hops |= dict.fromkeys(sorted(frontier), distance)

    further = {one: distance for one, distance in hops.items() if distance > 1}
    unlinked = [one for one in similar if hops.get(one, 2) > 1]
    return Links(path, outgoing(index, [path]), _backlinks(index, path), further, unlinked[:5])


def _backlinks(index: Index, path: str) -> list[Backlink]:
    """Each line that links to a note. A copy is not quoted, since it may be stale."""
    typed = {(edge.source, edge.line) for edge in incoming(index, {path}, generated=False)}
    texts = {source: without_secrets(index.vault.read(source)) for source in dict(typed)}
    lines = {source: normalise(text).split("\n") for source, text in texts.items()}
    return [
        Backlink(source, line, shorten("".join(lines[source][line - 1 : line]), 160))
        if (source, line) in typed
        else Backlink(source, line, "(generated)")
        for source, line in dict.fromkeys((one.source, one.line) for one in incoming(index, {path}))
    ]
