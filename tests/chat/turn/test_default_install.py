"""Whole turns on the sample blog as a new installation has it: the real embedder, with the reranker on."""

import json
from pathlib import Path

import pytest

from chat.corpus.index import vectors
from chat.corpus.ingest.sample import ensure_sample
from chat.corpus.models import Page
from chat.corpus.search import hybrid, resemblance
from chat.pipeline.signals import remarks
from chat.runtime import loop
from observability.replay.turns import Changes, Verdict, replay

pytestmark = pytest.mark.timeout(900)
QUESTIONS = Path(__file__).parents[3] / "benchmarks/questions"
EXAMPLES = Path(resemblance.__file__).with_name("examples.txt")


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


@pytest.mark.parametrize(
    ("message", "kind", "reply"),
    [
        ("am i chatting with an actual person", "assistant", "automated assistant"),
        ("which topics does this publication focus on", "site", "This is"),
        ("這個網站取名叫什麼呢", "site", "這裡是"),
        ("i have to leave now", "goodbye", "Goodbye"),
        ("whats the upshot of this article", "summary", "everaged"),
    ],
)
def test_a_remark_in_words_that_no_list_has_is_known_by_its_meaning(visitor, message, kind, reply):
    assert remarks.recognise(message) is None
    assert message not in EXAMPLES.read_text()

    answer = visitor.ask(message, page_url=Page.objects.get(slug="leveraged-etfs-en").url)

    assert answer.log.recording.load().searches[0].reply.resembles == kind
    assert reply in answer.text
    assert replay(answer.log, Changes()).verdict is Verdict.IDENTICAL


def test_each_kind_of_example_is_a_remark():
    kinds = {line.partition(":")[0] for line in EXAMPLES.read_text().splitlines()[1:] if line}

    assert kinds == {*remarks.Remark, resemblance.QUESTION}
