"""Where the sentences of English or Chinese Markdown end."""

import re

_CLOSERS = "\"'”’」』）)\\]*_~⁽⁰¹²³⁴-⁹⁾"
_TOKEN = re.compile(
    rf"""
    # Nothing ends inside code, or inside a short quotation within a sentence.
      (?P<ticks>`++)[^\n]{{1,300}}?(?P=ticks)
    | [「『“（《][^「『“（《」』”）》\n]{{0,80}}[」』”）》](?<![。！？][」』”）》])
    | (?P<end>
          [。！？]++[{_CLOSERS}]*+\s*+
        | (?<![.!?])[.!?]++[{_CLOSERS}]*+\s++(?![a-z])
        # A paragraph, table row or list item follows.
        | \n(?=[ ]{{0,40}}(?:\n|\||[-*+][ ]|\d{{1,3}}[.)][ ]))\n*+
      )
    """,
    re.VERBOSE,
)
_UNBROKEN = re.compile(r"^(`{3,}+)[^`\n]*+\n(?:[^\n]*+\n)*?\1$|^\|[^\n]*+", re.MULTILINE)
_NOT_AN_END = re.compile(
    r"(?:\b(?:[A-Z]|[A-Za-z]\.[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Fig|Inc|Co|Gen|Rev|vs?|cf|ca?|al|approx)"
    r"|(?:^|\n)[ >]*\d{1,3})\Z"
)


def split(text: str) -> list[str]:
    """The sentences, list items and table rows of some prose. Joined, they are exactly `text`."""
    sentences, start = [], 0
    for token in _TOKEN.finditer(text):
        if not token["end"] or not text[start : token.start()].strip():
            continue
        before = text[max(start, token.start() - 12) : token.start()]
        if token["end"][0] == "." and "\n" not in token["end"] and _NOT_AN_END.search(before):
            continue
        sentences.append(text[start : token.end()])
        start = token.end()
    return [*sentences, text[start:]] if text[start:] else sentences


def spans(passage: str) -> list[tuple[int, int]]:
    """Where each sentence of a passage starts and ends, less its spaces. Code or a row counts as one."""
    found, start = [], 0
    for whole in [*_UNBROKEN.finditer(passage), None]:
        for sentence in split(passage[start : whole.start() if whole else None]):
            if text := sentence.strip():
                first = start + len(sentence) - len(sentence.lstrip())
                found.append((first, first + len(text)))
            start += len(sentence)
        if whole:
            found.append(whole.span())
            start = whole.end()
    return found
