"""A hosted vault's server, as a client's machine sees it: its URL, its token, and one request.

Hooks use this on every prompt, so it speaks MCP's JSON-RPC without the SDK, which is slow to load.
"""

import ipaddress
import json
import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from urllib.parse import urlsplit

from .. import user
from ..errors import InputError, LibrarianError, SettingsError, StorageError
from ..patterns import regex
from .hooks.events import cause_of, within

if TYPE_CHECKING:
    from ssl import SSLContext

FOLDER_KEY = "librarian/folder"  # in a request's `_meta`
MAX_REPLY_BYTES = 16 * 1024 * 1024
_PROTOCOL = "2025-11-25"
_STATUS_SECONDS = 15
_NO_SUCH_METHOD = -32601
_URL = regex(r"(?a)https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w.~%/-]*)?")
_CHECK_SERVER = "Check that `librarian serve --http` is running there."
_ADVICE = {
    401: "The token is wrong or revoked. Run `librarian setup {client} --url {url}` with another.",
    404: "Check the URL, and that the proxy passes it on.",
    413: "The proxy has to allow requests of 4 MiB.",
    421: "Start the server with --allow-host and this name.",
}


class UnreachableError(StorageError):
    """The server did not answer."""


class Status(NamedTuple):
    """What a token reaches."""

    version: str
    vault: str  # a hash, which tells one token's from another's
    is_read_only: bool
    budget: int
    conversations_folder: str
    no_capture: str  # why turns would be refused, if they would


@dataclass(frozen=True)
class Host:
    """A server, for one client. Each has its own token, which decides the vault and the rights."""

    url: str
    client: str

    def __post_init__(self) -> None:
        if not (name := _host_name(self.url)):  # the URL is not repeated: it may hold a password
            raise InputError("Give a URL such as https://memory.example.org/mcp, and no more.")
        if self.url.startswith("http:") and not _is_loopback(name):
            raise InputError(
                f"{self.url} would show the token to the network. Use https, through a TLS proxy, "
                "or a tunnel to 127.0.0.1."
            )

    @classmethod
    def at(cls, typed: str, client: str) -> Self:
        """The server at a URL as someone typed it, with or without `/mcp`."""
        url = re.sub(r"\A.*?//[^/]*", lambda start: start[0].lower(), typed.strip().rstrip("/"))
        return cls(re.sub(r"(?<!/)/mcp\Z", "", url) + "/mcp", client)

    def token(self) -> str:
        return str(self._stored().get("token", ""))

    def is_read_only(self) -> bool:
        return bool(self._stored().get("is_read_only"))

    def save_token(self, token: str, is_read_only: bool) -> None:
        with _tokens().editing() as stored:
            stored[self._key] = {"token": token.strip(), "is_read_only": is_read_only}

    def forget_token(self) -> None:
        with _tokens().editing() as stored:
            stored.pop(self._key, None)

    def status(self, token: str | None = None) -> Status:
        """What a token reaches, by default the stored one. A failure names its cause."""
        result = self.request("librarian/status", {}, _STATUS_SECONDS, token=token)
        return Status(*(result[field] for field in Status._fields))

    def request(
        self,
        method: str,
        params: dict[str, Any],
        seconds: float,
        *,
        token: str | None = None,
        session: str = "",
    ) -> dict[str, Any]:
        """A method's result. The time limit is for all of it, from looking up the name onwards."""
        token = self.token() if token is None else token.strip()
        if not re.fullmatch(r"[!-~]{1,2000}", token):
            raise SettingsError(
                f"There is no usable token for {self.url}. Run `librarian token add NAME` on the "
                f"server, and give it to `librarian setup {self.client} --url {self.url}`."
            )
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"Authorization": f"Bearer {token}", "MCP-Protocol-Version": _PROTOCOL}
        headers |= {"Mcp-Session-Id": session} if session else {}
        try:
            code, body = within(seconds, lambda: self._post(encoded(message), headers, seconds))
        except TimeoutError:
            raise UnreachableError(f"{self.url} did not answer in time.") from None
        except Exception as error:
            cause = cause_of(getattr(error, "reason", error))
            problem = f"{self.url} cannot be reached: {cause}. {_CHECK_SERVER}"
            raise UnreachableError(problem) from None
        return self._result(code, body)

    def _post(self, body: bytes, headers: dict[str, str], seconds: float) -> tuple[int, bytes]:
        from urllib import request

        opener = request.OpenerDirector()  # which has no handler that would follow a redirect
        if self.url.startswith("https:"):
            opener.add_handler(request.ProxyHandler())  # a proxy sees only a tunnel
            opener.add_handler(request.HTTPSHandler(context=_trust()))
        else:
            opener.add_handler(request.HTTPHandler())
        kinds = "application/json, text/event-stream"
        usual = {"Content-Type": "application/json", "Accept": kinds, "User-Agent": "librarian"}
        sent = request.Request(self.url, body, usual | headers)
        with closing(opener.open(sent, timeout=seconds)) as response:
            return response.status, response.read(MAX_REPLY_BYTES)

    def _result(self, code: int, body: bytes) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            match json.loads(body):
                case {"jsonrpc": "2.0", "result": dict(result)} if code == 200:
                    return result
                case {"jsonrpc": "2.0", "error": {"code": number, "message": str(message)}}:
                    if number == _NO_SUCH_METHOD:
                        message = f"{self.url} runs an older Vault Librarian. Upgrade it."
                    raise LibrarianError(message)
        advice = _ADVICE.get(code, _CHECK_SERVER)
        if 300 <= code < 400:
            advice = "That is a redirect, which the token never follows. Give the final URL."
        advice = advice.format(client=self.client, url=self.url)
        raise StorageError(f"{self.url} answered HTTP {code}. {advice}")

    @property
    def _key(self) -> str:
        return f"{self.client} {self.url}"

    def _stored(self) -> dict[str, Any]:
        return dict(_tokens().read().get(self._key, {}))


def encoded(value: object) -> bytes:
    """A value as it is sent."""
    return json.dumps(value, ensure_ascii=False, default=str).encode("utf-8", "replace")


def _tokens() -> user.Store:
    """Among the state, since people copy their configuration folders into repositories."""
    return user.Store(user.folder("state") / user.HOSTS)


def _trust() -> "SSLContext":
    """Checks a certificate against those that the environment names, or else the system's."""
    import ssl

    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _host_name(url: str) -> str | None:
    """The host of a URL that has nothing but a scheme, a host, a port and a path."""
    with suppress(ValueError):
        if _URL.fullmatch(url) and urlsplit(url).port != 0:
            return urlsplit(url).hostname
    return None


def _is_loopback(name: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost"
