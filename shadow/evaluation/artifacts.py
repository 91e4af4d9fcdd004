"""The folder that an evaluation leaves, and reading it back."""

import secrets
from pathlib import Path

import msgspec
from django.conf import settings
from django.utils import timezone

from chat.terminal import as_json, inert
from shadow.evaluation import report, spreadsheets
from shadow.evaluation.cases import EvaluationError
from shadow.evaluation.evaluation import Evaluation
from shadow.evaluation.results import COSTS, Result, Trial
from shadow.evaluation.scoring import MEASURES

DOCUMENT, SPREADSHEET, REPORT = "evaluation.json", "results.csv", "report.html"


def new_folder() -> Path:
    return Path(settings.ASKAI_HOME, "evaluations", f"{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")


def claim(folder: Path) -> None:
    """Make sure, before any case is run, that writing here will work and destroy no one's files."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        try:
            _decode(folder)
        except (FileNotFoundError, msgspec.DecodeError):
            raise EvaluationError(
                f"{folder} is not empty, and is no earlier evaluation. Name another."
            ) from None
    probe = folder / f".{secrets.token_hex(8)}"
    probe.touch()
    probe.unlink()


def write(evaluation: Evaluation, folder: Path) -> None:
    contents = {
        DOCUMENT: to_json(evaluation),
        SPREADSHEET: _spreadsheet(evaluation),
        REPORT: report.render(evaluation).encode(),
    }
    for name, data in contents.items():
        draft = folder / f".{name}.part"
        draft.write_bytes(data)
        draft.replace(folder / name)


def read(folder: Path) -> Evaluation:
    try:
        return _decode(folder)
    except (FileNotFoundError, NotADirectoryError):
        message = f"--against takes baseline, current or an earlier --out folder. {folder} has no {DOCUMENT}."
        raise EvaluationError(message) from None
    except msgspec.DecodeError as error:
        raise EvaluationError(f"{folder / DOCUMENT} cannot be read: {error}.") from None


def to_json(evaluation: Evaluation) -> bytes:
    return as_json(evaluation).encode()


def _decode(folder: Path) -> Evaluation:
    return msgspec.json.decode((folder / DOCUMENT).read_bytes(), type=Evaluation)


def _spreadsheet(trial: Trial) -> bytes:
    measures = [measure.name for measure in MEASURES if measure.name in trial.metrics]

    def row(result: Result) -> list[object]:
        urls = tuple(inert(page["url"]) for page in result.sources)
        texts = map(inert, (result.case.id, result.case.question, result.answer))
        what = [*texts, urls, result.outcome, result.trace_id]
        costs = (getattr(result, name) for name in COSTS)
        return [*what, *map(result.scores.get, measures), *costs, inert(result.fault)]

    header = ["id", "question", "answer", "sources", "outcome", "trace_id", *measures, *COSTS, "fault"]
    return spreadsheets.write(header, map(row, trial.results))
