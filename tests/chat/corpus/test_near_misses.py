import pytest

from chat.corpus.fixes import near_misses, synonyms
from chat.corpus.fixes.rules import Synonym


@pytest.mark.parametrize(
    ("fixed", "asked"),
    [
        ("Does it work on Python 3.8?", "Does it work on Python 3.12?"),
        ("Which Node does Hexo 7 need?", "Hexo 5 需要哪个 Node"),
        ("convert JSON to YAML", "turn yaml into json"),
        ("怎么把字符串转成整数", "怎么把整数转成字符串"),
        ("Do you ship to Peru?", "Do you ship from Peru?"),
        ("How do I enable caching?", "如何關閉快取"),
        ("How do I log in?", "How do I log out?"),
        ("Can I host it on Netlify?", "可以部署到 Vercel 嗎"),
        ("does httpx have retries", "does aiohttp have retries"),
    ],
)
def test_another_version_direction_or_product_is_another_question(fixed, asked):
    assert near_misses.differ(fixed, asked)
    assert near_misses.differ(asked, fixed)


@pytest.mark.parametrize(
    ("fixed", "asked"),
    [
        ("Does it work on Python 3.8?", "支援 Python 3.8 嗎"),
        ("migrate from Jekyll to Hugo", "move to Hugo from Jekyll"),
        ("How do I connect to PostgreSQL?", "set up a postgres connection"),
        ("hide the date", "don't show the date"),
    ],
)
def test_a_rewording_is_no_near_miss(fixed, asked):
    assert not near_misses.differ(fixed, asked)


@pytest.mark.parametrize(
    ("fixed", "asked", "differs"),
    [
        ("Can I host it on Netlify?", "Can I host it on Vercel?", True),
        ("my big uploads keep failing", "why does downloading a large file break", True),
        ("big file eats all my RAM when I fetch it", "fetching a 5GB archive fills up memory", False),
        ("the password hash is showing up in my json", "hide a secret field from the output", False),
        ("How do I show the date?", "How do I hide the date?", True),
        ("my app on port 3000 is blocked", "my app is blocked", False),
    ],
)
def test_a_name_or_number_stops_a_pull_only_where_little_else_differs(fixed, asked, differs):
    assert near_misses.plainly_differ(fixed, asked) is differs


def test_a_platform_that_the_written_answer_never_mentions_narrows_the_question():
    asked = "How do I install it on Windows?"
    assert near_misses.narrows("How do I install it? Use apt.", asked, ["windows"], replaces=False)
    assert not near_misses.narrows(
        "How do I install it? On Windows, use winget.", asked, ["windows"], replaces=False
    )


@pytest.mark.parametrize(
    ("word", "text", "read"),
    [
        ("skin", "Change Skins?", "Change theme ?"),
        ("skin", "skinny jeans", "skinny jeans"),
        ("look and feel", "a new look and feel", "a new theme"),
        ("外觀", "怎么换外观", "怎么换 theme"),
    ],
)
def test_a_synonym_replaces_whole_words_in_any_case_ending_or_script(word, text, read):
    assert synonyms.applied([Synonym(1, word, "theme")], text)[0] == read
