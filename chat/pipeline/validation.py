"""Validation: what can be told about a draft without a model."""

import re
from collections.abc import Iterator

from chat.pipeline import citations, echoes, markdown, markers
from chat.pipeline.engine import Context
from chat.pipeline.prompting import LANGUAGE_NAMES
from chat.pipeline.research import Findings
from chat.pipeline.run import Draft
from chat.text import scripts
from chat.text.scripts import ENGLISH

MAX_LENGTH = 12_000

NO_CITATION = "It has no citation. Cite the evidence like this: [1]."
_NOT_WORDS = re.compile(r"https?://\S+|\[[\d\s,^-]*\]|【\d+】")
_OPEN_LINK = re.compile(r"\]\([^)\n]*$|\[\d{1,3}\s*$", re.MULTILINE)
_STRONG = re.compile(r"(?<![\s\\*])\*\*(?!\*)|(?<![\\*])\*\*(?![\s*])")
_NOT_STRONG = re.compile(r"\*\*kw|[a-z0-9)]\*\*[0-9(]|/\*\*|\*\*/|^[* ]+$", re.MULTILINE)
_BREAKS_OFF = re.compile(r"(?:[,，、:：;；(（\[]|\b(?:the|an|and|or|because)|\n(?:\d+\.|#+ .*))$")
_EUROPEAN_GRAMMAR = re.compile(
    r"\b(?:le|la|les|des|est|une|et|en|el|los|las|es|una|que|para|con|der|die|das|und|ist|mit|il|di|um)\b",
    re.IGNORECASE,
)


async def validate(
    run: Context, text: str, findings: Findings, wanted: str, *, truncated: bool = False
) -> Draft:
    async with run.step("Validation") as details:
        written, text = text, markers.tidied(text, findings.evidence)
        found = problems(text, len(findings.evidence), wanted, truncated=truncated)
        if findings.catalogue:  # The list that follows links every page.
            found = tuple(problem for problem in found if problem != NO_CITATION)
        if echoes.is_echo(written, findings.evidence, run.question, wanted):
            found = (echoes.PROBLEM,)
        details["passed"] = not found
    return Draft(text, found, "Validation" if found else "")


def problems(text: str, evidence_count: int, wanted: str, *, truncated: bool = False) -> tuple[str, ...]:
    """Why a draft cannot be sent, in words that tell its writer what to change."""
    if len(text) > MAX_LENGTH:
        return (f"It is longer than {MAX_LENGTH:,} characters.",)
    prose = markdown.prose(text)
    words = _NOT_WORDS.sub("", prose)
    if not any(character.isalnum() for character in _NOT_WORDS.sub("", text)):
        return ("It is empty.",)
    cut_off = (
        ["It is cut off before its end. Keep it short."]
        if truncated or _BREAKS_OFF.search(prose.rstrip())
        else []
    )
    return (
        *cut_off,
        *_citation_problems(citations.cited(text), evidence_count),
        *_markdown_problems(text, prose),
        *_language_problems(words, wanted),
    )


def _citation_problems(cited: set[int], evidence_count: int) -> Iterator[str]:
    if not cited:
        yield NO_CITATION
    if unknown := sorted(number for number in cited if not 0 < number <= evidence_count):
        listed = ", ".join(f"[{number}]" for number in unknown[:5])
        yield f"Its citation {listed} is not in the evidence, which runs from [1] to [{evidence_count}]."


def _markdown_problems(text: str, prose: str) -> Iterator[str]:
    for block in markdown.code_blocks(text):
        start, end = block.map or (0, 0)
        closed = end - start - len(block.content.removesuffix("\n").split("\n") if block.content else ()) == 2
        if block.type == "fence" and not closed:
            yield "Its Markdown is broken: a code fence is never closed."
    if re.search(r"(?<!\\)`", prose):
        yield "Its Markdown is broken: a backtick is never closed."
    if _OPEN_LINK.search(prose):
        yield "Its Markdown is broken: a link or citation is never closed."
    paragraphs = _NOT_STRONG.sub("x", prose).replace("***", "**").split("\n\n")
    if any(len(_STRONG.findall(paragraph)) % 2 for paragraph in paragraphs):
        yield "Its Markdown is broken: a ** is never closed."


def _language_problems(words: str, wanted: str) -> Iterator[str]:
    if any(character.isalpha() for character in words) and not _is_in(wanted, words):
        yield f"It is in the wrong language or script. Write it in {LANGUAGE_NAMES[wanted]}."


def _is_in(wanted: str, words: str) -> bool:
    other_alphabets = sum(c.isalpha() and c > "\u036f" for c in words) - scripts.count_han(words)
    if other_alphabets * 4 > len(words) or (scripts.detect(words) == ENGLISH) != (wanted == ENGLISH):
        return False
    if wanted == ENGLISH:
        return len(_EUROPEAN_GRAMMAR.findall(words)) <= max(1, scripts.count_english_grammar(words))
    return scripts.script(words) in ("", wanted)
