"""URL patterns such as `/:year/:slug/` or `/{year}/{slug}/`."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePosixPath

from chat.corpus.ingest.readers.entries import PageError

_PART = re.compile(r":([a-z]+(?:_(?:day|month|year|ext))?(?:\[[\w:]+\])?|\d+)|\{(\w+)\}")
DATE_PARTS = {
    **{"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S"},
    **{"short_year": "%y", "i_month": "%-m", "i_day": "%-d", "y_day": "%j", "yearday": "%-j"},
    **{"short_month": "%b", "long_month": "%B", "monthname": "%B", "week": "%V"},
    **{"2006": "%Y", "06": "%y", "01": "%m", "02": "%d"},  # Hugo takes Go's date layouts too.
}


def of_file(pattern: str, page: PurePosixPath, *, is_index: bool) -> dict[str, str]:
    """`{path}` and `{dir}` for a page. An index stands for its folder, unless the pattern adds an ending."""
    path = page / "index" if is_index and "{path}." in pattern else page
    return {"path": "/".join(path.parts), "dir": "/".join(page.parent.parts)}


def expand(pattern: str, values: Mapping[str, str], date: datetime | None) -> str:
    def value(part: re.Match[str]) -> str:
        name = part[1] or part[2]
        if name in values:
            return values[name]
        if name not in DATE_PARTS:
            raise PageError(f"the URL pattern {pattern} has the unknown part {part[0]}")
        if date is None:
            raise PageError(f"the URL pattern {pattern} needs a date, and the page has none")
        return date.strftime(DATE_PARTS[name])

    return _PART.sub(value, pattern)
