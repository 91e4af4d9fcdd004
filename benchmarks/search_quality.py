"""Scores a site's questions with `askai evaluate`, with no model key: as shipped, with each option off, and
with their pages left out of the index.

uv run python -m benchmarks.search_quality FOLDER QUESTIONS... [--ablate] [--folds 5] [--baseline PYTHON]
"""

import argparse
import json
import os
import random
import subprocess
from pathlib import Path

from benchmarks.harness import installation
from tests.support.installation import Installation

OPTIONS = ("reranker_enabled", "page_index_enabled")
MEASURES = ("evidence_recall", "short_answer_contained", "page_cited", "answered", "declined_rightly")
BASELINE_QUESTIONS, BASELINE_PASSAGES, TIMED_PASSAGES = 15, 300, 64

_SAMPLE = f"""
import json, random, time
from chat.corpus.index import fields
from chat.models import Passage
from chat.providers import embedding, local
rows = Passage.objects.order_by("page__url", "position").values_list("page__title", "headings", "text")
texts = [fields.embedded_text(*row) for row in rows]
passages = random.Random(0).sample(texts, min(len(texts), {BASELINE_PASSAGES}))
timed, embedder = passages[:{TIMED_PASSAGES}], embedding.configured()
model, started = local.load(embedder.name), time.process_time()
for text in timed:
    model.embed(embedder.prompt("passage", text))
rate = round(len(timed) / (time.process_time() - started), 1)
print(json.dumps(dict(passages=passages, timed=timed, model=embedder.name, rate=rate)))
"""


def evaluate(askai: Installation, cases: list[dict], *arguments: str) -> dict:
    dataset = askai.home / "cases.jsonl"
    dataset.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return json.loads(askai.run("evaluate", dataset, "--json", *arguments).stdout)


def show(label: str, evaluation: dict) -> None:
    metrics = evaluation["metrics"]
    shares = (f"{name} {metrics[name]['value']:.1%}" for name in MEASURES if name in metrics)
    cost = f"search {evaluation['costs']['search_ms']['mean']:.0f} ms at load {os.getloadavg()[0]:.1f}"
    print(f"{label} ({len(evaluation['results'])}): {', '.join(shares)}; {cost}", flush=True)


def left_out(askai: Installation, site: tuple, datasets: dict[str, list[dict]], folds: int) -> None:
    """Each fold takes its share of the pages out, and asks their questions."""
    stems, declined = sorted(path.stem for path in site[0].rglob("*.md")), {name: [] for name in datasets}
    for fold in range(folds):
        absent = set(stems[fold::folds])
        askai.run("ingest", *site, *(f"--exclude={stem}.md" for stem in absent))
        for name, cases in datasets.items():
            asked = [case["question"] for case in cases if absent.issuperset(case["expected_pages"])]
            results = evaluate(askai, [{"question": text, "must_decline": True} for text in asked])["results"]
            declined[name] += [result["scores"]["declined_rightly"] for result in results]
    for name, outcomes in declined.items():
        print(
            f"{name}, page left out ({len(outcomes)}): declined {sum(outcomes) / len(outcomes):.1%}",
            flush=True,
        )


def baseline(askai: Installation, python: str, cases: list[dict]) -> None:
    """Its time is the reranker's, whatever the size of the site, so a sample of the passages will do."""
    sample = json.loads(askai.run("shell", "--no-imports", "-c", _SAMPLE).stdout)
    sample["questions"] = [case["question"] for case in random.Random(0).sample(cases, BASELINE_QUESTIONS)]
    command = [python, Path(__file__).with_name("search_baseline.py")]
    printed = subprocess.run(command, input=json.dumps(sample), stdout=subprocess.PIPE, text=True, check=True)
    print(f"Baseline at load {os.getloadavg()[0]:.1f}: {printed.stdout.strip()}")
    print(f"Ask AI embeds {sample['rate']} passages in a second of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("questions", nargs="+", type=Path)
    parser.add_argument("--ablate", action="store_true", help="also score with each option off")
    parser.add_argument("--folds", type=int, default=0, help="also leave out the pages, in this many shares")
    parser.add_argument("--baseline", metavar="PYTHON", help="one with search_baseline.py's dependencies")
    options = parser.parse_args()
    datasets = {
        f"{path.parent.name}/{path.stem}": list(map(json.loads, path.read_text().splitlines()))
        for path in options.questions
    }
    site = (options.folder, "--base-url", "https://site.example")
    with installation() as askai:
        askai.run("ingest", *site)
        for name, cases in datasets.items():
            show(name, evaluate(askai, cases))
        if options.baseline:
            baseline(askai, options.baseline, next(iter(datasets.values())))
        for name, cases in datasets.items() if options.ablate else ():
            show(f"{name}, no reranker", evaluate(askai, cases, "--set=reranker_enabled=false"))
            show(f"{name}, nor PageIndex", evaluate(askai, cases, *(f"--set={key}=false" for key in OPTIONS)))
        if options.folds:
            left_out(askai, site, datasets, options.folds)


if __name__ == "__main__":
    main()
