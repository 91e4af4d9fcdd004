"""The part of a passage that the reranker reads. Its cost follows the length, and its judgement does not."""

import itertools

from chat.corpus.index import fields
from chat.corpus.index.fields import Space
from chat.corpus.search.retrieval import Candidate
from chat.text import sentences
from chat.text.scripts import detect
from chat.text.terms import question_terms, terms

BYTES = 450


def best_stretch(candidate: Candidate, question: str) -> str:
    """The stretch with the most of the question's words. Across languages, words cannot choose one."""
    text = candidate.text
    if len(text.encode()) <= BYTES or Space.of(candidate.page.language) is not Space.of(detect(question)):
        return candidate.whole
    asked = set(question_terms(question))
    held = [(start, end, asked.intersection(terms(text[start:end]))) for start, end in sentences.spans(text)]

    def stretch(start: int) -> str:
        return text[start:].encode()[:BYTES].decode(errors="ignore")

    def words_from(start: int) -> int:
        limit = start + len(stretch(start))
        return len(set(itertools.chain(*(words for at, end, words in held if start <= at and end <= limit))))

    best = max((start for start, _, _ in held), key=words_from)
    return fields.embedded_text(candidate.page.title, candidate.headings, stretch(best))
