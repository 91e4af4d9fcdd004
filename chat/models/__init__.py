from chat.corpus.models import Page, Passage
from chat.corpus.sources import LinkCheck, Omission, Source
from chat.models.api_keys import ApiKey
from chat.models.cache import CacheEntry
from chat.models.settings import Counter, ProviderKey, RagSettings
from chat.models.threads import Checkpoint, Thread
from chat.models.turns import ChatLog, Recording, Step

__all__ = [
    "ApiKey",
    "CacheEntry",
    "ChatLog",
    "Checkpoint",
    "Counter",
    "LinkCheck",
    "Omission",
    "Page",
    "Passage",
    "ProviderKey",
    "RagSettings",
    "Recording",
    "Source",
    "Step",
    "Thread",
]
