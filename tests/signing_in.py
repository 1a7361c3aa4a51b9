"""An OAuth client of a real server, a step at a time, so that a test can get any step wrong."""

import base64
import hashlib
import re
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import httpx2
from hosting import Caller, hosted

PUBLIC = "https://memory.example.org"  # only ever a name: requests go to the server's own port
CALLBACK = "https://assistant.example/callback"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode()[:-1]


@contextmanager
def public(*arguments, url=PUBLIC):
    """Yields an HTTP client of a server that has OAuth on."""
    with (
        hosted("--public-url", url, *arguments) as port,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as web,
    ):
        yield web


def ticket_in(page):
    return re.search(r'name="ticket" value="(.*?)"', page.text)[1]


def answer_in(response):
    return dict(parse_qsl(urlsplit(response.headers["location"]).query))


def error_of(response):
    return response.status_code, response.json().get("error")


class Assistant:
    def __init__(self, web, redirect=CALLBACK, **metadata):
        self.web, self.redirect = web, redirect
        self.origin = web.get("/.well-known/oauth-authorization-server").json()["issuer"]
        metadata = {"client_name": "Assistant", "redirect_uris": [redirect]} | metadata
        registered = web.post("/register", json=metadata).raise_for_status().json()
        self.identity = {key: registered.get(key) for key in ("client_id", "client_secret")}

    def authorize(self, **changes):
        """The consent page, or whatever comes in its place."""
        query = {"client_id": self.identity["client_id"], "redirect_uri": self.redirect}
        query |= {"response_type": "code", "state": "a&b=é", "resource": f"{self.origin}/mcp"}
        query |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
        response = self.web.get("/authorize", params=given(query | changes))
        location = response.headers.get("location", "")
        if location.startswith(f"{self.origin}/consent"):
            return self.web.get(location.removeprefix(self.origin))
        return response

    def consent(self, token, page=None, **fields):
        ticket = ticket_in(page or self.authorize())
        return self.web.post("/consent", data={"ticket": ticket, "token": token} | fields)

    def code(self, token):
        return answer_in(self.consent(token))["code"]

    def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": self.redirect}
        return self.post("/token", grant_type="authorization_code", **form | changes)

    def sign_in(self, token):
        return self.exchange(self.code(token)).raise_for_status().json()

    def refresh(self, issued, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": issued["refresh_token"]}
        return self.post("/token", **form | changes)

    def post(self, path, auth=None, **form):
        form = self.identity | {"resource": f"{self.origin}/mcp"} | form
        return self.web.post(path, data=given(form), auth=auth)

    def caller(self, issued):
        return Caller(self.web.base_url.port, issued["access_token"])

    def gets_in(self, issued):
        return {200: True, 401: False}[self.caller(issued).post().status]


def given(fields):
    return {name: value for name, value in fields.items() if value is not None}
