"""HTTP to a model provider: its failures, its proxy, and JSON on one pool of connections."""

import asyncio
import functools
import re
import urllib.request
from collections.abc import Mapping
from typing import TypeVar
from urllib.parse import urlsplit

import aiohttp
import msgspec

from chat.providers.errors import ProviderError
from chat.runtime import loop

T = TypeVar("T")

_THIS_MACHINE = re.compile(r"localhost|127(?:\.\d+){3}|::1|host\.docker\.internal")
_sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}


class StatusError(ProviderError):
    def __init__(self, status: int, detail: str, retry_after: float | None = None) -> None:
        super().__init__(f"HTTP {status}: {detail}")
        self.status, self.retry_after = status, retry_after


class DroppedError(ProviderError):
    """The connection was refused, or ended before the reply did."""


def storable(text: str) -> str:
    """Postgres cannot store NUL, nor half of a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()


def masked(text: str, secret: str) -> str:
    """An error's text, fit to be stored."""
    text = text.replace(secret, "[key]") if secret else text
    text = re.sub(r"(?<=://)[^\s/@]+@", "", text)  # A proxy's password.
    return storable(text[:500])


@functools.cache
def proxy_for(url: str) -> str | None:
    """By `HTTPS_PROXY` and its like, except for this machine's own servers, which no proxy could reach."""
    address, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if (
        not proxy
        or _THIS_MACHINE.fullmatch(address.hostname or "")
        or urllib.request.proxy_bypass(address.netloc)
    ):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _session() -> aiohttp.ClientSession:
    running = asyncio.get_running_loop()
    if running not in _sessions:
        _sessions[running] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
        )
        loop.at_exit(lambda: _sessions.pop(running).close())
    return _sessions[running]


async def post(
    url: str, body: object, *, headers: Mapping[str, str], secret: str, seconds: float | None = None
) -> tuple[aiohttp.ClientResponse, bytes]:
    """Post `body` as JSON. `secret` is masked in any error."""
    try:
        async with _session().post(
            url,
            data=msgspec.json.encode(body),
            headers={"Content-Type": "application/json", **headers},
            timeout=aiohttp.ClientTimeout(total=seconds),
            allow_redirects=False,
            proxy=proxy_for(url),
        ) as response:
            return response, await response.read()
    except TimeoutError:
        raise ProviderError(f"no reply within {seconds:g} s" if seconds else "it timed out") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise DroppedError(masked(f"{type(error).__name__}: {error}", secret)) from None


async def post_json(
    url: str, body: object, reply: type[T], *, headers: Mapping[str, str], seconds: float, secret: str
) -> T:
    """Post `body` and read the reply as the given type."""
    response, payload = await post(url, body, headers=headers, secret=secret, seconds=seconds)
    if response.status != 200:
        raise StatusError(response.status, masked(payload.decode(errors="replace"), secret))
    try:
        return msgspec.json.decode(payload, type=reply)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ProviderError(masked(f"unreadable reply: {error}", secret)) from None
