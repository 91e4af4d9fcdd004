"""A backup is one tar file: a dump of the database, and the secret key that its provider keys are under."""

import io
import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from askai import home
from askai.embedded import programs

DUMP, KEY = "database.dump", "secret_key"


def save(path: Path) -> None:
    """The file appears whole or not at all, readable by its owner alone, and never over another."""
    if path.exists():
        raise CommandError(f"{path} already exists.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        dump, key, draft = (Path(folder, name) for name in (DUMP, KEY, "draft"))
        _run("pg_dump", "--format=custom", "--no-privileges", f"--file={dump}")
        key.write_text(settings.SECRET_KEY)
        draft.touch(0o600)
        with tarfile.open(draft, "w") as archive:
            archive.add(dump, DUMP)
            archive.add(key, KEY)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.rename(path)


def restore(path: Path, *, replace: bool) -> None:
    """One transaction, so that a damaged backup leaves the database as it was."""
    _check_free(replace)
    with tempfile.TemporaryDirectory(dir=settings.ASKAI_HOME) as folder:
        _unpack(path, Path(folder))
        key = Path(folder, KEY).read_text()
        if os.environ.get("ASKAI_SECRET_KEY", "") not in ("", key):
            raise CommandError(
                f"ASKAI_SECRET_KEY is not this backup's key. See it with: tar -xOf {path} {KEY}"
            )
        script = f"--file={folder}/restore.sql"
        _run("pg_restore", "--no-owner", script, f"{folder}/{DUMP}")
        empty = "--command=DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        _run("psql", "--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", empty, script)
    home.write(KEY, key)


def _unpack(path: Path, folder: Path) -> None:
    """Only the two files' contents: no path, link or mode in an archive is followed."""
    with tarfile.open(path) as archive:
        for name in (DUMP, KEY):
            with (folder / name).open("wb") as copy:
                shutil.copyfileobj(archive.extractfile(name) or io.BytesIO(), copy)


def _check_free(replace: bool) -> None:
    if connection.introspection.table_names() and not replace:
        raise CommandError("The database is not empty. Add --replace to overwrite all that it holds.")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        if cursor.fetchone()[0]:
            raise CommandError("The database is in use. Stop the server first: it holds the old secret key.")


def _run(program: str, *arguments: str) -> None:
    """The connection goes in the environment, where other users cannot see its password."""
    connection.ensure_connection()
    given = {option.envvar: option.val for option in connection.connection.pgconn.info}
    environment = {**os.environb, **{name: value for name, value in given.items() if name and value}}
    result = subprocess.run(
        [programs.path(program), *arguments], env=environment, capture_output=True, text=True
    )
    if result.returncode:
        raise CommandError(f"{program} failed: {result.stderr.strip()}")
