"""An Obsidian vault as an AI assistant's memory."""

from .errors import (
    AmbiguousError,
    ConflictError,
    InputError,
    LibrarianError,
    NotFoundError,
    RefusedError,
    SettingsError,
    StorageError,
    UnreadableError,
)
from .librarian import Librarian

__version__ = "0.1.0"
__all__ = [
    "AmbiguousError",
    "ConflictError",
    "InputError",
    "Librarian",
    "LibrarianError",
    "NotFoundError",
    "RefusedError",
    "SettingsError",
    "StorageError",
    "UnreadableError",
]
