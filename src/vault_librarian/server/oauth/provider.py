"""The SDK's provider: from a sign-in to a code, and from a code to a grant."""

import re
import secrets
import time

import anyio
import jwt
from anyio.to_thread import run_sync
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.server.auth.settings import AuthSettings
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import Field

from .. import grants, tokens
from .registration import Client, client_id_for, client_of
from .urls import PublicUrl, receiver

SCOPE = "vault"  # for clients that must ask for one
CONSENT_PATH = "/consent"
_SIGN_IN_SECONDS = 30 * 60
_CODE_SECONDS = 5 * 60
_MAX_TICKET_CHARACTERS = 3500  # nginx takes 4 KiB of response headers


class SignIn(AuthorizationParams):
    """A request that waits for the owner. It travels as a signed ticket, and is not stored."""

    client_id: str
    id: str = Field(default_factory=lambda: secrets.token_hex(8))


class Code(AuthorizationCode):
    owner: str  # the hash of the token that was pasted
    grant_key: str | None = None  # once the code is spent


class Provider(OAuthAuthorizationServerProvider[Code, RefreshToken, AccessToken]):
    """Keeps nothing for a client until the owner has allowed it."""

    def __init__(self, url: PublicUrl) -> None:
        self.url = url
        self.settings = AuthSettings(
            issuer_url=url.origin,  # type: ignore[arg-type]  # as text, it gains no final slash
            resource_server_url=url.resource,  # type: ignore[arg-type]
            scopes_supported=[SCOPE],
            validate_token_resource=False,  # ours to check: the owner's tokens have no resource
        )
        self._ticket_key = jwt.PyJWK({"kty": "oct", "k": secrets.token_urlsafe(32)}, "HS256")
        self._codes: dict[str, Code] = {}  # by hash
        self._exchanging = anyio.Lock()

    async def get_client(self, client_id: str) -> Client | None:
        return client_of(client_id)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        client_info.client_id = client_id_for(client_info)  # the SDK replies with this object

    async def authorize(
        self, client: OAuthClientInformationFull, params: AuthorizationParams
    ) -> str:
        if params.resource and not self.url.is_resource(params.resource):
            raise AuthorizeError("invalid_target", f"This server's address is {self.url.resource}")
        if not re.fullmatch(r"[\w-]{43}", params.code_challenge, re.ASCII):
            raise AuthorizeError("invalid_request", "code_challenge is not an S256 challenge.")
        claims = SignIn(client_id=client.client_id, **dict(params)).model_dump(mode="json")
        ticket = jwt.encode(claims | {"exp": time.time() + _SIGN_IN_SECONDS}, self._ticket_key)
        if len(ticket) > _MAX_TICKET_CHARACTERS:
            raise AuthorizeError("invalid_request", "The state or scope is too long.")
        return f"{self.url.origin}{CONSENT_PATH}?ticket={ticket}"

    def sign_in_of(self, ticket: str) -> SignIn | None:
        """The request in a ticket that this process made, unless it has expired."""
        try:
            return SignIn(**jwt.decode(ticket, self._ticket_key, algorithms=["HS256"]))
        except jwt.InvalidTokenError:
            return None

    def new_code(self, sign_in: SignIn, owner_secret: str) -> str:
        """A code that gives the client a grant of the owner's token."""
        code, now = tokens.new_secret(), time.time()
        self._codes = {key: one for key, one in self._codes.items() if one.expires_at > now}
        self._codes[tokens.digest(code)] = Code(
            **dict(sign_in),
            code=tokens.digest(code),
            expires_at=now + _CODE_SECONDS,
            owner=tokens.digest(owner_secret),
        )
        return code

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> Code | None:
        return self._codes.get(tokens.digest(authorization_code))

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: Code
    ) -> OAuthToken:
        code = authorization_code
        grant = grants.Grant(
            token=code.owner,
            host=receiver(code.redirect_uri),
            client_id=client.client_id,
            client_name=client.client_name or "",
            resource=self.url.resource,
            scopes=code.scopes or [SCOPE],
        )
        async with self._exchanging:
            if code.grant_key:  # one of its two users stole it
                await run_sync(grants.end, code.grant_key)
                raise TokenError("invalid_grant", "The code was used before.")
            if not (issued := await run_sync(grants.add, grant)):
                raise TokenError("invalid_grant", "The owner's token was revoked.")
            code.grant_key = grants.key_of(issued.refresh_token)
        return _reply(issued, grant.scopes)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> RefreshToken | None:
        """A spent token loads too, so that the exchange can act on its reuse."""
        key = grants.key_of(refresh_token)
        if not (grant := grants.load().get(key)) or grant.resource != self.url.resource:
            return None
        return RefreshToken(
            token=refresh_token, client_id=grant.client_id, scopes=grant.scopes, subject=key
        )

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        if not (issued := await run_sync(grants.refresh, refresh_token.token)):
            raise TokenError("invalid_grant", "The refresh token was used before.")
        return _reply(issued, scopes)

    async def load_access_token(self, token: str) -> AccessToken | None:
        if not (found := grants.find(token)):
            return None
        key, grant = found
        if not (owner := tokens.load().get(grant.token)) or grant.resource != self.url.resource:
            return None
        return AccessToken(
            token=token,
            client_id=grant.client_id,
            scopes=grant.scopes,
            subject=key,
            claims={"token": owner},
        )

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await run_sync(grants.end, token.subject or "")


def _reply(issued: grants.Secrets, scopes: list[str]) -> OAuthToken:
    return OAuthToken(
        access_token=issued.access_token,
        refresh_token=issued.refresh_token,
        expires_in=grants.ACCESS_SECONDS,
        scope=" ".join(scopes),
    )
