"""The server's own address, and the addresses to which it may send a browser."""

from dataclasses import dataclass

from pydantic import AnyHttpUrl, AnyUrl, ValidationError

from ...errors import InputError

LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
# Any other scheme but HTTP's opens an app, as `cursor:` does.
_BROWSER_SCHEMES = (
    *("about", "blob", "data", "file", "filesystem", "ftp", "intent", "javascript", "vbscript"),
    *("view-source", "ws", "wss"),
)


@dataclass(frozen=True)
class PublicUrl:
    """Where clients reach the server. Nothing that it publishes comes from a request's headers."""

    origin: str
    host: str

    @classmethod
    def parse(cls, text: str) -> "PublicUrl":
        example = "such as https://memory.example.org"
        try:
            url = AnyHttpUrl(text)
        except ValidationError:
            raise InputError(f"--public-url takes an address {example}, not {text!r}.") from None
        if url.scheme != "https" and not is_loopback(url):
            raise InputError("--public-url must start with https://. Put a TLS proxy in front.")
        path = (url.path or "").rstrip("/")
        if path not in ("", "/mcp") or url.query or url.fragment or url.username or url.password:
            raise InputError(f"--public-url takes a host of its own and no path, {example}.")
        return cls("/".join(str(url).split("/")[:3]), url.host or "")

    @property
    def resource(self) -> str:
        """The address that an assistant is given, and that its grant is bound to."""
        return f"{self.origin}/mcp"

    def is_resource(self, text: str) -> bool:
        try:
            return str(AnyHttpUrl(text)).removesuffix("/") == self.resource
        except ValidationError:
            return False


def is_loopback(url: AnyUrl) -> bool:
    return url.scheme == "http" and url.host in LOOPBACK


def is_safe_redirect(url: AnyUrl) -> bool:
    """Whether a code that is sent there stays off the open network, and runs no script."""
    if url.username or url.password or url.fragment is not None:
        return False
    return is_loopback(url) or url.scheme not in ("http", *_BROWSER_SCHEMES)


def is_same_redirect(one: AnyUrl, other: AnyUrl) -> bool:
    """Whether two redirects match. On loopback a program takes any free port (RFC 8252, 7.3)."""
    if is_loopback(one) and is_loopback(other):
        return (one.host, one.path, one.query) == (other.host, other.path, other.query)
    return one == other


def receiver(url: AnyUrl) -> str:
    """Who gets a redirect: its host, or an app's scheme, after which a host means nothing."""
    if is_loopback(url):
        return "localhost"
    return url.host or "" if url.scheme == "https" else f"{url.scheme}:"
