from chat.corpus.models import Page, Passage
from chat.corpus.sources import LinkCheck, Omission, Source
from chat.models.api_keys import ApiKey
from chat.models.cache import CacheEntry, Claim
from chat.models.settings import Counter, ProviderKey, RagSettings
from chat.models.spending import Charge, Reservation
from chat.models.threads import Checkpoint, Thread
from chat.models.turns import ChatLog, Recording, Step

__all__ = [
    "ApiKey",
    "CacheEntry",
    "Charge",
    "ChatLog",
    "Checkpoint",
    "Claim",
    "Counter",
    "LinkCheck",
    "Omission",
    "Page",
    "Passage",
    "ProviderKey",
    "RagSettings",
    "Recording",
    "Reservation",
    "Source",
    "Step",
    "Thread",
]
