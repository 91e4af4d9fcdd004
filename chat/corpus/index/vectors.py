"""Fills in the vectors that passages lack. It can stop at any moment, and the next call resumes."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from chat.corpus.index import fields, store
from chat.corpus.models import IndexState, Passage, Vector, VectorSet
from chat.providers import embedding
from chat.providers.encoder import Floats
from chat.providers.errors import ProviderError
from chat.providers.http import StatusError
from chat.runtime.locks import exclusive

logger = logging.getLogger(__name__)

Progress = Callable[[int, int], object]
Embed = Callable[[Sequence[str]], Floats]

BATCH = 32  # The most that some embeddings servers take.
# Below this, reading every vector is exact and takes a few milliseconds.
HNSW_FROM = 5000
HNSW_MAX_DIMENSIONS = 4000
PROBE = "Is this working?"
SHORTEST = 20  # Characters. A text that is refused at this length is not refused for its length.


class MismatchError(ProviderError):
    """This process is not set up for the index's model, so it has left the vectors alone."""


def fill(
    progress: Progress = lambda done, total: None, *, wait: bool = True, seconds: float = math.inf
) -> None:
    """Embed passages until all have a vector, reporting (done, total). Raises `ProviderError`.

    One process fills at a time. Another one follows its progress, or returns at once if it is not to `wait`.
    """
    deadline = time.monotonic() + seconds
    while True:
        with exclusive("vectors") as mine:
            if mine:
                _fill(progress, deadline)
                return
        if not wait:
            return
        progress(*coverage())
        time.sleep(0.5)


def switch() -> None:
    """Make this process's model the index's, whatever it had before. Raises `ProviderError`."""
    with exclusive("vectors", wait=True):
        dimensions = _try_model()
        _retire(VectorSet.objects.filter(model=embedding.model_name()).exclude(dimensions=dimensions))
        _record_choice()


def mismatch() -> str:
    return embedding.mismatch(_choices())


def model_name() -> str:
    """The model whose vectors the index has, or is about to have."""
    return _choices()[-1].model if mismatch() else embedding.model_name()


def coverage() -> tuple[int, int]:
    """How many passages have a vector from that model, and how many there are."""
    return Vector.objects.filter(vector_set__model=model_name()).count(), Passage.objects.count()


def _choices() -> list[embedding.Choice]:
    stored = IndexState.objects.values_list("embedders", flat=True).first() or []
    return [embedding.Choice(*choice) for choice in stored]


def _try_model() -> int:
    """Its dimensions."""
    with embedding.passage_embedder() as embed:
        return int(embed([PROBE]).shape[1])


def _record_choice() -> None:
    mine = embedding.choice()
    with store.writing() as state:
        state.embedders = [*(choice for choice in _choices() if choice != mine), mine]
        VectorSet.objects.filter(model=mine.model).update(local=not mine.remote)


def _follow_environment() -> None:
    choices, mine = _choices(), embedding.choice()
    if reason := embedding.mismatch(choices):
        raise MismatchError(reason)
    if not choices:
        _record_choice()
    elif (choices[-1].model, choices[-1].remote) != (mine.model, mine.remote):
        _try_model()  # A misspelt name or address must not displace a model that works.
        _record_choice()


def _missing() -> QuerySet[Passage]:
    return Passage.objects.exclude(vectors__vector_set__model=embedding.model_name())


def _fill(progress: Progress, deadline: float) -> None:
    _follow_environment()
    done, total = coverage()
    progress(done, total)
    if done < total:
        with embedding.passage_embedder() as embed:
            refused: set[int] = set()
            for batch in _batches(refused):
                texts = {row[0]: fields.embedded_text(*row[1:]) for row in batch}
                if vectors := _embedded(embed, texts):
                    _store(list(vectors), np.stack(list(vectors.values())))
                refused |= texts.keys() - vectors.keys()
                done += len(vectors)
                progress(done, max(done, total))
                if time.monotonic() > deadline:
                    return
        with connection.cursor() as cursor:  # Plans made for an empty index would read all of a full one.
            cursor.execute("ANALYZE pages, passages, postings, vectors")
    _finish()


def _embedded(embed: Embed, texts: dict[int, str]) -> dict[int, Floats]:
    """By passage. A server refuses a whole batch for one text, so then each is sent alone."""
    if (together := _unless_refused(embed, list(texts.values()))) is not None:
        return dict(zip(texts, together, strict=True))
    vectors = {}
    for passage, text in texts.items():
        while (alone := _unless_refused(embed, [text])) is None and len(text) > SHORTEST:
            text = text[: len(text) * 2 // 3]  # Its opening, with its title and headings, says most about it.
        if alone is None:
            logger.warning(
                "The embedding model refuses passage %s (%r). Keywords still find it.",
                passage,
                texts[passage][:80],
            )
        else:
            vectors[passage] = alone[0]
    return vectors


def _unless_refused(embed: Embed, texts: list[str]) -> Floats | None:
    """Servers word a refusal in many ways, llama.cpp as a 500. It is one if the server takes another text."""
    try:
        return embed(texts)
    except ProviderError as error:
        if isinstance(error, StatusError) and error.status in (429, 503):
            raise
    embed([PROBE])
    return None


def _batches(refused: set[int]) -> Iterator[list[tuple[int, str, list[str], str]]]:
    """Openings first: every page can soon be found by meaning, long before all of it can."""
    while ids := list(
        _missing().exclude(pk__in=refused).order_by("position", "pk").values_list("pk", flat=True)
    ):
        for start in range(0, len(ids), BATCH):
            passages = Passage.objects.filter(pk__in=ids[start : start + BATCH])
            if batch := list(passages.values_list("pk", "page__title", "headings", "text")):
                yield batch


def _store(passages: list[int], vectors: Floats) -> None:
    embedder, dimensions = embedding.configured(), vectors.shape[1]
    with store.writing() as state:
        vector_set, _ = VectorSet.objects.get_or_create(
            model=embedder.name, defaults={"dimensions": dimensions, "local": not embedder.server}
        )
        embedder.check_dimensions(dimensions, vector_set.dimensions)
        alive = set(Passage.objects.filter(pk__in=passages).values_list("pk", flat=True))
        Vector.objects.bulk_create(
            Vector(passage_id=passage, vector_set=vector_set, embedding=vector)
            for passage, vector in zip(passages, vectors, strict=True)
            if passage in alive
        )
        state.version += 1


def _finish() -> None:
    """Index a large set, then retire the model that it replaces."""
    current = VectorSet.objects.filter(model=embedding.model_name()).first()
    if current and current.dimensions <= HNSW_MAX_DIMENSIONS and current.vectors.count() >= HNSW_FROM:
        _build_hnsw(current)
    _retire(VectorSet.objects.exclude(model=embedding.model_name()))


def _retire(sets: QuerySet[VectorSet]) -> None:
    for old in sets:
        with store.writing() as state, connection.cursor() as cursor:
            name = f"vectors_hnsw_{old.pk}"
            old.delete()
            cursor.execute(f"SET CONSTRAINTS ALL IMMEDIATE; DROP INDEX IF EXISTS {name}")
            state.version += 1


def _build_hnsw(vector_set: VectorSet) -> None:
    name = f"vectors_hnsw_{vector_set.pk}"
    with connection.cursor() as cursor:
        if name in connection.introspection.get_constraints(cursor, "vectors"):
            return
        with store.writing() as state:
            cursor.execute("SET LOCAL maintenance_work_mem = '256MB'")
            cursor.execute("SET LOCAL max_parallel_maintenance_workers = 0")
            cursor.execute(
                f"CREATE INDEX {name} ON vectors USING hnsw"
                f" ((embedding::halfvec({vector_set.dimensions})) halfvec_ip_ops)"
                f" WHERE vector_set_id = {vector_set.pk}"
            )
            state.version += 1
