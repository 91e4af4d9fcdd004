"""Each service and model, tried once. A check returns what it found, or raises the real error."""

import functools
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from askai import schema
from askai.celery import app
from chat.corpus import links
from chat.corpus.index import rebuilding, vectors
from chat.models import Page, Source
from chat.providers import embedding, reranking
from chat.providers.errors import ProviderError
from chat.runtime import loop
from chat.text import dictionary
from chat.turn import checks, sample, saved_settings
from observability.alerts import conditions, destinations
from observability.export import check as export_check


def postgres() -> str:
    schema.migrate_if_needed()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'"
        )
        version, pgvector = cursor.fetchone()
    return f"{version} with pgvector {pgvector}, {_whose(settings.ASKAI_EMBEDDED_POSTGRES)}"


def redis() -> str:
    with app.connection_for_write() as broker:
        version = broker.channel().client.info()["redis_version"]  # type: ignore[attr-defined]
    return f"{version}, {_whose(settings.ASKAI_EMBEDDED_REDIS)}"


def cache_folder() -> str:
    return str(dictionary.compiled().parents[1])


def index() -> str:
    embedded, passages = vectors.coverage()
    findings = [f"{Page.objects.count():,} pages, {passages:,} passages, {embedded:,} with a vector"]
    if rebuilding.pending():
        findings.append("a rebuild of the keyword index is pending, which the worker or `ingest` will do")
    findings += (f"a fresh reading of {source} is pending" for source in Source.outdated())
    return "; ".join(findings)


def citations() -> str:
    sources = Source.objects.order_by("name")
    report = " ".join(f"{source}: {summary}" for source in sources if (summary := links.summary(source)))
    examples = [line for source in sources for line in links.dead(source, 3)]
    if examples:
        report += f" Dead links, which the admin lists in full: {'; '.join(examples)}"
    return report or "no link has been checked"


def embedding_model() -> str:
    if reason := vectors.mismatch():
        raise vectors.MismatchError(reason)
    loop.wait(embedding.warm_up())
    vector = loop.wait(embedding.embed_question("Is this working?"))
    return f"{embedding.model_name()}, {len(vector)} dimensions"


def reranker() -> str:
    if not loop.wait(saved_settings.current()).reranker_enabled:
        return "switched off"
    loop.wait(reranking.warm_up())
    loop.wait(reranking.rerank("Is this working?", ["It is."]))
    return reranking.MODEL


def chat_models() -> str:
    errors = loop.wait(checks.check_models())
    report = "; ".join(f"{name}: {error or 'replied'}" for name, error in errors.items())
    if any(errors.values()):
        raise ProviderError(report)
    return report or "none is set, so answers are quotes (set ASKAI_MODEL for written ones)"


def alert_urls() -> str:
    """Nothing is sent, since a deploy script may run `doctor` every time."""
    if not (targets := destinations.configured()):
        return "none is set, so nobody is told when something breaks (set ASKAI_ALERT_URLS)"
    for destination in targets:
        destination.check()
    return f"{len(targets)} that Apprise can use; `askai test_alert` sends each a message"


class AlertError(Exception):
    pass


def _is_clear(condition: conditions.Condition) -> str:
    if troubles := dict.fromkeys(map(str, condition())):
        raise AlertError(" ".join(troubles))
    return "no alert"


def sample_turn() -> str:
    """It fails if visitors would get no written answer. An unfit model that still answers is only named."""
    config = loop.wait(saved_settings.current())
    if not config.model_for("writer"):
        return "needs a chat model"
    trial = loop.wait(sample.take(config))
    findings = [
        f"{'Answered' if trial.answered else 'Not answered'} in {trial.seconds:.1f} s.",
        _fitness(config.model_for("writer"), "write", trial.writers_fault, "Name a larger writer_model."),
    ]
    if trial.critics_fault is not None:
        remedy = "Name a larger critic_model, or set critic_enabled=false."
        findings.append(_fitness(config.model_for("critic"), "judge", trial.critics_fault, remedy))
    if not trial.answered:
        raise ProviderError(" ".join(findings))
    return " ".join(findings)


def _fitness(model: str, task: str, fault: str, remedy: str) -> str:
    return (
        f"{model} is not fit to {task}: {fault.rstrip('.')}. {remedy}"
        if fault
        else f"{model} is fit to {task}."
    )


def _whose(embedded: bool) -> str:
    return "embedded" if embedded else "your own"


def _title(condition: str) -> str:
    return condition.replace("_", " ").capitalize()


CHECKS: dict[str, Callable[[], str]] = {
    "Postgres": postgres,
    "Redis": redis,
    "Cache folder": cache_folder,
    "Index": index,
    "Citations": citations,
    "Embedding model": embedding_model,
    "Reranker": reranker,
    "Chat models": chat_models,
    "Sample turn": sample_turn,
    "Langfuse": export_check.langfuse,
    "Alert URLs": alert_urls,
    **{_title(name): functools.partial(_is_clear, each) for name, each in conditions.every().items()},
}
NEED_POSTGRES = {
    "Index",
    "Citations",
    "Embedding model",
    "Reranker",
    "Chat models",
    "Sample turn",
    "Langfuse",
}
NEED_POSTGRES |= set(map(_title, ("database", *conditions.OF_SITE)))
