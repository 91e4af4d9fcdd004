"""An evaluation as one HTML page that needs nothing else."""

from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from chat.pipeline import markdown
from shadow.evaluation import comparison, tables
from shadow.evaluation.evaluation import Evaluation
from shadow.evaluation.results import Result
from shadow.evaluation.scoring import MEASURES

GROUPS = ("Could not be scored", "Got worse", "Got better", "Failed", "Passed")


@dataclass(frozen=True, slots=True)
class Shown:
    result: Result

    @property
    def html(self) -> SafeString:
        return mark_safe(markdown.to_html(self.result.answer, {}))

    @property
    def marks(self) -> list[tuple[str, bool]]:
        scores = self.result.scores
        return [(m.label, scores[m.name]) for m in MEASURES if m.name in scores and m.name != "passed"]


def render(evaluation: Evaluation) -> str:
    reference = evaluation.comparison.reference.results if evaluation.comparison else ()
    earlier = comparison.counterparts((result.case for result in evaluation.results), reference)
    groups: dict[str, list[tuple[Shown | None, Shown]]] = {name: [] for name in GROUPS}
    for old, new in zip(earlier, evaluation.results, strict=True):
        groups[_group(old, new)].append((Shown(old) if old else None, Shown(new)))
    context = {
        "evaluation": evaluation,
        "conclusion": tables.conclusion(evaluation),
        "tables": tables.tables(evaluation),
        "groups": [(name, cases) for name, cases in groups.items() if cases],
    }
    return render_to_string("shadow/report.html", context)


def _group(old: Result | None, new: Result) -> str:
    faulty, worse, better, failed, passed = GROUPS
    if new.fault or (old and old.fault):
        return faulty
    names = [measure.name for measure in MEASURES if measure.decides and measure.name in new.scores]
    if old and (changed := [new.scores[name] for name in names if new.scores[name] != old.scores[name]]):
        return better if changed[0] else worse
    return passed if new.scores["passed"] else failed
