"""The changes that one write means to make, checked against the rules as they are drawn up."""

import os
import posixpath
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from ..errors import ConflictError, InputError, NotFoundError, RefusedError, UnreadableError
from ..markdown.text import fold
from .disk import is_read_only, is_respelling
from .files import Vault, is_note
from .history import Change
from .places import check_name, check_place, in_trash, screen


@dataclass
class Text:
    """A note's text on disk and in the draft, with None where there is no note."""

    before: str | None
    after: str | None
    scaffold: str = ""
    remark: str = ""  # what the reply should say of a new note


@dataclass
class Draft:
    """The changes of one write. Reads see them, but the disk does not until they are applied."""

    vault: Vault
    texts: dict[str, Text] = field(default_factory=dict)  # by the path before any move
    origins: dict[str, str] = field(default_factory=dict)  # where each moved file comes from
    undoes: Change | None = None
    has_current_regions: bool = False  # the plan has seen to them itself
    _listings: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def changes(self) -> dict[str, Text]:
        return {path: text for path, text in self.texts.items() if text.before != text.after}

    @property
    def remarks(self) -> list[str]:
        """What the reply should add about the new notes, each once."""
        return list(dict.fromkeys(text.remark for text in self.texts.values() if text.remark))

    def read(self, path: str) -> str | None:
        """A note's text, or None if there is none. A note that cannot be read is an error."""
        return self._text(path).after

    def edit(self, path: str, change: Callable[[str], str]) -> None:
        old = self.read(path)
        if old is None:
            raise NotFoundError(f"{path} does not exist any more.")
        if (new := change(old)) != old:
            self.restore(path, screen(self.vault.settings, old, new))

    def create(self, path: str, text: str, *, is_scaffold: bool = False, remark: str = "") -> str:
        """Add a note, and return its path with existing folders spelt as they are on disk.

        A scaffold comes from a template. Undo removes it only if nothing else has been added.
        """
        path = self.vacant(path)
        text = screen(self.vault.settings, "", text)
        self.texts[path] = Text(None, text, text if is_scaffold else "", remark)
        return path

    def restore(self, path: str, text: str | None) -> None:
        """Set a note's exact text, or remove the note."""
        check_place(self.vault, path)
        if is_read_only(self.vault.root / self.origins.get(path, path)):
            raise RefusedError(f"{path} is read-only. Make it writable to change it.")
        self._text(path).after = text

    def move(self, source: str, target: str) -> str:
        """Move a file, and return its new path."""
        check_place(self.vault, source, trash=True)
        target = self._in_trash(target) if in_trash(target) else self.vacant(target, source)
        self.origins[target] = source
        return target

    def drop_if_bare(self, path: str) -> None:
        """Take back the creation of a note that holds nothing but its scaffold."""
        if (text := self.texts.get(path)) and text.before is None and text.after == text.scaffold:
            del self.texts[path]

    def clear(self) -> None:
        self.texts, self.origins, self._listings = {}, {}, {}

    def outcome(self) -> tuple[dict[str, str], list[str]]:
        """The notes that would be new or different, by their new paths, and the paths vacated."""
        targets = {source: target for target, source in self.origins.items()}
        texts: dict[str, str] = {}
        gone = list(targets)
        for path in dict.fromkeys([*self.changes, *targets]):
            target = targets.get(path, path)
            if is_note(path) and not (in_trash(path) or in_trash(target)):
                with suppress(UnreadableError):
                    if (text := self.read(path)) is None:
                        gone.append(path)
                    else:
                        texts[target] = text
        return texts, gone

    def vacant(self, path: str, source: str | None = None) -> str:
        """The path for a new file, as its folders are spelt, if it is free in any letter case."""
        check_place(self.vault, path)
        folder, name = posixpath.split(path)
        if not self.undoes:
            check_name(name if os.path.isdir(self.vault.root / folder) else path)
        folder = self.as_spelt(folder)
        path, taken = posixpath.join(folder, name), self._listing(folder).get(fold(name))
        check_place(self.vault, path)
        if taken and source == posixpath.join(folder, taken) and self._is_recased(source, path):
            return path
        if taken or path in self.origins or (path in self.texts and self.texts[path].after):
            raise ConflictError(f"The name {path} is taken. Add to that note, or choose another.")
        return path

    def _text(self, path: str) -> Text:
        path = self.origins.get(path, path)
        if path not in self.texts and sys.platform != "linux":  # where any letter case will do
            path = self._as_on_disk(path)
        if path not in self.texts:
            exists = os.path.lexists(self.vault.root / path)
            text = self.vault.read(path) if exists else None
            self.texts[path] = Text(text, text)
        return self.texts[path]

    def _is_recased(self, source: str, target: str) -> bool:
        """Whether a move changes only the spelling of a name that no other file has."""
        old, new = self.vault.root / source, self.vault.root / target
        return not new.exists() or is_respelling(old, new)

    def _in_trash(self, path: str) -> str:
        check_place(self.vault, path, trash=True)
        base, extension = posixpath.splitext(path)
        target, number = base + extension, 1
        while os.path.lexists(self.vault.root / target) or target in self.origins:
            number += 1
            target = f"{base} {number}{extension}"
        return target

    def as_spelt(self, folder: str) -> str:
        """A folder's path in the letter case that it has on disk."""
        spelt = ""
        for name in filter(None, folder.split("/")):
            name = self._as_listed(spelt, name)
            spelt = posixpath.join(spelt, name)
            if is_note(name) or (self.vault.root / spelt).is_file():
                raise InputError(f"{spelt} cannot be a folder. Choose another path.")
        return spelt

    def _as_on_disk(self, path: str) -> str:
        """The one spelling of a file that exists, which the index and the history know it by."""
        if not os.path.lexists(self.vault.root / path):
            return path
        spelt = ""
        for name in path.split("/"):
            spelt = posixpath.join(spelt, self._as_listed(spelt, name))
        return spelt

    def _as_listed(self, folder: str, name: str) -> str:
        listed = self._listing(folder).get(fold(name), name)
        return name if listed == name or name in os.listdir(self.vault.root / folder) else listed

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            full = self.vault.root / folder
            names = os.listdir(full) if full.is_dir() else []
            self._listings[folder] = {fold(name): name for name in names}
        return self._listings[folder]
