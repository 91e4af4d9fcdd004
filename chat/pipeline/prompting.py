"""The instructions in `prompts/`, and how a run's material is laid out for a model."""

import hashlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from string import Template

from chat.corpus.queries import Hit, PageRef, Profile
from chat.pipeline.markdown import without_citations
from chat.pipeline.run import History
from chat.text.scripts import ENGLISH, SIMPLIFIED, TRADITIONAL

LANGUAGE_NAMES = {ENGLISH: "English", TRADITIONAL: "Traditional Chinese", SIMPLIFIED: "Simplified Chinese"}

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


def numbered(evidence: Sequence[Hit]) -> str:
    return "\n\n".join(
        f"[{number}] {' > '.join((_dated(hit.page), *hit.headings))}\n{hit.text}"
        for number, hit in enumerate(evidence, 1)
    )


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


def conversation(history: History) -> str:
    lines = [f"Asked earlier: {question}" for question in history.summary]
    for turn in history.turns:
        # Old citations would clash with the numbers of this run's evidence.
        lines += [f"Visitor: {turn.question}", f"Assistant: {without_citations(turn.answer)}"]
        if turn.gaps:
            lines.append(f"No evidence was found on: {'; '.join(turn.gaps)}")
    return "\n".join(lines)
