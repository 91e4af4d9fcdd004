import pytest

from chat.corpus.queries import Hit, PageRef
from chat.pipeline.run import Outcome, RunResult
from shadow.evaluation import scoring
from shadow.evaluation.cases import Case

RIGHT, WRONG = (
    PageRef(slug, f"https://blog.example/{slug}/", slug, "", "en", "") for slug in ("fees", "tax")
)


def hit(page, text):
    return Hit(page, (), "", text, "", 1)


def score(answer, outcome=Outcome.ANSWERED, **expected):
    return scoring.score(
        Case("a", "Why?", **expected), {RIGHT.url}, RunResult(answer, outcome, "", (RIGHT,)), ()
    )


@pytest.mark.parametrize(
    ("ranked", "recalled"),
    [
        ([hit(WRONG, "x" * 1997), hit(RIGHT, "308 points")], True),
        ([hit(WRONG, "x" * 1998), hit(RIGHT, "308 points")], False),
        ([hit(WRONG, "x" * 2001), hit(RIGHT, "308 points")], False),
        ([hit(WRONG, "308 points"), hit(RIGHT, "no figure")], False),
    ],
)
def test_evidence_counts_in_an_expected_page_within_2000_characters(ranked, recalled):
    assert scoring.recalled(ranked, {RIGHT.url}, ["308"]) is recalled


@pytest.mark.parametrize("wanted", ["1", "fees", "https"])
def test_a_citation_is_not_part_of_the_answer(wanted):
    assert not score(f"It is cheap. [[1]]({RIGHT.url})", answers=(wanted,))["answer_contained"]


def test_links_do_not_count_towards_a_short_answer():
    answer = f"{'x' * 596} [308]({RIGHT.url}) [[1]]({RIGHT.url})"

    assert score(answer, answers=("308",))["short_answer_contained"]
    assert not score(f"x{answer}", answers=("308",))["short_answer_contained"]


def test_case_width_and_markdown_are_no_difference():
    answer = "> The **Expense**\n> Ratio of `allow_origins` is ０.２%"

    assert score(answer, required_text=("expense ratio of allow_origins", "0.2%"))["passed"]


def test_all_required_text_and_no_forbidden_text_must_be_there():
    assert not score("alpha", required_text=("alpha", "beta"))["passed"]
    assert not score("alpha", forbidden_text=("alpha", "beta"))["passed"]
    assert score("alpha", forbidden_text=("beta", "**"))["passed"]


def test_the_words_of_a_refusal_are_no_answer():
    assert not score("The site has no answer.", Outcome.DECLINED, answers=("no",))["answer_contained"]


@pytest.mark.parametrize(
    ("expected", "verdict"),
    [
        ({"answers": ("Mira",)}, {"answered": True, "passed": True}),
        ({"must_decline": True}, {"declined_rightly": True, "passed": True}),
        ({"expected_pages": ("fees",)}, {"answered": False, "passed": False}),
    ],
)
def test_small_talk_is_an_answer_except_where_the_case_is_about_the_pages(expected, verdict):
    assert score("Hello! Mira writes this blog.", Outcome.SMALL_TALK, **expected).items() >= verdict.items()
