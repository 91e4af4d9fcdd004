import socket
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from askai.embedded.keeper import lock_alone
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
        if fd is not None:
            process.run(socket.socket(fileno=fd))
            return
        with listening.address_lock() as lock:
            process.run(listening.listen(host, port, save=lock_alone(lock)))
