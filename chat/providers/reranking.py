"""The cross-encoder, which reads a question and a text together."""

import asyncio
from collections.abc import Sequence
from contextvars import ContextVar

from chat.providers import local

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
QUESTION_CHARACTERS = 300

known: ContextVar[dict[tuple[str, str], float]] = ContextVar("known")
"""Logits by question and text. Work that repeats many searches sets this, and each pair is then read once."""


async def warm_up() -> None:
    await local.model(MODEL).loaded()


async def rerank(question: str, texts: Sequence[str]) -> list[float]:
    """A logit for each text: above zero, it more likely answers than not. Raises `ProviderError`."""
    asked, logits = question[:QUESTION_CHARACTERS], known.get({})

    async def read(text: str) -> None:
        logits[question, text] = await local.model(MODEL).run(lambda model: model.score(asked, text))

    await asyncio.gather(*(read(text) for text in set(texts) if (question, text) not in logits))
    return [logits[question, text] for text in texts]
