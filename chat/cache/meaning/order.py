"""The other orders in which a question's words keep their roles."""

from collections.abc import Iterator

Words = list[str]

_COMPOUNDING = frozenset({"OF", "IN", "FOR"})
_SILENT = frozenset({"DE", "COMMENT", ","})
LOOSE = _COMPOUNDING | _SILENT | {"TOPIC"}
"""What may come and go as words move."""
_PERSON_ENDINGS = frozenset("员户者人客生师你")


def can_become(words: Words, other: Words) -> bool:
    orders = [words, *_compounds(words), *_swapped_sides(words), *_without_topic(words)]
    return _spoken(other) in map(_spoken, orders)


def is_content(word: str) -> bool:
    return not ("A" <= word[0] <= "Z" or word == ",")


def _spoken(words: Words) -> Words:
    return [word for word in words if word not in _SILENT]


def _around(words: Words, at: int) -> tuple[int, int]:
    """Where the content on each side of a joining word starts and ends."""
    start, end = at, at + 1
    while start and is_content(words[start - 1]):
        start -= 1
    while end < len(words) and is_content(words[end]):
        end += 1
    return start, end


def _compounds(words: Words) -> Iterator[Words]:
    """The maximum size of a chunk is the maximum chunk size."""
    for at, word in enumerate(words):
        if word in _COMPOUNDING:
            start, end = _around(words, at)
            for head in range(start, at) if end > at + 1 else ():
                yield words[:head] + words[at + 1 : end] + words[head:at] + words[end:]


def _swapped_sides(words: Words) -> Iterator[Words]:
    """A or B is B or A. "And" swaps only in a comparison: to commit and push is not to push and commit."""
    joints = [at for at, word in enumerate(words) if word in ("AND", "OR", "VS")]
    if len(joints) == 1 and (words[joints[0]] != "AND" or "BETWEEN" in words):
        at = joints[0]
        start, end = _around(words, at)
        for stop in range(at + 2, end + 1):
            yield [*words[:start], *words[at + 1 : stop], words[at], *words[start:at], *words[stop:]]


def _without_topic(words: Words) -> Iterator[Words]:
    """A Chinese topic as subject, as object (文章怎么汇入) or as the object's owner (nginx 怎么设置超时)."""
    if words[1:2] != ["TOPIC"] or "COMMENT" not in words:
        return
    split = words.index("COMMENT")
    opener, topic, comment = words[0], words[2:split], words[split + 1 :]
    if opener != "HOW":
        yield [opener, *topic, *comment]
    # A person before a verb and its object is the doer, and stays in front.
    if not topic or (topic[-1] in _PERSON_ENDINGS and (opener != "HOW" or len(comment) > 2)):
        return
    for at in range(1, len(comment) + 1):
        yield [opener, *comment[:at], *topic, *comment[at:]]
    for at in range(1, len(topic)):
        if is_content(topic[at - 1]) and is_content(topic[at]):
            yield [opener, "TOPIC", *topic[:at], *comment, *topic[at:]]
