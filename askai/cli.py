"""The `askai` command: `manage.py`, with the servers that a command needs started around it."""

import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

import django
import psycopg
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands
from django.db import OperationalError, connection

from askai import children, schema
from askai.embedded.postgres import Postgres
from askai.embedded.redis import Redis
from chat.runtime import loop

WITHOUT_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "makemigrations", "test_alert"}
WITHOUT_MIGRATING = {"backup", "dbshell", "doctor", "migrate", "restore", "showmigrations"}
WITH_REDIS = {"beat", "doctor", "serve", "worker"}
WATCHING = {"serve", "web"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    children.end_with_parent()
    try:
        django.setup()
        with _servers_for(sys.argv[1:]):
            execute_from_command_line(["askai", *sys.argv[1:]])
    except (CommandError, ImproperlyConfigured) as error:
        _give_up(str(error))
    except (OperationalError, psycopg.OperationalError) as error:
        _give_up(f"The database is unavailable: {error}")
    except BrokenPipeError:  # As after `| head`. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _give_up(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(2)  # To `evaluate` and `replay_thread`, 1 is a verdict.


@contextmanager
def _servers_for(arguments: list[str]) -> Iterator[None]:
    command = arguments[0] if arguments else ""
    with ExitStack() as leases:
        if command not in get_commands() or command in WITHOUT_DATABASE or {"-h", "--help"} & {*arguments}:
            warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
        else:
            connection.settings_dict["OPTIONS"].setdefault("application_name", f"askai {command}")
            try:
                _start_servers(command, leases)
            except (CommandError, OperationalError, OSError):
                if command in WATCHING:
                    from observability.alerts import watch

                    watch.look_at_machine_once()
                raise
        leases.callback(loop.finish)  # Closes its connections while Postgres is still up.
        yield


def _start_servers(command: str, leases: ExitStack) -> None:
    if settings.ASKAI_EMBEDDED_POSTGRES:
        leases.enter_context(Postgres(settings.ASKAI_HOME).lease())
    if settings.ASKAI_EMBEDDED_REDIS and command in WITH_REDIS:
        leases.enter_context(Redis(settings.ASKAI_HOME).lease())
    if command not in WITHOUT_MIGRATING:
        schema.migrate_if_needed()
        connection.close()
