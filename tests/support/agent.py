"""An agent, played by the MCP SDK's own client."""

import asyncio
import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.keys import bearer


class Agent:
    def __init__(self, server, key="", mode="auto"):
        self._url, self._headers, self._mode = f"{server}/mcp", bearer(key) if key else {}, mode

    def connected(self, work):
        async def session():
            async with (
                httpx2.AsyncClient(headers=self._headers, timeout=60) as http,
                Client(streamable_http_client(self._url, http_client=http), mode=self._mode) as client,
            ):
                return await work(client)

        return asyncio.run(session())

    def tools(self):
        return {tool.name: tool for tool in self.connected(lambda client: client.list_tools()).tools}

    def text(self, tool, *, fails=False, **arguments):
        result = self.connected(lambda client: client.call_tool(tool, arguments))
        assert result.is_error == fails, result.content
        return result.content[0].text

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def error(self, tool, **arguments):
        return self.text(tool, fails=True, **arguments)
