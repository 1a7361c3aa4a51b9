"""An `obsidiantools` vault that is filled from our index, and never by its own `connect()`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import networkx
from obsidiantools.api import Vault

from ..generated.views import read_note
from ..index.queries import File, Index
from ..markdown.links import LINK
from ..markdown.resolver import Resolver
from ..markdown.text import fold
from ..notes.links import Edge, is_attachment, typed_target
from ..vault.files import has_text, is_note
from .garbage import collector_paused
from .graph import all_edges


class Analytics(Vault):  # type: ignore[misc]
    def __init__(self, root: Path, stand_ins: dict[str, str]) -> None:
        super().__init__(root)
        self._stand_ins = stand_ins

    def gather(self, *, tags: list[str] | None = None) -> Self:
        """Read the notes' texts, but keep `obsidiantools` from the files that have a stand-in."""
        notes: dict[str, Path] = self.md_file_index
        self.md_file_index: dict[str, Path] = {
            name: path for name, path in notes.items() if name not in self._stand_ins
        }
        try:
            super().gather(tags=tags)
        finally:
            self.md_file_index = notes
        self.source_text_index.update(self._stand_ins)
        self.readable_text_index.update(self._stand_ins)
        return self


@collector_paused()
def analytics(index: Index) -> Any:
    """The filled vault. As in `obsidiantools`, a file goes by its name unless names clash."""
    files = index.files()
    paths = [file.path for file in files if file.role != "ignored"]
    resolver = Resolver.over(paths)
    names = {path: resolver.link_text(path) for path in paths}
    notes = {path: names[path] for path in paths if is_note(path)}

    stand_ins = {names[path]: text for path, text in _stand_ins(index, files)}
    view = Analytics(index.vault.root, stand_ins)
    view.md_file_index = {name: Path(path) for path, name in notes.items()}
    view.media_file_index = {names[path]: Path(path) for path in paths if not has_text(path)}
    view.canvas_file_index = {
        names[path]: Path(path) for path in paths if has_text(path) and not is_note(path)
    }
    _connect(view, all_edges(index, {file.path for file in files}), names)

    tags = _by_note(notes, index.tags())
    addresses = _by_note(notes, _addresses(index))
    view.tags_index = tags
    view.md_links_index, view.unique_md_links_index = addresses, _unique(addresses)
    view.front_matter_index = {notes[path]: own for path, own in index.properties(notes).items()}
    view.math_index = {name: [] for name in notes.values()}
    view.attachments, view.is_connected = False, True
    return view


def _connect(view: Analytics, links: list[Edge], names: dict[str, str]) -> None:
    """Fill in the graph. Every link between notes is an edge, embeds and properties too."""
    taken, missing = set(names.values()), dict[str, str]()
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from([*view.md_file_index, *view.canvas_file_index])
    linked, embedded, attached = defaultdict(list), defaultdict(list), set()
    for link in links:
        if link.target:
            name = names.get(link.target, link.target)
        else:
            name = typed_target(link).removesuffix(".md")
            name = missing.setdefault(fold(name), f"{name} (unresolved)" if name in taken else name)
        source = names[link.source]
        if link.kind == "embed":
            embedded[source].append(name)
        if not has_text(link.target) if link.target else is_attachment(name):
            attached.add(name)
        else:
            linked[source].append(name)
            graph.add_edge(source, name)

    view.graph = graph
    view.wikilinks_index = {name: linked[name] for name in view.md_file_index}
    view.unique_wikilinks_index = _unique(view.wikilinks_index)
    view.embedded_files_index = {name: embedded[name] for name in view.md_file_index}
    view.backlinks_index = {name: [source for source, _ in graph.in_edges(name)] for name in graph}
    view.nonexistent_notes = [name for name in graph if name not in taken]
    view.nonexistent_media_files = sorted(attached - taken)
    view.isolated_notes = [name for name in view.md_file_index if not graph.degree(name)]
    view.isolated_canvas_files = [name for name in view.canvas_file_index if not graph.degree(name)]
    view.isolated_media_files = [name for name in view.media_file_index if name not in attached]


def _stand_ins(index: Index, files: list[File]) -> Iterator[tuple[str, str]]:
    """The text to use in place of each note that cannot be read, or has regions or a secret."""
    for file in files:
        differs = file.has_regions or file.secret_line
        if file.role != "ignored" and (file.state == "unreadable" or differs):
            yield file.path, read_note(index, file.path) if differs else ""


def _addresses(index: Index) -> Iterator[tuple[str, str]]:
    """The web addresses of Markdown links, which is what `obsidiantools` calls md links."""
    for entry in index.entries_holding("](http"):
        urls = (link["url"] or "" for link in LINK.finditer(entry.text))
        yield from ((entry.path, url) for url in urls if url.startswith("http"))


def _by_note(notes: dict[str, str], pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {name: [] for name in notes.values()}
    for path, value in pairs:
        if path in notes:
            lists[notes[path]].append(value)
    return lists


def _unique(lists: dict[str, list[str]]) -> dict[str, list[str]]:
    return {name: list(dict.fromkeys(values)) for name, values in lists.items()}
