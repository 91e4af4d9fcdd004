"""Why the index lacks something. It is a content gap only once every other reason has been ruled out."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from chat.corpus import urls
from chat.corpus.errors import SourceError
from chat.corpus.ingest import unindexed
from chat.corpus.ingest.unindexed import Unindexed
from chat.corpus.queries import Hit, SearchRequest
from chat.corpus.search import hybrid
from chat.corpus.search.retrieval import retrieve
from chat.models import Passage, Source
from chat.pipeline import languages
from chat.runtime import loop
from chat.text import english
from chat.text.terms import question_terms, terms
from observability.diagnosis import advice
from observability.diagnosis.case import Case, used_by, where_on_site
from observability.diagnosis.report import Cause
from observability.expectations import Expectation
from observability.matching import contains
from observability.pages import PageNames

MOST = 0.75
"""Of a question's words."""
UNKNOWN_SUBJECT = 0.75
"""The share of a question in words that the site never uses. Below it, paraphrases are common."""

Test = Callable[[Unindexed], bool]


def explain(case: Case, wanted: Expectation) -> Cause:
    """The index has nothing that meets `wanted`."""
    is_unknown = bool(wanted.page and not wanted.urls)
    if is_unknown:
        case.note("today's index", f"No indexed page is called {wanted.page}.")
    if wanted.passage:
        return case.leave_open(
            "today's index", "That passage has been edited or removed since it was offered."
        )
    if wanted.text:
        case.note(
            "today's index", f"No indexed passage{' of that page' * bool(wanted.urls)} has “{wanted.text}”."
        )

    def holds_it(found: Unindexed) -> bool:
        if wanted.page and not _is_called(found, wanted):
            return False
        return is_unknown or any(contains(text, wanted.text) for text in found.texts)

    if cause := _in_the_sources(case, holds_it, crawl=True):
        return cause
    if not wanted.text:
        return of_the_subject(case) or case.leave_open("source", "Nor was one found in the sources.")
    if wanted.page and (url := where_on_site(Expectation(text=wanted.text))):
        return case.leave_open("today's index", f"Those words are on another page: {url}")
    if url := _says_much_the_same(wanted):
        return case.leave_open("today's index", f"{url} may say it in other words.")
    return Cause.CONTENT_GAP


def of_the_subject(case: Case) -> Cause | None:
    """With only the question to go by: whether the index has never heard of what it asks about."""
    question = case.result.standalone_question
    pool = loop.wait(retrieve(SearchRequest(question, languages.answer_language(question))))
    names = [word for word in pool.unknown if english.strangeness(word) > english.EVERYDAY]
    corrected = any(found.corrections for _, found in case.searches)
    if (
        corrected
        or case.result.related
        or not (case.declined and names and pool.unknown_share >= UNKNOWN_SUBJECT)
    ):
        return None
    case.note("today's index", f"Nothing comes close, and no page has these words: {', '.join(pool.unknown)}")
    return _in_the_sources(case, _covers_the_question(case), crawl=True) or Cause.CONTENT_GAP


def in_folders(case: Case) -> Cause | None:
    """Whether a folder has what would have changed the answer, where the owner has given no words."""
    covers, used = _covers_the_question(case), used_by(case.run)

    def matters(found: Unindexed) -> bool:
        if case.expected.page and not _is_called(found, case.expected):
            return False
        stale = (hit for hit in used if hit.page.url == found.page.url and not _still_has(found, hit))
        return covers(found) or any(stale)

    return _in_the_sources(case, matters, crawl=False)


def _still_has(found: Unindexed, hit: Hit) -> bool:
    return any(text.endswith(hit.text) for text in found.texts)


def _covers_the_question(case: Case) -> Test:
    """With most of its words, and with more of them than any passage that search saw or that its page had."""
    question = case.result.standalone_question
    seen = best_share(question, map(whole, case.candidates))

    def covers(found: Unindexed) -> bool:
        if (share := best_share(question, found.texts)) < MOST or share <= seen:
            return False
        indexed = Passage.objects.filter(page__url=found.page.url).values_list(
            "page__title", "headings", "text"
        )
        return share > best_share(
            question, (" ".join((title, *above, text)) for title, above, text in indexed)
        )

    return covers


def whole(hit: Hit) -> str:
    return " ".join((hit.page.title, *hit.headings, hit.text))


def best_share(words: str, texts: Iterable[str]) -> float:
    """The most of these words that any one text has."""
    wanted = set(question_terms(words))
    return max((len(wanted.intersection(terms(text))) for text in texts), default=0) / max(len(wanted), 1)


def _is_called(found: Unindexed, wanted: Expectation) -> bool:
    if wanted.urls:
        return found.page.url in wanted.urls
    names = PageNames(found.page)
    return any(names.urls([name]) or names.misspelt(name) for name in _with_slug(wanted.page))


def _with_slug(name: str) -> list[str]:
    """A page that was left out has no URL yet, but that would end in its slug."""
    return list(filter(None, (name, name.partition("#")[0].rstrip("/").rpartition("/")[2])))


def names_an_unindexed_file(name: str) -> bool:
    for source in Source.objects.all():
        with suppress(SourceError):  # A diagnosis that depends on it says so.
            files = () if urls.is_web(source.location) else unindexed.of_source(source)
            if any(PageNames(found.page).urls(_with_slug(name)) for found in files):
                return True
    return False


def _in_the_sources(case: Case, test: Test, *, crawl: bool) -> Cause | None:
    """Reading a live site takes a while, so that is done only before it would be said to lack something."""
    for source in Source.objects.order_by("name"):
        if urls.is_web(source.location) and not crawl:
            continue
        try:
            found = next(filter(test, unindexed.of_source(source)), None)
        except unindexed.TooLargeError:
            fact = f"The source {source} is too large to read now, and may have it since its last sync."
            return case.leave_open("source", fact, advice.SYNC_FIRST)
        except SourceError as error:
            if crawl:
                case.note("source", f"The source {source} could not be checked for newer pages: {error}")
            continue
        if found:
            return _not_indexed(case, found)
    return None


def _not_indexed(case: Case, found: Unindexed) -> Cause:
    where = f"{found.page.location or found.page.url}, in the source {found.source},"
    if found.left_out:
        return case.conclude(Cause.LEFT_OUT, "source", f"{where} is left out of the index: {found.left_out}.")
    return case.conclude(Cause.NOT_SYNCED, "source", f"{where} was written or edited after the last sync.")


def _says_much_the_same(wanted: Expectation) -> str | None:
    """An owner remembers what a page says, and seldom how."""
    request = SearchRequest(wanted.text, languages.answer_language(wanted.text))
    found = loop.wait(hybrid.search(request))
    close = [hit for hit in found.candidates if best_share(wanted.text, [whole(hit)]) > 1 / 2]
    return next(
        (hit.url for hit in (*found.evidence, *close) if wanted.is_page(hit.page) or not wanted.urls), None
    )
