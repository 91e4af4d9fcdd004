"""Telling a draft that repeats its prompt. A small model writes these, and passes them as the Critic."""

import functools
import itertools
import re
from collections.abc import Sequence

from chat.corpus.queries import Hit
from chat.pipeline import markdown, prompting

PROBLEM = "It repeats the prompt. Answer the question in your own words, in a few sentences."

PASTED_CHARACTERS = 400
"""A sentence or two may be the best answer just as the site has them. More is a paste."""
MIN_LINE = 30

_WRITERS_PROMPTS = ("writer", "writer_cue", "catalogue", "catalogue_cue", "owner")
_TAG = re.compile(
    r"</?(?:site|current_page|conversation|evidence|pages_that_match|question|understood_as|(?:rejected_)?draft"
    r"|fix_in_your_new_draft|owners_instructions|answer)>",
    re.IGNORECASE,
)
_SPEAKER = re.compile(r"^(?:Visitor|Asked earlier|Main topics|Question|Evidence):", re.MULTILINE)


def is_echo(draft: str, evidence: Sequence[Hit], question: str, language: str) -> bool:
    """Code may be copied, so only prose counts."""
    prose = markdown.prose(draft)
    passages = "\n".join(hit.text for hit in evidence)
    lines = [line for written in prose.splitlines() if (line := _bare(written))]
    return (
        any(mark not in passages for mark in (*_TAG.findall(prose), *_SPEAKER.findall(prose)))
        or _shows_a_heading([line for line in prose.splitlines() if line.strip()], evidence)
        or any(line in prose and line not in passages for line in _instructions(language))
        or {line.casefold() for line in lines} == {_bare(question).casefold()}
        or _is_pasted(prose, passages)
    )


@functools.cache
def _instructions(language: str) -> list[str]:
    told = "".join(prompting.instructions(name, language) for name in _WRITERS_PROMPTS)
    return [line for line in map(_bare, told.splitlines()) if len(line) >= MIN_LINE]


def _bare(line: str) -> str:
    return re.sub(r"\[\d+\]", "", line).strip(" -*#>.?。？")


def _shows_a_heading(lines: Sequence[str], evidence: Sequence[Hit]) -> bool:
    """As the prompt heads a passage. A bare title counts only above text, as sources are listed by title."""
    headed = [(hit, prompting.heading(hit)) for hit in evidence]
    for line, following in itertools.pairwise((*lines, "")):
        numbered = re.match(r"\W*?\[\d+\] (.+)", line)
        said = numbered[1].strip() if numbered else line
        for hit, heading in headed:
            trail = f"{heading.partition(' > ')[0]} > "
            if hit.headings and said.startswith(trail) and (numbered or said == heading):
                return True
            if numbered and said == heading and (len(lines) == 1 or following[:1] not in ("", "[", "-", "*")):
                return True
            if numbered and said.startswith(f"{heading} {hit.text[:MIN_LINE]}"):
                return True
    return False


def _is_pasted(prose: str, passages: str) -> bool:
    """Lists and tables are left out: steps and figures are rightly given as they stand."""
    paragraphs = [_bare(line) for line in prose.splitlines() if line[:1].isalpha()]
    pasted = sum(len(line) for line in paragraphs if len(line) >= MIN_LINE and line in passages)
    return pasted > max(PASTED_CHARACTERS, len(prose) / 2)
