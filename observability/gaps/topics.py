"""Grouping wordings by the word that they share and the site lacks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from chat.corpus import keywords
from chat.corpus.language import count_han
from chat.corpus.terms import pairs
from chat.runtime import loop
from observability.gaps.subjects import subject_words
from observability.gaps.wordings import Wording

# The site's own vocabulary, such as its product's name, turns up in questions on every topic.
FAMILIAR_SHARE, FAMILIAR_PASSAGES = 0.02, 3
WORDS_LOOKED_UP = 40  # Each is a read of the keyword index, and only much-shared words can join many topics.
NAME_WORDS = 4

Words = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Topic:
    name: str
    asked: int
    last_asked: datetime
    wordings: Sequence[Wording]
    """Most asked first."""


def _familiar(words: Sequence[str]) -> set[str]:
    """Those of the words that the site uses often."""
    # The index holds Chinese as pairs of characters.
    parts = {word: list(pairs(word)) if count_han(word) > 1 else [word] for word in words}
    index = loop.wait(keywords.look_up({term for terms in parts.values() for term in terms}))
    often = max(FAMILIAR_PASSAGES, FAMILIAR_SHARE * sum(index.sizes.values()))
    return {word for word, terms in parts.items() if all(len(index.found[term]) >= often for term in terms)}


def _name(members: Sequence[Words]) -> str:
    """The words that most of the wordings have, as the most asked one writes them."""
    having = Counter(key for words in members for key in words)
    shared = [written for key, written in members[0].items() if having[key] * 2 > len(members)]
    whole = [w for w in shared if not (count_han(w) and any(w != other and w in other for other in shared))]
    return " ".join(whole[:NAME_WORDS])


def _topic(members: Sequence[tuple[Wording, Words]]) -> Topic:
    wordings = [wording for wording, _ in members]
    asked = len({turn for wording in wordings for turn in wording.turns})
    return Topic(_name([words for _, words in members]), asked, max(w.last_asked for w in wordings), wordings)


def group(wordings: Sequence[Wording]) -> list[Topic]:
    """Topics, most asked first. A wording with no subject, such as a greeting, is left out."""
    subjects = [(wording, words) for wording in wordings if (words := subject_words(wording.text))]
    sharing = Counter(key for _, words in subjects for key in words)
    familiar = _familiar([word for word, _ in sharing.most_common(WORDS_LOOKED_UP)])
    groups = defaultdict(list)
    for wording, words in subjects:
        lacking = [(sharing[key], key) for key in words if key not in familiar]
        groups[max(lacking)[1] if lacking else " ".join(sorted(words))].append((wording, words))
    return sorted(
        map(_topic, groups.values()), key=lambda topic: (topic.asked, topic.last_asked), reverse=True
    )
