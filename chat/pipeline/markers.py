"""Citations as models write them: `[1]`, `【1†L1-L3】`, `[Source 2]`, `<sup>3</sup>`, but not `args[1]`."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from chat.corpus.queries import Hit
from chat.pipeline import markdown

_LABEL = (
    r"(?i:(?:sources?|evidence|passages?|doc(?:ument)?s?|ref(?:erence)?s?|cit(?:e|ation)|context|chunk)"
    r"|[來来]源|[證证][據据]|[資资]料|文[件檔档]|段落|引用|[參参]考)[ :：_#.-]{0,2}"
)
_NUMBER = r"[1-9１-９¹²³⁴-⁹][\d⁰¹²³⁴-⁹]{0,2}"
_ITEM = rf"(?:{_LABEL}|[\^#]|[SE](?=\d))?{_NUMBER}"
_LIST = rf"{_ITEM}(?:(?: ?[,;，、&和\-–] ?|,? and ){_ITEM})*"
_PLACE = r"(?::\d+)?†[^\]】\n]{0,80}|[,:] ?(?:pp?\.|L|lines? ) ?\d[L\d–-]*"  # In the passage: lines or pages.
_MARKER = re.compile(
    rf"(?:\[\[({_LIST})\]\]|\\?[\[【［〔] ?({_LIST})(?:{_PLACE})? ?\\?[\]】］〕])"
    r"(?:\((?:https?:|/|#)[^\s()]*\))?"
    rf"|[(（](?:[Ss]ee )?(?={_LABEL})({_LIST})[)）]"
    rf"|<(?:sup|cite|ref)>\[?({_LIST})\]?</(?:sup|cite|ref)>"
    rf"|(?<=[.。])((?=[¹²³⁴-⁹]){_NUMBER})"
    r"|\[cite_start\]"
)
_INDEXED = re.compile(
    r"(?<![\w.$])(?P<name>[A-Za-z_$]\w*+(?:\.[a-z_]\w++)*+(?:\([\w, ]*\))?)(?P<indexes>(?:\[-?\w+\])++)"
    r"(?=(?P<used>\.[a-z_]| ?=)?)",
    re.ASCII,
)
_OPENING = re.compile(r"^(?P<citation>\[[1-9]\d?\]) +(?P<words>[\w`*].*?)(?P<colon>[:：]?) *$", re.MULTILINE)
_NO_WORD = re.compile(r"[a-z]\w*\..*|.*[_$(].*|[b-z]")  # sys.argv and row_ids, but not Node.js


def numbers(prose: str) -> list[int]:
    """All that the text cites."""
    code = _indexing(prose, are_set_off(prose))
    return [n for marker in _MARKER.finditer(prose) if marker.start() not in code for n in _numbers(marker)]


def replaced(prose: str, cite: Callable[[list[int]], str], *, set_off: bool) -> str:
    """The text, with what `cite` makes of each citation's numbers in its place."""
    code = _indexing(prose, set_off)
    return _MARKER.sub(lambda marker: marker[0] if marker.start() in code else cite(_numbers(marker)), prose)


def are_set_off(prose: str) -> bool:
    """Whether a citation stands after a space or a stop. Whoever writes that way joins none to a word."""
    return any(
        prose.endswith((" ", "\n", ".", "。"), 0, marker.start()) for marker in _MARKER.finditer(prose)
    )


def tidied(draft: str, evidence: Sequence[Hit]) -> str:
    """A citation that opens a line is moved to its end, and what indexes a name is marked as code."""
    titles = {hit.page.title for hit in evidence}

    def moved(line: re.Match[str]) -> str:
        if draft.count("```", 0, line.start()) % 2:
            return line[0]
        return line.expand(r"\g<citation>" if line["words"] in titles else r"\g<words> \g<citation>\g<colon>")

    return _with_code_marked(_OPENING.sub(moved, draft), evidence)


def _with_code_marked(draft: str, evidence: Sequence[Hit]) -> str:
    """Backticks go round what would be read as a citation, but indexes a name that the evidence indexes."""
    if not _INDEXED.search(draft):
        return draft
    set_off = are_set_off(markdown.prose(draft))

    def marked(found: re.Match[str]) -> str:
        indexed = re.compile(rf"\b{re.escape(found['name'])}\[", re.ASCII)
        code = (piece for hit in evidence for piece, is_code in markdown.split_code(hit.text) if is_code)
        shown = any(found[0] in hit.text for hit in evidence) or any(map(indexed.search, code))
        return f"`{found[0]}`" if shown and not _is_code(found, set_off) else found[0]

    return markdown.rewrite_prose(draft, lambda prose: _INDEXED.sub(marked, prose))


def _indexing(prose: str, set_off: bool) -> set[int]:
    """The places of the brackets that index something."""
    code = (found for found in _INDEXED.finditer(prose) if _is_code(found, set_off))
    return {place for found in code for place in range(*found.span("indexes"))}


def _is_code(found: re.Match[str], set_off: bool) -> bool:
    name, indexes = found.group("name", "indexes")
    if not re.fullmatch(r"(?:\[[1-9]\d*\])+", indexes):
        return not _MARKER.match(indexes) or "[0]" in indexes
    return bool(found["used"] or _NO_WORD.fullmatch(name) or (set_off and name[0].islower()))


def _numbers(marker: re.Match[str]) -> list[int]:
    written = unicodedata.normalize("NFKC", "".join(filter(None, marker.groups())))
    found: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", written):
        found += range(int(first), int(last or first) + 1) or [int(first), int(last)]
    return found
