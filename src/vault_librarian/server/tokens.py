"""Bearer tokens, each for one vault. Only their hashes are kept, in the user's own folder."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import user
from ..errors import ConflictError, InputError, NotFoundError, RefusedError, SettingsError
from ..system import patiently
from ..vault import disk
from ..vault.files import Vault


@dataclass(frozen=True)
class Token:
    """What one token may reach."""

    name: str
    vault: str
    is_read_only: bool
    created: str

    def __str__(self) -> str:
        access = "read-only" if self.is_read_only else "read-write"
        return f"{self.name:<20} {access:<11} {self.created}  {self.vault}"


@dataclass(frozen=True)
class NewToken:
    """The result of `token add`."""

    name: str
    token: str

    def __str__(self) -> str:
        return self.token


class SecretStore(user.Store):
    """A file among the user's configuration, in which a power cut cannot undo a revocation."""

    def __init__(self, name: str) -> None:
        super().__init__(user.folder("config") / name)

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        with super().editing() as stored:
            yield stored
        disk.sync_folder(self.path.parent)


class _TokenStore(SecretStore):
    """Tokens by their hashes. A damaged file is an error, so it is never overwritten."""

    def __init__(self) -> None:
        super().__init__("tokens.json")

    def read(self) -> dict[str, Any]:
        try:
            stored = json.loads(patiently(self.path.read_bytes)) if self.path.exists() else {}
            return {key: vars(Token(**fields)) for key, fields in stored.items()}
        except (ValueError, TypeError, AttributeError) as error:
            message = f"{self.path} is damaged. Delete it, and add the tokens anew."
            raise SettingsError(message) from error


def load() -> dict[str, Token]:
    """Every token, by its hash. The file is read each time, so revoking acts at once."""
    return {key: Token(**fields) for key, fields in _TokenStore().read().items()}


def find(secret: str) -> Token | None:
    return load().get(digest(secret))


def add(name: str, vault: str | None, *, read_only: bool) -> NewToken:
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError("A token's name is up to 64 letters, digits, dots, dashes or @ signs.")
    root = user.find_vault(vault)
    today = Vault.open(root).periods.today()
    token = new_secret()
    with _TokenStore().editing() as stored:
        for other in (Token(**fields) for fields in stored.values()):
            if other.name == name:
                raise ConflictError(
                    f"There is a token named {name}. Revoke it, or pick a new name."
                )
            if root in Path(other.vault).parents or Path(other.vault) in root.parents:
                raise RefusedError(
                    f"One of {root} and {other.vault} (token {other.name}) is inside the other, "
                    "so one token would reach both. Move the inner one out."
                )
        stored[digest(token)] = asdict(Token(name, str(root), read_only, str(today)))
    return NewToken(name, token)


def revoke(name: str) -> str:
    with _TokenStore().editing() as stored:
        hashes = {fields["name"]: key for key, fields in stored.items()}
        if name not in hashes:
            raise NotFoundError(f"No token is named {name}. See `librarian token list`.")
        del stored[hashes[name]]
    return f"Revoked {name}."


def new_secret() -> str:
    """256 random bits, after a prefix by which a leaked secret is recognised and masked."""
    return "vlt_" + secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """A plain SHA-256. A secret is long and random, so the hash need not be slow or salted."""
    return hashlib.sha256(secret.encode()).hexdigest()
