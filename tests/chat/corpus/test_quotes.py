from hypothesis import given, settings
from hypothesis import strategies as st

from chat.corpus.queries import Hit, PageRef, QuoteRequest
from chat.corpus.quoting.scoring import quote
from chat.runtime import loop
from chat.text.scripts import detect


def quoted(question, *passages, limit):
    pages = [PageRef("Page", "https://blog.example/", "page", "", detect(text), "") for text in passages]
    evidence = tuple(Hit(page, (), "", text, "", 1.0) for page, text in zip(pages, passages, strict=True))
    return [
        (q.evidence_index, q.text) for q in loop.wait(quote(QuoteRequest(question, evidence, limit))).quotes
    ]


def test_the_best_sentence_is_quoted_whole_with_what_follows_it():
    passage = "Tea is old. It came from China. Oolong is bruised. That takes a day. Cups vary in size."
    assert quoted("oolong", "Rice is a grain.", passage, limit=40) == [
        (1, "Oolong is bruised. That takes a day.")
    ]


def test_a_sentence_brings_the_code_that_it_introduces():
    wanted = "Install the daemon:\n\n```sh\napt-get -y add it\n```"
    assert quoted("install daemon", f"Many words come first.\n\n{wanted}\n\nMore.", limit=62)[0][
        1
    ].startswith(wanted)


def test_a_chinese_question_picks_the_english_sentence():
    passage = "The river is wide. The population doubled. The bridge is new."
    assert quoted("人口有多少？", passage, limit=30) == [(0, "The population doubled.")]


def test_code_that_is_too_long_is_cut_inside_its_fence():
    ((_, text),) = quoted("brew", "```py\n" + "brew(tea)\n" * 50 + "```", limit=60)
    assert text.startswith("```py\nbrew(tea)\n")
    assert text.endswith("brew(tea)\n…\n```")


PIECES = st.sampled_from(
    ["tea ", "Oolong. ", "茶。", "\n\n", "Do: ", "\n```\ntea\n```\n", "- item\n", "x" * 90]
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(PIECES, max_size=15).map("".join), max_size=3), st.integers(30, 200))
def test_quotes_are_the_passages_own_words_within_the_limit(passages, limit):
    quotes = quoted("tea", *passages, limit=limit)
    assert bool(quotes) == any(passage.strip() for passage in passages)
    assert sum(len(text) for _, text in quotes) <= limit
    assert all(text.partition("…")[0].strip() in passages[at] for at, text in quotes)
