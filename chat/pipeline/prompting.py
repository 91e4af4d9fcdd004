"""The instructions in `prompts/`, and how a run's material is laid out for a model."""

import hashlib
import sys
from collections.abc import Collection, Sequence
from datetime import date
from pathlib import Path
from string import Template

from chat.corpus.queries import Hit, PageRef, Profile
from chat.pipeline.markdown import without_citations
from chat.pipeline.run import History, PastTurn
from chat.text.scripts import ENGLISH, SIMPLIFIED, TRADITIONAL

LANGUAGE_NAMES = {ENGLISH: "English", TRADITIONAL: "Traditional Chinese", SIMPLIFIED: "Simplified Chinese"}
MIN_CLIPPED = 300
"""Bytes. Fewer would tell a model nothing."""
WHOLE_TURN_SHARE = 0.6
"""Of the room that is left, so that one more answer does not crowd out all the questions before it."""

_PROMPTS = {
    path.stem: path.read_text(encoding="utf-8")
    for path in sorted((Path(__file__).parent / "prompts").glob("*.txt"))
}
PROMPTS_HASH = hashlib.sha256(repr(_PROMPTS).encode()).hexdigest()


def instructions(name: str, language: str = ENGLISH) -> str:
    return Template(_PROMPTS[name]).safe_substitute(language=LANGUAGE_NAMES[language])


def sections(**named: str) -> str:
    """Each non-empty text between tags of its name."""
    return "\n\n".join(f"<{name}>\n{text}\n</{name}>" for name, text in named.items() if text)


def size(text: str) -> int:
    """Bytes stand for tokens here: three of them are a Chinese character, or most of an English token."""
    return len(text.encode(errors="replace"))


def _clipped(text: str, room: int) -> str:
    if size(text) <= room:
        return text
    return text.encode(errors="replace")[: max(room, MIN_CLIPPED)].decode(errors="ignore") + "…"


def numbered(evidence: Sequence[Hit], room: int = sys.maxsize, keeping: Collection[int] = ()) -> str:
    """The passages that fit in `room` bytes: those whose numbers are in `keeping`, and then the best."""
    shown: dict[int, str] = {}
    for number, hit in sorted(enumerate(evidence, 1), key=lambda item: item[0] not in keeping):
        passage = f"[{number}] {heading(hit)}\n{hit.text}"
        if shown and size(passage) > room:
            break
        shown[number] = _clipped(passage, room)
        room -= size(passage) + 2
    return "\n\n".join(shown[number] for number in sorted(shown))


def heading(hit: Hit) -> str:
    return " > ".join((_dated(hit.page), *hit.headings))


def _dated(page: PageRef) -> str:
    return f"{page.title} ({page.published})" if page.published else page.title


def situation(site: Profile, today: date | None, page: PageRef | None) -> dict[str, str]:
    """Sections that say where and when the question is asked."""
    facts = {
        "Name": site.name,
        "About": site.description,
        "Authors": ", ".join(site.authors),
        "Main topics": ", ".join(site.topics),
        "Today": today,
    }
    return {
        "site": "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact),
        "current_page": f"{page.title}\n{page.url}" if page else "",
    }


def conversation(history: History, room: int = sys.maxsize) -> str:
    """The latest of a thread, in `room` bytes. Of the turns that do not fit whole, the questions stay."""
    told: list[str] = []
    earlier = [*history.summary, *(turn.standalone_question for turn in history.turns)]
    for turn in reversed(history.turns):
        said = _said(turn)
        if told and size(said) > room * WHOLE_TURN_SHARE:
            break
        told.append(_clipped(said, room))
        room -= size(told[-1]) + 1
        earlier.pop()
    for question in reversed(earlier):
        line = f"Asked earlier: {question}"
        if (room := room - size(line) - 1) < 0:
            break
        told.append(line)
    return "\n".join(reversed(told))


def _said(turn: PastTurn) -> str:
    # Old citations would clash with the numbers of this run's evidence.
    said = f"Visitor: {turn.question}\nAssistant: {without_citations(turn.answer)}"
    return f"{said}\nNo evidence was found on: {'; '.join(turn.gaps)}" if turn.gaps else said
