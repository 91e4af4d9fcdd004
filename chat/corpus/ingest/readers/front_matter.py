"""The settings at the top of a Markdown file, and those in a generator's configuration."""

import contextlib
import functools
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, tzinfo
from typing import Any

import yaml
from dateutil import parser as dates

from chat.corpus.ingest.readers import visibility
from chat.corpus.ingest.readers.entries import DoubtError, PageError

MAX_FRONT_MATTER = 100_000
_OPENING = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
_CLOSING = {"---": re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.M), "+++": re.compile(r"^\+\+\+[ \t]*$", re.M)}
_CHINESE_DATE = re.compile(r"(\d{4}) *年 *(\d+) *月 *(\d+) *日")
_ADDRESS = re.compile(r"(?<!\S)(?:\S+@\S+|\S*https?://\S+)")
_NEW_YEAR = datetime(2000, 1, 1)  # noqa: DTZ001 (it supplies only the parts that a date leaves out)


class Fields:
    """Nested settings, looked up whatever their case, dashes or underscores: `pubDate` is `pub_date`."""

    def __init__(self, values: object = None) -> None:
        self.values: Mapping[str, Any] = values if isinstance(values, dict) else {}
        self._folded = {_fold(str(name)): value for name, value in self.values.items()}

    def get(self, *names: str) -> Any:
        """The value of the first of these names that has one."""
        for name in names:
            if (value := self._folded.get(_fold(name))) not in (None, ""):
                return value
        return None

    def table(self, *names: str) -> "Fields":
        return Fields(self.get(*names))

    def over(self, defaults: "Fields") -> "Fields":
        return Fields({**defaults.values, **self.values})

    def text(self, *names: str) -> str:
        value = self.get(*names)
        return "" if value is None else _text(value)

    def texts(self, *names: str) -> tuple[str, ...]:
        """A list, which may have been written as one string with commas."""
        value = self.get(*names)
        items = value if isinstance(value, list) else re.split("[,，、;]", _text(value))
        return tuple(dict.fromkeys(filter(None, map(_text, items))))

    def people(self, *names: str) -> tuple[str, ...]:
        """One name or a list. A comma may be part of a name, and an address is nobody's name."""
        value = self.get(*names)
        given = (
            _ADDRESS.sub("", _text(item)).strip() for item in (value if isinstance(value, list) else [value])
        )
        return tuple(dict.fromkeys(name for name in given if name.lower() not in ("", "true", "false")))

    def flag(self, *names: str) -> bool | None:
        word = self.text(*names).lower()
        return word in ("true", "yes", "on", "y", "1") if word else None

    def date(self, *names: str, zone: tzinfo = UTC) -> datetime | None:
        text = self.text(*names)
        return parse_date(text, zone) if text else None


@functools.lru_cache(maxsize=1024)
def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _text(value: object, depth: int = 0) -> str:
    if isinstance(value, dict):
        value = Fields(value).get("name", "title", "label")
    elif isinstance(value, list) and not depth:  # One level only: YAML's aliases can nest without end.
        return " ".join(filter(None, (_text(item, 1) for item in value[:100])))
    if value is None or isinstance(value, list | dict) or value in ("null", "~"):
        return ""
    return " ".join(str(value)[:5000].replace("\0", "").encode(errors="replace").decode().split())


def parse_date(text: str, zone: tzinfo = UTC) -> datetime | None:
    """Any usual spelling. A past date that could be read two ways, such as 01/02/2024, is left unknown."""
    spelled = _CHINESE_DATE.sub(r"\1-\2-\3 ", text[:100])
    try:
        readings = {datetime.fromisoformat(spelled)}
    except ValueError:
        orders = (False, True) if re.match(r"\d\d?[-/.]\d\d?[-/.]", spelled) else (False,)
        try:
            readings = {dates.parse(spelled, default=_NEW_YEAR, dayfirst=order) for order in orders}
        except (ValueError, OverflowError):
            raise DoubtError(f"{text[:100]!r} is not a date: write it as YYYY-MM-DD") from None
    latest = max(readings).replace(tzinfo=max(readings).tzinfo or zone)
    if len(readings) > 1 and latest > datetime.now(UTC):
        raise DoubtError(f"the date {text!r} reads two ways, and may not be due: write it as YYYY-MM-DD")
    return latest if len(readings) == 1 and latest.year > 1 else None  # Year 1 is Go's way to say none.


def load(text: str, syntax: str) -> Fields:
    """Read `yaml`, `toml` or `json`. Raises `ValueError`."""
    if syntax != "yaml":
        return Fields(tomllib.loads(text) if syntax == "toml" else json.loads(text))
    try:
        # The base loader builds only strings, lists and tables: `no` and `1.10` stay as they were written.
        return Fields(yaml.load(text, yaml.CBaseLoader))
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>",', "at").split())) from None


def split(text: str) -> tuple[Fields | None, str]:
    """A file's front matter, if it has any, and its body. Raises `PageError`."""
    if re.match(r'\{\s*"', text):
        with _invalid(text[:MAX_FRONT_MATTER].partition("\n}")[0]):
            values, end = json.JSONDecoder().raw_decode(text)
        return Fields(values), text[end:]
    opening = _OPENING.match(text)
    closing = opening and _CLOSING[opening[1]].search(text, opening.end(), MAX_FRONT_MATTER)
    if opening and closing:
        return _fenced(text[opening.end() : closing.start()], opening[1]), text[closing.end() :]
    if opening and re.match(r"[\w-]+ *[:=]", text[opening.end() : opening.end() + 100]):
        trouble = f"the front matter has no closing {opening[1]} in {MAX_FRONT_MATTER:,} characters"
        visibility.check_unparsed(text[:MAX_FRONT_MATTER], trouble)
        raise PageError(trouble)
    visibility.check_opening(text, "the front matter is not between two lines of ---")
    return None, text


def _fenced(settings: str, fence: str) -> Fields:
    with _invalid(settings):
        # The leading newline makes an error's line number that of the file.
        fields = load(f"\n{settings}", "yaml" if fence == "---" else "toml")
    if not fields.values:
        visibility.check_unparsed(settings, "invalid front matter: each line must be like `name: value`")
    elif fence == "---":
        visibility.check_misread(settings)
    return fields


@contextlib.contextmanager
def _invalid(settings: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        trouble = f"invalid front matter: {error}"
        visibility.check_unparsed(settings, trouble)
        raise PageError(trouble) from None
