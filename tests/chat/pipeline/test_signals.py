from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.pipeline.signals import comparisons, followups, listings, periods, remarks
from chat.text import definitions
from chat.text.terms import fold

MONDAY = date(2027, 1, 4)


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("in April", "2026-04-01", "2026-04-30"),
        ("in jan", "2027-01-01", "2027-01-31"),
        ("feb 2024", "2024-02-01", "2024-02-29"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("last week", "2026-12-28", "2027-01-03"),
        ("in the past 10 days", "2026-12-25", "2027-01-04"),
        ("yesterday", "2027-01-03", "2027-01-03"),
        ("since 2025", "2025-01-01", "None"),
        ("before march 2026", "None", "2026-02-28"),
        ("去年十一月", "2026-11-01", "2026-11-30"),
        ("這個月", "2027-01-01", "2027-01-31"),
        ("最近三個月", "2026-10-04", "2027-01-04"),
        ("on ES2015", "None", "None"),
    ],
)
def test_a_period_is_read_from_the_runs_date(words, since, until):
    period, _ = periods.take(fold(words), MONDAY)

    assert (str(period.since), str(period.until)) == (since, until)


@pytest.mark.parametrize(
    "question",
    [
        "what can you do with websockets",
        "hello world example",
        "who wrote the raft paper",
        "how to make the page shorter",
        "What is Go?",
        "what is this blog built with",
        "怎麼設定文章作者",
    ],
)
def test_a_question_with_a_subject_is_no_remark(question):
    assert remarks.recognise(question) is None


@pytest.mark.parametrize(
    ("question", "sides"),
    [
        ("what's the difference between PUT and PATCH?", ("PUT", "PATCH")),
        ("is httpx faster than requests", ("httpx", "requests")),
        ("標籤跟分類一樣嗎", ("標籤", "分類")),
        ("redis or valkey?", ("redis", "valkey")),
        ("npm ci or npm install, whats different", ("npm ci", "npm install")),
        ("when would i use a queue instead of cron", ("a queue", "cron")),
        ("is it free or paid for students", ()),
        ("How do I set breakpoints in VS Code?", ()),
        ("宏碁和浩漢的公司都位於哪一地方？", ()),
    ],
)
def test_the_sides_of_a_comparison(question, sides):
    assert comparisons.sides(question) == sides


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("which pages deal with cookies", "cookies"),
        ("links to anything on tea", "tea"),
        ("旅遊分類底下有哪幾篇", "旅遊"),
    ],
)
def test_a_list_is_asked_for_with_any_verb(question, topic):
    assert listings.recognise(question, "en", MONDAY).topic == topic


def test_a_remark_on_pages_is_no_request_for_a_list():
    assert listings.recognise("文章链接太长想改短", "zh-Hans", MONDAY) is None


@pytest.mark.parametrize("message", ["whats no. 2 about", "#2 please", "tell me about number two"])
def test_a_place_in_a_list_is_picked_by_its_number(message):
    place, rest = remarks.pick(message)

    assert (place, remarks.names_nothing(rest)) == (1, True)


def test_a_definition_is_filed_under_each_of_its_names():
    text = "Search is old. **RAG** (retrieval-augmented generation) is a way to ground a model. It is a fad."

    assert set(definitions.defined_in(text)) == set(
        map(definitions.key, ["rag", "Retrieval-Augmented Generation"])
    )


PIECES = [
    "posts ",
    "the ",
    "last ",
    "0 ",
    "999 ",
    "十",
    "二",
    "月",
    "年",
    "2026",
    "第",
    "篇",
    "vs ",
    "and ",
    "-13 ",
    "week",
    "s ",
    "what ",
    "is ",
    "may ",
    "\n",
    "個",
    "最近",
    "before ",
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_can_be_read(text):
    wanted = listings.recognise(text, "en", MONDAY)
    remarks.pick(text), followups.recognise(text), comparisons.sides(text)

    assert wanted is None or 1 <= wanted.limit <= 10
