"""Declined questions and the Critic's coverage gaps, as the chat logs have them."""

import uuid
from dataclasses import dataclass
from datetime import datetime

from django.db import connection

# Grouping happens while the owner waits, so both are bounded. A topic shows in a question's opening.
MAX_WORDINGS = 3000
MAX_LENGTH = 160

# A cached answer has the gaps of the run that wrote it.
_WORDINGS = """
WITH logs AS NOT MATERIALIZED (
    SELECT * FROM chat_logs WHERE scope = 'production' AND created_at >= %(since)s
), misses AS (
    SELECT id, created_at, coalesce(nullif(standalone_question, ''), question) AS text, true AS declined
    FROM logs WHERE outcome = 'declined'
    UNION ALL
    SELECT id, created_at, jsonb_array_elements_text(gaps), false FROM logs WHERE gaps <> '[]'
    UNION ALL
    SELECT logs.id, logs.created_at, jsonb_array_elements_text(origin.gaps), false
    FROM logs JOIN chat_logs origin ON origin.id = logs.cached_from_id WHERE origin.gaps <> '[]'
)
SELECT left(text, %(length)s) COLLATE "C", bool_or(declined), array_agg(uuid_hash_extended(id, 0)),
       max(created_at), (array_agg(id ORDER BY created_at DESC))[1]
FROM misses GROUP BY 1 ORDER BY count(*) DESC, 4 DESC LIMIT %(limit)s
"""


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    declined: bool
    """A visitor's own question, as opposed to what the Critic found missing from an answer."""
    turns: list[int]
    """A number for each turn that had it, so that a topic can count a turn once."""
    last_asked: datetime
    last_turn: uuid.UUID


def most_asked(since: datetime) -> list[Wording]:
    with connection.cursor() as cursor:
        cursor.execute(_WORDINGS, {"since": since, "length": MAX_LENGTH, "limit": MAX_WORDINGS})
        return [Wording(*row) for row in cursor.fetchall()]
