"""What a question is about, in a form that can be compared. `benchmarks.review` measures the thresholds."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from chat.corpus.models import VectorSet
from chat.providers import embedding
from chat.providers.encoder import Floats
from chat.providers.errors import ProviderError
from chat.runtime import loop
from chat.text.terms import fold
from chat.turn import saved_settings
from observability.review.subjects import own_words, subject_words, without_action

logger = logging.getLogger(__name__)

SUBJECT_WEIGHT = 2
"""Of the subject's words alone, against the whole question."""

# An embedding puts "How do I get rid of moss?" nearer to "How do I get rid of slugs?" than to "moss in lawn".
# These questions have no subject, so what they have in common with a vector is taken out of it.
_FRAMES = (
    *("How do I do it?", "How do I get rid of it?", "How do I build one?", "How do I set it up?"),
    *("When should I do this?", "Why does this happen?", "Is there one?", "Does it support that?"),
    *("What is it?", "How do I enable it?", "It does not work", "Which is best?"),
    *("這個怎麼做", "怎么办", "有沒有這個", "为什么会这样", "什麼時候", "如何设置", "可以嗎", "这是什么"),
)


@dataclass(frozen=True, slots=True)
class Threshold:
    cosine: float
    words: float
    """The share of words in common, which decides where a vector is missing."""


# Set high: a topic split in two costs the owner a click, but two that are joined get dismissed together.
SAME_SUBJECT = Threshold(cosine=0.35, words=0.4)
SAME_QUESTION = Threshold(cosine=0.68, words=0.65)


@dataclass(frozen=True, slots=True)
class Meaning:
    words: frozenset[str]
    vector: Floats | None = None

    def repeats(self, earlier: "Meaning") -> bool:
        """One that keeps all the words and adds some, as "a leveraged ETF" does, asks something new."""
        if self.words > earlier.words:
            return False
        if self.vector is not None and earlier.vector is not None:
            return float(self.vector @ earlier.vector) >= SAME_QUESTION.cosine
        shared = len(self.words & earlier.words)
        return bool(shared / np.sqrt(len(self.words) * len(earlier.words)) >= SAME_QUESTION.words)


class Reader:
    """Reads meanings. Once the embedding model has failed, it goes on with words alone."""

    def __init__(self, ignored: Collection[str], embedder: embedding.Embedder | None) -> None:
        self._ignored, self._embedder = ignored, embedder
        self._frames: Floats | None = None
        self.model = embedder.name if embedder else ""

    @classmethod
    def for_site(cls) -> Self:
        embedder = embedding.configured()
        in_use = VectorSet.objects.filter(model=embedder.name).exists()
        return cls(own_words(loop.wait(saved_settings.current())), embedder if in_use else None)

    def subject(self, text: str) -> Meaning:
        """What it is about, which decides its group."""
        return self._read(text, self._telling(without_action(text)) or self._telling(text))

    def question(self, text: str) -> Meaning:
        """What it asks. Planting garlic and harvesting it are one subject, and two questions."""
        return self._read(text, self._telling(text))

    def _telling(self, text: str) -> dict[str, str]:
        return {key: word for key, word in subject_words(text).items() if key not in self._ignored}

    def _read(self, text: str, words: dict[str, str]) -> Meaning:
        words = words or subject_words(text) or {fold(text).casefold(): text}
        if self._embedder:
            try:
                vector = loop.wait(self._vector(self._embedder, text, " ".join(words.values()).lower()))
                return Meaning(frozenset(words), vector)
            except ProviderError as error:
                logger.warning("Grouping questions by their words alone: %s", error)
                self._embedder = None
        return Meaning(frozenset(words))

    async def _vector(self, embedder: embedding.Embedder, text: str, subject: str) -> Floats:
        if self._frames is None:
            await embedding.warm_up(embedder)
            frames = [await embedding.embed_question(frame, embedder) for frame in _FRAMES]
            self._frames = np.linalg.qr(np.transpose(frames)).Q
        whole, named = [await embedding.embed_question(each, embedder) for each in (text, subject)]
        vector = whole + SUBJECT_WEIGHT * named
        return embedding.unit(vector - self._frames @ (vector @ self._frames))
