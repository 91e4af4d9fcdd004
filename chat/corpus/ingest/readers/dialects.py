"""Takes out what site generators add to Markdown, and keeps the text and code inside it.

Every pattern is bounded or runs to the end of the page, so that unclosed markup costs no more than closed.
"""

import functools
import html
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

from rich.emoji import Emoji

from chat.corpus.ingest.readers import components, notation
from chat.corpus.ingest.readers.blocks import Code

FENCE = r"""^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)
             (?:[^\n]*+\n)+?(?:[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)"""
RAW_BLOCK = r"\{%-?\s*raw\s*-?%\}.*?(?:endraw|\Z)"
CODE = rf"{FENCE} | `[^`\n]*+` | {RAW_BLOCK}"
FLAGS = re.VERBOSE | re.MULTILINE | re.DOTALL
BESIDE_HEADING = '<img class="component" alt="'
"""How a component's words are put in a heading, so that they do not count towards its id."""
_HUGO_ESCAPES = re.compile(r"(?<=\{\{[<%])/\*|\*/(?=[>%]\}\})")
_BLOCK_EDGE = re.compile(r"</?(?:div|details|summary|section|p|figure|figcaption)\b")
_RAW = re.compile(r"\{%-? ?(?:end)?raw ?-?%\}")


@dataclass(slots=True)
class _Page:
    liquid: bool
    shown: components.Components = field(default_factory=components.Components)


Rule = tuple[str, Callable[[re.Match[str], _Page], str]]


def _drop(match: re.Match[str], page: _Page) -> str:
    return ""


def _code(match: re.Match[str], page: _Page) -> str:
    """Code stays, less the escapes that kept the generator out of it. Only Liquid looks inside a fence."""
    code = _HUGO_ESCAPES.sub("", match[0])
    return _RAW.sub("", code) if page.liquid or not match["fence"] else code


def _fenced(code: str, language: str) -> str:
    return f"\n{Code(textwrap.dedent(code).strip(), language).fenced()}\n"


def _line_before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 300) : match.start()].rpartition("\n")[2]


def _component(match: re.Match[str], page: _Page) -> str:
    """One that starts a line starts a paragraph, and is the label of any text that follows it there."""
    inside = match[0][1:-1] if match[0][0] == "<" else match[0].strip("{}")[1:-1]
    tag = re.match(r"(\w[\w./-]*+)(.*)", inside.strip("- \n").removesuffix("/"), re.DOTALL)
    text = page.shown.text(tag[1], tag[2]) if tag else ""
    before, after = _line_before(match), match.string[match.end() : match.end() + 20]
    ends_line = after.lstrip(" \t").startswith("\n")
    if not text:
        is_edge = _BLOCK_EDGE.match(match[0]) and before.strip() and not ends_line
        return (" " if "|" in before else "\n\n") if is_edge else ""
    if "|" in before:
        text = text.replace("|", "\\|")
    if before.startswith("#"):
        return f'{BESIDE_HEADING}{html.escape(text)}">'
    if before.strip() or (not ends_line and (inside.startswith("img") or inside.endswith("/"))):
        return " " * before[-1:].isalnum() + text + " " * after[0].isalnum()
    return f"\n{before}{text}" + ("\n" if ends_line else " " if text.endswith(("?", ":")) else ": ")


def _note(match: re.Match[str], page: _Page) -> str:
    title = match["title"].strip(" |[]") or components.arguments(match["options"].strip("{}"))[0].get("title")
    return f"\n{match['margin']}{title or components.kind(match['kind'])}\n\n"


def _icon(match: re.Match[str], page: _Page) -> str:
    if _line_before(match).startswith("#"):  # Its name may be part of the heading's id.
        return "" if match["set"] else match[0]
    return notation.icon(match[0]) if match["set"] else Emoji.replace(match[0])


def _correction(match: re.Match[str], page: _Page) -> str:
    old, _, new = match[0][3:-3].partition("~>")
    return old if match[0][1] in "+=" else f"{notation.struck(old)} {new}".strip()


def _id_of_line_above(match: re.Match[str], page: _Page) -> str:
    is_heading = match.string.startswith("#", match.string.rfind("\n", 0, match.start()) + 1)
    return f" {match[0].strip()}" if is_heading else ""


# At each place in a page, the first rule that fits is used. Code comes first, and so is left alone.
_ANY_SITE: list[Rule] = [
    (FENCE, _code),
    (r"(?P<ticks>`++)(?:[^\n]{1,300}?(?P=ticks))?", _code),
    # Liquid's blocks, Hugo's and Hexo's highlighters, and then any other tag or shortcode.
    (r"\{%-?\s*raw\s*-?%\}(?P<raw>.*?)(?:\{%-?\s*endraw\s*-?%\}|\Z)", lambda match, _: match["raw"]),
    (r"\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)", _drop),
    (
        r"""(?:\{\{<|\{%-?)\s*highlight\s+"?(?P<language>[\w+\#-]+)[^\n}]{0,200}\}\}?(?P<highlighted>.*?)
            (?:\{\{<\s*/\s*highlight\s*>\}\}|\{%-?\s*endhighlight\s*-?%\}|\Z)""",
        lambda match, _: _fenced(
            _RAW.sub("", _HUGO_ESCAPES.sub("", match["highlighted"])), match["language"]
        ),
    ),
    (
        r"""\{%\s*code(?:block)?\b(?:[^\n}]{0,200}?lang:(?P<lang>[\w+\#-]+))?[^\n}]{0,200}\}
            (?P<block>.*?)(?:\{%\s*endcode(?:block)?\s*%\}|\Z)""",
        lambda match, _: _fenced(match["block"], match["lang"] or ""),
    ),
    (r"\{\{[<%](?:[^{}]|\{[^{}]*+\})*?[>%]\}\} | \{%(?:[^{}]|\{\{[^{}]*+\}\})*?%\}", _component),
    (r"\{\{-?\s*+(?:(?:site|page)\.|[^{}|\n]*+\|\s*(?:relative|absolute)_url)[^{}]*+\}\}", _drop),
    # Files that could not be included, and tables of contents.
    (
        r"""^[ \t]*+(?:\{\*[^\n]*\*\} | \{![^\n]*!\} | --8<--[^\n]* | \{\{\#\w+[ ][^\n]*\}\}
                      | <<<[ ][@.][^\n]* | \[TOC\])[ \t]*$""",
        _drop,
    ),
    (r"^(?:[*-]|1\.)[ ][^\n]*+\n\{:[ ]?toc[ ]?\}", _drop),
    # The edges of a note, which may have a title.
    (
        r"""^(?P<margin>[ \t]*+)(?::{3,}+|/{3,}+)[ \t]*+
            (?P<kind>[\w-]*+)(?P<title>[^\n{]*+)(?P<options>[^\n]*+)""",
        _note,
    ),
    # GitHub's notes, and the definitions of abbreviations.
    (
        r"(?<=>[ ])\[!(?P<alert>[A-Za-z]++)\][+-]?[ ]*+(?P<named>[^\n]*+)",
        lambda match, _: f"{match['named'] or match['alert'].capitalize()}:",
    ),
    (r"^\*\[(?P<short>[^\]\n]++)\]:", lambda match, _: f"\n{match['short']}:"),
    # CriticMarkup's corrections, and Python-Markdown's H~2~O and 10^6^.
    (r"\{(?P<change>--|\+\+|~~|==)[^{}]*?(?P=change)\}", _correction),
    (r"(?<=[A-Za-z)])~\d++~", lambda match, _: notation.lowered(match[0][1:-1])),
    (r"(?<=[\w)])\^[+-]?\d++\^", lambda match, _: notation.raised(match[0][1:-1])),
    # Attribute lists and icons.
    (r"\n\{:?[ ]?\#[^{}\n]*+\}[ ]*+$", _id_of_line_above),
    (r"(?<=[):])\{[ ]?(?:\.|(?!id=)[\w-]++=)[^{}\n\#]*+\} | \{:[ ]?(?:\.|[\w-]++=)[^{}\n\#]*+\}", _drop),
    (r"(?<![A-Za-z\d]):(?:(?P<set>material|octicons|fontawesome|simple|lucide)-)?[a-z][\w-]*+:(?!\d)", _icon),
    # CommonMark would take a fence right below a tag for more HTML, and what `markdown="1"` holds.
    (r"""<\w++[^<>\n]{0,200}?[ ]markdown\b[^<>\n]*+>\n(?![ ]{4})""", lambda match, _: f"{match[0]}\n"),
    (r">\n(?=[ ]{0,3}```)", lambda match, _: ">\n\n"),
]
_MDX: list[Rule] = [
    (r"""^import[ ](?=[^\n]*["'{])(?:[ \t]*+[^\n]++\n)++""", _drop),
    (
        r"^export[ ](?:const|let|var|default|function|async|[{*])(?:[ \t]*+[^\n]++\n|[ \t]*+\n(?=[ \t]))++",
        _drop,
    ),
    (r"\{/\*[ ]*(?P<id>\#[\w-]++)[ ]*\*/\}", lambda match, _: f"{{{match['id']}}}"),
    (r"\{/\*.*?(?:\*/\s*\}|\Z)", _drop),
    (r"""\{["'][ ]["']\}""", lambda match, _: " "),
    (
        r"<Code(?:Block)?\b[^<>`]*+>?\s*+\{?`(?P<literal>[^`]*+)`\}[^<>]*+(?:>|</CodeBlock>)",
        lambda match, _: _fenced(match["literal"], ""),
    ),
    (
        rf"""</?(?:[A-Z][\w.]*+|div|details|summary|section|p|center|figure|figcaption|img|iframe|video
                   |span(?=[^<>{{]*+\{{))\b{components.ATTRIBUTES}>""",
        _component,
    ),
]
_RULES = _ANY_SITE + _MDX
_INDENTED_BOX = re.compile(
    rf"""{FENCE}
    | (?:^(?P<indent>[ ]*+)(?:!!!|\?\?\?\+?|===[+!]?)[ ]++(?=[\w"])
         (?P<kind>\w*+)[^"\n]*+(?:"(?P<title>[^\n]*)")?
       | (?<=\S)[ ]*+\n(?:[ ]*+\n)?:[ \t]++(?P<definition>[^\n]*+)
      )[^\n]*+\n
      (?P<body>(?:[ \t]*+\n|(?(indent)(?P=indent))(?:[ ]{{4}}|\t)[^\n]*+\n)*+)""",
    FLAGS,
)
_BOX_MARKS = ("!!! ", "??? ", "???+ ", "=== ", "===+ ", "===! ", "\n: ", "\n:\t")
_HTML_TABLE = re.compile(rf"{FENCE} | ^[ \t]*+<table\b(?:(?!<table\b|```).)*?</table>", FLAGS)


def to_commonmark(text: str, *, mdx: bool, liquid: bool) -> str:
    def rewrite(match: re.Match[str]) -> str:
        return _RULES[int(str(match.lastgroup).removeprefix("rule"))][1](match, page)

    text, page = text + "\n", _Page(liquid)
    if any(mark in text for mark in _BOX_MARKS):
        text = _INDENTED_BOX.sub(_unbox, text)
    text = _syntax(mdx).sub(rewrite, text)
    return _HTML_TABLE.sub(_unbroken, text) if "<table" in text else text


@functools.cache
def _syntax(mdx: bool) -> re.Pattern[str]:
    patterns = (f"(?P<rule{n}>{pattern})" for n, (pattern, _) in enumerate(_RULES if mdx else _ANY_SITE))
    # Most characters can start no rule, and looking at that first saves trying each.
    return re.compile(rf"(?:^|(?=[`{{<>:\n\[~^]))(?:{'|'.join(patterns)})", FLAGS)


def _unbox(match: re.Match[str]) -> str:
    """The content of MkDocs's notes and tabs, and of a definition, is indented like CommonMark's code."""
    if match["fence"]:
        return match[0]
    body = _INDENTED_BOX.sub(_unbox, textwrap.dedent(match["body"]))
    if match["definition"] is not None:
        return f": {match['definition']}\n{body}\n"
    title = components.kind(match["kind"]) if match["title"] is None else match["title"]
    return textwrap.indent(f"\n{title}\n\n{body}\n", match["indent"])


def _unbroken(match: re.Match[str]) -> str:
    """A blank line would end the block of HTML, and part the cells from their table."""
    return match[0] if match["fence"] else re.sub(r"\n\s*\n", "\n", match[0])
