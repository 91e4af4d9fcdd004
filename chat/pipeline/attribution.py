"""Citing by rule, for a model that answers from the evidence but will not say from which passage."""

import re
from collections.abc import Sequence

from chat.corpus.queries import Hit
from chat.pipeline import markdown, prompting
from chat.text import terms

LEAST_SHARE = 0.6
"""Of a draft's terms, that must be in the passages which it is said to come from."""
LEAST_TERMS = 3
"""That a passage must be the source of. Fewer can be chance."""


def cited(draft: str, evidence: Sequence[Hit]) -> str | None:
    """The draft with citations, or None unless most of its words, and all its figures, are the evidence's."""
    passages = [set(terms.terms(f"{prompting.heading(hit)}\n{hit.text}")) for hit in evidence]
    said = set(terms.terms(draft)) - terms.STOP_WORDS
    unexplained, numbers = set(said), []
    while (
        passages and len(shared := max((unexplained & found for found in passages), key=len)) >= LEAST_TERMS
    ):
        numbers.append(next(number for number, found in enumerate(passages, 1) if shared <= found))
        unexplained -= shared
    figures = terms.terms(re.sub(r"(?m)^ *\d+[.)] ", "", markdown.prose(draft)))
    invented = any(term[0].isdigit() for term in unexplained.intersection(figures))
    if not numbers or invented or len(unexplained) > len(said) * (1 - LEAST_SHARE):
        return None
    ends_in_a_block = draft.endswith(("```", "~~~", "|"))
    return draft + ("\n\n" if ends_in_a_block else " ") + "".join(f"[{number}]" for number in sorted(numbers))
