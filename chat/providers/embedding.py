"""Text as unit vectors, from a local model or an OpenAI-compatible server."""

import asyncio
import base64
import contextlib
import functools
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import opencc
from django.conf import settings
from numpy.typing import ArrayLike

from chat.providers import local
from chat.providers.encoder import Floats
from chat.providers.errors import ProviderError
from chat.providers.http import post_json
from chat.runtime import loop

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
QUESTION_CHARACTERS = 1000
QUESTION_SECONDS = 4
BATCH_SECONDS = 120
REST_SECONDS = 15
"""How long questions go without a server that has hung, so that only one turn in many waits for it."""
REMEMBERED = 512

_converter = functools.cache(opencc.OpenCC)


@dataclass(frozen=True, slots=True)
class Embedder:
    name: str
    server: str = ""
    """Empty for a local model."""

    def prompt(self, role: str, text: str) -> str:
        """A `query` or `passage` in the form that the model was trained on."""
        if self.name == DEFAULT_MODEL and not text.isascii() and _converter("t2s").convert(text) != text:
            return str(_converter("tw2sp").convert(text))  # Mainland characters and vocabulary.
        return f"{role}: {text}" if re.search(r"\be5\b", self.name) else text

    def check_dimensions(self, given: int, stored: int) -> None:
        if given != stored:
            raise ProviderError(
                f"{self.name} now gives {given} dimensions, not {stored}."
                " If that is meant, run `askai embed --switch` to embed the site again."
            )


class Choice(NamedTuple):
    """A model as an environment asks for it. The index keeps these, to tell a change from an oversight."""

    named: str
    """Empty where the default was left to apply."""
    remote: bool

    @property
    def model(self) -> str:
        return self.named or DEFAULT_MODEL


@dataclass(frozen=True, slots=True)
class _Item:
    embedding: str | list[float]
    index: int = 0


@dataclass(frozen=True, slots=True)
class _Reply:
    data: list[_Item]


_remembered: dict[tuple[Embedder, str], Floats] = {}
_resting: dict[Embedder, tuple[float, str]] = {}


def choice() -> Choice:
    return Choice(settings.ASKAI_EMBEDDING_MODEL, bool(settings.ASKAI_EMBEDDING_BASE_URL))


def configured() -> Embedder:
    return Embedder(choice().model, settings.ASKAI_EMBEDDING_BASE_URL.rstrip("/"))


def mismatch(choices: Sequence[Choice]) -> str:
    """Why this process may not embed for an index that has followed these choices, if it may not.

    Only naming a model that is new to the index shows that a change is meant.
    """
    mine = choice()
    current = choices[-1] if choices else mine
    if mine.model == current.model:
        if mine.remote or not current.remote:
            return ""
        fault = "ASKAI_EMBEDDING_BASE_URL is not set here"
    elif not mine.named:
        fault = "ASKAI_EMBEDDING_MODEL is not set here"
    elif any(mine.named == earlier.named for earlier in choices):
        fault = f"ASKAI_EMBEDDING_MODEL here is {mine.named}, which it replaced"
    else:
        return ""
    return (
        f"the index uses {current.model}, but {fault}. Set the server's ASKAI_EMBEDDING_* variables,"
        f" or run `askai embed --switch` to change to {mine.model}."
    )


def model_name() -> str:
    return configured().name


def forget() -> None:
    """Drop the remembered vectors and failures."""
    _remembered.clear()
    _resting.clear()


async def warm_up(embedder: Embedder | None = None) -> None:
    embedder = embedder or configured()
    if not embedder.server:
        await local.model(embedder.name).loaded()


async def embed_question(text: str, embedder: Embedder | None = None) -> Floats:
    """Raises `ProviderError`. The cache and then search ask for the same text, so it is remembered."""
    embedder = embedder or configured()
    key = embedder, text[:QUESTION_CHARACTERS]
    if (vector := _remembered.get(key)) is None:
        prompt = embedder.prompt("query", key[1])
        if embedder.server:
            vector = await _ask_unless_resting(embedder, prompt)
        else:
            vector = unit(await local.model(embedder.name).run(lambda model: model.embed(prompt)))
        _remembered[key] = vector
        if len(_remembered) > REMEMBERED:
            del _remembered[next(iter(_remembered))]
    return vector


@contextlib.contextmanager
def passage_embedder() -> Iterator[Callable[[Sequence[str]], Floats]]:
    """A function from passages to vectors, for synchronous code. A local model is released afterwards."""
    embedder = configured()

    def prompts(texts: Sequence[str]) -> list[str]:
        return [embedder.prompt("passage", text) for text in texts]

    if embedder.server:
        yield lambda texts: loop.wait(_ask(embedder, prompts(texts), BATCH_SECONDS))
        return
    # The model's threads inherit the low priority of the thread that loads it, so chat comes first.
    with ThreadPoolExecutor(local.LANES, "askai-embed", initializer=os.nice, initargs=(10,)) as threads:
        model = threads.submit(local.load, embedder.name, lanes=local.LANES).result()
        yield lambda texts: unit(list(threads.map(model.embed, prompts(texts))))


async def _ask_unless_resting(embedder: Embedder, text: str) -> Floats:
    until, reason = _resting.get(embedder, (0.0, ""))
    if time.monotonic() < until:
        raise ProviderError(reason)
    if reason:  # This turn finds out whether the server is back; the others still go without.
        _resting[embedder] = time.monotonic() + QUESTION_SECONDS, reason
    try:
        async with asyncio.timeout(QUESTION_SECONDS):
            vector: Floats = (await _ask(embedder, [text], BATCH_SECONDS))[0]
    except TimeoutError:
        reason = f"no reply within {QUESTION_SECONDS:g} s"
        _resting[embedder] = time.monotonic() + REST_SECONDS, reason
        raise ProviderError(reason) from None
    _resting.pop(embedder, None)
    return vector


async def _ask(embedder: Embedder, texts: list[str], seconds: float) -> Floats:
    key = settings.ASKAI_EMBEDDING_API_KEY
    reply = await post_json(
        f"{embedder.server}/embeddings",
        {"model": embedder.name, "input": texts, "encoding_format": "base64"},
        _Reply,
        headers={"Authorization": f"Bearer {key}"} if key else {},
        seconds=seconds,
        secret=key,
    )
    if len(reply.data) != len(texts):
        raise ProviderError(f"{len(reply.data)} vectors came back for {len(texts)} texts")
    # Some servers ignore the format that was asked for.
    sent = [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
    try:
        return unit(
            [np.frombuffer(base64.b64decode(v), "<f4") if isinstance(v, str) else np.array(v) for v in sent]
        )
    except ValueError as error:
        raise ProviderError(f"unreadable vectors: {error}") from None


def unit(values: ArrayLike) -> Floats:
    vectors = np.asarray(values, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ProviderError("a vector is empty or not finite")
    scaled: Floats = vectors / lengths
    return scaled
