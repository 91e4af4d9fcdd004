"""The other orders in which a question's words keep their roles."""

from collections.abc import Iterator

Words = list[str]

# These may come and go as words move: "size of a chunk" is "chunk size".
LOOSE = frozenset({"OF", "IN", "FOR", "DE", "TOPIC", "COMMENT", ","})
_SILENT = frozenset({"DE", "TOPIC", "COMMENT", ","})


def can_become(words: Words, other: Words) -> bool:
    orders = [words, *_compounds(words), *_swapped_sides(words), *_topic_as_object(words)]
    return _spoken(other) in map(_spoken, orders)


def _spoken(words: Words) -> Words:
    return [word for word in words if word not in _SILENT]


def _is_content(word: str) -> bool:
    return not ("A" <= word[0] <= "Z" or word in (",", "between"))


def _around(words: Words, at: int) -> tuple[int, int]:
    """Where the content on each side of a joining word starts and ends."""
    start, end = at, at + 1
    while start and _is_content(words[start - 1]):
        start -= 1
    while end < len(words) and _is_content(words[end]):
        end += 1
    return start, end


def _compounds(words: Words) -> Iterator[Words]:
    """ "The maximum size of a chunk" as "the maximum chunk size"."""
    for at, word in enumerate(words):
        if word in ("OF", "IN", "FOR"):
            start, end = _around(words, at)
            for head in range(start, at if end > at + 1 else start):
                yield words[:head] + words[at + 1 : end] + words[head:at] + words[end:]


def _swapped_sides(words: Words) -> Iterator[Words]:
    """ "A or B" as "B or A". With "and" only in a comparison: to commit and push is not to push and commit."""
    for at, word in enumerate(words):
        if word in ("OR", "VS") or (word == "AND" and ("between" in words or words[-2:] == ["区", "别"])):
            start, end = _around(words, at)
            for stop in range(at + 2, end + 1):
                yield [*words[:start], *words[at + 1 : stop], word, *words[start:at], *words[stop:]]


def _topic_as_object(words: Words) -> Iterator[Words]:
    """文章怎么汇入 as 怎么汇入文章."""
    if words[1:2] == ["TOPIC"]:
        comment = words.index("COMMENT")
        end = words.index("TO", comment) if "TO" in words[comment:] else len(words)
        yield words[:1] + words[comment:end] + words[1:comment] + words[end:]
