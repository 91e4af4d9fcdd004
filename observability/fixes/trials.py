"""Trying remedies for the console, where a worker does it and the page shows the report."""

from dataclasses import dataclass

from chat.models import ChatLog
from observability.fixes import trying
from observability.fixes.backtest import Backtest, Report
from observability.fixes.remedies import Remedy
from observability.fixes.trying import Attempt
from observability.replay import subject


@dataclass(frozen=True, slots=True)
class Trial:
    remedy: Remedy | None = None
    """With none, all that fit are tried, and none is backtested."""
    ask_models: bool = False


@dataclass(frozen=True, slots=True)
class Findings:
    attempts: tuple[Attempt, ...]
    backtest: Report | None = None


def carry_out(log: ChatLog, trial: Trial) -> Findings:
    if trial.remedy is None:
        return Findings(tuple(trying.all_that_fit(log)))
    tried, backtest = trying.attempt(subject.load(log), trial.remedy), Backtest(trial.remedy)
    report = backtest.search()
    return Findings((tried,), backtest.ask_models(report) if trial.ask_models else report)
