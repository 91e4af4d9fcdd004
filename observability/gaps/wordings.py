"""Declined questions and the Critic's coverage gaps, as the chat logs have them."""

import uuid
from dataclasses import dataclass
from datetime import datetime

from django.db import connection

# Grouping happens while the owner waits, so both are bounded. A topic shows in a question's opening.
MAX_WORDINGS = 2000
MAX_LENGTH = 160

# The WHERE matches the partial index `chat_logs_misses`.
_WORDINGS = """
WITH asked AS (
    SELECT id, created_at, outcome = 'declined' AS declined, jsonb_array_elements_text(
        CASE outcome WHEN 'declined'
        THEN gaps || to_jsonb(coalesce(nullif(standalone_question, ''), question)) ELSE gaps END
    ) AS text
    FROM chat_logs
    WHERE scope = 'production' AND (outcome = 'declined' OR NOT gaps = '[]') AND created_at >= %(since)s
)
SELECT left(text, %(length)s) COLLATE "C", bool_or(declined), array_agg(uuid_hash_extended(id, 0)),
       max(created_at), (array_agg(id ORDER BY created_at DESC))[1]
FROM asked GROUP BY 1 ORDER BY count(*) DESC, 4 DESC LIMIT %(limit)s
"""


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    declined: bool
    """Its turn got no answer, as opposed to one that the Critic found incomplete."""
    turns: list[int]
    """A number for each turn that had it, so that a topic can count a turn once."""
    last_asked: datetime
    last_turn: uuid.UUID


def most_asked(since: datetime) -> list[Wording]:
    with connection.cursor() as cursor:
        cursor.execute(_WORDINGS, {"since": since, "length": MAX_LENGTH, "limit": MAX_WORDINGS})
        return [Wording(*row) for row in cursor.fetchall()]
