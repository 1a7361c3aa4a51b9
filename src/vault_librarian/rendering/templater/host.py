"""What Templater and Obsidian give a template: `tp`, `moment` and `app`. Nothing here writes."""

import json
import posixpath
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from ...errors import LibrarianError
from ...markdown.note import Note
from ...markdown.resolver import Resolver, stem
from ...vault.files import Vault, is_note
from .library import GLOBALS
from .moments import Clock
from .values import Module, UnknownError, to_number, to_text

_DAY = "YYYY-MM-DD"


@dataclass
class Host:
    """The note that is being made, and the vault around it. A private note does not exist."""

    vault: Vault
    path: str
    clock: Clock

    def names(self, render: Callable[[str], str]) -> dict[str, Any]:
        """The global variables. `render` gives the text of a template that is included."""
        clock, lookup = self.clock, self._file_at
        vault = Module(getAbstractFileByPath=lookup, getFileByPath=lookup)
        vault |= {"adapter": Module(exists=self._exists), "getName": lambda: self.vault.root.name}
        shared = Module(
            moment=Module({"": clock.moment, "locale": clock.use_language}),
            app=Module(
                vault=vault,
                metadataCache=Module(getFileCache=self._cache),
                workspace=Module(getActiveFile=lambda: self._file(self.path)),
            ),
        )
        tp = Module(
            app=shared["app"],
            config=Module(target_file=self._file(self.path)),
            date=self._dates(),
            file=self._this_file(render),
            frontmatter={},
            obsidian=Module(moment=shared["moment"]),
        )
        date = Module({"": clock.date, "now": lambda: clock.moment().as_number()})
        # Seeded, so that two machines that make the note draw the same quote of the day.
        maths = Module(GLOBALS["Math"], random=Random(self.path).random)
        return {**GLOBALS, **shared, "window": shared, "tp": tp, "Date": date, "Math": maths}

    def _dates(self) -> Module:
        def now(pattern: Any = None, offset: Any = None, *reference: Any) -> str:
            moment = self.clock.moment(*reference[:2])
            if isinstance(offset, float | str):
                moment.add(offset, "days" if isinstance(offset, float) else None)
            return moment.format(pattern or _DAY)

        def weekday(pattern: Any, number: Any, *reference: Any) -> Any:
            moment = self.clock.moment(*reference[:2]).field("weekday", to_number(number))
            return moment.format(pattern or _DAY)

        return Module(
            now=now,
            tomorrow=lambda pattern=None, *_: now(pattern, 1.0),
            yesterday=lambda pattern=None, *_: now(pattern, -1.0),
            weekday=weekday,
        )

    def _this_file(self, render: Callable[[str], str]) -> Module:
        folder = posixpath.dirname(self.path)

        def made(pattern: Any = None, *_: Any) -> str:
            return self.clock.moment().format(pattern or f"{_DAY} HH:mm")

        def move(path: Any) -> str:
            if f"{to_text(path).strip('/')}.md" != self.path:  # the vault's settings place a note
                raise UnknownError
            return ""

        return Module(
            title=stem(self.path),
            content="",
            tags=[],
            creation_date=made,
            last_modified_date=made,
            cursor=lambda *_: "",
            cursor_append=lambda *_: "",
            selection=lambda: "",
            folder=lambda is_whole=False: folder if is_whole else posixpath.basename(folder),
            path=lambda is_short=False: self.path if is_short else f"{self.vault.root}/{self.path}",
            exists=self._exists,
            find_tfile=lambda name: self._file_at(self._resolver.resolve(to_text(name)) or ""),
            include=lambda link: render(self._included(link)),
            move=move,
            rename=lambda name: move(posixpath.join(folder, to_text(name))),
        )

    def _included(self, link: Any) -> str:
        """The text of `[[Note]]`, `[[Note#Heading]]` or a file."""
        target = link["path"] if isinstance(link, Module) else to_text(link).strip("[]")
        name, _, anchor = target.partition("|")[0].partition("#")
        if (path := self._resolver.resolve(name)) and is_note(path):
            with suppress(LibrarianError):
                note = Note(self.vault.read(path))
                return note.text[slice(*note.span_of(anchor))] if anchor else note.text
        raise UnknownError

    def _cache(self, file: Any) -> Module:
        """A note's properties, which is how one template takes its settings from another note."""
        if is_note(path := to_text(file["path"])) and self._exists(path):
            with suppress(LibrarianError):
                values = Note(self.vault.read(path)).properties.values
                return Module(frontmatter=json.loads(json.dumps(values), parse_int=float))
        raise UnknownError

    def _exists(self, path: Any) -> bool:
        return self._file_at(path) is not None

    def _file_at(self, path: Any) -> Module | None:
        path = to_text(path).strip("/")
        is_there = path in self._resolver.candidates(path) and not self.vault.hides(path)
        if not is_there and path and "." not in posixpath.basename(path):
            raise UnknownError  # a folder
        return self._file(path) if is_there else None

    def _file(self, path: str) -> Module:
        return Module(path=path, name=posixpath.basename(path), basename=stem(path))

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver.over(self.vault.walk())
