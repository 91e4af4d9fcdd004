"""The part of a file that a page asks to include."""

import re

from chat.corpus.ingest.readers.anchors import github_slug

MAX_RANGES = 20
# pymdownx's sections, mdBook's anchors and VS Code's regions.
_START = re.compile(r"(?:-8<-++\s++\[start:|ANCHOR:|#\s?region\b)\s*+(\w[\w.-]*\w|\w)?")
_END = re.compile(r"(?:-8<-++\s++\[end:|ANCHOR_END:|#\s?endregion\b)\s*+(\w[\w.-]*\w|\w)?")


def part(text: str, wanted: str) -> str:
    """`wanted` is line numbers, the name of a marked region, or the id of a Markdown heading."""
    if re.fullmatch(r"[\d:,-]*", wanted):
        return _unmarked(lines(text, wanted).split("\n"))
    return _unmarked(_region(text.split("\n"), wanted) or _section(text.split("\n"), wanted))


def lines(text: str, ranges: str) -> str:
    """`ranges` is such as `1,4:6,9:`. Lines count from 1, and from the end if negative."""
    every, taken = text.removesuffix("\n").split("\n"), list[str]()
    for first, colon, last in re.findall(r"(?=[\d:-])(-?\d{1,9})?(:?)(-?\d{1,9})?", ranges)[:MAX_RANGES]:
        start, end = int(first or 1), int((last if colon else first) or -1)
        taken += every[start - (start > 0) : (end + (end < 0)) or None]
    return "\n".join(taken) if ranges else text


def _region(every: list[str], name: str) -> list[str]:
    start = next((n for n, line in enumerate(every) if name in _START.findall(line)), len(every)) + 1
    depth = 0  # An end with no name closes the innermost region.
    for at in range(start, len(every)):
        ends = _END.findall(every[at])
        depth += bool(_START.search(every[at])) - bool(ends)
        if name in ends or (ends == [""] and depth < 0):
            return every[start:at]
    return every[start:]


def _section(every: list[str], anchor: str) -> list[str]:
    taken, level, in_code = list[str](), 0, False
    for line in every:
        in_code ^= line.startswith("```")
        heading = None if in_code else re.match(r"(#{1,6}) (.*)", line)
        if level and heading and len(heading[1]) <= level:
            break
        if level:
            taken.append(line)
        elif heading and (f"{{#{anchor}}}" in line or github_slug(heading[2].strip()) == anchor):
            level = len(heading[1])
    return taken


def _unmarked(every: list[str]) -> str:
    return "\n".join(line for line in every if not (_START.search(line) or _END.search(line)))
