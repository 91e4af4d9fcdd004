"""A conversation that the caller keeps, and sends whole with each question."""

import hashlib
import json
import uuid
from dataclasses import dataclass, replace
from typing import Self

from chat.models import ChatLog
from chat.pipeline import markdown
from chat.pipeline.focus import MAX_LENGTH
from chat.pipeline.run import Focus, History, Outcome, PastTurn

KEPT_EXCHANGES, KEPT_LENGTH = 10, 2000  # Or one request could fill a model's context.


@dataclass(frozen=True, slots=True)
class Transcript:
    exchanges: tuple[tuple[str, str], ...] = ()
    """Each earlier question with its answer, oldest first."""
    user: str = ""
    """The caller's name for whoever is asking. It only keeps like conversations apart, and is not stored."""

    def followed_by(self, log: ChatLog) -> Self:
        """What the caller will send with the next question."""
        return replace(self, exchanges=(*self.exchanges, (log.question, reply_of(log))))

    def digest(self, visitor: str) -> uuid.UUID:
        said = [text.strip() for exchange in self.exchanges for text in exchange]
        return uuid.UUID(bytes=hashlib.sha256(json.dumps([visitor, self.user, said]).encode()).digest()[:16])

    def history(self) -> History:
        return History(turns=tuple(_past(*exchange) for exchange in self.exchanges[-KEPT_EXCHANGES:]))


def _past(question: str, answer: str) -> PastTurn:
    """No run here gave this answer, so its id is new, and its links stand in for the pages that it cited."""
    question, answer = question.strip()[:KEPT_LENGTH], answer[:KEPT_LENGTH]
    pages = tuple(dict.fromkeys(link.partition("#")[0] for link in markdown.destinations(answer) if link))
    focus = Focus((question[:MAX_LENGTH],) if question else (), pages, listed=pages)
    return PastTurn(uuid.uuid4().hex, question, question, answer, focus=focus)


def reply_of(log: ChatLog) -> str:
    """The answer for a caller that shows only text. A decline speaks of the closest pages, so they follow."""
    closest = log.related if log.outcome == Outcome.DECLINED else []
    links = "".join(f"\n- {markdown.link(markdown.escape(page['title']), page['url'])}" for page in closest)
    return f"{log.answer}\n{links}" if links else log.answer
