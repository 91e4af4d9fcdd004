"""Terms that every ranker takes for alike, and that mean the reverse: upload and download."""

from collections.abc import Iterable, Iterator

_PREFIXES = [
    ("up", "down"),
    ("en", "de"),
    ("en", "dis"),
    ("im", "ex"),
    ("in", "ex"),
    ("in", "out"),
    ("", "un"),
]
_CHINESE = [
    ("上传", "下载"),
    ("加密", "解密"),
    ("编码", "解码"),
    ("启用", "停用"),
    ("汇入", "汇出"),
    ("导入", "导出"),
]
_SHORTEST_ROOT = 3


def contradict(asked: Iterable[str], held: set[str]) -> bool:
    """Whether a text's terms have the opposite of one that was asked for, and not that one itself."""
    return any(term not in held and not held.isdisjoint(_opposites(term)) for term in asked)


def _opposites(term: str) -> Iterator[str]:
    for pair in _CHINESE:
        if term in pair:
            yield from pair
    for pair in _PREFIXES:
        for one, other in (pair, pair[::-1]):
            if term.startswith(one) and len(term) - len(one) >= _SHORTEST_ROOT:
                yield other + term.removeprefix(one)
