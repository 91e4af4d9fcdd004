"""Takes out what site generators add to Markdown, and keeps the text and code inside it.

Every pattern is bounded or runs to the end of the page, so that unclosed markup costs no more than closed.
"""

import re
import textwrap

from chat.corpus.reading.blocks import Code

_FENCE = r"""^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)
             (?:[^\n]*+\n)+?(?:[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)"""
_ANY_SITE = rf"""
      (?P<code>{_FENCE})
    | (?P<span>(?P<ticks>`++)(?:[^\n]{{1,300}}?(?P=ticks))?)
    | \{{%-?\s*raw\s*-?%\}}(?P<raw>.*?)(?:\{{%-?\s*endraw\s*-?%\}}|\Z)
    | \{{%-?\s*comment\s*-?%\}}.*?(?:\{{%-?\s*endcomment\s*-?%\}}|\Z)
    | (?:\{{\{{<|\{{%-?)\s*highlight\s+"?(?P<language>[\w+\#-]+)[^\n}}]{{0,200}}\}}\}}?(?P<highlighted>.*?)
      (?:\{{\{{<\s*/\s*highlight\s*>\}}\}}|\{{%-?\s*endhighlight\s*-?%\}}|\Z)
    | (?P<shortcode>\{{\{{[<%](?:[^{{}}]|\{{[^{{}}]*+\}})*?[>%]\}}\}} | \{{%(?:[^{{}}]|\{{\{{[^{{}}]*+\}}\}})*?%\}})
    | \{{\{{-?\s*(?:(?:site|page)\.|[^{{}}|\n]*+\|\s*(?:relative|absolute)_url)[^{{}}]*+\}}\}}   # Liquid's output
    | ^[ \t]*+(?:\{{\*[^\n]*\*\}}|\{{![^\n]*!\}}|--8<--[^\n]*|\[TOC\]|[*-][ ][^\n]*\n\{{:\s*toc\s*\}})[ \t]*$  # Includes
    | ^[ \t]*+(?::{{3,}}+|/{{3,}}+)[ \t]*+[\w-]*+(?P<admonition>[^\n]*)
    | (?<=[)`*])\{{[ ]?(?:[.\#]|[\w-]+=)[^{{}}\n]*+\}} | \{{:[ ]?\.[^{{}}\n\#]*+\}}              # Attribute lists
    | \n(?P<ial>\{{:[ ]?\#[^{{}}\n]*+\}})[ ]*$
    | (?<=>)\n(?P<after_tag>)(?=[ ]{{0,3}}```)
"""
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_MDX = rf"""
    | ^(?:import[ ](?=[^\n]*["'{{])|export[ ](?=const|let|var|default|function|async|[{{*]))(?:[^\n]++\n?)++
    | \{{/\*[ ]*(?P<id>\#[\w-]+)[ ]*\*/\}} | \{{/\*.*?(?:\*/\s*\}}|\Z) | \{{["'][ ]["']\}}
    | <(?:CodeBlock|Code)\b(?P<attributes>[^<>`]*+)>?\s*\{{?`(?P<literal>[^`]*+)`\}}[^<>]*+(?:/?>|</CodeBlock>)
    | (?P<component></?(?:[A-Z][\w.]*+|div|details|summary|section|span|p|center|figure)\b
                    (?:"[^"\n]*+"|'[^'\n]*+'|{_BRACES}|[^<>{{}}"'])*+>)
"""
_FLAGS = re.VERBOSE | re.MULTILINE | re.DOTALL
_SYNTAX = {False: re.compile(_ANY_SITE, _FLAGS), True: re.compile(_ANY_SITE + _MDX, _FLAGS)}

_CAPTION = re.compile(r"""\b(?:title|caption|label|summary)=(?:"([^"]*)"|'([^']*)')""")
_ESCAPED_IN_CODE = re.compile(r"(?<=\{\{[<%])/\*|\*/(?=[>%]\}\})|\{%-? ?(?:end)?raw ?-?%\}")
_INDENTED_BOX = re.compile(
    rf"""{_FENCE}
    | ^(?P<indent>[ ]*+)(?:!!!|\?\?\?\+?|===[+!]?)[ ]++(?=[\w"])[^"\n]*+(?:"(?P<title>[^\n]*)")?[^\n]*+\n
      (?P<body>(?:[ \t]*+\n|(?P=indent)(?:[ ]{{4}}|\t)[^\n]*+\n)*+)""",
    _FLAGS,
)


def to_commonmark(text: str, *, mdx: bool) -> str:
    return _SYNTAX[mdx].sub(_rewrite, _INDENTED_BOX.sub(_unbox, text + "\n"))


def _unbox(match: re.Match[str]) -> str:
    """MkDocs indents the content of its notes and tabs, which CommonMark would take for code."""
    if match["fence"]:
        return match[0]
    body = _INDENTED_BOX.sub(_unbox, textwrap.dedent(match["body"]))
    return textwrap.indent(f"\n{match['title'] or ''}\n\n{body}\n", match["indent"])


def _rewrite(match: re.Match[str]) -> str:
    found = {name: text for name, text in match.groupdict().items() if text is not None}
    if code := found.get("code") or found.get("span"):
        return _ESCAPED_IN_CODE.sub("", code)
    if code := found.get("highlighted") or found.get("literal"):
        language = found.get("language") or "".join(re.findall(r'lang\w*="(\w+)"', found["attributes"])[:1])
        return f"\n{Code(textwrap.dedent(_ESCAPED_IN_CODE.sub('', code)).strip(), language).fenced()}\n"
    if tag := found.get("shortcode") or found.get("component"):
        caption = _CAPTION.search(tag)
        return f"{caption[1] or caption[2] or ''}\n" if caption else ""
    if "admonition" in found:
        return f"\n{found['admonition'].partition('{')[0].strip(' |[]')}\n"
    if "id" in found:
        return f"{{{found['id']}}}"
    if "ial" in found:
        line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
        return f" {found['ial']}" if line.startswith("#") else ""
    return "\n\n" if "after_tag" in found else found.get("raw", "")
