"""Who is asking, as a keyed hash of their address. The address itself is never kept."""

import functools
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_FORWARDING_HEADERS = ("x-forwarded-for", "forwarded", "x-real-ip", "cf-connecting-ip", "true-client-ip")
_WITH_PORT = re.compile(r"\[(?P<v6>.+)\](?::\d+)?|(?P<v4>[\d.]+):\d+")


@dataclass(frozen=True, slots=True)
class Visitor:
    key: str
    reliable: bool = True
    """False if the address is a proxy's, and so may be shared by everyone."""
    local: bool = False
    """The caller is on this machine, and nobody else can reach the server."""
    daily_limit: int | None = None
    """An API key stands in for an address, and has a quota of its own."""

    @property
    def is_api_key(self) -> bool:
        return self.daily_limit is not None


def identify(peer: str, headers: Mapping[str, str]) -> Visitor:
    """`headers` has lower-case names."""
    header = settings.ASKAI_CLIENT_IP_HEADER.lower()
    address = _parse(peer)
    forwarded = any(name in headers for name in (header, *_FORWARDING_HEADERS))
    if not (forwarded and _is_trusted(address) and header in headers):
        local = not forwarded and bool(address and address.is_loopback) and _is_private()
        return Visitor(_key(address), not forwarded, local)
    # Each proxy appends the peer that it saw, so all that is left of the last stranger could be made up.
    for hop in reversed(headers[header].split(",")):
        address = _parse(hop)
        if not _is_trusted(address):
            break
    return Visitor(_key(address), reliable=address is not None)


def of_request(request: HttpRequest) -> Visitor:
    headers = {name.lower(): value for name, value in request.headers.items()}
    return identify(request.META.get("REMOTE_ADDR", ""), headers)


def _is_private() -> bool:
    """Whether the server goes by a loopback name alone. A proxy need not say that it is one."""
    host = urlsplit(settings.ASKAI_PUBLIC_URL).hostname or ""
    named = host == "localhost" or getattr(_parse(host), "is_loopback", False)
    return named and "*" not in settings.ALLOWED_HOSTS


@functools.lru_cache(maxsize=1024)
def _parse(text: str) -> Address | None:
    text = text.strip()
    if with_port := _WITH_PORT.fullmatch(text):
        text = with_port["v6"] or with_port["v4"]
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_trusted(address: Address | None) -> bool:
    return address is not None and any(address in _network(text) for text in settings.ASKAI_TRUSTED_PROXIES)


@functools.cache
def _network(text: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    return ipaddress.ip_network(text.strip(), strict=False)


@functools.lru_cache(maxsize=1024)
def _key(address: Address | None) -> str:
    """One subscriber has a whole IPv6 /64, so its first eight bytes are the visitor."""
    return salted_hmac("visitor", address.packed[:8] if address else b"", algorithm="sha256").hexdigest()[:32]
