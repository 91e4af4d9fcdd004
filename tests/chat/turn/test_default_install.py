"""Whole turns on the sample blog as a new installation has it: the real embedder, with the reranker on."""

import json
from pathlib import Path

import pytest

from chat.corpus.index import vectors
from chat.corpus.ingest.sample import ensure_sample
from chat.corpus.search import hybrid
from chat.runtime import loop

pytestmark = pytest.mark.timeout(900)
QUESTIONS = Path(__file__).parents[3] / "benchmarks/questions"


@pytest.fixture(autouse=True)
def _defaults(server, configure, settings):
    settings.ASKAI_EMBEDDING_BASE_URL = settings.ASKAI_EMBEDDING_MODEL = ""
    configure(reranker_enabled=True, visitor_daily_limit=200)
    ensure_sample(server)
    vectors.fill()
    loop.wait(hybrid.warm_up(rerank=True))


def cases(name):
    return [json.loads(line) for line in (QUESTIONS / f"{name}.jsonl").read_text().splitlines()]


def test_most_paraphrases_are_answered_from_their_page_and_other_subjects_are_declined(visitor):
    paraphrases, others = cases("sample-blog-paraphrased"), cases("off-topic")

    cited = [
        not set(case["expected_pages"]).isdisjoint(visitor.ask(case["question"]).slugs)
        for case in paraphrases
    ]
    declined = [visitor.ask(case["question"]).outcome == "declined" for case in others]

    assert sum(cited) >= 0.8 * len(cited)
    assert sum(declined) >= 0.9 * len(declined)


def test_a_thread_keeps_its_subject_through_a_slip_thanks_and_a_follow_up(visitor):
    thread = ("what is a levraged etf", "thanks", "how often does it rebalance?", "什麼是過度擬合")

    slip, thanks, follow_up, other = (visitor.ask(question, "t") for question in thread)

    assert (slip.slugs[0], thanks.outcome) == ("leveraged-etfs-en", "small_talk")
    assert follow_up.slugs[0] == "leveraged-etfs-en"
    assert other.slugs[0] == "overfitting"
