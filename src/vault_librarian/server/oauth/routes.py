"""The SDK's OAuth endpoints, each behind the checks that the SDK leaves out."""

import base64
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qs, unquote

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import AuthenticationError, ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import build_metadata, cors_middleware
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import (
    RequestBodyLimitMiddleware,
    TransportSecurityMiddleware,
    TransportSecuritySettings,
)
from pydantic import AnyUrl
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route, request_response

from ...errors import LibrarianError
from ..tokens import digest
from .consent import Consent
from .limits import Limit, public_address
from .provider import CONSENT_PATH, SCOPE, Provider
from .registration import Client
from .urls import is_loopback

Handler = Callable[[Request], Awaitable[Response]]

_MAX_BODY_BYTES = 16 * 1024
_PER_MINUTE = 30
_REGISTRATION = ClientRegistrationOptions(enabled=True, default_scopes=[SCOPE])


def oauth_routes(provider: Provider, checks: TransportSecuritySettings) -> list[Route]:
    """Every route but the resource's metadata, which the SDK adds itself."""

    def page(path: str, handler: Handler, *methods: str) -> Route:
        app = request_response(partial(_guarded, checks, handler))
        return Route(path, RequestBodyLimitMiddleware(app, _MAX_BODY_BYTES), methods=methods)

    def api(path: str, handler: Handler, method: str) -> Route:
        """A route that a client in any web page may call too."""
        any_origin = checks.model_copy(update={"validate_origin": False})
        methods = [method, "OPTIONS"]
        app = cors_middleware(partial(_guarded, any_origin, handler), methods)
        return Route(path, RequestBodyLimitMiddleware(app, _MAX_BODY_BYTES), methods=methods)

    issuer = provider.settings.issuer_url
    metadata = build_metadata(issuer, None, _REGISTRATION, RevocationOptions(enabled=True))
    metadata.scopes_supported = [SCOPE]
    metadata.authorization_response_iss_parameter_supported = True
    consent, authenticator = Consent(provider), _Authenticator(provider)
    return [
        api("/.well-known/oauth-authorization-server", MetadataHandler(metadata).handle, "GET"),
        api("/register", _limited(RegistrationHandler(provider, _REGISTRATION).handle), "POST"),
        page("/authorize", _limited(partial(_authorize, provider, consent)), "GET"),
        page(CONSENT_PATH, consent.handle, "GET", "POST"),
        api("/token", partial(_token, provider, authenticator), "POST"),
        api("/revoke", RevocationHandler(provider, authenticator).handle, "POST"),
    ]


class _Authenticator(ClientAuthenticator):
    """Checks a client's secret against its hash. It may come in the form or in the header."""

    async def authenticate_request(self, request: Request) -> Client:
        client = await super().authenticate_request(request)
        assert isinstance(client, Client)
        secret = str((await request.form()).get("client_secret", ""))
        with suppress(ValueError):
            basic = base64.b64decode(request.headers.get("authorization", "")[len("Basic ") :])
            secret = secret or unquote(basic.decode().partition(":")[2])
        expected = client.secret_hash.encode()
        if expected and not secrets.compare_digest(expected, digest(secret).encode()):
            raise AuthenticationError("Invalid client_secret")
        return client


async def _authorize(provider: Provider, consent: Consent, request: Request) -> Response:
    """Lead to the consent page. An error is shown, unless its client is on the same device.

    The SDK sends errors to the client, and anyone can register: a link to this server would
    then lead to any site.
    """
    response = await AuthorizationHandler(provider).handle(request)
    if not (location := response.headers.get("location")):
        return consent.refusal("The client is unknown, or did not register that redirect address.")
    if location.startswith(f"{provider.url.origin}{CONSENT_PATH}?ticket="):
        return response
    if is_loopback(url := AnyUrl(location)):
        return RedirectResponse(construct_redirect_uri(location, iss=provider.url.origin), 302)
    # The last is the SDK's. An earlier one would be part of the client's own address.
    return consent.refusal(parse_qs(url.query or "")["error_description"][-1])


async def _token(provider: Provider, authenticator: _Authenticator, request: Request) -> Response:
    """Issue tokens, for this server only. The SDK reads `resource` here, and ignores it."""
    resources = filter(None, (await request.form()).getlist("resource"))
    if not all(provider.url.is_resource(str(one)) for one in resources):
        return _error(400, "invalid_target", f"This server's address is {provider.url.resource}")
    response: Response = await TokenHandler(provider, authenticator).handle(request)
    return response


def _limited(handler: Handler) -> Handler:
    limit = Limit(_PER_MINUTE, seconds=60)

    async def handle(request: Request) -> Response:
        if address := public_address(request):
            if limit.is_reached(address):
                refusal = _error(429, "temporarily_unavailable", "Too many. Wait for a minute.")
                refusal.headers["Retry-After"] = str(limit.seconds)
                return refusal
            limit.count(address)
        return await handler(request)

    return handle


async def _guarded(
    checks: TransportSecuritySettings, handler: Handler, request: Request
) -> Response:
    """Check the host. A fault of ours is a 503, since `invalid_grant` signs a client out."""
    try:
        refusal = await TransportSecurityMiddleware(checks).validate_request(request)
        return refusal or await handler(request)
    except ClientDisconnect:
        return Response(status_code=400)
    except (LibrarianError, OSError) as error:
        logging.getLogger(__name__).error("%s", error)
        return _error(503, "temporarily_unavailable", "See the server's log.")


def _error(status: int, error: str, description: str) -> Response:
    body = {"error": error, "error_description": description}
    return JSONResponse(body, status, {"Cache-Control": "no-store"})
