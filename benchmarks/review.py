"""Measure how the Review page groups questions, and how it tells a question that was asked again."""

import argparse
import itertools
import json
import os
import random
import statistics
from collections import defaultdict
from pathlib import Path

import django

QUESTIONS = Path(__file__).parent / "questions"
SITE_NAMES = {"quill"}
ORDERS = 10


def read(name: str, held_out: bool) -> list[dict]:
    rows = map(json.loads, (QUESTIONS / name).read_text("utf-8").splitlines())
    return [row for row in rows if row["held_out"] == held_out]


def pairs(labels: dict[str, int]) -> set[tuple[str, str]]:
    members = defaultdict(list)
    for question in sorted(labels):
        members[labels[question]].append(question)
    return {pair for group in members.values() for pair in itertools.combinations(group, 2)}


def grouped(meanings: dict, seed: int) -> dict[str, int]:
    from observability.review.grouping import Groups

    groups, labels = Groups(len(meanings)), {}
    for number, question in enumerate(random.Random(seed).sample(sorted(meanings), len(meanings)), 1):
        labels[question] = groups.nearest(meanings[question]) or number
        groups.add(meanings[question], labels[question])
    return labels


def score_grouping(reader, topics: list[dict]) -> str:
    """Of pairs of questions, averaged over the orders in which they might arrive."""
    truth = {question: number for number, topic in enumerate(topics) for question in topic["questions"]}
    meanings, belong = {question: reader.subject(question) for question in truth}, pairs(truth)
    one_language = {(a, b) for a, b in belong if a.isascii() == b.isascii()}
    scores = []
    for seed in range(ORDERS):
        put = pairs(labels := grouped(meanings, seed))
        shares = (
            len(put & belong) / len(put),
            *(len(put & some) / len(some) for some in (belong, one_language)),
        )
        scores.append((*shares, len(set(labels.values()))))
    right, found, within, groups = map(statistics.fmean, zip(*scores, strict=True))
    return (
        f"{len(truth)} questions on {len(topics)} topics make {groups:.0f} groups;"
        f" precision {right:.0%}, recall {found:.0%} ({within:.0%} within a language)"
    )


def score_repeats(reader, rows: list[dict]) -> str:
    said = [
        (row["again"], reader.question(row["second"]).repeats(reader.question(row["first"]))) for row in rows
    ]
    repeats = sum(again for again, _ in said)
    return (
        f"{said.count((True, True))} of {repeats} repeats found,"
        f" {said.count((False, True))} of {len(said) - repeats} follow-ups taken for one"
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "askai.settings")
    django.setup()
    from chat.providers import embedding
    from observability.review.meaning import Reader

    for embedder, held_out in itertools.product((embedding.configured(), None), (False, True)):
        print(embedder.name if embedder else "No vectors", "(held out)" if held_out else "(tuned on)")
        reader, topics = Reader(SITE_NAMES, embedder), read("review-topics.jsonl", held_out)
        for site, some in itertools.groupby(topics, lambda topic: topic["site"]):
            print(f"  {site}: {score_grouping(reader, list(some))}")
        print(f"  {score_repeats(reader, read('review-repeats.jsonl', held_out))}")


if __name__ == "__main__":
    main()
