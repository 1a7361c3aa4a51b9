"""Counts what strangers can repeat. No count is shared, so none can shut the owner out."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.requests import Request

_MAX_KEYS = 10_000
_LOCAL_NETWORKS = [
    *map(ip_network, ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")),
    *map(ip_network, ("100.64.0.0/10", "169.254.0.0/16", "::1/128", "fc00::/7", "fe80::/10")),
]


@dataclass
class Limit:
    """At most `most` events for each key, within `seconds` of its first."""

    most: int
    seconds: int
    _counts: dict[str, tuple[int, float]] = field(default_factory=dict)  # and when each lapses

    def is_reached(self, key: str) -> bool:
        return self._standing(key)[0] >= self.most

    def count(self, key: str) -> None:
        count, lapses = self._standing(key)
        self._counts.pop(key, None)
        self._counts[key] = count + 1, lapses
        if len(self._counts) > _MAX_KEYS:
            del self._counts[next(iter(self._counts))]

    def _standing(self, key: str) -> tuple[int, float]:
        count, lapses = self._counts.get(key, (0, 0))
        return (count, lapses) if time.time() < lapses else (0, time.time() + self.seconds)


def public_address(request: Request) -> str | None:
    """Where a request came from, or its /64 for IPv6. A local address may be a proxy's: everyone's.

    The hops are read from the server outwards, since a caller can make up the first ones.
    """
    hops = ",".join(request.headers.getlist("x-forwarded-for")).split(",")
    with suppress(ValueError):
        for hop in reversed([*hops, request.client.host] if request.client else hops):
            address = ip_address(hop.strip())
            if isinstance(address, IPv6Address):
                address = address.ipv4_mapped or address
            if not any(address in network for network in _LOCAL_NETWORKS):
                return str(address if address.version == 4 else ip_network((address, 64), False))
    return None
