"""A question with everything that the request policy has settled about it."""

import hashlib
import re
import uuid
from dataclasses import dataclass, field

from chat.models import ChatLog
from chat.models.threads import is_uuid
from chat.pipeline.config import RagConfig
from chat.turn.refusals import invalid
from chat.turn.transcripts import Transcript
from chat.turn.visitors import Visitor

MAX_MESSAGE_LENGTH = 4000
MAX_THREAD_ID_LENGTH = 128

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def thread_key(name: str, owner: str) -> uuid.UUID:
    """A one-way hash, so that the key can be shown where the name, which may be a secret, cannot."""
    return uuid.UUID(bytes=hashlib.sha256(f"{owner}\0{name}".encode()).digest()[:16])


def _check_storable(name: str, text: str) -> None:
    if found := _UNSTORABLE.search(text):
        kind = "a NUL character" if found[0] == "\0" else "a lone surrogate, which is not valid Unicode"
        raise invalid(f"{name} contains {kind}.")


@dataclass(frozen=True, slots=True)
class TurnRequest:
    """Raises `RefusalError` if the question or the thread id cannot be taken."""

    question: str
    thread_id: str = ""
    """As the client gave it. Empty starts a thread."""
    visitor: Visitor | None = None
    """None for a command."""
    staff: str = ""
    """Which member of staff, or command, is asking. Empty for the public."""
    scope: ChatLog.Scope = ChatLog.Scope.PRODUCTION
    bypass_cache: bool = False
    config: RagConfig | None = None
    """Used in place of the saved settings."""
    page_url: str = ""
    """Where the visitor is, as the client gave it."""
    transcript: Transcript | None = None
    """From a caller that keeps the conversation itself, in place of a thread id."""
    _new_id: uuid.UUID = field(default_factory=uuid.uuid4, init=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.question) > MAX_MESSAGE_LENGTH:
            message = f"message is too long: {len(self.question):,} characters, of at most 4,000."
            raise invalid(message)
        _check_storable("message", self.question)
        _check_storable("thread_id", self.thread_id)
        for question, answer in self.transcript.exchanges if self.transcript else ():
            _check_storable("An earlier message", question + answer)
        if not self.question.strip().strip("\u200b\ufeff"):
            raise invalid("message is empty.")
        if len(self.thread_id) > MAX_THREAD_ID_LENGTH:
            raise invalid(f"thread_id is too long: it may have {MAX_THREAD_ID_LENGTH} characters.")

    @property
    def thread_name(self) -> str:
        return self.thread_id or str(self._new_id)

    @property
    def charged_to(self) -> Visitor | None:
        """Staff have no quota, but their keys do."""
        return self.visitor if self.visitor and (self.visitor.is_api_key or not self.staff) else None

    def daily_limit(self, config: RagConfig) -> int:
        own = self.visitor.daily_limit if self.visitor else None
        return config.visitor_daily_limit if own is None else own

    def visitor_thread_key(self) -> uuid.UUID:
        """Anyone could guess a short name, so on a public server it only labels a new thread."""
        if is_uuid(self.thread_name):
            return thread_key(self.thread_name.lower(), "")
        if self.visitor and self.visitor.local:
            return thread_key(self.thread_name, self.visitor.key)
        return uuid.uuid4()

    def thread_key(self) -> uuid.UUID:
        if self.visitor and self.visitor.is_api_key:
            return thread_key(self.thread_name, self.visitor.key)
        return (
            thread_key(self.thread_name, f"staff {self.staff}") if self.staff else self.visitor_thread_key()
        )
