"""What each running conversation has been given, kept as hashes of its clauses."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from .. import user
from ..model.words import words_of
from ..patterns import regex

_KEPT_SECONDS = 30 * 86_400  # as long as clients keep a conversation to resume
_CLAUSE_END = regex(r"[.!?:;]\W*?\s|[\n…。！？：；]")


class Given:
    """The hashes of what a conversation has had, and whether any prompt had a subject yet."""

    def __init__(self, hashes: set[str], is_prompted: bool) -> None:
        self.hashes, self.is_prompted = hashes, is_prompted


def note_given(root: Path, conversation_id: str, text: str, *, anew: bool = False) -> None:
    """Record that a conversation has had a text, such as its start context.

    Args:
        anew: It has lost all that it had before, as after a compaction.
    """
    with given_to(root, conversation_id) as given:
        given.hashes = hashes_of(text) | (set() if anew else given.hashes)


@contextmanager
def given_to(root: Path, conversation_id: str) -> Iterator[Given]:
    """A conversation's state, to change in place. Its hooks take turns, so it needs no lock."""
    state = (store := store_of(root, conversation_id)).read()
    yield (given := Given(set(state.get("given", "").split()), bool(state.get("prompted"))))
    with suppress(OSError):
        store.write({"given": " ".join(given.hashes), "prompted": given.is_prompted})


def hashes_of(text: str) -> set[str]:
    """A hash of the words of each clause, so that bullets, quotes and labels do not count."""
    clauses = (" ".join(words_of(clause)) for clause in _CLAUSE_END.split(text))
    return {blake2b(one.encode(), digest_size=4).hexdigest() for one in clauses if one}


def store_of(root: Path, conversation_id: str) -> user.Store:
    """A conversation's state. A new one clears away those that are long over."""
    folder = user.folder("state") / f"{user.vault_key(root)}-given"
    name = blake2b(conversation_id.encode("utf-8", "replace"), digest_size=8).hexdigest()
    store = user.Store(folder / f"{name}.json", is_durable=False, is_optional=True)
    with suppress(OSError):
        for file in () if store.path.exists() else folder.glob("*.json"):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                user.Store(file).delete()
    return store
