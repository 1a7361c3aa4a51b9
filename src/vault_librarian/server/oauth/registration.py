"""Registered clients. A client's id holds its whole registration, so the server stores none.

Strangers therefore have no table to fill, and nobody to push out of it. The id is not signed:
anyone may register anything, so a made-up id gains nothing. An altered id is another client's.
"""

import base64
import json
import secrets
from typing import NamedTuple

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull
from pydantic import AnyUrl, TypeAdapter

from ..tokens import digest
from .urls import is_safe_redirect, is_same_redirect

_MAX_ID_CHARACTERS = 1000
_MAX_NAME_CHARACTERS = 60


class _Packed(NamedTuple):
    name: str
    redirects: list[AnyUrl]
    secret_hash: str
    nonce: str


_PACKED = TypeAdapter(_Packed)


class Client(OAuthClientInformationFull):
    """A client as the SDK sees it: with no secret, which the SDK could check only in the clear."""

    client_name: str
    token_endpoint_auth_method: str = "none"
    secret_hash: str = ""

    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """Any scopes will do, since the owner's token decides the rights."""
        return (requested_scope or "").split()

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri is None:
            return super().validate_redirect_uri(None)
        is_known = any(is_same_redirect(redirect_uri, one) for one in self.redirect_uris or ())
        if not (is_known and is_safe_redirect(redirect_uri)):
            raise InvalidRedirectUriError("The client did not register this redirect_uri.")
        return redirect_uri


def client_id_for(client: OAuthClientInformationFull) -> str:
    """The id that holds this registration. Raises `RegistrationError` if it is not acceptable."""
    redirects = client.redirect_uris or []
    if not redirects or not all(map(is_safe_redirect, redirects)):
        rule = "A redirect URI is HTTPS, loopback or an app's, with no user name or fragment."
        raise RegistrationError("invalid_redirect_uri", rule)
    secret_hash = digest(client.client_secret) if client.client_secret else ""
    fields = [_shown(client.client_name), [*map(str, redirects)], secret_hash, secrets.token_hex(6)]
    packed = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
    client_id = base64.urlsafe_b64encode(packed).decode().rstrip("=")
    if len(client_id) > _MAX_ID_CHARACTERS:
        raise RegistrationError("invalid_redirect_uri", "The redirect URIs are too many or long.")
    return client_id


def client_of(client_id: str) -> Client | None:
    """The client with this id, which is held to the same rules as a registration."""
    try:
        packed = _PACKED.validate_json(base64.urlsafe_b64decode(client_id + "=="))
    except ValueError:
        return None
    if len(client_id) > _MAX_ID_CHARACTERS or not all(map(is_safe_redirect, packed.redirects)):
        return None
    return Client(
        client_id=client_id,
        client_name=_shown(packed.name),
        redirect_uris=packed.redirects,
        secret_hash=packed.secret_hash,
    )


def _shown(name: str | None) -> str:
    """A name as one short line, with nothing that steers a terminal or reorders text."""
    printable = "".join(one if one.isprintable() else " " for one in name or "")
    return " ".join(printable.split())[:_MAX_NAME_CHARACTERS] or "Unnamed"
