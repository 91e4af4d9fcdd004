"""The cross-encoder, which reads a question and a text together."""

from collections.abc import Sequence
from contextvars import ContextVar

from chat.providers import local

MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# A job takes up to half a second. Past this many, a ranking without the reranker beats the wait.
MAX_JOBS = 8
QUESTION_CHARACTERS = 300

known: ContextVar[dict[tuple[str, str], float]] = ContextVar("known")
"""Logits by question and text. Work that repeats many searches sets this, and each pair is then read once."""


async def warm_up() -> None:
    await local.model(MODEL, MAX_JOBS).loaded()


async def rerank(question: str, texts: Sequence[str]) -> list[float]:
    """A logit for each text: above zero, it more likely answers than not. Raises `ProviderError`."""
    asked, logits = question[:QUESTION_CHARACTERS], known.get({})
    if new := [text for text in texts if (question, text) not in logits]:
        logits |= await local.model(MODEL, MAX_JOBS).run(
            lambda model: {(question, text): model.score(asked, text) for text in new}
        )
    return [logits[question, text] for text in texts]
