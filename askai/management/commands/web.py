import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from askai.web import listening, process


class Command(BaseCommand):
    help = "Runs one Daphne web process. `serve` does this for you."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        listening.add_arguments(parser)
        parser.add_argument(
            "--fd", type=int, help="A listening socket to take over, instead of a host and port."
        )

    def handle(self, *, host: str, port: int, fd: int | None, **options: Any) -> None:
        process.run(listening.listen(host, port) if fd is None else socket.socket(fileno=fd))
