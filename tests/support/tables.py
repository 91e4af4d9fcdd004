"""Looking for a text in the whole database."""

from django.db import connection


def tables_holding(text):
    """The tables with the text in any column, whatever its type."""
    with connection.cursor() as cursor:

        def holds(table):
            cursor.execute(f'SELECT FROM "{table}" t WHERE t::text ILIKE %s LIMIT 1', [f"%{text}%"])
            return cursor.rowcount > 0

        return set(filter(holds, connection.introspection.table_names()))
