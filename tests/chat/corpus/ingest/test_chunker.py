import re

from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chat.corpus.ingest.readers import chunker, markdown
from chat.corpus.ingest.readers.anchors import AnchorRule
from chat.text import sentences

PARSER = MarkdownIt("commonmark").enable("table")
SIZE = chunker.PASSAGE_SIZE

words = st.sampled_from(
    ["fund ", "Daily. ", "3.14 ", "`a.b` ", "正2", "槓桿。", "波動，", "😀x", "y" * 400, "字" * 200]
)
prose = st.lists(words, min_size=1, max_size=40).map(lambda parts: "A " + "".join(parts).strip())
code_lines = st.sampled_from(["# no heading", "```", "  x = 1", "", "<b>[a](b)", ":::", "z" * 700])
code = st.lists(code_lines, max_size=15).map(lambda lines: "\n".join(["````py", "start", *lines, "````"]))
heading = st.builds(lambda level, text: f"{'#' * level} {text}", st.integers(1, 4), st.sampled_from("AB字"))
items = st.lists(prose, min_size=1, max_size=3).map(lambda rows: "\n".join(f"- {row}" for row in rows))
pages = st.lists(st.one_of(prose, code, heading, items), max_size=8)
MARKS = [
    *"`\n#>-*[]()<>!|{}%:/ \t\\",
    "```",
    "\n\n",
    "{{<",
    "<!--",
    "<div>",
    "</p>",
    "    ",
    "a",
    "字",
    "!!! a",
]
noise = st.lists(st.sampled_from(MARKS), max_size=60).map("".join)
seeded = settings(max_examples=150, deadline=None, database=None)


def chunks(text, mdx=False):
    return chunker.chunks(AnchorRule().apply(markdown.blocks(text, mdx=mdx)))


def substance(text):
    return re.sub(r"(?m)^`{3,}(?:py)?$|\s", "", text)


@seed(1)
@seeded
@given(pages)
def test_no_text_is_lost_repeated_or_reordered(blocks):
    body = "\n".join(block for block in blocks if not block.startswith("#"))
    assert substance("\n".join(chunk.text for chunk in chunks("\n\n".join(blocks)))) == substance(body)


@seed(2)
@seeded
@given(pages)
def test_each_passage_is_bounded_and_stands_alone_as_markdown(blocks):
    for chunk in chunks("\n\n".join(blocks)):
        assert 0 < chunker.size(chunk.text) <= (2 * SIZE + 20 if "```" in chunk.text else SIZE)
        tokens = PARSER.parse(chunk.text + "\n\nafter")
        assert tokens[-2].content == "after", "a fence was left open"
        assert not {"heading_open", "html_block"} & {token.type for token in tokens}


@seed(3)
@seeded
@given(st.lists(st.tuples(heading, prose), max_size=8))
def test_each_section_has_an_anchor_of_its_own(sections):
    found = chunks("\n\n".join(f"{title}\n\n{text}" for title, text in sections))
    assert len({chunk.anchor for chunk in found}) == len(sections)


@seed(4)
@seeded
@given(noise, st.booleans())
def test_broken_markup_gives_passages_and_never_an_exception(text, mdx):
    assert all(chunk.text.strip() for chunk in chunks(text, mdx))


@seed(5)
@seeded
@given(st.one_of(prose, noise))
def test_sentences_join_up_to_their_text(text):
    assert "".join(sentences.split(text)) == text


def test_a_long_paragraph_is_split_evenly_at_sentence_ends():
    found = [chunk.text for chunk in chunks("This sentence has some words in it. " * (SIZE // 30))]
    assert [text[-3:] for text in found] == ["it.", "it."]
    assert abs(len(found[0]) - len(found[1])) < 100


def test_each_piece_of_a_long_table_has_the_column_names():
    found = chunks("| Fund | Fee |\n|---|---|\n" + "| Some index fund | 0.03% |\n" * 100)
    assert len(found) > 1
    assert all(chunk.text.startswith("| Fund | Fee |\n|---|---|\n| Some") for chunk in found)


def test_sentences_do_not_end_at_abbreviations_or_inside_code():
    passage = (
        "Dr. Li paid 3.5, e.g. Cash. Run `a. B` now! 他說「好」。對嗎？\n\n```\nx. Y\n```\n\n1. One\n2. Two"
    )
    assert [passage[start:end] for start, end in sentences.spans(passage)] == [
        *("Dr. Li paid 3.5, e.g. Cash.", "Run `a. B` now!", "他說「好」。", "對嗎？"),
        *("```\nx. Y\n```", "1. One", "2. Two"),
    ]
