"""Grouping wordings by the word that they share and the site lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from chat.models import Passage
from chat.text.scripts import count_han
from chat.text.terms import pairs, terms
from observability.gaps.subjects import subject_words
from observability.gaps.wordings import Wording, count_turns

# The site's own vocabulary, such as its product's name, turns up in questions on every topic.
SAMPLED_PASSAGES, FAMILIAR_PASSAGES = 200, 4
NAME_WORDS = 4

Words = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    asked: int
    last_asked: datetime
    wordings: Sequence[Wording]
    """Most asked first."""


def _familiar(words: Iterable[str]) -> set[str]:
    """Those of the words that the site uses often."""
    sample = Passage.objects.order_by("hash").values_list("text", flat=True)[:SAMPLED_PASSAGES]
    holding = Counter(term for text in sample for term in set(terms(text)))
    # Search's terms hold Chinese as pairs of characters.
    parts = {word: pairs(word) if count_han(word) > 1 else [word] for word in words}
    return {word for word in parts if all(holding[term] >= FAMILIAR_PASSAGES for term in parts[word])}


def _name(members: Sequence[Words]) -> str:
    """The words that most of the wordings have, as the most asked one writes them."""
    having = Counter(key for words in members for key in words)
    shared = [written for key, written in members[0].items() if having[key] * 2 > len(members)]
    whole = [w for w in shared if not (count_han(w) and any(w != other and w in other for other in shared))]
    return " ".join(whole[:NAME_WORDS])


def _topic(members: Sequence[tuple[Wording, Words]]) -> Topic:
    wordings = [wording for wording, _ in members]
    name = _name([words for _, words in members])
    return Topic(name, count_turns(wordings), max(w.last_asked for w in wordings), wordings)


def group(wordings: Sequence[Wording]) -> list[Topic]:
    """Topics, most asked first. A wording with no subject, such as a greeting, is left out."""
    subjects = [(wording, words) for wording in wordings if (words := subject_words(wording.text))]
    sharing = Counter(key for _, words in subjects for key in words)
    familiar = _familiar(sharing)
    groups = defaultdict(list)
    for wording, words in subjects:
        lacking = [(sharing[key], key) for key in words if key not in familiar]
        groups[max(lacking)[1] if lacking else " ".join(sorted(words))].append((wording, words))
    return sorted(
        map(_topic, groups.values()), key=lambda topic: (topic.asked, topic.last_asked), reverse=True
    )
