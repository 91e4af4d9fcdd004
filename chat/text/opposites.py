"""Terms that every ranker takes for alike, and that mean the reverse: upload and download."""

from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from chat.text.terms import terms

_PREFIXES = [
    ("up", "down"),
    ("en", "de"),
    ("en", "dis"),
    ("im", "ex"),
    ("in", "ex"),
    ("in", "out"),
    ("", "un"),
]
_SHORTEST_ROOT = 3
_LINES = (Path(__file__).parent / "opposites.txt").read_text("utf-8").splitlines()
_LISTED = [[pole.split() for pole in line.split("|")] for line in _LINES if not line.startswith("#")]
_POLES = [
    [{terms(w)[0] if w.isascii() else w.rstrip("*") for w in pole} for pole in line] for line in _LISTED
]
_PLAIN = {
    word[:-1]: [other[:-1] for other in across if other.endswith("*")]
    for line in _LISTED
    for pole, across in (line, line[::-1])
    for word in pole
    if word.endswith("*")
}


def contradict(asked: Iterable[str], held: Set[str]) -> bool:
    """Whether a text's terms have the opposite of one that was asked for, and not that one itself."""
    return any(term not in held and not held.isdisjoint(_opposites(term)) for term in asked)


def are_poles_apart(one: set[str], other: set[str]) -> bool:
    """Whether the terms of two questions are each at one pole only of some pair: show and hide."""
    return any(
        ours & here and theirs & there and not (ours & there or theirs & here)
        for here, there in _POLES
        for ours, theirs in ((one, other), (other, one))
    )


def _opposites(term: str) -> Iterator[str]:
    yield from _PLAIN.get(term, ())
    for pair in _PREFIXES:
        for one, other in (pair, pair[::-1]):
            if term.startswith(one) and len(term) - len(one) >= _SHORTEST_ROOT:
                yield other + term.removeprefix(one)
