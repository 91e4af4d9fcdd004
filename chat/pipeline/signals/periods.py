"""The span of dates that a question names: "in April", "last week", "2026年3月"."""

import calendar
import functools
import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

_MONTHS = [name.lower() for name in calendar.month_name[1:]]
_NUMERALS = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
_SPELT = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_UNITS = {"day": "days", "week": "weeks", "month": "months", "year": "years"}
_UNITS |= {"天": "days", "周": "weeks", "星期": "weeks", "礼拜": "weeks", "月": "months", "年": "years"}
_AGO = {
    "this": 0,
    "last": 1,
    "这": 0,
    "本": 0,
    "今": 0,
    "上": 1,
    "去": 1,
    "昨": 1,
    "前": 2,
    "to": 0,
    "yester": 1,
}

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|sept"
_YEAR = r"(?<![\w.-])(?:19|20)\d\d(?![\d.])|(?<=[^\x00-\x7f])(?:19|20)\d\d"
_COUNT = rf"\d{{1,3}}|十?[一二两三四五六七八九]|十|{'|'.join(_SPELT)}"
_FORMS = (
    rf"(?:the )?(?:last|past|最?近|过去) ?(?P<count>{_COUNT}) ?个?(?P<unit>{'|'.join(_UNITS)})s?",
    r"the (?:last|past) (?P<unit>day|week|month|year)(?P<count>)",
    rf"(?:(?P<year>{_YEAR}) ?年 ?|(?P<ago>[今去前])年)?"
    r"(?P<month>1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九]) ?月份?",
    rf"(?P<year>{_YEAR})[-/](?P<month>1[0-2]|0?[1-9])\b",
    rf"\b(?P<month>{_MONTH})\b(?: of)?(?: (?P<year>{_YEAR})| (?P<ago>this|last) year)?",
    rf"(?P<ago>this |last |to|yester|[这本今上去昨前])个?(?P<unit>{'|'.join(_UNITS)})",
    rf"(?P<year>{_YEAR}) ?年?",
)
_PERIODS = [
    re.compile(
        rf"(?:\b(?P<edge>in|from|during|of|for|since|after|before) |[在从])?{form}"
        r"(?P<zh_edge>以[来后前]|之[后前])?",
        re.IGNORECASE,
    )
    for form in _FORMS
]


@dataclass(frozen=True, slots=True)
class Period:
    since: date | None = None
    until: date | None = None
    """The last day, included."""


def number(text: str) -> int:
    text = text.lower().replace("两", "二")
    if text.isdecimal():
        return int(text)
    return _SPELT.index(text) + 1 if text in _SPELT else sum(_NUMERALS.index(digit) + 1 for digit in text)


def take(folded: str, today: date) -> tuple[Period, str]:
    """The period, and the question with spaces in its place."""
    if (found := _named(folded)) is None:
        return Period(), folded
    parts = {name: text.lower().strip() for name, text in found.groupdict().items() if text is not None}
    rest = folded[: found.start()] + " " * len(found[0]) + folded[found.end() :]
    return _bounded(*_span(parts, today), parts.get("zh_edge") or parts.get("edge", "")), rest


@functools.lru_cache(maxsize=256)  # The cache and the Planner both read each question.
def _named(folded: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(folded) for pattern in _PERIODS)), None)


def _span(parts: dict[str, str], today: date) -> tuple[date, date]:
    if "count" in parts:
        return today - relativedelta(**{_UNITS[parts["unit"]]: number(parts["count"] or "1")}), today  # type: ignore[arg-type]
    ago = _AGO[parts.get("ago", "this")]
    year = int(parts.get("year", today.year - ago))
    if name := parts.get("month"):
        month = next((n for n, full in enumerate(_MONTHS, 1) if full.startswith(name)), 0) or number(name)
        year -= month > today.month and not {"year", "ago"} & parts.keys()  # It means the latest April.
        return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    match _UNITS[parts.get("unit", "year")]:
        case "days":
            return today - timedelta(ago), today - timedelta(ago)
        case "weeks":
            monday = today - timedelta(today.weekday() + 7 * ago)
            return monday, monday + timedelta(6)
        case "months":
            first = today + relativedelta(months=-ago, day=1)
            return first, first + relativedelta(day=31)
    return date(year, 1, 1), date(year, 12, 31)


def _bounded(first: date, last: date, edge: str) -> Period:
    if edge in ("since", "以来"):
        return Period(first)
    if edge in ("after", "以后", "之后"):
        return Period(last + timedelta(1))
    return Period(None, first - timedelta(1)) if edge in ("before", "以前", "之前") else Period(first, last)
