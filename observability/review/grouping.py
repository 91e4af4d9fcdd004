"""Finding the group that a question belongs to. Questions never change groups, so a dismissal holds."""

from collections import defaultdict

import numpy as np

from chat.providers.encoder import Floats
from chat.text.scripts import count_han
from observability.review.meaning import SAME_SUBJECT, Meaning

FEW_GROUPS = 4
"""What this many groups have in common counts for half, as it may be chance."""
USUAL_COSINE = 0.25
"""Of two unrelated questions on one site, before anything has been taken out of them."""


class Groups:
    """The meanings that have been grouped so far, with room for `capacity` of them."""

    def __init__(self, capacity: int) -> None:
        self._count, self._known = 0, set[int]()
        self._groups, self._sizes = np.zeros(capacity, np.int64), np.zeros(capacity)
        self._languages, self._is_first = np.zeros(capacity, np.intp), np.zeros(capacity, bool)
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._vectors: dict[int, Floats] = {}
        """By dimensions, since a model may be changed for another under the same name."""
        self._dimensions = np.zeros(capacity, np.int64)

    def add(self, meaning: Meaning, group: int) -> None:
        place = self._count
        self._groups[place], self._sizes[place] = group, len(meaning.words)
        self._languages[place], self._is_first[place] = _language(meaning), group not in self._known
        self._known.add(group)
        for word in meaning.words:
            self._holders[word].append(place)
        if meaning.vector is not None:
            size = self._dimensions[place] = len(meaning.vector)
            if size not in self._vectors:
                self._vectors[size] = np.zeros((len(self._groups), size), np.float32)
            self._vectors[size][place] = meaning.vector
        self._count += 1

    def nearest(self, meaning: Meaning) -> int | None:
        """By the average of a group's members. Its closest alone would chain subjects together."""
        if not self._count:
            return None
        groups, members = np.unique(self._groups[: self._count], return_inverse=True)
        scores = np.bincount(members, self._margins(meaning)) / np.bincount(members)
        return int(groups[scores.argmax()]) if scores.max() >= 0 else None

    def _margins(self, meaning: Meaning) -> np.ndarray:
        """How far each member is above the threshold: by cosine where both have a vector, or by words."""
        shared = np.zeros(self._count)
        for word in meaning.words:
            shared[self._holders[word]] += 1
        margins = shared / np.sqrt(self._sizes[: self._count] * len(meaning.words)) - SAME_SUBJECT.words
        if meaning.vector is not None and len(meaning.vector) in self._vectors:
            places = np.flatnonzero(self._dimensions == len(meaning.vector))
            margins[places] = self._cosines(meaning.vector, _language(meaning), places) - SAME_SUBJECT.cosine
        return np.asarray(margins)

    def _cosines(self, vector: Floats, language: int, places: np.ndarray) -> np.ndarray:
        """Without what all the groups in a language share: on a cooking blog, everything is about food.

        Each group has one say in that, so that a subject is not taken out for being asked about often.
        """
        vectors, languages = self._vectors[len(vector)][places], self._languages[places]
        firsts = [vectors[self._is_first[places] & (languages == each)] for each in (0, 1)]
        counts = np.array([len(each) + FEW_GROUPS for each in firsts], np.float32)
        common = np.array([each.sum(axis=0) for each in firsts]) / counts[:, None]
        own, others = vector - common[language], vectors - common[languages]
        cosines = others @ own / (np.linalg.norm(others, axis=1) * np.linalg.norm(own))
        left_in = FEW_GROUPS / counts
        return np.asarray(cosines - USUAL_COSINE * left_in[language] * left_in[languages])


def _language(meaning: Meaning) -> int:
    """1 for Chinese, and 0 for English."""
    return int(any(map(count_han, meaning.words)))
