"""A relay between a turn and its Postgres, which can lose a reply or go silent."""

import asyncio
from contextlib import suppress


class Relay:
    """Each fault is `(words, action)`: it strikes, once, the connection that next sends those words."""

    def __init__(self, socket_path):
        self.socket_path, self.faults, self.struck = socket_path, [], 0
        self.links = set()

    async def start(self):
        self.server = await asyncio.start_server(self._link, "127.0.0.1", 0)
        self.port = self.server.sockets[0].getsockname()[1]

    async def stop(self):
        self.server.close()
        for link in self.links:
            link.cancel()
        await asyncio.gather(*self.links, return_exceptions=True)

    async def _link(self, from_client, to_client):
        self.links.add(asyncio.current_task())
        from_server, to_server = await asyncio.open_unix_connection(self.socket_path)
        action = None

        async def requests():
            nonlocal action
            while data := await from_client.read(2**20):
                if self.faults and self.faults[0][0] in data:
                    action = self.faults.pop(0)[1]
                    self.struck += 1
                if action != "swallow the request":
                    to_server.write(data)
            to_server.close()

        forwarding = asyncio.create_task(requests())
        try:
            with suppress(ConnectionError):
                while (data := await from_server.read(2**20)) and action != "drop the reply":
                    if action != "swallow the reply":
                        to_client.write(data)
        finally:
            forwarding.cancel()
            to_client.close()
            to_server.close()
