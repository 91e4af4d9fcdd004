"""What to do about each cause."""

from typing import NamedTuple

from observability.diagnosis.report import Action, Cause


class Advice(NamedTuple):
    words: str
    action: Action = Action.FIX
    with_a_model: str = ""
    """What else may help, where a model writes the answers."""

    def worded(self, *, has_model: bool) -> str:
        return f"{self.words} {self.with_a_model * has_model}".strip()


ASK_AGAIN = Advice("Ask the question again, and diagnose the new run.", Action.NONE)
EVICT_IF_BETTER = Advice("If the fresh answer is the right one, evict the cache's entry.")
SYNC_FIRST = Advice("Sync the site, and then diagnose this turn again.")
SEE_TODAYS = Advice("A live replay shows today's answer.", Action.REPLAY)
CHECK_MODELS = Advice("Check that each model answers, and then diagnose this turn again.", Action.DOCTOR)
WRITE_IT = Advice("If the answer is wrong all the same, write the answer that visitors should get.")

_PREFER = "Prefer the right page for this question."
_PLANNER = "A stronger `planner_model` may mend others like it."

FOR_CAUSE = {
    Cause.CACHE: Advice("Evict the cache's entry, so that the question is answered afresh."),
    Cause.FIX: Advice("Undo that fix, or make one for this very question, which then comes first."),
    Cause.INTENT: Advice(f"{_PREFER} It is then answered from that page.", with_a_model=_PLANNER),
    Cause.SPELLING: Advice(f"{_PREFER} Or add a synonym from the visitor's word to the site's."),
    Cause.HISTORY: Advice(f"A new thread does better. {_PREFER}", with_a_model=_PLANNER),
    Cause.CURRENT_PAGE: Advice(f"It does better when asked on no page. {_PREFER}"),
    Cause.CONTENT_CHANGED: SEE_TODAYS,
    Cause.NOT_SYNCED: Advice("Sync the source now."),
    Cause.LEFT_OUT: Advice(
        "Publish, mend or include that page, and sync. Or write an answer that needs no page."
    ),
    Cause.CONTENT_GAP: Advice(
        "Write a page on it, or an answer that needs no page. If a passage says it in other words, pick that."
    ),
    Cause.RETRIEVAL: Advice(
        f"{_PREFER} If the visitor has another word than the site's, a synonym mends other questions too.",
        with_a_model="So may `multi_query_enabled`.",
    ),
    Cause.RANKING: Advice(f"{_PREFER} If what came first should never be cited, exclude that instead."),
    Cause.UNSURE: Advice(f"{_PREFER} It is then used, however unsure search is."),
    Cause.QUOTE: Advice("Prefer the passage that answers. It is then used whole."),
    Cause.WRITER: Advice(
        "Write the answer.", with_a_model="A stronger `writer_model` may mend others like it."
    ),
    Cause.GATE: Advice(
        "Read why the draft was rejected. A written answer needs no draft.",
        with_a_model="Another `critic_model` or, for Validation, `writer_model` may mend others like it.",
    ),
    Cause.PROVIDER: Advice(
        "Check that each model answers.", Action.DOCTOR, "A `fallback_model` covers a chat model's outage."
    ),
    Cause.UNDETERMINED: Advice(
        "Pick the passage that has the answer. If none has, search with other words.", Action.PICK
    ),
}
