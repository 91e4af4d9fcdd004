"""Sending one batch of exports, and writing down how it went."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from chat.pipeline.ports import describe
from chat.runtime import loop
from chat.turn import saved_settings
from observability.export import client, records, scores
from observability.export.client import LangfuseError, RejectedError, UnknownOutcomeError
from observability.export.spans import Span, Trace
from observability.models import Export

logger = logging.getLogger(__name__)

MAX_BYTES = 3_000_000  # Langfuse Cloud takes 5 MB a request.
SETTLE_SECONDS = 15  # Langfuse stores spans through a queue: the time that they get to become readable.
MAX_REJECTIONS = 12  # At growing intervals, which come to about an hour.
GIVE_UP_AFTER = timedelta(days=7)  # Of any other failure. An outage is mended by then.


def send_traces(batch: Sequence[Export]) -> None:
    """Langfuse counts a span twice if it gets it twice, so the attempt is on record before it is made."""
    traces = _render(batch)
    sent, doubted = list(traces), any(export.in_doubt for export in traces)
    held = client.connect().span_ids([export.turn for export in sent]) if doubted else set()
    if missing := [span for spans in traces.values() for span in spans if span["spanId"] not in held]:
        _rows(sent).update(in_doubt=True, not_before=_after(client.TIMEOUT_SECONDS + SETTLE_SECONDS))
        try:
            client.connect().send_spans(missing)
        except LangfuseError as error:
            _rows(sent).update(in_doubt=doubted or isinstance(error, UnknownOutcomeError))
            raise
    with transaction.atomic():
        _rows([export for export in sent if not scores.was_judged(export.turn)]).delete()
        afresh = {"in_doubt": False, "stuck": False, "not_before": None, "batch_size": None, "error": ""}
        _rows(sent).update(kind=Export.Kind.SCORES, attempts=0, **afresh)


def send_scores(batch: Sequence[Export]) -> None:
    by_id = {score.id: score for export in batch for score in scores.scores_of(export)}
    if by_id:
        client.connect().send_scores(list(by_id.values()))
    _rows(batch).delete()


def note_failure(batch: Sequence[Export], error: LangfuseError) -> None:
    if isinstance(error, RejectedError) and len(batch) == 1:
        _set_aside(batch[0], str(error))
        return
    is_unknown = isinstance(error, UnknownOutcomeError)
    # An outage that is plainly no row's fault leaves batches whole, so that the backlog then drains quickly.
    may_be_a_rows = isinstance(error, RejectedError) or (is_unknown and not 200 <= error.status < 300)
    _rows(batch).update(
        attempts=F("attempts") + 1,
        error=str(error),
        batch_size=(len(batch) + 1) // 2 if may_be_a_rows else F("batch_size"),
        not_before=_after(SETTLE_SECONDS) if is_unknown else None,
    )
    _rows(batch).filter(queued_at__lt=timezone.now() - GIVE_UP_AFTER).update(stuck=True, given_up=True)


def _render(batch: Sequence[Export]) -> dict[Export, list[Span]]:
    """The spans of as many exports as fit in a request."""
    opted_in = loop.wait(saved_settings.current()).langfuse_export_prompts
    found = records.read([export.turn for export in batch], with_drafts=opted_in)
    traces: dict[Export, list[Span]] = {}
    size = 0
    for export, record in zip(batch, found, strict=True):
        try:
            spans = Trace(record, with_prompts=opted_in).spans()
        except Exception as error:  # Whatever is wrong with one turn must not hold up the others.
            _set_aside(export, describe(error))
            continue
        size += len(msgspec.json.encode(spans))
        if traces and size > MAX_BYTES:
            break
        traces[export] = spans
    return traces


def _set_aside(export: Export, error: str) -> None:
    attempts = export.attempts + 1 if export.stuck else 1
    given_up = attempts >= MAX_REJECTIONS
    logger.error(
        "%s cannot be exported, and is %s: %s", export, "given up" if given_up else "set aside", error
    )
    due = None if given_up else _after(2**attempts)
    _rows([export]).update(
        stuck=True, given_up=given_up, error=error, attempts=attempts, batch_size=1, not_before=due
    )


def _rows(exports: Sequence[Export]) -> QuerySet[Export]:
    return Export.objects.filter(pk__in=[export.pk for export in exports])


def _after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
