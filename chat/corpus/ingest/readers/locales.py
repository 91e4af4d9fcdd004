"""A page's language, and the key that it shares with its translations."""

import re
from collections.abc import Sequence

from chat.corpus.ingest.readers.blocks import Block, Code
from chat.corpus.ingest.readers.entries import WithheldError
from chat.text import scripts
from chat.text.scripts import ENGLISH, SIMPLIFIED, TRADITIONAL

_TAG = r"(?:en(?:[-_](?:us|gb|uk|au|ca))?|zh(?:[-_](?:han[st]|tw|hk|mo|cn|sg)){0,2})"
_FOLDER = re.compile(rf"(?<=/)({_TAG})(?:/|\Z)", re.IGNORECASE)
_SUFFIX = re.compile(rf"[-._]({_TAG})(?=(?:/_?index)?/?\Z)", re.IGNORECASE)
_SAMPLE = 4000
"""Characters of prose that are enough to tell a language by."""


def language_of(blocks: Sequence[Block], declared: str, hint: str, path: str) -> str:
    """Trust what the page declares. A theme's `hint` and the path are often wrong, so the text must agree."""
    prose = " ".join(block.text[:_SAMPLE] for block in blocks[:200] if not isinstance(block, Code))[:_SAMPLE]
    if stated := _from_tag(declared, prose):
        return stated
    written = scripts.detect(prose)
    marks = [*_SUFFIX.findall(path), *_FOLDER.findall(path), hint]
    suggested = next(filter(None, (_from_tag(mark, prose) for mark in marks)), ENGLISH)
    # Chinese that is thick with identifiers can pass for English, but an untranslated page has next to none.
    return suggested if suggested != ENGLISH and scripts.count_han(prose) * 20 > len(prose) else written


def check_not_foreign(locale: str, url: str) -> None:
    """Raise `WithheldError` for a translation into a third language, which would pass for one of ours."""
    code = re.split("[-_]", locale.lower())[0]
    if code not in ("", "en", "zh") and re.search(rf"/{re.escape(code)}(?:[-_]\w\w)?(?:/|\Z)", url.lower()):
        raise WithheldError(f"a translation into {locale[:20]}")


def _from_tag(tag: str, prose: str) -> str:
    parts = re.split("[-_]", tag.lower())
    if parts[0] != "zh":
        return ENGLISH if parts[0] in ("en", "english") else ""
    if {"hans", "cn", "sg"} & set(parts) and "hant" not in parts:
        return SIMPLIFIED
    return TRADITIONAL if len(parts) > 1 else scripts.script(prose) or TRADITIONAL


def translation_key(path: str, written_in: str) -> str:
    """A host and path without their marks of language. An English `fonts-zh` is no translation of `fonts`."""

    def unmarked(suffix: re.Match[str]) -> str:
        return "" if (suffix[1].lower().startswith("en")) == (written_in == ENGLISH) else suffix[0]

    return re.sub(r"/_?index\Z", "", _SUFFIX.sub(unmarked, _FOLDER.sub("", path))).rstrip("/")
