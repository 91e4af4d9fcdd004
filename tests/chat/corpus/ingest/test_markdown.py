import dataclasses
from datetime import UTC, datetime

import pytest

POST = """---
title: Leveraged ETFs
date: 2024-03-05
tags: [etf, 正2]
category: investing
series: Funds
tldr: Twice the daily return.
---

Opening words.

## Daily reset

It resets *every* day.
"""


def text_of(page):
    return "\n\n".join(chunk.text for chunk in page.chunks)


def test_front_matter_and_sections_are_read(folder):
    page = folder.page(POST)
    assert (page.title, page.summary, page.series) == ("Leveraged ETFs", "Twice the daily return.", "Funds")
    assert (page.tags, page.categories) == (("etf", "正2"), ("investing",))
    assert page.published_at == datetime(2024, 3, 5, tzinfo=UTC)
    assert [dataclasses.astuple(chunk) for chunk in page.chunks] == [
        ((), "", "Opening words."),
        (("Daily reset",), "daily-reset", "It resets *every* day."),
    ]


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + POST,
        "\n" + POST,
        POST.replace("\n", "\r\n"),
        POST.replace("[etf, 正2]", "etf，正2"),
        POST.replace("title:", "Title:").replace("date:", "pubDate:"),
        POST.replace("series: Funds", "series: {name: Funds, order: 2}"),
        *(POST.replace("2024-03-05", d) for d in ("2024/3/5", "Mar 5, 2024", "5 March 2024", "2024年3月5日")),
        '+++\ntitle = "Leveraged ETFs"\ndate = 2024-03-05\ntags = ["etf", "正2"]\n'
        'categories = ["investing"]\nseries = ["Funds"]\nsummary = "Twice the daily return."\n+++'
        + POST.split("---")[2],
    ],
)
def test_other_spellings_give_the_same_page(variant, folder):
    clean, other = (dataclasses.replace(folder.page(text), fingerprint="") for text in (POST, variant))
    assert other == clean


@pytest.mark.parametrize(
    "line",
    [
        *("draft: true", 'draft: "yes"', "unlisted: true", "published: false", "noindex: true"),
        *("robots: noindex, follow", "search: {exclude: true}", "password: secret", "date: 2999-01-01"),
        "head: [{tag: meta, attrs: {name: robots, content: noindex}}]",
    ],
)
def test_a_page_that_is_not_public_is_skipped(line, folder):
    assert not folder.page(f"---\n{line}\n---\nText.").is_error


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\ntitle: a\ntags: [b\n---\nText.", "line 3"),
        ("---\ndraft: true\nText.", "no closing ---"),
        ("---\ndate: soon\n---\nText.", "'soon' is not a date"),
        ("正體".encode("big5"), "not UTF-8"),
        ("a\0b", "NUL"),
        ("a" * 5_000_001, "larger than"),
        ("---\na: " + "[" * 40_000 + "\n---\nText.", "nesting"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_page_is_an_error_that_names_its_cause(content, cause, folder):
    fault = folder.page(content)
    assert fault.is_error
    assert cause in fault.reason


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        (
            "See [the *guide*](../a.md) and [b][], <https://c.test>.\n\n[b]: /b",
            "See the *guide* and b, https://c.test.",
        ),
        (
            "A [![badge](b.png)](x) picture ![alt](a.png)<!-- unsaid -->.[^1]\n\n[^1]: Note.",
            "A badge picture .⁽¹⁾\n\n⁽¹⁾ Note.",
        ),
        (
            "Use <code>ls</code> <abbr title='x'>now</abbr>.\n\n<script>\nalert(1)\n\n</script>",
            "Use `ls` now.",
        ),
        ("<!--\n## Hidden\n\n```\nsecret\n```\n-->\n\nShown.", "Shown."),
        ("<details>\n<summary>More</summary>\n```sh\nls\n```\n</details>", "More\n\n```sh\nls\n```"),
        ('{{< note title="Mind" >}}\nInside.\n{{< /note >}}', "Mind\n\nInside."),
        ('See [it]({{< ref "a.md" >}}) or [that]({{ site.baseurl }}/b).', "See it or that."),
        ("{{< highlight go >}}\nx := 1\n{{< /highlight >}}", "```go\nx := 1\n```"),
        (
            "{% comment %}\nUnsaid.\n{% endcomment %}\n{% raw %}{% if x %}{% endraw %} stays.",
            "{% if x %} stays.",
        ),
        ("/// tip | Mind\n\nInside.\n\n///\n\n{* ../a.py hl[2] *}", "Mind\n\nInside."),
        (
            '!!! note "Mind"\n    Inside.\n\n    === "Tab"\n        ```py\n        x\n        ```',
            "Mind\n\nInside.\n\nTab\n\n```py\nx\n```",
        ),
        ("1. Run:\n\n   ~~~sh\n   ls\n   ~~~\n2. Done.", "1. Run:\n\n```sh\nls\n```\n\n2. Done."),
        (
            "```md\n# A {% b %} <c> [d](e)\n:::f\n```\n\n`{{< g >}}`",
            "```md\n# A {% b %} <c> [d](e)\n:::f\n```\n\n`{{< g >}}`",
        ),
        ("---\n\nA rule, not front matter.", "A rule, not front matter."),
    ],
)
def test_markup_goes_and_the_text_and_code_inside_it_stay(source, kept, folder):
    assert text_of(folder.page(source)) == kept


def test_mdx_imports_and_components_go(folder):
    source = """import {
  Tabs } from '@theme';

export const answer = 42;

{/* Unsaid. */}

<Tabs values={[{label: 'a > b', more: {x: 1}}]}>
    <Tab label="Python">
        Install it:
        ```py
        import os
        ```
    </Tab>
</Tabs>
"""
    assert text_of(folder.page(source, "page.mdx")) == "Python\n\nInstall it:\n\n```py\nimport os\n```"


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("a-en.md", "a.md"),
        ("a.md", "a.zh-tw.md"),
        ("en/a/index.md", "zh-hant/a/index.md"),
        ("a.md", "zh_TW/a.md"),
    ],
)
def test_translations_share_a_key(english, chinese, folder):
    pages = folder.write({english: "In English.", chinese: "這是中文。", "b.md": "Another."}).read()
    assert (pages[english].language, pages[chinese].language) == ("en", "zh-Hant")
    assert pages[english].translation_key == pages[chinese].translation_key != pages["b.md"].translation_key


def test_a_suffix_that_is_not_the_pages_language_marks_no_translation(folder):
    pages = folder.write({"fonts.md": "On fonts.", "fonts-zh.md": "On fonts for Chinese."}).read()
    assert pages["fonts.md"].translation_key != pages["fonts-zh.md"].translation_key


@pytest.mark.parametrize(
    ("content", "language"),
    [
        ("---\nlang: zh-CN\n---\nDocker", "zh-Hans"),
        ("---\nlang: zh\n---\n这个说明", "zh-Hans"),
        ("Not yet translated.", "en"),
    ],
)
def test_language_comes_from_front_matter_before_text_before_path(content, language, folder):
    assert folder.page(content, "zh-tw/a.md").language == language
