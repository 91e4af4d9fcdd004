"""Brings the database up to date before a command uses it."""

import pkgutil
import sys
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from chat.runtime import locks


def migrate_if_needed() -> None:
    """Compares names only: loading the migrations would slow every command down."""
    if _on_disk() <= MigrationRecorder(connection).applied_migrations().keys():
        return
    print("Updating the database", file=sys.stderr)
    with locks.exclusive("migrate", wait=True):
        call_command("migrate", interactive=False, verbosity=0)


def _on_disk() -> set[tuple[str, str]]:
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    }
