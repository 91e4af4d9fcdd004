import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table

from chat.pipeline.config import RagConfig
from chat.pipeline.ports import describe
from chat.runtime import loop
from chat.terminal import inert
from chat.turn import saved_settings
from shadow.evaluation import artifacts, files, saved, tables
from shadow.evaluation.cases import EvaluationError
from shadow.evaluation.evaluation import Evaluation, Reference, evaluate
from shadow.models import SavedDataset, SavedEvaluation

logger = logging.getLogger(__name__)

WORSE, NO_RESULT = 1, 2
MAX_CONCURRENCY = 32


class Command(BaseCommand):
    help = (
        "Scores a dataset, and compares it with other settings or an earlier evaluation."
        " Exits with 1 if a case that passed now fails, or it is worse, and with 2 if it could not be scored."
    )
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("dataset", help="a JSON Lines or CSV file, or the name of a dataset in the admin")
        add("--set", action="extend", nargs=1, default=[], metavar="KEY=VALUE", help="for this run only")
        add("--against", metavar="baseline|current|DIR", help="what to compare with")
        add("--out", type=Path, metavar="DIR", help="where to write; by default, under ASKAI_HOME")
        add("--accept", action="store_true", help="stop expecting the cases that now fail to pass")
        add("--json", action="store_true", help="print evaluation.json in place of the tables")
        add(
            "--concurrency",
            type=int,
            choices=range(1, MAX_CONCURRENCY + 1),
            metavar="N",
            help="cases at a time: by default 4 with a model, and 1 without",
        )

    def handle(self, *, out: Path | None, json: bool, **options: Any) -> None:
        folder = out or artifacts.new_folder()
        try:
            evaluation = self._evaluate(folder, **options)
            artifacts.write(evaluation, folder)
            self._print(evaluation, folder, json)
        except (EvaluationError, saved_settings.SettingError, OSError) as error:
            raise CommandError(inert(str(error)), returncode=NO_RESULT) from None
        except Exception as error:  # Python would exit with 1, which a gate reads as "worse".
            logger.exception("The evaluation failed")
            raise CommandError(inert(describe(error)), returncode=NO_RESULT) from None
        if not evaluation.complete:
            raise CommandError(inert(tables.conclusion(evaluation)), returncode=NO_RESULT)
        if evaluation.fails_the_gate:
            raise SystemExit(WORSE)

    def _print(self, evaluation: Evaluation, folder: Path, json: bool) -> None:
        self.stdout.write(artifacts.to_json(evaluation).decode() if json else _tables(evaluation))
        for warning in evaluation.warnings:
            self.stderr.write(inert(f"Warning: {warning}"), self.style.WARNING)
        aside = self.stderr if json else self.stdout
        aside.write(f"Report: {folder / artifacts.REPORT}", str)
        if evaluation.complete:
            aside.write(inert(tables.conclusion(evaluation)), str)

    def _evaluate(
        self, folder: Path, *, dataset: str, against: str | None, concurrency: int | None, **options: Any
    ) -> Evaluation:
        changes, accept = options["set"], options["accept"]
        if accept and changes:
            raise EvaluationError("--accept is about the saved settings, so it cannot go with --set.")
        current = loop.wait(saved_settings.current())
        config = replace(current, **saved_settings.parse(changes))
        kept = _saved_dataset(dataset)
        cases = kept.load() if kept else files.read(Path(dataset))
        reference = None if against is None else _reference(against, current, folder)
        artifacts.claim(folder)
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            bar = progress.add_task("Asking", total=len(cases.cases))
            evaluation = evaluate(
                cases, config, reference, concurrency, lambda: progress.advance(bar), accept=accept
            )
        if kept:
            saved.store(
                SavedEvaluation(dataset=kept, changes=changes, against="", requested_by="command"), evaluation
            )
        return evaluation


def _tables(evaluation: Evaluation) -> str:
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 120
    with console.capture() as printed:
        for content in tables.tables(evaluation):
            first, *others = content.header
            columns = (Column(name, justify="right") for name in others)
            table = Table(first, *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for row in content.rows:
                table.add_row(*map(inert, row))
            console.print(table, "")
    return printed.get()


def _saved_dataset(name: str) -> SavedDataset | None:
    """None if the name is a file's."""
    path, kept = Path(name), {dataset.name: dataset for dataset in SavedDataset.objects.all()}
    if path.is_file() or (path.exists() and name not in kept):
        return None
    if name not in kept:
        known = f" The admin has: {', '.join(kept)}." if kept else ""
        raise EvaluationError(f"No file or dataset is called {name}.{known}")
    return kept[name]


def _reference(against: str, current: RagConfig, out: Path) -> Reference:
    if settings := Reference.of_settings(against, current):
        return settings
    earlier = artifacts.read(Path(against))
    if out.resolve() == Path(against).resolve():
        raise EvaluationError(
            "--out would overwrite the evaluation that --against names. Name another folder."
        )
    return Reference(against, earlier)
