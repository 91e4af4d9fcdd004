"""The throwaway Postgres."""

import pytest
from django.conf import settings
from django.db import connection
from django.test import TransactionTestCase

from askai.embedded.postgres import Postgres


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Runs before pytest-django creates its database: start the Postgres that will hold it."""
    TransactionTestCase._fixture_teardown = _empty_tables
    with Postgres(settings.ASKAI_HOME, durable=False).lease():
        yield


def _empty_tables(_test):
    """Django's own flush truncates each table and remakes the permissions, which takes far longer."""
    kept = {"auth_permission", "django_content_type"}
    tables = set(connection.introspection.django_table_names(only_existing=True)) - kept
    with connection.cursor() as cursor:
        deletes = "".join(f'DELETE FROM "{table}";' for table in tables)
        cursor.execute(f"SET LOCAL session_replication_role = replica; {deletes}")
