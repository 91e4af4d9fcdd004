"""Finding the cache's entries by what they answer. An entry's id lasts only until it is rewritten."""

import uuid

from django.db.models import Q, QuerySet

from chat.corpus import profile
from chat.models import CacheEntry, ChatLog
from chat.runtime import loop
from chat.turn import saved_settings


def entry_of(turn: ChatLog) -> Q:
    """The entry that served this turn, or that it wrote."""
    return Q(pk=turn.cache_entry_id) if turn.cached else Q(turn=turn)


def answering(question: str, page_url: str = "") -> list[uuid.UUID]:
    """The entries that could be served for this question now, however theirs is worded."""
    from chat.cache import entries, meaning  # Every command imports the admin, and few need the pipeline.

    config = loop.wait(saved_settings.current())
    asked = entries.address(question, config, config.profile_over(profile.stored()), page_url)
    alike = CacheEntry.objects.filter(signature=asked.signature).values_list("pk", "question")
    return [key for key, own in alike if own == asked.question or meaning.same_question(asked.question, own)]


def behind(turn: ChatLog) -> QuerySet[CacheEntry]:
    """The turn's own entry, and any that has been written for its question since."""
    return CacheEntry.objects.filter(entry_of(turn) | Q(pk__in=answering(turn.question, turn.page_url)))
