"""Which language and script a text is in."""

import functools
import re

import opencc

ENGLISH, TRADITIONAL, SIMPLIFIED = "en", "zh-Hant", "zh-Hans"

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_HAN = re.compile(f"[{HAN}]")
# Chinese writing is full of product names and identifiers, so only lower-case words count as English.
_ENGLISH_WORD = re.compile(r"(?<![A-Za-z0-9_./-])(?:[a-z]+|I)(?![A-Za-z0-9_/(-])")
_ENGLISH_OPENING = re.compile(
    r"\W*(?:what|how|why|which|who|when|where|is|are|do|does|can|explain|tell)\b[ '][a-z]", re.IGNORECASE
)


@functools.cache
def _converter(direction: str) -> opencc.OpenCC:
    return opencc.OpenCC(direction)


def simplified(text: str) -> str:
    return text if text.isascii() else str(_converter("t2s").convert(text))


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


def detect(text: str) -> str:
    """The language of a question or of prose. Chinese that fits both scripts counts as Traditional."""
    han = count_han(text)
    if not han or han < len(_ENGLISH_WORD.findall(text)):
        return ENGLISH
    if han < 8 and _ENGLISH_OPENING.match(text) and not re.search("[嗎吗呢的是]|[什怎][麼么]|如何", text):
        return ENGLISH
    return script(text) or TRADITIONAL
