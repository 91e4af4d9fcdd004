"""How often the cache would serve one question's answer for another, beside plain cosine.

    uv run python benchmarks/cache_pairs.py [PAIRS.jsonl ...] [--distinct QUESTIONS.jsonl ...]

A pair is `{"a", "b", "same"}`. With no paths, the model-labelled pairs beside this file are used.
A `--distinct` file holds `{"question"}` lines that all ask different things.
"""

import argparse
import itertools
import json
import os
import time
from collections import defaultdict
from pathlib import Path

import django
import numpy as np

from chat.cache.meaning import same_question, signature
from chat.pipeline.config import RagConfig
from chat.providers.embedding import embed_question, model_name, warm_up
from chat.runtime import loop

OWN_PAIRS = sorted(Path(__file__).parent.glob("cache_pairs*.jsonl"))
USUAL_COSINE = 0.95
FALSE_HIT_BUDGET = 0.01


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


async def cosines(pairs: list[dict]) -> np.ndarray:
    return np.array([await embed_question(pair["a"]) @ await embed_question(pair["b"]) for pair in pairs])


def rates(hit: np.ndarray, same: np.ndarray) -> str:
    return f"{hit[same].mean():.1%} / {hit[~same].mean():.1%} ({hit[~same].sum()})"


def compare(path: Path, threshold: float, *, errors: bool) -> None:
    pairs = read(path)
    same = np.array([pair["same"] for pair in pairs])
    cosine = loop.wait(cosines(pairs))
    rule = np.array([same_question(pair["a"], pair["b"]) for pair in pairs])
    # The best that cosine could do: its threshold is chosen with this file's own labels.
    fitted = np.quantile(cosine[~same], 1 - FALSE_HIT_BUDGET, method="higher")
    methods = [rule & (cosine >= threshold), rule, cosine >= USUAL_COSINE, cosine > fitted]
    cells = [path.stem, f"{same.sum()} / {(~same).sum()}", *(rates(hit, same) for hit in methods)]
    print(f"| {' | '.join(cells)} at {fitted:.3f} |")
    for at in np.flatnonzero(rule & (~same | (cosine < threshold))) if errors else ():
        fault = "below the threshold" if same[at] else "false hit"
        print(f"    {fault}, cosine {cosine[at]:.3f}: {pairs[at]['a']} | {pairs[at]['b']}")


def collisions(path: Path) -> None:
    questions = sorted({line["question"].strip() for line in read(path)})
    groups = defaultdict(list)
    started = time.process_time()
    for question in questions:
        groups[signature(question)].append(question)
    each = (time.process_time() - started) / len(questions) * 1000
    rivals = [pair for group in groups.values() for pair in itertools.combinations(group, 2)]
    hits = [pair for pair in rivals if same_question(*pair)]
    print(
        f"{path}: {len(questions)} questions, {each:.2f} ms of CPU a signature;"
        f" {len(rivals)} pairs share a signature, {len(hits)} would share an answer"
    )
    for a, b in hits:
        print(f"    {a} | {b}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pairs", nargs="*", type=Path, default=OWN_PAIRS)
    parser.add_argument("--distinct", nargs="+", type=Path, default=[])
    parser.add_argument("--threshold", type=float, default=RagConfig().semantic_cache_threshold)
    parser.add_argument("--errors", action="store_true", help="list false hits, and what the threshold lost")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
    django.setup()
    loop.wait(warm_up())
    print(f"{model_name()}, threshold {options.threshold}. Cells are hits / false hits (their count).\n")
    print(
        f"| Pairs | Same / different | Cache | Rule alone | Cosine ≥ {USUAL_COSINE} | Cosine fitted to 1% |"
    )
    print("|---" * 6 + "|")
    for path in options.pairs:
        compare(path, options.threshold, errors=options.errors)
    for path in options.distinct:
        collisions(path)


if __name__ == "__main__":
    main()
