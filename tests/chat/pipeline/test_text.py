import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chat.corpus.queries import Hit, PageRef
from chat.pipeline import citations, validation
from chat.pipeline.replies import without_reasoning


def hit(slug, anchor=""):
    return Hit(PageRef(slug, f"https://a.example/{slug}", slug, "", "en", ""), (), anchor, "", "", 0)


EVIDENCE = [hit("one", "x"), hit("two (2)"), hit("one", "y")]
X, TWO, Y = (
    "[[1]](https://a.example/one#x)",
    "[[2]](https://a.example/two%20%282%29)",
    "[[1]](https://a.example/one#y)",
)


@pytest.mark.parametrize(
    ("draft", "published"),
    [
        ("A [1]. B [2][3].", f"A {X}. B {TWO}{Y}."),
        ("A [1, 2] and [1-3]", f"A {X}{TWO} and {X}{TWO}{Y}"),
        ("甲【1】乙[^2]", f"甲{X}乙{TWO}"),
        ("A [1](https://b.example/)", f"A {X}"),
        ("**注意：**這是**「重點」**[1]", f"**注意：** 這是 **「重點」**{X}"),
        ("Read sys.argv[2] in [0, 1] [Source 1]", f"Read sys.argv[2] in [0, 1] {X}"),
        (
            "Call on[name](request)\n\n[Note]: Mind: this [1]",
            f"Call on[name]\\(request)\n\n[Note]: Mind: this {X}",
        ),
        (
            "見 https://例子.测试/登录，或 a@b.example [1]",
            f"見 `https://例子.测试/登录`，或 `a@b.example` {X}",
        ),
        ("Wow![1]", f"Wow! {X}"),
        ("Use `a[2]` or b[0] [1]\n\n```\nc[3] <b>\n```", f"Use `a[2]` or b[0] {X}\n\n```\nc[3] <b>\n```"),
        ("[Here](https://b.example/ 'x') ![pic](https://b.example/p.png) [1]", f"Here pic {X}"),
        ("[Here](https://a.example/one) [1]", f"[Here](https://a.example/one) {X}"),
        ("See https://b.example/a. <www.b.example> [1]", f"See `https://b.example/a`. `www.b.example` {X}"),
        ("[a][r] [1]\n\n[r]: https://b.example/", f"[a][r] {X}"),
        ("<img src=x> 1 < 2 [1]", f"\\<img src=x> 1 < 2 {X}"),
        ("[`code`](javascript:alert(1)) [1]", f"[`code`] {X}"),
    ],
)
def test_citations_become_links_and_every_other_link_becomes_text(draft, published):
    assert citations.publish_draft(draft, EVIDENCE)[0] == published


def test_sources_are_the_cited_pages_each_once_best_first():
    assert [page.slug for page in citations.publish_draft("[3] [2] [1]", EVIDENCE)[1]] == ["one", "two (2)"]
    assert [page.slug for page in citations.publish_draft("A [2]", EVIDENCE)[1]] == ["two (2)"]


PIECES = [
    *"[]()!<>`\\*\n |:\"'#",
    *(
        "[1]",
        "[2]",
        "[r]",
        "](",
        "```",
        "    ",
        "\n\n",
        "> ",
        "- ",
        "]: ",
        "&#58;",
        "\r",
        "\ufffc0\ufffc",
        "\n|-|-|\n",
    ),
    *(
        "https://b.example/",
        "//b.example",
        "javascript:x",
        "https://a.example/one",
        "<img src=x>",
        "a@b.example",
    ),
]


@seed(2)
@settings(max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_can_put_html_an_image_or_an_outside_link_in_an_answer(text):
    for published in (
        citations.publish(text, EVIDENCE),
        citations.publish(text, EVIDENCE, citations.pages_of(EVIDENCE)),
    ):
        blocks = MarkdownIt("commonmark").enable("table").parse(published)
        for token in (token for block in blocks for token in (block, *(block.children or ()))):
            assert token.type not in ("image", "html_block", "html_inline")
            assert token.type != "link_open" or token.attrs["href"].startswith("https://a.example/")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Pass **kwargs and *args, or 2 ** 3. **Really.** [1]", "en"),
        ("Run this [1]:\n\n````md\n```\n````", "en"),
        ("1. Run:\n   ```sh\n   ls\n   ```\n2. Done [1]", "en"),
        ("A leveraged ETF (正2) resets daily. [1]", "en"),
        ("使用 `UploadFile` 與 FastAPI File Upload，台灣社群常用。[1]", "zh-Hant"),
        ("308 [1]", "zh-Hans"),
        ("The fund is 元大台灣50正2 [1].", "en"),
        ("It is 2**10 files in src/**/*.md [1]\n\n***\n\n- Pick what to connect to", "en"),
    ],
)
def test_sound_drafts_pass(text, language):
    assert validation.problems(text, 1, language) == ()


@pytest.mark.parametrize(
    ("text", "language", "reason"),
    [
        ("这个网站说明了问题。[1]", "zh-Hant", "Traditional Chinese"),
        ("這個網站說明了問題。[1]", "zh-Hans", "Simplified Chinese"),
        ("The site explains what 正2 means in some detail. [1]", "zh-Hant", "Traditional Chinese"),
        ("Установите пакет. [1]", "en", "English"),
        ("Use **bold [1]", "en", "** is never closed"),
        ("Use `code [1]", "en", "backtick"),
        ("See [1] and [this](https://a.exa", "en", "link or citation"),
        ("It works [1] because of the", "en", "cut off"),
        ("[1]", "en", "empty"),
        ("One [1] and two [2]", "en", "[2] is not in the evidence"),
        ("Le fonds est coté en bourse. [1]", "en", "English"),
        ("It has risks. [1]\n\n## Risks", "en", "cut off"),
        ("word [1] " * 2000, "en", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_unsound_drafts_are_told_what_is_wrong(text, language, reason):
    assert reason in " ".join(validation.problems(text, 1, language))


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<think>a</think>Answer", "Answer"),
        ("opened in the prompt</think>\nAnswer", "Answer"),
        ("<thinking>never closed", ""),
        ("One <reasoning>a</reasoning>two", "One two"),
        ("<think>a `tick</think>Use `x`", "Use `x`"),
        ("<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>Answer", "Answer"),
        ("Models emit `<think>` tags.", "Models emit `<think>` tags."),
    ],
)
def test_reasoning_is_dropped(reply, kept):
    assert without_reasoning(reply) == kept
