"""Takes out what site generators add to Markdown, and keeps the text and code inside it.

Every pattern is bounded or runs to the end of the page, so that unclosed markup costs no more than closed.
"""

import functools
import re
import textwrap
from collections.abc import Callable

from chat.corpus.ingest.readers.blocks import Code

_FENCE = r"""^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)
             (?:[^\n]*+\n)+?(?:[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)"""
_BRACES = functools.reduce(lambda inner, _: rf"\{{(?:[^{{}}]++|{inner})*+\}}", range(7), r"\{[^{}]*+\}")
_ESCAPES = re.compile(r"(?<=\{\{[<%])/\*|\*/(?=[>%]\}\})|\{%-? ?(?:end)?raw ?-?%\}")

Rule = tuple[str, Callable[[re.Match[str]], str]]


def _drop(match: re.Match[str]) -> str:
    return ""


def _code(match: re.Match[str]) -> str:
    """Code stays, less the escapes that kept the generator out of it."""
    return _ESCAPES.sub("", match[0])


def _fenced(code: str, language: str) -> str:
    return f"\n{Code(textwrap.dedent(code).strip(), language).fenced()}\n"


def _caption(match: re.Match[str]) -> str:
    caption = re.search(r"""\b(?:title|caption|label|summary)=(?:"([^"]*)"|'([^']*)')""", match[0])
    return f"{caption[1] or caption[2] or ''}\n" if caption else ""


def _id_of_line_above(match: re.Match[str]) -> str:
    is_heading = match.string.startswith("#", match.string.rfind("\n", 0, match.start()) + 1)
    return f" {match[0].strip()}" if is_heading else ""


# At each place in a page, the first rule that fits is used. Code comes first, and so is left alone.
_ANY_SITE: list[Rule] = [
    (_FENCE, _code),
    (r"(?P<ticks>`++)(?:[^\n]{1,300}?(?P=ticks))?", _code),
    # Liquid's blocks, Hugo's highlighter, and then any other tag or shortcode.
    (r"\{%-?\s*raw\s*-?%\}(?P<raw>.*?)(?:\{%-?\s*endraw\s*-?%\}|\Z)", lambda match: match["raw"]),
    (r"\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)", _drop),
    (
        r"""(?:\{\{<|\{%-?)\s*highlight\s+"?(?P<language>[\w+\#-]+)[^\n}]{0,200}\}\}?(?P<highlighted>.*?)
            (?:\{\{<\s*/\s*highlight\s*>\}\}|\{%-?\s*endhighlight\s*-?%\}|\Z)""",
        lambda match: _fenced(_ESCAPES.sub("", match["highlighted"]), match["language"]),
    ),
    (r"\{\{[<%](?:[^{}]|\{[^{}]*+\})*?[>%]\}\} | \{%(?:[^{}]|\{\{[^{}]*+\}\})*?%\}", _caption),
    (r"\{\{-?\s*+(?:(?:site|page)\.|[^{}|\n]*+\|\s*(?:relative|absolute)_url)[^{}]*+\}\}", _drop),
    # Included files and tables of contents.
    (r"^[ \t]*+(?:\{\*[^\n]*\*\}|\{![^\n]*!\}|--8<--[^\n]*|\[TOC\])[ \t]*$", _drop),
    (r"^[*-][ ][^\n]*+\n\{:[ ]?toc[ ]?\}", _drop),
    # The edges of a note, which may have a title.
    (
        r"^[ \t]*+(?::{3,}+|/{3,}+)[ \t]*+[\w-]*+(?P<title>[^\n{]*+)[^\n]*+",
        lambda match: f"\n{match['title'].strip(' |[]')}\n",
    ),
    # Attribute lists and icons.
    (r"\n\{:?[ ]?\#[^{}\n]*+\}[ ]*+$", _id_of_line_above),
    (r"(?<=[):])\{[ ]?(?:\.|(?!id=)[\w-]++=)[^{}\n\#]*+\} | \{:[ ]?(?:\.|[\w-]++=)[^{}\n\#]*+\}", _drop),
    (r":(?:material|octicons|fontawesome|simple)-[\w-]++:", _drop),
    # CommonMark would take a fence right below a tag for more HTML.
    (r">\n(?=[ ]{0,3}```)", lambda match: ">\n\n"),
]
_MDX: list[Rule] = [
    (r"""^import[ ](?=[^\n]*["'{])(?:[^\n]++\n)++""", _drop),
    (r"^export[ ](?:const|let|var|default|function|async|[{*])(?:[^\n]++\n|\n(?=[ \t]))++", _drop),
    (r"\{/\*[ ]*(?P<id>\#[\w-]++)[ ]*\*/\}", lambda match: f"{{{match['id']}}}"),
    (r"\{/\*.*?(?:\*/\s*\}|\Z)", _drop),
    (r"""\{["'][ ]["']\}""", lambda match: " "),
    (
        r"<Code(?:Block)?\b[^<>`]*+>?\s*+\{?`(?P<literal>[^`]*+)`\}[^<>]*+(?:>|</CodeBlock>)",
        lambda match: _fenced(match["literal"], ""),
    ),
    (
        rf"""</?(?:[A-Z][\w.]*+|div|details|summary|section|span|p|center|figure|img|iframe|video)\b
             (?:"[^"\n]*+"|'[^'\n]*+'|{_BRACES}|[^<>{{}}"'])*+>""",
        _caption,
    ),
]
_RULES = _ANY_SITE + _MDX
_FLAGS = re.VERBOSE | re.MULTILINE | re.DOTALL
_INDENTED_BOX = re.compile(
    rf"""{_FENCE}
    | ^(?P<indent>[ ]*+)(?:!!!|\?\?\?\+?|===[+!]?)[ ]++(?=[\w"])[^"\n]*+(?:"(?P<title>[^\n]*)")?[^\n]*+\n
      (?P<body>(?:[ \t]*+\n|(?P=indent)(?:[ ]{{4}}|\t)[^\n]*+\n)*+)""",
    _FLAGS,
)


def to_commonmark(text: str, *, mdx: bool) -> str:
    def rewrite(match: re.Match[str]) -> str:
        return _RULES[int(str(match.lastgroup).removeprefix("rule"))][1](match)

    text += "\n"
    has_boxes = any(mark in text for mark in ("!!! ", "??? ", "???+ ", "=== ", "===+ ", "===! "))
    return _syntax(mdx).sub(rewrite, _INDENTED_BOX.sub(_unbox, text) if has_boxes else text)


@functools.cache
def _syntax(mdx: bool) -> re.Pattern[str]:
    patterns = (f"(?P<rule{n}>{pattern})" for n, (pattern, _) in enumerate(_RULES if mdx else _ANY_SITE))
    # Most characters can start no rule, and looking at that first saves trying each.
    return re.compile(rf"(?:^|(?=[`{{<>:\n]))(?:{'|'.join(patterns)})", _FLAGS)


def _unbox(match: re.Match[str]) -> str:
    """MkDocs indents the content of its notes and tabs, which CommonMark would take for code."""
    if match["fence"]:
        return match[0]
    body = _INDENTED_BOX.sub(_unbox, textwrap.dedent(match["body"]))
    return textwrap.indent(f"\n{match['title'] or ''}\n\n{body}\n", match["indent"])
