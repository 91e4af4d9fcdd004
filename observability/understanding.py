"""How a recorded run understood its question, for the run's page, `show_run` and diagnosis."""

from dataclasses import dataclass

from chat.corpus.queries import CatalogueRequest, Order, SearchRequest, SearchResult
from chat.pipeline.run import Call, Focus, Run, StepReport

_TAKEN_FOR = {
    "comparison": "a comparison",
    "list": "a request for a list of pages",
    "page": "a request to sum up a page",
    "summary": "a request to sum up a page",
    "more": "a request for more of the last answer",
    "shorter": "a request to shorten the last answer",
    "site": "a question about the site itself",
    "author": "a question about who writes the site",
    "assistant": "a question about the assistant",
}


@dataclass(frozen=True, slots=True)
class Search:
    request: SearchRequest
    odds: float | None
    corrections: dict[str, str]
    evidence_count: int
    second_look: bool


@dataclass(frozen=True, slots=True)
class Understanding:
    intent: str
    """Empty if the engine did not report one."""
    taken_for: str
    """In words, if that was anything but a plain question."""
    second_look: str | None
    """The intent of the Planner's second plan, if the first found no answer."""
    focus_before: Focus
    focus_after: Focus | None
    searches: tuple[Search, ...]
    lists: tuple[CatalogueRequest, ...]

    @property
    def corrections(self) -> dict[str, str]:
        return {slip: word for search in self.searches for slip, word in search.corrections.items()}


def of(run: Run) -> Understanding:
    plans = [step for step in run.steps if step.name == "Planner"]
    second = next((step for step in plans if step.details.get("second_look")), None)
    intent = str(plans[0].details.get("intent", "")) if plans else ""
    searches = tuple(_search(call, second) for call in run.searches)
    lists = tuple(call.request for call in run.catalogues)
    taken_for = "" if intent in ("", "answer") else _TAKEN_FOR.get(intent, f"small talk ({intent})")
    return Understanding(
        intent,
        ", ".join((taken_for, *filters(lists[0]))) if taken_for and lists else taken_for,
        str(second.details.get("intent", "")) if second else None,
        run.input.history.focus,
        run.result.focus if run.result else None,
        searches,
        lists,
    )


def _search(call: Call[SearchRequest, SearchResult], second_plan: StepReport | None) -> Search:
    found = call.reply or SearchResult((), 0)
    second_look = second_plan is not None and call.start_ms >= second_plan.start_ms
    return Search(call.request, found.odds, found.corrections, found.evidence_count, second_look)


def filters(listing: CatalogueRequest) -> list[str]:
    said = (
        listing.topic and f"on “{listing.topic}”",
        listing.since and f"since {listing.since}",
        listing.until and f"up to {listing.until}",
        listing.order is not Order.BEST and f"{listing.order} first",
        listing.skip and f"after the first {listing.skip}",
    )
    return [part for part in said if part]
