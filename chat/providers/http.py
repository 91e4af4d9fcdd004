"""JSON over HTTP to a model provider, on one pool of connections."""

import asyncio
from collections.abc import Mapping
from typing import TypeVar

import aiohttp
import msgspec

from chat.providers.errors import ProviderError
from chat.runtime import loop

T = TypeVar("T")

_sessions: dict[asyncio.AbstractEventLoop, aiohttp.ClientSession] = {}


class StatusError(ProviderError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"HTTP {status}: {detail}")
        self.status = status


class DroppedError(ProviderError):
    """The connection was refused, or ended before the reply did."""


def _session() -> aiohttp.ClientSession:
    running = asyncio.get_running_loop()
    if running not in _sessions:
        _sessions[running] = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
        )
        loop.at_exit(lambda: _sessions.pop(running).close())
    return _sessions[running]


async def post_json(
    url: str, body: object, reply: type[T], *, headers: Mapping[str, str], seconds: float, secret: str
) -> T:
    """Post `body` and read the reply as the given type. `secret` is masked in any error."""

    def masked(text: str) -> str:
        return (text.replace(secret, "[key]") if secret else text).replace("\0", "")[:500]

    try:
        async with _session().post(
            url,
            data=msgspec.json.encode(body),
            headers={"Content-Type": "application/json", **headers},
            timeout=aiohttp.ClientTimeout(total=seconds),
            allow_redirects=False,
        ) as response:
            payload = await response.read()
    except TimeoutError:
        raise ProviderError(f"no reply within {seconds:g} s") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise DroppedError(masked(f"{type(error).__name__}: {error}")) from None
    if response.status != 200:
        raise StatusError(response.status, masked(payload.decode(errors="replace")))
    try:
        return msgspec.json.decode(payload, type=reply)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ProviderError(masked(f"unreadable reply: {error}")) from None
