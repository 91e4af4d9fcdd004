"""How text says what a page says by position, stroke or picture. HTML and Markdown both use it."""

import re

from chat.text import sentences

TICKS = "✓✔✅✗✘❌"
_SIGNS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SIGNS + "n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# An ordinal's ending and a sign such as ® or † mean the same on the line.
_ORNAMENT = re.compile(r"st|nd|rd|th|\W*|\[\D*\]|[⁰¹²³⁴-⁾]+")
_LONGEST_SCRIPT = 30
"""Anything longer is small print."""
_YES = {"check", "checkmark", "tick", "done", "yes"}
_NO = {"x", "xmark", "times", "close", "cross", "cancel", "ban", "no"}
_FILE_NAME = re.compile(r"\S*\.(?:png|jpe?g|gif|svg|webp|avif)|(?:image|img|alt|alt text)[\W\d_]*", re.I)


def raised(text: str) -> str:
    text = re.sub(r"\[(\d+)\]", r"(\1)", text)  # In an answer, [1] is a citation.
    return text if _ORNAMENT.fullmatch(text) else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, alphabet: dict[int, int], sign: str) -> str:
    if all(ord(c) in alphabet for c in text):
        return text.translate(alphabet)
    return f" {text}" if len(text) > _LONGEST_SCRIPT else f"{sign}({text})"


def struck(text: str) -> str:
    """Each sentence has its own marks, since it may be quoted alone."""
    return " ".join(f"~~{words}~~" for part in sentences.split(text) if (words := part.strip()))


def icon(name: str) -> str:
    """The tick or cross that an icon's name, such as `circle-check`, stands for. Others are decoration."""
    words = set(re.split(r"[\W_]+", name.lower()))
    if "twitter" in words or "brands" in words:
        return ""
    return "✓" if words & _YES else "✗" if words & _NO else "—" if words & {"minus", "dash"} else ""


def picture(alt: str) -> str:
    """An image's alternative text, unless it is what an editor filled in."""
    return "" if _FILE_NAME.fullmatch(alt.strip()) else alt.strip()
