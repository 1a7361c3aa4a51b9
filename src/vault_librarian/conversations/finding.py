"""What a vault has of each conversation, and once had. A hook has no time to ask the index."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..markdown.properties import read_properties
from ..markdown.text import normalise
from ..vault import history
from ..vault.draft import Draft
from ..vault.files import FORGOTTEN, OWN_FOLDER, is_note
from ..vault.periods import CONVERSATION_KEY
from .turns import key_of

_LIST = """# Forgotten conversations

Each line stands for a conversation that is never captured or imported again.

"""


class Finder:
    """The notes of conversations, by their keys."""

    def __init__(self, draft: Draft) -> None:
        self.vault = draft.vault
        self._folder = draft.as_spelt(draft.vault.settings.conversations_folder)

    def path_of(self, key: str) -> str | None:
        """The note, if it was only renamed or only moved. A sync tool's copy comes second."""
        return self._named.get(key) or self._renamed.get(key) or self._moved.get(key)

    def is_forgotten(self, key: str) -> bool:
        return key in self._forgotten

    @cached_property
    def saved(self) -> Counter[str]:
        """How often each hash was ever saved here. What is missing now, its owner has deleted."""
        logs = (self.vault.root / OWN_FOLDER).glob("saved.*.txt")
        return Counter(word for log in logs for word in log.read_text("latin-1").split())

    @cached_property
    def _in_folder(self) -> list[str]:
        return list(self.vault.walk(self._folder))

    @cached_property
    def _named(self) -> dict[str, str]:
        return _by_name(self._in_folder)

    @cached_property
    def _moved(self) -> dict[str, str]:
        return _by_name(self.vault.walk())

    @cached_property
    def _renamed(self) -> dict[str, str]:
        found = {}
        for path in filter(is_note, sorted(set(self._in_folder) - set(self._named.values()))):
            if os.path.isfile(full := self.vault.root / path):
                with suppress(OSError), open(full, "rb") as file:
                    found[key_in(file.read(4096).decode(errors="ignore")) or ""] = path
        return found

    @cached_property
    def _forgotten(self) -> str:
        lists = (self.vault.root / self._folder).glob(f"{FORGOTTEN}*.md")  # and conflict copies
        return "".join(one.read_text("utf-8", "replace") for one in lists)


def key_in(saved: str) -> str | None:
    """The key of the conversation that a note records, if it records one."""
    ids = read_properties(normalise(saved)).strings("conversation")
    return key_of(ids[0]) if ids else None


def list_as_forgotten(draft: Draft, key: str) -> None:
    """Draft a line in the vault's list, so that every machine knows. It gives no word away."""
    path = f"{draft.as_spelt(draft.vault.settings.conversations_folder)}/{FORGOTTEN}.md"
    if draft.read(path) is None:
        path = draft.create(path, _LIST, is_scaffold=True)
    draft.edit(path, lambda saved: saved + "\n" * (saved[-1:] != "\n") + f"- {key}\n")


def log_saved(root: Path, write: str | None, hashes: list[str]) -> None:
    """Log what a write has saved, on one line that starts with its id."""
    if hashes:
        with _log(root).open("a", encoding="latin-1") as file:
            file.write(" ".join([f"\n{write or '-'}", *hashes]))


def unlog(root: Path, write: str) -> None:
    """Take an import that was undone out of the log, so that it can be run again."""
    with suppress(FileNotFoundError):
        lines = _log(root).read_text("latin-1").split("\n")
        _log(root).write_text("\n".join(x for x in lines if not x.startswith(write)), "latin-1")


def _log(root: Path) -> Path:
    return root / OWN_FOLDER / f"saved.{history.machine()}.txt"


def _by_name(paths: Iterable[str]) -> dict[str, str]:
    return {named[1]: path for path in paths if (named := CONVERSATION_KEY.search(path[-15:]))}
