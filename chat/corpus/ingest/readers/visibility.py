"""The settings by which an author keeps a page from readers, however badly they are written."""

import re
from datetime import UTC, datetime

from chat.corpus.ingest.readers.entries import DoubtError, WithheldError

_HIDING = ("draft", "unlisted", "private", "hidden", "noindex", "robotsnoindex", "searchhidden")
_SHOWING = ("published", "publish")
NAMES = (*_HIDING, *_SHOWING, "robots", "password", "status", "visibility")

_YES = ("true", "yes", "on", "y", "1")
_NO = ("false", "no", "off", "n", "0")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LINE = re.compile(r"""^([ \t{-]*+)["']?(\w[\w-]*+)["']?[ \t]*+[:=：][ \t]*["']?([^\n"',#}]*)""", re.M)
_SWITCH = re.compile(r"""(?<![\w-])([\w-]+)[ \t"':=：]+(true|false)\b""", re.I)
_ANY_FENCE = r"[-+—–{][^\w\n]*+\w*+ *+\n\s*+"
_SETTINGS = re.compile(
    rf"""\s*(?:<!--.*?-->\s*)?((?:{_ANY_FENCE})?["']?[\w-]+["']? *[:=：].*?)(?:\n\n|\Z)""", re.S
)
_OPENING_LENGTH = 4000


def check(name: str, value: str) -> None:
    """Raise `WithheldError` if this setting hides its page, and `DoubtError` if it may be meant to."""
    if not (word := value.strip().lower()):
        return
    if name in _HIDING and word in _YES:
        raise WithheldError(name)
    if name in _SHOWING and word in _NO:
        raise WithheldError("not published")
    if name == "robots" and re.search(r"noindex|^none\b", word):
        raise WithheldError("noindex")
    if name == "password" or (name in ("status", "visibility") and word in _HIDING):
        raise WithheldError("not public")
    is_date = re.search(r"\d{4}", word)  # Some themes keep the date in `published`.
    if (name in _HIDING and word not in _NO) or (name in _SHOWING and word not in _YES and not is_date):
        raise DoubtError(f"{name} is {value[:40]!r}, which is neither true nor false")


def check_unparsed(settings: str, trouble: str) -> None:
    """Raise `DoubtError` if any words of front matter that cannot be parsed would hide the page."""
    pairs = [(name, value) for _, name, value in _LINE.findall(settings)] + _SWITCH.findall(settings)
    for name, value in pairs:
        if _may_hide(name, value):
            raise DoubtError(f"{trouble}; its setting {name!r} may be meant to hide the page")


def check_misread(settings: str) -> None:
    """Valid YAML can still lose a setting: `private:true` is mere text, and a repeated name has one value."""
    outermost = [name.lower() for indent, name, _ in _LINE.findall(settings) if not indent]
    repeated = "|".join(name for name in NAMES if outermost.count(name) > 1)
    lines = re.findall(rf"(?im)^(?:{repeated}):.*", settings) if repeated else []
    check_unparsed("\n".join(lines), "a name is repeated in the front matter")
    run_on = re.findall(r"(?m)(?:^[ \t]*|[{,] *)([\w-]+(?::\w| *[=：]).*)", settings)
    check_unparsed("\n".join(run_on), "invalid front matter: a name needs a colon and a space after it")


def check_opening(text: str, trouble: str) -> None:
    """For a file in which no front matter was found, as it has the wrong fences or cannot be decoded."""
    if opening := _SETTINGS.match(text[:_OPENING_LENGTH]):
        check_unparsed(opening[1], trouble)


def _may_hide(name: str, value: str) -> bool:
    name, today = re.sub("[-_]", "", name.lower()), f"{datetime.now(UTC):%Y-%m-%d}"
    if day := _DAY.match(value):
        if name in ("date", "publishdate", "pubdate", "pubdatetime", "publishedat", "published"):
            return day[0] > today
        if name in ("expirydate", "unpublishdate"):
            return day[0] <= today
    try:
        check("noindex" if name == "exclude" and value.lower() in _YES else name, value)
    except (WithheldError, DoubtError):
        return True
    return False
