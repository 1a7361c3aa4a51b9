"""Serves many clients over streamable HTTP. Each request's token decides which vault it reaches."""

import logging
import re
import secrets
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import uvicorn
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.context import CallNext
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .. import user
from ..errors import InputError, LibrarianError
from . import grants, hooks, tokens
from .access import Access, ServedVault, session_id
from .connection import Connection
from .core import Request, build_server, client_name
from .oauth.provider import Provider
from .oauth.routes import oauth_routes
from .oauth.urls import LOOPBACK, PublicUrl

MAX_BODY_BYTES = 4 * 1024 * 1024
_EVERY_ADDRESS = ("0.0.0.0", "::")
_SESSION = "mcp-session-id"
_MAX_SESSIONS = 10_000  # whose writes are kept in mind for `undo`
# The SDK requires an issuer, but does not publish it without a resource URL.
_NO_OAUTH = AuthSettings(issuer_url=AnyHttpUrl("http://localhost"), resource_server_url=None)


def serve_http(
    host: str,
    port: int,
    names: Sequence[str],
    public_url: str | None,
    *,
    read_only: bool,
    say: Callable[[str], None],
) -> None:
    """Serve until interrupted. `names` are further host names that clients may use."""
    public = None if public_url is None else PublicUrl.parse(public_url)
    names = [*names, public.host] if public else names
    own = socket.gethostname() if host in _EVERY_ADDRESS else _bracketed(host)
    allowed = list(dict.fromkeys([own, *map(_host_name, names), *LOOPBACK]))
    provider = Provider(public) if public else None
    listing = grants.listing()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms
        say(f"Serving http://{own}:{listener.getsockname()[1]}/mcp")
        say(f"It answers to {', '.join(allowed)}. --allow-host adds a name or address.")
        if own not in LOOPBACK:
            say("Plain HTTP shows tokens and notes to the network. Put a TLS proxy in front.")
        if public:
            say(f"Assistants can sign in with OAuth. Give them {public.resource}")
        say(str(listing))
        config = uvicorn.Config(
            _application(allowed, read_only, provider),
            log_level="warning",
            server_header=False,
            interface="asgi3",
            http=Connection,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


@dataclass(frozen=True)
class _TokenVerifier:
    """Looks a bearer token up for the SDK, which answers 401 before it reads the request's body."""

    provider: Provider | None

    async def verify_token(self, token: str) -> AccessToken | None:
        secret = token.strip()
        try:
            if own := tokens.find(secret):
                return AccessToken(
                    token=secret, client_id=own.name, scopes=[], claims={"token": own}
                )
            return await self.provider.load_access_token(secret) if self.provider else None
        except (LibrarianError, OSError) as error:
            logging.getLogger(__name__).error("%s", error)
            return None


def _application(hosts: list[str], read_only: bool, provider: Provider | None) -> ASGIApp:
    served_vault = cache(ServedVault)
    for known in tokens.load().values():  # a hook has no time to wait while a model loads
        served_vault(known.vault)

    @lru_cache(_MAX_SESSIONS)
    def writes_of(token: tokens.Token, session: str) -> set[str]:
        return set()

    def access_for(request: Request) -> Access:
        assert request.request is not None  # only stdio has none
        token: tokens.Token = request.request.user.access_token.claims["token"]
        name, _, session = request.request.headers.get(_SESSION, "")[:2000].partition(":")
        return Access(
            served_vault(token.vault),
            read_only or token.is_read_only,
            client_name(request) or unquote(name),
            writes_of(token, session) if session else None,
            hooks.folder_of(request),
            redact=partial(_without_paths, vault=token.vault),
        )

    server = build_server(access_for)
    hooks.add_methods(server, access_for)
    server.middleware.append(_make_session_id)
    authorities = [host + port for host in hosts for port in ("", ":*")]
    # Left to itself, the SDK checks these only on loopback.
    checks = TransportSecuritySettings(
        allowed_hosts=authorities,
        allowed_origins=[f"{kind}://{one}" for one in authorities for kind in ("http", "https")],
    )
    application = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=MAX_BODY_BYTES,
        transport_security=checks,
        token_verifier=_TokenVerifier(provider),
        auth=provider.settings if provider else _NO_OAUTH,
        custom_starlette_routes=oauth_routes(provider, checks) if provider else [],
    )
    return partial(_send_session_id, application)


async def _make_session_id(ctx: Request, call_next: CallNext) -> Any:
    """Give an older client an id, which it always sends back. It holds the name, sent only once."""
    match ctx.method, ctx.params:
        case "initialize", {"clientInfo": {"name": str(name)}} if ctx.request:
            ctx.request.scope[_SESSION] = session_id(name, secrets.token_hex(16))
    return await call_next(ctx)


async def _send_session_id(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Add that session id to the response's headers, which the stateless SDK does not."""

    async def send_with_id(message: Message) -> None:
        if message["type"] == "http.response.start" and _SESSION in scope:
            MutableHeaders(scope=message)[_SESSION] = scope[_SESSION]
        await send(message)

    await app(scope, receive, send_with_id)


def _without_paths(message: str, vault: str) -> str:
    """Take the server's folders out of a message. Paths within the vault stay, from its root."""
    message = re.sub(re.escape(vault) + r"[/\\](?=\w)", "", message).replace(vault, "The vault")
    folders = (user.folder("cache"), user.folder("state"), user.folder("config"), Path.home())
    for folder in (*folders, *Path(vault).parents):
        if folder.name:
            pattern = rf"(?<![\w.]){re.escape(str(folder))}(?!\w)[^\s'\"]*"
            message = re.sub(pattern, "a folder on the server", message)
    return message


def _host_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+(:\d+)?|\[?[\da-fA-F:]*:[\da-fA-F:]*\]?", name):
        raise InputError(f"--allow-host takes a name such as memory.example.org, not {name}.")
    return _bracketed(name)


def _bracketed(host: str) -> str:
    """A host as it is written in a URL, where an IPv6 address has brackets."""
    return f"[{host.strip('[]')}]" if host.count(":") > 1 else host
