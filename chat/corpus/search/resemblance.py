"""Whether a message is a remark: small talk, or a word about the site, the page or the last answer.

Word lists know the usual ways to say these things, and the default embedding model knows the rest: a message
is compared with the examples in `examples.txt`, by kernel ridge regression.
"""

import functools
import hashlib
from pathlib import Path

import numpy as np

from chat.providers import conversion, embedding, local
from chat.providers.encoder import Encoder, Floats
from chat.runtime import shelf

QUESTION = "question"
MAX_LENGTH = 80
SHARPNESS, RIDGE = 4, 0.1
LEAD, LEAD_PER_ODDS = 0.25, 0.1
"""How much more like a remark than a question it must be: the better the site matches it, the more."""

EMBEDDER = embedding.Embedder(embedding.DEFAULT_MODEL)


async def kind_of(message: str, odds: float) -> str:
    """Empty for a question. `odds` are those that the site answers it. Raises `ProviderError`."""
    if len(message) > MAX_LENGTH:
        return ""
    vector = await embedding.embed_question(message, EMBEDDER)
    vectors, weights = await fitted()
    shares = dict(zip(_examples(), _kernel(vector, vectors) @ weights, strict=True))
    kind = max(shares, key=shares.__getitem__)
    return kind if shares[kind] - shares[QUESTION] > LEAD + LEAD_PER_ODDS * max(odds, 0) else ""


async def fitted() -> tuple[Floats, Floats]:
    """The examples' vectors, and what each counts for each kind. It takes seconds, once for each user."""
    return await local.model(EMBEDDER.name).run(_fitted)


@functools.cache
def _fitted(model: Encoder) -> tuple[Floats, Floats]:
    def fit(folder: Path) -> None:
        kinds = [kind for kind, texts in _examples().items() for _ in texts]
        texts = (EMBEDDER.prompt("query", text) for texts in _examples().values() for text in texts)
        vectors = embedding.unit(list(map(model.embed, texts)))
        labels = np.equal.outer(kinds, list(_examples()))
        weights = np.linalg.solve(_kernel(vectors, vectors) + RIDGE * np.eye(len(kinds)), labels)
        np.savez(folder / "fit.npz", vectors=vectors, weights=weights)

    recipe = _examples(), SHARPNESS, RIDGE, conversion.REVISIONS[EMBEDDER.name]
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    with np.load(shelf.built(f"examples-{digest}", fit) / "fit.npz") as stored:
        return stored["vectors"], stored["weights"]


def _kernel(one: Floats, others: Floats) -> Floats:
    similarity: Floats = np.exp(SHARPNESS * (one @ others.T - 1))
    return similarity


@functools.cache
def _examples() -> dict[str, list[str]]:
    examples: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            kind, _, texts = line.partition(": ")
            examples.setdefault(kind, []).extend(texts.split(" | "))
    return examples
