"""Declined questions and the Critic's coverage gaps, as the chat logs have them."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import connection

# Grouping happens while the owner waits, so its input is bounded. A topic shows in a question's opening.
MAX_TURNS = 10_000
MAX_WORDINGS = 2000
MAX_LENGTH = 160

# The WHERE matches the partial index `chat_logs_misses`.
_WORDINGS = """
WITH misses AS (
    SELECT id, created_at, outcome = 'declined' AS declined, gaps,
           coalesce(nullif(standalone_question, ''), question) AS question
    FROM chat_logs
    WHERE scope = 'production' AND (outcome = 'declined' OR NOT gaps = '[]') AND created_at >= %(since)s
      AND outcome <> 'small_talk'
    ORDER BY created_at DESC LIMIT %(turns)s
), asked AS (
    SELECT id, created_at, declined,
           jsonb_array_elements_text(CASE WHEN declined THEN gaps || to_jsonb(question) ELSE gaps END) AS text
    FROM misses
)
SELECT left(text, %(length)s) COLLATE "C", bool_or(declined), array_agg(uuid_hash_extended(id, 0)),
       max(created_at), (array_agg(id ORDER BY created_at DESC))[1]
FROM asked GROUP BY 1 ORDER BY count(*) DESC, 4 DESC LIMIT %(wordings)s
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
    limits = {"turns": MAX_TURNS, "wordings": MAX_WORDINGS, "length": MAX_LENGTH}
    with connection.cursor() as cursor:
        cursor.execute(_WORDINGS, {"since": since, **limits})
        return [Wording(*row) for row in cursor.fetchall()]


def count_turns(wordings: Iterable[Wording]) -> int:
    return len({turn for wording in wordings for turn in wording.turns})


def reach_a_limit(wordings: Sequence[Wording]) -> bool:
    return len(wordings) == MAX_WORDINGS or count_turns(wordings) == MAX_TURNS
