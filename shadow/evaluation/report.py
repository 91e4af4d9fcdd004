"""An evaluation as one HTML page that needs nothing else."""

from dataclasses import dataclass
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from chat.pipeline import markdown
from observability import disclosure
from observability.extensions import May
from shadow.evaluation import tables
from shadow.evaluation.evaluation import Evaluation
from shadow.evaluation.results import Result
from shadow.evaluation.scoring import MEASURES

BROKEN = "Passed before, and now fail"
GROUPS = ("Could not be scored", "Got worse", "Got better", "Failed", "Passed")


@dataclass(frozen=True, slots=True)
class Shown:
    result: Result
    may: May

    @property
    def fault(self) -> str:
        return disclosure.error(self.result.fault, self.may)

    @property
    def html(self) -> SafeString:
        return mark_safe(markdown.to_html(self.result.answer, {}))

    @property
    def marks(self) -> list[tuple[str, bool]]:
        scores = self.result.scores
        return [(m.label, scores[m.name]) for m in MEASURES if m.name in scores and m.name != "passed"]


def render(evaluation: Evaluation) -> str:
    conclusion = {"conclusion": tables.conclusion(evaluation)}
    return render_to_string("shadow/report.html", context(evaluation, lambda permission: True) | conclusion)


def context(evaluation: Evaluation, may: May) -> dict[str, Any]:
    """What the file and the admin's page both show."""
    groups: dict[str, list[tuple[Shown | None, Shown]]] = {name: [] for name in (BROKEN, *GROUPS)}
    for old, new in evaluation.pairs():
        name = BROKEN if new.case.id in evaluation.broken else _group(old, new)
        groups[name].append((Shown(old, may) if old else None, Shown(new, may)))
    return {
        "evaluation": evaluation,
        "tables": tables.tables(evaluation),
        "groups": [(name, cases) for name, cases in groups.items() if cases],
    }


def _group(old: Result | None, new: Result) -> str:
    faulty, worse, better, failed, passed = GROUPS
    if new.fault or (old and old.fault):
        return faulty
    names = [measure.name for measure in MEASURES if measure.decides and measure.name in new.scores]
    if old and (changed := [new.scores[name] for name in names if new.scores[name] != old.scores[name]]):
        return better if changed[0] else worse
    return passed if new.scores["passed"] else failed
