"""The page on which the owner allows a client, by pasting one of their tokens."""

import secrets
from importlib.resources import files

from mcp.server.auth.provider import construct_redirect_uri
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from .. import tokens
from .limits import Limit
from .provider import Provider, SignIn
from .registration import client_of
from .urls import is_loopback, receiver

_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "same-origin"}


class Consent:
    """Shows a sign-in, and takes the answer. It sets no cookie, so no other site can answer."""

    def __init__(self, provider: Provider) -> None:
        from jinja2 import Environment

        source = files(__package__).joinpath("consent.html").read_text("utf-8")
        self._template = Environment(autoescape=True).from_string(source)
        self._provider = provider
        self._wrong_tokens = Limit(5, seconds=3600)  # for each sign-in

    async def handle(self, request: Request) -> Response:
        is_answer = request.method == "POST"
        fields = await request.form() if is_answer else request.query_params
        ticket = str(fields.get("ticket"))
        if not (sign_in := self._provider.sign_in_of(ticket)):
            return self.refusal("This sign-in has expired.")
        if is_answer and "deny" in fields:
            return self._back_to(sign_in, error="access_denied")
        if self._wrong_tokens.is_reached(sign_in.id):
            return self.refusal("There were too many wrong tokens.", 429)
        if not is_answer:
            return self._form(sign_in, ticket)
        if tokens.find(secret := str(fields.get("token")).strip()):
            return self._back_to(sign_in, code=self._provider.new_code(sign_in, secret))
        self._wrong_tokens.count(sign_in.id)
        return self._form(sign_in, ticket, is_wrong=True)

    def _back_to(self, sign_in: SignIn, **answer: str) -> Response:
        issuer, state = self._provider.url.origin, sign_in.state
        url = construct_redirect_uri(str(sign_in.redirect_uri), **answer, state=state, iss=issuer)
        return RedirectResponse(url, 303, _PRIVATE)

    def refusal(self, reason: str, status: int = 400) -> Response:
        return self._page(status, refusal=reason)

    def _form(self, sign_in: SignIn, ticket: str, *, is_wrong: bool = False) -> Response:
        return self._page(
            403 if is_wrong else 200,
            client=client_of(sign_in.client_id),
            redirect=sign_in.redirect_uri,
            receiver=receiver(sign_in.redirect_uri),
            is_local=is_loopback(sign_in.redirect_uri),
            ticket=ticket,
            is_wrong=is_wrong,
        )

    def _page(self, status: int, **values: object) -> Response:
        nonce = secrets.token_urlsafe(16)
        # No `form-action`: browsers hold every later redirect to it, the client's own too.
        policy = f"default-src 'none'; style-src 'nonce-{nonce}'; base-uri 'none'"
        headers = _PRIVATE | {
            "Content-Security-Policy": f"{policy}; frame-ancestors 'none'",
            "X-Frame-Options": "DENY",
            "X-Content-Type-Options": "nosniff",
        }
        page = self._template.render(values, server=self._provider.url.host, nonce=nonce)
        return HTMLResponse(page, status, headers)
