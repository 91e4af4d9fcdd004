"""Which language and script a text is in."""

import functools
import re

import opencc

ENGLISH, TRADITIONAL, SIMPLIFIED = "en", "zh-Hant", "zh-Hans"

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_HAN = re.compile(f"[{HAN}]")
# Each language borrows the other's names and commands, but not its little words.
_ENGLISH_GRAMMAR = re.compile(
    r"(?<![A-Za-z0-9_./-])(?:the|an?|i|is|are|was|do|does|did|can|should|of|to|in|on|for|with|and|it|this|that"
    r"|you|my|what|how|why|which|who|when|where|about|explain|tell|show|list|any)(?![A-Za-z0-9_/(-])",
    re.IGNORECASE,
)
_CHINESE_GRAMMAR = re.compile("[的是了嗎吗呢麼么哪請请這这會会，。]|如何|可以|為何|为何")


@functools.cache
def _converter(direction: str) -> opencc.OpenCC:
    return opencc.OpenCC(direction)


def simplified(text: str) -> str:
    return text if text.isascii() else str(_converter("t2s").convert(text))


@functools.lru_cache(maxsize=4096)
def regional_words(word: str) -> tuple[str, ...]:
    """What Taiwan or the mainland says for a word of the other, in Simplified: 缓存 and 快取."""
    taiwanese = _converter("s2twp").convert(word)
    mainland = _converter("tw2sp").convert(_converter("s2tw").convert(word))
    return tuple(sorted({simplified(taiwanese), str(mainland)} - {word}))


@functools.cache
def _script_of(character: str) -> str:
    """The one script that a character belongs to, or nothing if both use it.

    The national character sets decide: conversion tables also list variants such as 台 and 群.
    """
    traditional, simple = (character.encode(codec, "ignore") for codec in ("big5", "gb2312"))
    if traditional and not simple:
        return TRADITIONAL
    return SIMPLIFIED if simple and not traditional else ""


def script(text: str) -> str:
    """`zh-Hant` or `zh-Hans`, or nothing where the text reads the same in both."""
    scripts = [_script_of(character) for character in _HAN.findall(text)]
    lead = scripts.count(TRADITIONAL) - scripts.count(SIMPLIFIED)
    return TRADITIONAL if lead > 0 else SIMPLIFIED if lead < 0 else ""


def count_han(text: str) -> int:
    return 0 if text.isascii() else len(_HAN.findall(text))


def count_english_grammar(text: str) -> int:
    return len(_ENGLISH_GRAMMAR.findall(text))


def detect(text: str) -> str:
    """The language of a question or of prose. Chinese that fits both scripts counts as Traditional."""
    if not count_han(text):
        return ENGLISH
    # Chinese quotes whole English sentences, such as error messages, far more often than the reverse.
    english = count_english_grammar(text)
    if english > 3 * len(_CHINESE_GRAMMAR.findall(text)) and (english > 1 or _ENGLISH_GRAMMAR.match(text)):
        return ENGLISH
    return script(text) or TRADITIONAL
