"""Twenty questions on HTTPX's docs, for whichever chat model is set.

    askai shell -c "from benchmarks.small_models import main; main('KEY=VALUE', ...)"

It prints a line of JSON for each, with the answer beside what is right, for a reader to judge.
"""

import json
from dataclasses import replace
from datetime import date
from pathlib import Path

from chat.corpus import profile
from chat.pipeline.run import RunInput
from chat.runtime import loop
from chat.turn import saved_settings
from observability.replay import rerun

QUESTIONS = Path(__file__).parent / "questions/small-models.jsonl"


def main(*settings: str) -> None:
    config = replace(loop.wait(saved_settings.current()), **saved_settings.parse(settings))
    for case in map(json.loads, QUESTIONS.read_text("utf-8").splitlines()):
        given = RunInput(case["question"], config, today=date.today(), profile=profile.stored())  # noqa: DTZ011
        again = loop.wait(rerun.changed(given))
        run, result = again.run, again.run.result
        found = {
            "outcome": result.outcome if result else again.error,
            "answer": result.answer if result else "",
            "calls": [call.request.stage for call in run.model_calls],
            "rejected": [[draft.text, *draft.problems] for draft in run.drafts if draft.problems],
            "failures": run.failures,
        }
        print(json.dumps(case | found, ensure_ascii=False), flush=True)
