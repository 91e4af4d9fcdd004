"""Finding the group that a question belongs to. Questions never change groups, so a dismissal holds."""

from collections import defaultdict

import numpy as np

from chat.providers.encoder import Floats
from observability.review.meaning import SAME_SUBJECT, Meaning


class Groups:
    """The meanings that have been grouped so far, with room for `capacity` of them."""

    def __init__(self, capacity: int) -> None:
        self._count = 0
        self._groups, self._sizes = np.zeros(capacity, np.int64), np.zeros(capacity)
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._vectors: dict[int, Floats] = {}
        """By dimensions, since a model may be changed for another under the same name."""
        self._dimensions = np.zeros(capacity, np.int64)

    def add(self, meaning: Meaning, group: int) -> None:
        place = self._count
        self._groups[place], self._sizes[place] = group, len(meaning.words)
        for word in meaning.words:
            self._holders[word].append(place)
        if meaning.vector is not None:
            size = self._dimensions[place] = len(meaning.vector)
            if size not in self._vectors:
                self._vectors[size] = np.zeros((len(self._groups), size), np.float32)
            self._vectors[size][place] = meaning.vector
        self._count += 1

    def nearest(self, meaning: Meaning) -> int | None:
        """A group's closest member counts as much as its average: alone, it would chain subjects together."""
        if not self._count:
            return None
        margins = self._margins(meaning)
        groups, members = np.unique(self._groups[: self._count], return_inverse=True)
        closest = np.full(len(groups), -np.inf)
        np.maximum.at(closest, members, margins)
        scores = closest + np.bincount(members, margins) / np.bincount(members)
        return int(groups[scores.argmax()]) if scores.max() >= 0 else None

    def _margins(self, meaning: Meaning) -> np.ndarray:
        """How far each member is above the threshold: by cosine where both have a vector, or by words."""
        count = self._count
        shared = np.zeros(count)
        for word in meaning.words:
            shared[self._holders[word]] += 1
        by_words: np.ndarray = shared / np.sqrt(self._sizes[:count] * len(meaning.words)) - SAME_SUBJECT.words
        if meaning.vector is None or (size := len(meaning.vector)) not in self._vectors:
            return by_words
        by_vector = self._vectors[size][:count] @ meaning.vector - SAME_SUBJECT.cosine
        return np.where(self._dimensions[:count] == size, by_vector, by_words)
