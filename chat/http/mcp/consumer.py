"""Lets a request in under the same policy as `/api/chat`, and hands it to the SDK."""

import asyncio
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from django.utils.module_loading import autodiscover_modules

from chat.http import askers
from chat.http.askers import Asker
from chat.http.endpoint import Endpoint, Message, encoded
from chat.turn import visitors


def _load() -> None:
    """The SDK is slow to import and large, so it waits for the first agent. Apps add their own tools."""
    import_module("chat.http.mcp.tools")
    autodiscover_modules("mcp_tools")


class McpConsumer(Endpoint):
    _loaded = False

    async def cors(self, headers: Mapping[str, str], host: str) -> dict[str, str]:
        cors = await super().cors(headers, host)
        protocol = "Mcp-Protocol-Version, Mcp-Method, Mcp-Name"
        return cors and cors | {"Access-Control-Allow-Headers": f"Authorization, Content-Type, {protocol}"}

    async def respond(self, headers: Mapping[str, str], body: bytes) -> None:
        asker = await askers.with_key(headers) or Asker(visitors.identify(self.peer, headers))
        if not McpConsumer._loaded:
            await asyncio.to_thread(_load)  # Other requests go on meanwhile.
            McpConsumer._loaded = True
        from chat.http.mcp import server

        unread = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await self.receive()

        await server.handle(asker, self.scope, receive, self._send)

    async def _send(self, message: Mapping[str, Any]) -> None:
        if message["type"] == "http.response.start":
            self.streaming = True
            message = {**message, "headers": [*message["headers"], *encoded(self.reply_headers)]}
        await self.base_send(dict(message))
