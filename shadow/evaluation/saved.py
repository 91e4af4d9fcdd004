"""Evaluations as rows: run on a worker, stored, and read back."""

from dataclasses import replace

import msgspec
from django.db import transaction

from chat.pipeline.config import RagConfig
from chat.runtime import loop
from chat.turn import saved_settings
from observability import jobs
from shadow.evaluation import comparison, tables
from shadow.evaluation.cases import Dataset, EvaluationError
from shadow.evaluation.evaluation import Evaluation, Reference, evaluate
from shadow.models import SavedEvaluation, SavedResult

MAX_ATTEMPTS = 2  # Every attempt costs tokens.
KEPT = 50
"""Evaluations of one dataset."""


def run_pending() -> None:
    jobs.run_pending(SavedEvaluation.objects.all(), _run, attempts=MAX_ATTEMPTS, why_field="conclusion")


def _run(row: SavedEvaluation) -> None:
    try:
        saved, dataset = loop.wait(saved_settings.current()), row.dataset.load()
        config = replace(saved, **saved_settings.parse(row.changes))
        store(row, evaluate(dataset, config, _reference(row, dataset, saved)))
    except (EvaluationError, saved_settings.SettingError) as error:
        raise jobs.JobError(str(error)) from None


def _reference(row: SavedEvaluation, dataset: Dataset, saved: RagConfig) -> Reference | None:
    if row.against != SavedEvaluation.Against.PREVIOUS:
        return Reference.of_settings(row.against, saved)
    previous = row.dataset.evaluations.filter(changes=[], summary__complete=True).order_by("pk").last()
    if previous and any(comparison.counterparts(dataset.cases, (earlier := load(previous)).results)):
        return Reference(f"evaluation {previous.pk}", earlier)
    return None


@transaction.atomic
def store(row: SavedEvaluation, evaluation: Evaluation) -> None:
    summary, compared = replace(evaluation, results=()), evaluation.comparison
    if compared:
        summary = replace(
            summary, comparison=replace(compared, reference=replace(compared.reference, results=()))
        )
    row.status, row.conclusion = SavedEvaluation.Status.DONE, tables.conclusion(evaluation)
    row.summary = msgspec.to_builtins(summary)
    row.save(force_update=row.pk is not None)  # One that was deleted meanwhile stays deleted.
    remaining = {case.load().id: case for case in row.dataset.cases.select_for_update(no_key=True)}
    SavedResult.objects.bulk_create(
        SavedResult(
            evaluation=row, case=case, result=msgspec.to_builtins(new), reference=msgspec.to_builtins(old)
        )
        for old, new in evaluation.pairs()
        if (case := remaining.get(new.case.id))
    )
    SavedEvaluation.objects.filter(pk__in=row.dataset.evaluations.order_by("-pk")[KEPT:]).delete()


def load(row: SavedEvaluation) -> Evaluation:
    """Of a row that is done. Its figures are as they were, but the results of deleted cases are gone."""
    rows = row.results.order_by("pk").values_list("result", "reference")
    document = {**(row.summary or {}), "results": [result for result, _ in rows]}
    if compared := document["comparison"]:
        reference = compared["reference"] | {"results": [old for _, old in rows if old]}
        document["comparison"] = compared | {"reference": reference}
    return msgspec.convert(document, Evaluation)
