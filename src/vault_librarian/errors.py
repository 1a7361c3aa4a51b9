"""Every error the product raises on purpose. Each message names the cause and the next step."""

from collections.abc import Sequence


class LibrarianError(Exception):
    """The root of the tree."""


class SettingsError(LibrarianError):
    """There is no vault here, or its settings cannot be trusted."""


class InputError(LibrarianError):
    """An argument is malformed, or past a stated limit."""


class NotFoundError(LibrarianError):
    """No visible note, section, task, decision or project has that name."""


class AmbiguousError(LibrarianError):
    """A name fits several things, which are listed in `candidates`."""

    def __init__(self, message: str, candidates: Sequence[str]) -> None:
        shown = [f"- {candidate[:200]}" for candidate in candidates[:10]]
        if len(candidates) > len(shown):
            shown.append(f"- and {len(candidates) - len(shown)} more")
        super().__init__("\n".join([message, *shown]))
        self.candidates = tuple(candidates)


class UnreadableError(LibrarianError):
    """A note exists, but its text cannot be read."""


class RefusedError(LibrarianError):
    """A write would touch a protected place, store a secret or break a link."""


class ConflictError(LibrarianError):
    """A write would overwrite something that its caller has not seen."""


class StorageError(LibrarianError):
    """The disk, a lock or another program failed."""
