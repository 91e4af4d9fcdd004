"""Which fix decides a question, and the evidence that a preferred page gives."""

from collections.abc import Collection
from dataclasses import replace

from chat.corpus.fixes import exclusions, matching
from chat.corpus.fixes.rules import Answer, Rules
from chat.corpus.models import PAGE_COLUMNS
from chat.corpus.queries import Asked, PageRef, Ruling, SearchRequest, SearchResult
from chat.corpus.search import hybrid
from chat.corpus.search.ranking import language_distance
from chat.corpus.search.retrieval import Scope
from chat.runtime import db

TOP = "top"
"""The anchor of what comes before a page's first heading, as in HTML."""

_PAGES = f"SELECT {PAGE_COLUMNS} FROM pages g WHERE url = ANY(%s)"
_VERSIONS = f"""
SELECT g.url, g.language, array_agg(p.id) FROM passages p JOIN pages g ON g.id = page_id
WHERE translation_key = (SELECT translation_key FROM pages WHERE url = %(url)s)
  AND %(anchor)s IN ('', coalesce(nullif(anchor, ''), '{TOP}')) AND p.id <> ALL(%(hidden)s::bigint[])
GROUP BY 1, 2 ORDER BY g.url <> %(url)s, g.url
"""


async def ruling(rules: Rules, asked: Asked) -> Ruling | None:
    if not (answer := await matching.best(rules.answers, asked)):
        return None
    urls = list(dict.fromkeys(url.partition("#")[0] for url in answer.urls))
    found = {page.url: page for page in (PageRef(*row) for row in await db.fetch(_PAGES, [urls]))}
    pages = tuple(found[url] for url in urls if url in found and not rules.excludes(url))
    return Ruling(answer.fix, answer.text, pages) if answer.text or pages else None


async def evidence(
    rules: Rules, answer: Answer, request: SearchRequest, languages: Collection[str]
) -> SearchResult:
    """The fix's own wording picks the passages, so that a rewording gets those that the owner approved."""
    url, _, anchor = answer.urls[0].partition("#")
    params = {"url": url, "anchor": anchor, "hidden": list(await exclusions.passages(rules.exclusions))}
    if not (versions := await db.fetch(_VERSIONS, params)):
        return SearchResult((), 0)
    *_, ids = min(versions, key=lambda version: language_distance(version[1], request.language))
    within = replace(request, question=answer.asked.question)
    found = await hybrid.search(within, languages, Scope(only=frozenset(ids)))
    return replace(found, odds=None, corrections={}, fixes=(answer.fix,))
