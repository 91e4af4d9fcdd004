"""Erasing a thread with every copy of what was said in it."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.admin.utils import NestedObjects
from django.contrib.contenttypes.models import ContentType
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Model, Q, QuerySet

from chat.cache.entries import normal_form
from chat.models import ChatLog, Checkpoint, Step, Thread
from chat.pipeline.run import Outcome
from chat.runtime import locks
from observability import retention
from observability.export import outbox
from observability.metrics import totals
from observability.models import Doubt, Export, Feedback, Fix, Investigation

ERASED = "[This answer came from a conversation that has been erased.]"

QUOTE_NO_OTHER_TURN: list[type[Model]] = [Checkpoint, Doubt, Export, Feedback, Step]
"""What stays on other visitors' turns that were served an erased answer. A checkpoint's is overwritten."""


@dataclass(frozen=True, slots=True)
class Erasure:
    deleted: Counter[str]
    """Rows, by their model's plural name."""
    overwritten: int
    """Other visitors' turns that had been served one of its answers."""
    began: datetime
    sessions: list[str]
    """Its threads' keys, which are Langfuse's session ids."""
    traces: list[str]
    """Its turns that may have been exported."""
    traces_of_others: list[str]
    """Other visitors' turns that may have been exported with one of its answers."""
    fixes: list[int]
    """Those made for its turns. They stay, with the wording that their authors adopted."""


def erase(thread: Thread, *, dry_run: bool = False) -> Erasure:
    """All or nothing. The exporter is kept out, so that the list of what it has sent is final."""
    with locks.exclusive(outbox.LOCK, wait=True), transaction.atomic():
        erasure = _erase(thread)
        transaction.set_rollback(dry_run)
        return erasure


def _erase(thread: Thread) -> Erasure:
    threads = Thread.objects.filter(Q(pk=thread.pk) | Q(forked_from=thread))
    turns = ChatLog.objects.filter(thread__in=threads)
    # Locked in the order that a turn uses. One that is running then finds its log gone, and stores nothing.
    questions = list(turns.select_for_update().values_list("question", flat=True))
    locked = list(threads.select_for_update())

    hits = ChatLog.objects.filter(cached_from__in=turns).exclude(thread__in=threads)
    written = hits.filter(outcome=Outcome.ANSWERED)  # A quoted answer has only the site's words.
    traces, traces_of_others = _exported(turns), _exported(written)
    overwritten, readers = _overwrite(written)

    doomed = NestedObjects(DEFAULT_DB_ALIAS)
    for rows in (threads, *_made_from(ChatLog.objects.filter(Q(pk__in=hits) | Q(pk__in=readers)))):
        doomed.collect(rows)
    doomed.collect(Investigation.objects.filter(kind=Investigation.Kind.TRIAL))  # A backtest quotes anyone.
    fixes = sorted(Fix.in_force().filter(trace_id__in=turns.values("pk")).values_list("pk", flat=True))
    quotations = [*questions, *map(normal_form, questions), *(each.name for each in locked)]
    doomed.collect(_admin_notes(doomed.data, quotations))
    deleted = Counter({str(m._meta.verbose_name_plural): len(rows) for m, rows in doomed.data.items()})
    totals.keep_counting(turns)
    doomed.delete()
    sessions = [key.hex for key in sorted(each.pk for each in locked)]
    return Erasure(deleted, overwritten, thread.created_at, sessions, traces, traces_of_others, fixes)


def _exported(turns: QuerySet[ChatLog]) -> list[str]:
    unsent = Export.objects.filter(kind=Export.Kind.TRACE, in_doubt=False).values("turn")
    sent = turns.exclude(pk__in=unsent).exclude(status=ChatLog.Status.RUNNING).order_by("created_at")
    return [key.hex for key in sent.values_list("pk", flat=True)]


def _overwrite(hits: QuerySet[ChatLog]) -> tuple[int, list[uuid.UUID]]:
    """Take the answer out of these turns. Returns how many they are, and the turns that had it as history."""
    ids = [key.hex for key in hits.values_list("pk", flat=True)]
    Checkpoint.objects.filter(turn__in=hits).update(answer=ERASED)
    forks = Thread.objects.filter(forked_from__in=hits.values("thread"), inherited__isnull=False)
    for fork in forks:
        for turn in fork.inherited["turns"] if fork.inherited else ():
            if turn["trace_id"] in ids:
                turn["answer"] = ERASED
        fork.save(update_fields=["inherited"])
    later = ChatLog.objects.filter(Q(thread__in=hits.values("thread")) | Q(thread__in=forks))
    readers = list(later.filter(input_turns__has_any_keys=ids).values_list("pk", flat=True))
    return hits.update(answer=ERASED), readers


def _made_from(turns: QuerySet[ChatLog]) -> Iterator[QuerySet[Any]]:
    """Their recordings, investigations, shadow runs, and whatever else an app hangs on a turn."""
    for relation in ChatLog._meta.related_objects:
        model: Any = relation.related_model
        if model not in (ChatLog, *QUOTE_NO_OTHER_TURN):
            yield model.objects.filter(**{f"{relation.field.name}__in": turns})


def _admin_notes(
    rows: Mapping[type[Model], Collection[Model]], quotations: Iterable[str]
) -> QuerySet[LogEntry]:
    """Notes on these rows, and on rows that are gone already but had the same text."""
    about = Q(pk__in=retention.admin_notes().filter(object_repr__in=[text[:200] for text in quotations]))
    for model, some in rows.items():
        about |= Q(content_type=ContentType.objects.get_for_model(model), object_id__in=[r.pk for r in some])
    return LogEntry.objects.filter(about)
