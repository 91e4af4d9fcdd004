"""Questions in which any character can matter, so that no rewording is safe."""

import re

LONGEST_REWORDED = 300
"""A longer text, like one of several lines, usually holds pasted code or logs."""

_SMALL_WORD = "with|using|via|on|at|in|into|which|what|who|whom|can|could|will|would"
_ABOUT_WORDS = re.compile(
    r"\b(?:spell|pronounc|synonym|antonym|grammatical|(?:you|i|to) say\b)"
    rf"|\b(?:does|use|between|the) (?:{_SMALL_WORD}) (?:do|mean|in|or|and|command|keyword|statement)\b"
    r"|[近反同][义義][词詞]|拼音|[组組][词詞]|造句|怎[么麼][读讀说說]|[？！；：。] ?(?:是什|的)|^[，、…]",
    re.IGNORECASE,
)


def is_needed(question: str) -> bool:
    return len(question) > LONGEST_REWORDED or "\n" in question or bool(_ABOUT_WORDS.search(question))
