"""The embedded Redis. It only carries Celery's reminders to look in Postgres, so it saves nothing."""

import socket
from urllib.parse import quote

from askai.embedded import programs
from askai.embedded.server import Server

SOCKET = "redis.sock"


class Redis(Server):
    name = "redis"

    def url(self) -> str:
        return f"redis+socket://{quote(str(self.socket_folder / SOCKET))}"

    def answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as client:
            return client.connect_ex(str(self.socket_folder / SOCKET)) == 0

    def prepare(self) -> list[str]:
        return [str(programs.path("redis-server")), "--port", "0", "--unixsocket", SOCKET, "--save", ""]
