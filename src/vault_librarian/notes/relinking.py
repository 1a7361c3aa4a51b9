"""Keeps every link opening the note that it did, when notes move."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import filterfalse

from ..errors import RefusedError
from ..index.queries import Index
from ..markdown.links import retarget
from ..markdown.note import Note
from ..markdown.resolver import Resolver, name_of, relative_path
from ..markdown.text import fold, splice
from ..patterns import regex
from ..vault.disk import is_read_only
from ..vault.draft import Draft
from ..vault.files import is_note
from ..vault.places import in_trash, protection

_CANVAS_STRING = regex(r'("(?P<key>file|text)"\s*:\s*)(?P<value>"(?:[^"\\]|\\.)*+")')


@dataclass(frozen=True)
class Relinking:
    """What a set of moves does to links. A link to a note that goes to the trash is left alone."""

    index: Index
    moves: dict[str, str]

    @cached_property
    def _arrivals(self) -> set[str]:
        return {path for path in self.moves.values() if not in_trash(path)}

    @cached_property
    def after(self) -> Resolver:
        arrivals = Resolver.over(self._arrivals)

        def files_named(name: str) -> list[str]:
            staying = [
                one for one in self.index.names.resolver.files_named(name) if one not in self.moves
            ]
            return [*staying, *arrivals.files_named(name)]

        return Resolver(files_named)

    def broken(self) -> Iterator[tuple[str, str]]:
        """The source and old target of each link that needs rewriting."""
        names = [name_of(path) for move in self.moves.items() for path in move]
        links = [*self.index.links(names=names), *self.index.links(sources=self.moves)]
        for source, target in {*((one.source, one.target) for one in links), *self._unindexed()}:
            if self.wanted(target, source):
                yield source, self.index.names.resolver.resolve(target, source) or source

    def apply(self, draft: Draft, keep: Callable[[str], bool] = lambda source: False) -> list[str]:
        """Rewrite the links, in all notes but those to `keep`, and return the notes changed."""
        sources = sorted(filterfalse(keep, {source for source, _ in self.broken()}))
        for source in sources:
            rewrite = self._in_note if is_note(source) else self._in_canvas
            try:
                draft.edit(source, partial(rewrite, source=source))
            except RefusedError as error:
                raise RefusedError(
                    f"Nothing was moved: a link in {source} would break. {error}"
                ) from error
        return sources

    def wanted(self, target: str, source: str) -> str | None:
        """The file that a link has to be pointed at, if it would otherwise lose it."""
        before = self.index.names.resolver.resolve(target, source)
        if before is None:
            return None
        was_exact = self._is_exact_way(target, source, before)
        meant, source = self.moves.get(before, before), self.moves.get(source, source)
        if in_trash(meant) or in_trash(source):
            return None
        if was_exact and not self._is_exact_way(target, source, meant):
            return meant
        found = self.after.candidates(target, source)
        return None if found[:1] == [meant] and not self._is_tied(found[:2], source) else meant

    def _is_exact_way(self, target: str, source: str, path: str) -> bool:
        """Whether a link is relative, in a vault that keeps them so for other programs' sake."""
        if self.index.vault.settings.link_paths != "relative":
            return False
        typed = target.partition("#")[0].strip().removeprefix("./")
        return relative_path(path, source) in (typed, f"{typed}.md")

    def _is_tied(self, best: list[str], source: str) -> bool:
        """Whether a move leaves two files equally good, so that Obsidian might open either."""
        folder = fold(posixpath.dirname(source))
        ranks = [(fold(path).startswith(folder), len(path)) for path in best]
        return len(best) > 1 and ranks[0] == ranks[1] and not self._arrivals.isdisjoint(best)

    def _spelling(self, target: str, source: str, meant: str) -> str:
        """The new target, in the style of the old: by name, by path or relative."""
        if self.index.names.is_private(meant):
            raise RefusedError("It could not be kept as it is. Choose another name or folder.")
        source, typed = self.moves.get(source, source), target.partition("#")[0].strip()
        relative = relative_path(meant, source)
        name = posixpath.basename(meant)
        options = [meant, f"/{meant}"]
        dotted = relative if relative.startswith("../") else f"./{relative}"
        if self.index.vault.settings.link_paths == "relative" and not typed.startswith("./"):
            options[:0] = [relative, dotted]
        elif typed.startswith("."):
            options.insert(0, dotted)
        elif "/" not in typed and len(self.after.files_named(name_of(meant))) == 1:
            options.insert(0, name)
        if not is_note(typed):
            options = [*(option.removesuffix(".md") for option in options), *options]
        return next((one for one in options if self.after.resolve(one, source) == meant), meant)

    def _in_note(self, saved: str, source: str) -> str:
        note, splices, meanings = Note(saved), [], {}
        for n, link in enumerate(note.links):
            if meant := self.wanted(link.target, source):
                if link.kind == "property" and not link.start:
                    raise RefusedError("A property spells the link with escapes. Mend it by hand.")
                path = self._spelling(link.target, source, meant)
                if link.kind == "property" and note.text[link.start - 1] == "'":
                    path = path.replace("'", "''")
                splices.append(retarget(link, path))
                meanings[n] = meant
        saved = splice(saved, splices)

        # A name can hold what Markdown reads as something else, such as the # in `C# notes/`.
        links, source = Note(saved).links, self.moves.get(source, source)
        if len(links) != len(note.links) or any(
            self.after.resolve(links[n].target, source) != meant for n, meant in meanings.items()
        ):
            raise RefusedError("No link can spell the new path. Choose another name or folder.")
        return saved

    def _in_canvas(self, saved: str, source: str) -> str:
        def rewrite(found: re.Match[str]) -> str:
            old = json.loads(found["value"])
            if found["key"] == "text":
                new = self._in_note(old, source)
            else:
                new = self.moves.get(old, old) if self.wanted(old, source) else old
            return found[0] if new == old else found[1] + json.dumps(new, ensure_ascii=False)

        return _CANVAS_STRING.sub(rewrite, saved)

    def _unindexed(self) -> Iterator[tuple[str, str]]:
        """The links in Obsidian's excluded notes, which are not in the graph but still open."""
        for file in (one for one in self.index.files("ignored") if one.state == "visible"):
            note = Note(self.index.vault.read(file.path))
            yield from ((file.path, link.target) for link in note.links)


def movable(index: Index, moves: dict[str, str]) -> dict[str, str]:
    """Those of the moves that break no link in a note that we may not edit."""
    while True:
        blocked = {
            path
            for source, target in Relinking(index, moves).broken()
            if _is_protected(index, source) or index.names.is_private(target)
            for path in _causes(moves, source, target)
        }
        if not blocked:
            return moves
        moves = {source: target for source, target in moves.items() if source not in blocked}


def _causes(moves: Collection[str], source: str, target: str) -> list[str]:
    named = [path for path in moves if name_of(path) == name_of(target)]
    return named or [path for path in moves if path == source]


def _is_protected(index: Index, path: str) -> bool:
    return bool(protection(index.vault, path)) or is_read_only(index.vault.root / path)
