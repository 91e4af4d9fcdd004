"""The listening socket."""

import errno
import socket
from argparse import ArgumentParser
from typing import IO

from django.conf import settings
from django.core.management import CommandError

from askai import addresses, home

BACKLOG = 4096  # A burst of visitors waits here; past it, their connections are retried a second later.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default=home.DEFAULT_HOST, help="0.0.0.0 for every interface.")
    parser.add_argument("--port", type=int, default=home.DEFAULT_PORT, help="0 for any free one.")


def address_lock() -> IO[str]:
    """Held by the server whose address is saved, so that another cannot turn its links elsewhere."""
    return (home.folder() / "address.lock").open("a")


def listen(host: str, port: int, *, save: bool) -> socket.socket:
    """Bind. With `save`, this becomes the address that links and the Host check go by."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is in use. Choose another with --port, such as --port {port + 1}."
            ) from None
        raise CommandError(f"Cannot listen on --host {host} --port {port}: {error}") from None
    name = f"[{host}]" if family == socket.AF_INET6 else host or "0.0.0.0"
    if save:
        home.write("address", f"http://{name}:{listener.getsockname()[1]}")
    settings.ASKAI_PUBLIC_URL, settings.ALLOWED_HOSTS = addresses.public_url(), addresses.allowed_hosts()
    return listener
