"""Carrying out a deploy on a worker: sync its source, then check the owner's cases against the new pages."""

from collections.abc import Iterator

from chat.corpus.errors import SourceError
from chat.corpus.index import vectors
from chat.corpus.ingest import sync
from chat.providers.errors import ProviderError
from chat.runtime import loop
from chat.turn import saved_settings
from observability import disclosure, jobs
from observability.fixes import cases
from observability.models import Fix
from shadow.evaluation import saved, tables
from shadow.evaluation.cases import EvaluationError
from shadow.evaluation.evaluation import evaluate
from shadow.models import Deploy, SavedDataset, SavedEvaluation

MAX_ATTEMPTS = 2
KEPT = 200


def run_pending() -> None:
    jobs.run_pending(Deploy.objects.select_related("source"), _run, attempts=MAX_ATTEMPTS, why_field="error")
    Deploy.objects.filter(pk__in=Deploy.objects.order_by("-pk")[KEPT:]).delete()


def _run(deploy: Deploy) -> None:
    row = Deploy.objects.filter(pk=deploy.pk)
    try:
        row.update(pages=_sync(deploy))
        if deploy.with_cases:
            vectors.fill()  # Or the new pages would be judged by their keywords alone.
            row.update(cases=(verdicts := [*_fixes(), *_datasets(deploy.requested_by)]))
            if failed := [str(verdict["name"]) for verdict in verdicts if not verdict["passed"]]:
                raise jobs.JobError(f"The source is synced, but these did not pass: {', '.join(failed)}.")
    except (SourceError, ProviderError, EvaluationError) as error:
        raise jobs.JobError(str(error)) from None
    row.update(status=Deploy.Status.DONE)


def _sync(deploy: Deploy) -> dict[str, object]:
    # A sync that is under way may have read the pages before they changed, so this one follows it.
    report = sync.resync(deploy.source.location, wait=True)
    if report is None:
        raise SourceError("The source has been removed.")
    if report.gaps:
        raise SourceError(f"Not every page could be reached: {report.source.error}")
    counts = {name: getattr(report, name) for name in ("added", "updated", "unchanged", "removed")}
    return counts | {"unreadable": [f"{page.location}: {page.reason}" for page in report.errors]}


def _fixes() -> Iterator[dict[str, object]]:
    """A written answer whose page has changed wants reading again, but nothing is known to be wrong."""
    cases.check_due(wait=True)
    for fix in Fix.in_force().reverse():
        passed = fix.state not in (Fix.State.BROKEN, Fix.State.UNCHECKED)
        yield {"name": str(fix), "passed": passed, "detail": disclosure.opening(fix.problem)}


def _datasets(requested_by: str) -> Iterator[dict[str, object]]:
    for dataset in SavedDataset.objects.exclude(cases=None):
        evaluation = evaluate(dataset.load(), loop.wait(saved_settings.current()))
        saved.store(SavedEvaluation(dataset=dataset, against="", requested_by=requested_by), evaluation)
        passed = evaluation.complete and not evaluation.fails_the_gate
        conclusion = tables.conclusion(evaluation)
        detail = conclusion if evaluation.complete else disclosure.opening(conclusion)  # It goes to a CI log.
        yield {"name": f"Dataset {dataset}", "passed": passed, "detail": detail}
