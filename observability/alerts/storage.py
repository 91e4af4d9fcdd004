"""Whether a turn could be stored now. Postgres goes on answering reads long after it has stopped writing."""

import functools
import uuid

from django.utils import timezone
from psycopg import sql

from chat.models import ChatLog, Counter, Recording, Step, Thread
from chat.runtime import db

# A turn's rows may still fit into pages that their tables already have, so the trial also takes half a
# megabyte of new disk. The temporary table gives that back as the statement ends, and the error undoes the
# rest without a line in Postgres's log.
_TRIAL = """
    DECLARE written boolean;
    BEGIN
        IF has_database_privilege(current_database(), 'TEMPORARY') THEN
            IF to_regclass('pg_temp.room') IS NULL THEN
                CREATE TEMPORARY TABLE room (filler text) ON COMMIT DELETE ROWS;
            END IF;
            INSERT INTO pg_temp.room SELECT repeat('.', 1900) FROM generate_series(1, 256);
        END IF;
        BEGIN
            WITH {inserts} SELECT true INTO written;
            RAISE SQLSTATE 'UNDO0';
        EXCEPTION WHEN SQLSTATE 'UNDO0' THEN
        END;
    END
"""


async def rehearse() -> None:
    """Write what a turn writes, on the connections that turns use, and keep none of it.

    Raises `psycopg.Error`.
    """
    await db.fetch(_statement())


@functools.cache
def _statement() -> str:
    key, now = uuid.uuid4(), timezone.now()
    rows = [
        Counter(name=key.hex, period=now),
        Thread(id=key),
        ChatLog(id=key, thread_id=key, deadline=now),
        Step(turn_id=key, position=0, start_ms=0, duration_ms=0),
        Recording(turn_id=key, data={}),
    ]
    clauses, params = db.insert(rows, only_if="true")
    inserts = ", ".join(clauses) % {name: sql.quote(value) for name, value in params.items()}
    return f"DO {sql.quote(_TRIAL.format(inserts=inserts))}"
