"""Which cases have passed before. One of those that fails, twice running, fails a deploy."""

import dataclasses
import hashlib
from collections.abc import Iterable, Sequence

import msgspec

from shadow.evaluation import comparison
from shadow.evaluation.cases import Case
from shadow.evaluation.results import Result
from shadow.models import PassedCase


def passed_here(cases: Sequence[Case]) -> set[str]:
    """The ids of those that this installation has passed, in whichever file or dataset."""
    digests = {case.id: _digest(case) for case in cases}
    known = set(PassedCase.objects.filter(pk__in=digests.values()).values_list("pk", flat=True))
    return {name for name, digest in digests.items() if digest in known}


def passed_in(cases: Sequence[Case], earlier: Iterable[Result], broken: Sequence[str] = ()) -> set[str]:
    """A case that was `broken` then still counts, or failing once would be enough to open the gate."""
    pairs = zip(cases, comparison.counterparts(cases, earlier), strict=True)
    return {case.id for case, old in pairs if old and (old.passed or old.case.id in broken)}


def remember(results: Iterable[Result]) -> None:
    passes = [PassedCase(_digest(result.case)) for result in results if result.passed]
    PassedCase.objects.bulk_create(passes, ignore_conflicts=True)


def forget_failures(results: Iterable[Result]) -> None:
    PassedCase.objects.filter(pk__in=[_digest(r.case) for r in results if not r.passed]).delete()


def _digest(case: Case) -> str:
    """Empty fields are left out, so that a release that adds one forgets nothing."""
    given = {name: value for name, value in dataclasses.asdict(comparison.substance(case)).items() if value}
    return hashlib.sha256(msgspec.json.encode(given, order="sorted")).hexdigest()
