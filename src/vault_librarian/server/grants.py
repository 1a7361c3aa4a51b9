"""OAuth grants. Each lends one token's vault and rights to one client, and ends with that token."""

import itertools
import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import Any, NamedTuple

from .. import user
from ..errors import NotFoundError
from . import tokens
from .tokens import Token, digest

ACCESS_SECONDS = 8 * 3600  # long, since a client's processes race each other at every refresh
MAX_PER_TOKEN = 100
_IDLE_SECONDS = 90 * 86400
_RACE_SECONDS = 120  # a refresh token that comes twice within this time was not stolen
_FAMILY = 20  # the characters with which all of a grant's refresh tokens start


@dataclass(frozen=True)
class Grant:
    """What the owner allowed one client. Each secret is here as its hash."""

    token: str  # the owner's
    host: str  # where the client took its code
    client_id: str
    client_name: str
    resource: str
    scopes: list[str]
    name: str = ""
    created: float = 0
    refreshed: float = 0
    refresh_token: str = ""
    spent_refresh_token: str = ""  # the one before
    access_tokens: dict[str, float] = field(default_factory=dict)  # with when each expires


class Secrets(NamedTuple):
    access_token: str
    refresh_token: str


class ListedGrant(NamedTuple):
    name: str
    token: str
    client: str
    created: date
    refreshed: date

    def __str__(self) -> str:
        return f'  {self.name:<30} {self.created}  "{self.client}", refreshed {self.refreshed}'


@dataclass(frozen=True)
class Listing:
    """The result of `token list`."""

    tokens: list[Token]
    grants: list[ListedGrant]

    def __str__(self) -> str:
        rows: list[object] = []
        for token in self.tokens:
            rows += [token, *(grant for grant in self.grants if grant.token == token.name)]
        return "\n".join(map(str, rows)) or "No tokens. Run `librarian token add NAME`."


class _GrantStore(tokens.SecretStore):
    """The grants that still stand, by `key_of`. If the file is damaged, clients sign in again."""

    def __init__(self) -> None:
        super().__init__("grants.json")

    def read(self) -> dict[str, Any]:
        owners, oldest, standing = tokens.load(), _now() - _IDLE_SECONDS, {}
        for key, fields in super().read().items():
            with suppress(TypeError):
                if (grant := Grant(**fields)).token in owners and grant.refreshed > oldest:
                    standing[key] = fields
        return standing


def load() -> dict[str, Grant]:
    return {key: Grant(**fields) for key, fields in _GrantStore().read().items()}


def listing() -> Listing:
    owners, day = tokens.load(), date.fromtimestamp
    listed = [
        ListedGrant(one.name, owner.name, one.client_name, day(one.created), day(one.refreshed))
        for one in load().values()
        if (owner := owners.get(one.token))
    ]
    return Listing(list(owners.values()), listed)


def key_of(refresh_token: str) -> str:
    """What a grant is stored under. Any of its refresh tokens gives it, however old."""
    return digest(refresh_token[:_FAMILY])


def find(access_token: str) -> tuple[str, Grant] | None:
    """The key and grant of an access token that has not expired."""
    hashed, now = digest(access_token), _now()
    return next((one for one in load().items() if one[1].access_tokens.get(hashed, 0) > now), None)


def add(grant: Grant) -> Secrets | None:
    """Name and save a grant, unless its token is gone. At the limit, the idlest one makes room."""
    if not (owner := tokens.load().get(grant.token)):
        return None
    secrets = Secrets(tokens.new_secret(), tokens.new_secret())
    with _GrantStore().editing() as stored:
        siblings = {key: Grant(**one) for key, one in stored.items() if one["token"] == grant.token}
        if len(siblings) >= MAX_PER_TOKEN:
            del stored[min(siblings, key=lambda key: siblings[key].refreshed)]
        taken, stem = {one.name for one in siblings.values()}, f"{owner.name}/{grant.host}"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        grant = replace(grant, name=next(one for one in names if one not in taken), created=_now())
        stored[key_of(secrets.refresh_token)] = asdict(_with_secrets(grant, secrets))
    return secrets


def refresh(refresh_token: str) -> Secrets | None:
    """Trade a refresh token for new secrets. A spent one is refused, and may end its grant.

    Two parties hold a token that is used twice, and there is no telling which is the thief.
    """
    key, hashed, secrets = key_of(refresh_token), digest(refresh_token), None
    with _GrantStore().editing() as stored:
        if key not in stored:
            return None
        grant = Grant(**stored[key])
        if hashed == grant.refresh_token:
            successor = refresh_token[:_FAMILY] + tokens.new_secret()[_FAMILY:]
            secrets = Secrets(tokens.new_secret(), successor)
            stored[key] = asdict(_with_secrets(grant, secrets))
        elif hashed != grant.spent_refresh_token or _now() > grant.refreshed + _RACE_SECONDS:
            del stored[key]
            logging.getLogger(__name__).warning("Ended %s: it reused a refresh token.", grant.name)
    return secrets


def end(key: str) -> None:
    with _GrantStore().editing() as stored:
        stored.pop(key, None)


def revoke(name: str) -> str:
    keys = {grant.name: key for key, grant in load().items()}
    if name not in keys:
        raise NotFoundError(f"No grant is named {name}. See `librarian token list`.")
    end(keys[name])
    return f"Revoked {name}."


def _with_secrets(grant: Grant, secrets: Secrets) -> Grant:
    """The grant after a refresh. Its last access token stays, for calls that are under way."""
    last = dict(list(grant.access_tokens.items())[-1:])
    return replace(
        grant,
        refreshed=_now(),
        refresh_token=digest(secrets.refresh_token),
        spent_refresh_token=grant.refresh_token,
        access_tokens=last | {digest(secrets.access_token): _now() + ACCESS_SECONDS},
    )


def _now() -> float:
    return user.now().timestamp()
