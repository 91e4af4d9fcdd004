"""Lists that were written into one cell or string, as JSON, Python, NumPy, R and Postgres write them."""

import ast
import json
import re
import warnings

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|“[^”]*+”|‘[^’]*+’)"""
_NOTHING = ("None", "null", "nan", "NaN", "NULL", "NA")
_BARE = rf"-?\d+(?:\.\d+)?(?![\w.])|(?:{'|'.join(_NOTHING)})\b"
_ITEM = re.compile(rf"(?:np\.\w+\()?(?:({_QUOTED})|({_BARE}))\)?[\s,;，]*+", re.DOTALL)
_BRACKETED = re.compile(
    r"(?:array\()?\[(.*)\](?:,\s*dtype=[^()]*\)|\))?|c?\((.*)\)|\{(.*)\}|(['\"“‘].*)", re.DOTALL
)
_MEANT_AS_A_LIST = re.compile(r"""\[\s*['"“‘].*|\[[^\]]*[,，][^\]]*\]|\{(?=.*,)[^:{}]*\}""", re.DOTALL)


def written(text: str) -> tuple[str, ...] | None:
    """The items, or None if the text is no such list. Raises `ValueError` if it is one that cannot be read.

    Python's own reader will not do: NumPy leaves out the commas, and it would join those items into one.
    """
    text = text.strip()
    if not (bracketed := _BRACKETED.fullmatch(text)) and not text.startswith("["):
        return None
    found = _items(bracketed[bracketed.lastindex or 0].strip()) if bracketed else None
    if found is not None and _is_a_list(text, found):
        return tuple(_unquoted(quoted) if quoted else bare for quoted, bare in found if bare not in _NOTHING)
    if _MEANT_AS_A_LIST.fullmatch(text):
        raise ValueError(
            f'{text[:60]!r} looks like a list, but cannot be read as one. Write ["first", "second"],'
            " or put the whole text in such a list if it is one item."
        )
    return None


def _items(inside: str) -> list[tuple[str, str]] | None:
    found, at = [], 0
    while item := _ITEM.match(inside, at):
        found.append((item[1] or "", item[2] or ""))
        at = item.end()
    return found if at == len(inside) else None


def _is_a_list(text: str, items: list[tuple[str, str]]) -> bool:
    """Prose has `(30)` and "a quotation" too."""
    if text.startswith(("[", "array(")):
        return True
    return len(items) > 1 or (text[0] in "c({" and any(quoted for quoted, _ in items))


def _unquoted(quoted: str) -> str:
    try:
        if quoted[0] == '"':
            return str(json.loads(quoted, strict=False))
        if quoted[0] == "'":
            with warnings.catch_warnings(action="ignore"):  # A backslash that escapes nothing stays.
                return str(ast.literal_eval(quoted))
    except (ValueError, SyntaxError):
        raise ValueError(f"{quoted[:60]} is not valid quoted text. Write each backslash twice.") from None
    return quoted[1:-1]
