"""Plant faults in real runs, and see which cause `diagnose` names.

    python -m benchmarks.diagnosis DATASET [DATASET ...] [--faults 100] [--seed N]

A DATASET holds pages/ and questions.jsonl. Search, the local models, the pipeline and the cache are real. The
chat model is scripted: unless a fault says otherwise, it gives the answer if its evidence has it.
"""

import argparse
import itertools
import json
import os
import random
import re
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import django

from tests.support.model_server import GOOD_CRITIQUE, ModelServer

CAUSES = [
    "cache",
    "history",
    "content_changed",
    "content_gap",
    "retrieval",
    "ranking",
    "writer",
    "gate",
    "provider",
]


@dataclass
class Question:
    text: str
    page: str
    answer: str

    def says(self, claim: str, number: int = 1) -> str:
        return (
            f"The answer is {claim}. [{number}]"
            if self.text.isascii()
            else f"這個問題的答案是{claim}。[{number}]"
        )


class Reader(ModelServer):
    question: Question
    misled_by_history = False

    async def _next_reply(self, call):
        if self.scripts[call.stage] or call.stage != "writer":
            return await super()._next_reply(call)
        if self.misled_by_history and "<conversation>" in call.prompt:
            return self.question.says("…")
        passages = re.split(r"^\[\d+\] ", call.prompt.partition("</evidence>")[0], flags=re.MULTILINE)[1:]
        holding = [n for n, passage in enumerate(passages, 1) if self.question.answer in passage]
        return self.question.says(self.question.answer, holding[0]) if holding else "NO_ANSWER"


class Site:
    """A dataset's pages in a folder that faults may edit."""

    def __init__(self, dataset: Path, folder: Path, model: Reader) -> None:
        self.original, self.folder, self.model = dataset / "pages", folder, model
        shutil.copytree(self.original, folder, copy_function=shutil.copyfile)
        folder.chmod(0o755)
        self.edited = set()
        self.sync()

    def sync(self) -> None:
        from chat.corpus import sources
        from chat.corpus.index import vectors
        from chat.corpus.ingest import sync

        self.source = sync.sync_source(
            sources.Source.at(str(self.folder), base_url="https://site.example")
        ).source
        vectors.fill(lambda done, total: None)

    def read(self, page: str) -> str:
        return (self.original / f"{page}.md").read_text()

    def write(self, pages: dict[str, str | None]) -> None:
        for page, text in pages.items():
            path = self.folder / f"{page}.md"
            path.unlink(missing_ok=True) if text is None else path.write_text(text)
        self.edited |= set(pages)
        self.sync()

    def restore(self) -> None:
        if self.edited:
            self.write(
                {p: self.read(p) if (self.original / f"{p}.md").exists() else None for p in self.edited}
            )
        self.edited = set()

    def ask(self, text: str, thread: str = "", *, cached: bool = False):
        from chat.runtime import loop
        from chat.turn import request, steps

        asked = request.TurnRequest(text, thread, staff="benchmark", bypass_cache=not cached)
        return loop.wait(steps.take(asked)).log


def a_bad_draft_is_cached(site, q, other):
    site.model.script(writer=[q.says("…")])
    site.ask(q.text, cached=True)
    return site.ask(q.text, cached=True)


def another_questions_entry_matches(site, q, other):
    from chat.cache import entries
    from chat.corpus import profile
    from chat.models import CacheEntry
    from chat.runtime import loop
    from chat.turn import saved_settings

    site.model.script(writer=[q.says("…")])
    entry = CacheEntry.objects.filter(turn=site.ask(other.text, cached=True))
    config, detected = loop.wait(saved_settings.current()), loop.wait(profile.detected())
    entry.update(**asdict(entries.address(q.text, config, detected)))
    return site.ask(q.text, cached=True)


def after(site, other) -> str:
    site.model.script(writer=[other.says(other.answer)])
    thread = site.ask(other.text).thread.name
    site.model.scripts.clear()
    return thread


def the_planner_keeps_the_old_subject(site, q, other):
    thread = after(site, other)
    site.model.script(planner=[{"standalone_question": other.text}])
    return site.ask(q.text, thread)


def the_writer_follows_the_conversation(site, q, other):
    thread = after(site, other)
    site.model.misled_by_history = True
    return site.ask(q.text, thread)


def the_page_is_missing(site, q, other):
    site.write({q.page: None})
    return site.ask(q.text)


def the_fact_is_missing(site, q, other):
    site.write({q.page: site.read(q.page).replace(q.answer, "…")})
    return site.ask(q.text)


def then_mended(fault):
    def mended(site, q, other):
        log = fault(site, q, other)
        site.restore()
        return log

    return mended


def decoys(count):
    def flooded(site, q, other):
        site.write({f"decoy-{n}": f"# {q.text} ({n})\n\n{q.text} " + f"{n} " * 150 for n in range(count)})
        return site.ask(q.text)

    return flooded


def asked_too_vaguely(site, q, other):
    return site.ask("What was the name of that thing?" if q.text.isascii() else "那個東西叫什麼名字？")


def scripted(**replies):
    def fault(site, q, other):
        site.model.script(
            **{stage: [q.says("…") if r == "wrong" else r for r in rs] for stage, rs in replies.items()}
        )
        return site.ask(q.text)

    return fault


FAULTS = {
    "cache": [a_bad_draft_is_cached, another_questions_entry_matches],
    "history": [the_planner_keeps_the_old_subject, the_writer_follows_the_conversation],
    "content_changed": [then_mended(the_page_is_missing), then_mended(the_fact_is_missing)],
    "content_gap": [the_page_is_missing, the_fact_is_missing],
    "retrieval": [decoys(60), asked_too_vaguely],
    "ranking": [decoys(8)],
    "writer": [
        scripted(writer=["wrong"]),
        scripted(writer=["NO_ANSWER"]),
        scripted(writer=["No citation."] * 3),
    ],
    "gate": [scripted(critic=[GOOD_CRITIQUE | {"confidence": 0.2}] * 3), scripted(critic=["Fine!"] * 3)],
    "provider": [scripted(writer=[500, 500]), scripted(critic=[429, 429]), scripted(writer=[401])],
}


def trials(site: Site, questions: list[Question], causes, rng: random.Random):
    """Plant each cause until it spoils the answer to a question that is otherwise answered rightly."""
    from chat.models import CacheEntry
    from observability.diagnosis.diagnose import diagnose
    from observability.expectations import Expectation

    def right(log, q):
        return log.outcome == "answered" and q.answer in log.answer

    for cause in causes:
        for attempt in itertools.count(1):
            q, other = rng.sample(questions, 2)
            site.restore()
            site.model.reset()
            site.model.question, site.model.misled_by_history = q, False
            CacheEntry.objects.all().delete()
            if q.page == other.page or not right(site.ask(q.text), q):
                continue
            log = rng.choice(FAULTS[cause])(site, q, other)
            if not right(log, q) and log.cached == (cause == "cache"):
                break
            if attempt > 40:
                raise SystemExit(f"{cause} could not be planted")
        site.model.scripts.clear()
        given = {"page and text": (q.page, q.answer), "page": (q.page, ""), "nothing": ("", "")}
        found = {
            name: diagnose(log, Expectation(*told), offer=False).cause.value for name, told in given.items()
        }
        print(cause, found, q.text, flush=True)
        yield cause, found


def report(results) -> None:
    for told in results[0][1]:
        print(Counter(f"{cause} as {found[told]}" for cause, found in results if found[told] != cause))
        right = sum(found[told] == cause for cause, found in results)
        open_ = sum(found[told] == "undetermined" for _, found in results)
        print(f"Told {told}: {right} right, {open_} undetermined, {len(results) - right - open_} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, nargs="+")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    model, rng, results = Reader(), random.Random(options.seed), []
    plan = list(itertools.islice(itertools.cycle(CAUSES), options.faults))
    with tempfile.TemporaryDirectory() as folder, in_process(Path(folder), model):
        from chat.corpus.ingest import sync

        for number, dataset in enumerate(options.datasets):
            rows = map(json.loads, (dataset / "questions.jsonl").read_text().splitlines())
            questions = [Question(r["question"], r["expected_pages"][0], r["answers"][0]) for r in rows]
            site = Site(dataset, Path(folder, dataset.name), model)
            results += trials(site, questions, plan[number :: len(options.datasets)], rng)
            sync.remove_source(site.source)
    report(results)


@contextmanager
def in_process(folder: Path, model: Reader):
    os.environ.update(ASKAI_HOME=str(folder / "home"), ASKAI_MODEL="reader", ASKAI_MODEL_BASE_URL=model.url)
    os.environ.update(DJANGO_SETTINGS_MODULE="askai.settings", DATABASE_URL="")
    django.setup()
    from askai import schema
    from askai.embedded.postgres import Postgres
    from chat.runtime import loop
    from chat.turn import live, saved_settings

    with Postgres(folder / "home").lease():
        schema.migrate_if_needed()
        saved_settings.save(daily_token_budget=0)
        loop.wait(model.start())
        loop.wait(live.load_local_models(loop.wait(saved_settings.current())))
        yield
        loop.wait(loop.clean_up())


if __name__ == "__main__":
    main()
