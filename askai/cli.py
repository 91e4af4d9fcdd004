"""The `askai` command: `manage.py`, with the servers that a command needs started around it."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands
from django.db import OperationalError, connection

from askai import children, schema
from askai.embedded.postgres import Postgres
from askai.embedded.redis import Redis

WITHOUT_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "makemigrations"}
WITHOUT_MIGRATING = {"backup", "dbshell", "doctor", "migrate", "restore", "showmigrations"}
WITH_REDIS = {"beat", "doctor", "serve", "worker"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    children.end_with_parent()
    try:
        django.setup()
        with _servers_for(sys.argv[1:]):
            execute_from_command_line(["askai", *sys.argv[1:]])
    except (CommandError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database is unavailable: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


@contextmanager
def _servers_for(arguments: list[str]) -> Iterator[None]:
    command = arguments[0] if arguments else ""
    with ExitStack() as leases:
        if command not in get_commands() or command in WITHOUT_DATABASE or {"-h", "--help"} & {*arguments}:
            warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
        else:
            if settings.ASKAI_EMBEDDED_POSTGRES:
                leases.enter_context(Postgres(settings.ASKAI_HOME).lease())
            if settings.ASKAI_EMBEDDED_REDIS and command in WITH_REDIS:
                leases.enter_context(Redis(settings.ASKAI_HOME).lease())
            if command not in WITHOUT_MIGRATING:
                schema.migrate_if_needed()
                connection.close()
        yield
