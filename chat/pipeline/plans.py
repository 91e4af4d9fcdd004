"""What a visitor is after, and the searches that would serve it. Rules or a model fill in the same plan."""

from dataclasses import dataclass
from enum import StrEnum, auto

from chat.corpus.queries import EVIDENCE_BYTES, CatalogueRequest, SearchRequest
from chat.pipeline.engine import Context
from chat.pipeline.signals.remarks import Remark
from chat.pipeline.sizing import BYTES_A_TOKEN

EVIDENCE_SHARE = 0.45
"""Of the model's context. The rest is for the instructions, the thread and the draft."""
MAX_EVIDENCE_BYTES = 24_000
"""Past this, more passages cost more and answer no better."""


class Intent(StrEnum):
    ANSWER = auto()
    COMPARISON = auto()
    LIST = auto()
    PAGE = auto()
    """What one page says, as a whole."""
    MORE = auto()
    SHORTER = auto()
    REMARK = auto()
    """Small talk, or a question about the site itself: the profile has all that the reply needs."""


@dataclass(frozen=True, slots=True)
class Plan:
    question: str
    """The question as it would be asked with no history."""
    language: str
    intent: Intent = Intent.ANSWER
    searches: tuple[SearchRequest, ...] = ()
    """Their evidence is put together. A comparison has one for the whole, and then one for each side."""
    instead: SearchRequest | None = None
    """Tried if they find nothing: the question may have changed the subject after all."""
    listing: CatalogueRequest | None = None
    remark: Remark | None = None


def search(run: Context, question: str, language: str) -> SearchRequest:
    """A search with the owner's options, for as much evidence as the model has room for."""
    config, budget = run.config, EVIDENCE_BYTES
    if run.has_model("writer") or run.has_model("planner"):
        context = config.context_of(config.model_for("writer"))
        budget = min(int(context * EVIDENCE_SHARE * BYTES_A_TOKEN), MAX_EVIDENCE_BYTES)
    return SearchRequest(
        question, language, config.reranker_enabled, config.page_index_enabled, budget=budget
    )
