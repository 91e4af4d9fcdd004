"""Turning a text's `[1]` into links to the evidence, and every other link into text."""

import re
from collections.abc import Iterable, Sequence

from chat.corpus.queries import Hit, PageRef
from chat.pipeline import markdown, markers

_TARGET = r"\(\s*+<?(?P<target>(?:[^\s()<>]|\([^\s()]*+\))*+)>?(?:\s++[\"'][^\n]{0,300}?[\"'])?\s*+\)"
_DEFINITION = re.compile(r"^ {0,3}\[[^\]\n]+\]:[ \t]*+<?(?:\w+:|/)\S.*$\n?", re.MULTILINE)
_LINK = re.compile(rf"(?P<image>!?)\[(?P<label>(?:[^\[\]]|\[[^\[\]]{{0,200}}+\]){{0,500}}+)\]{_TARGET}")
_DANGLING_TARGET = re.compile(rf"\]{_TARGET}")
# Many Markdown renderers make links of these, unless they are code.
_BARE_ADDRESS = re.compile(
    r"<?(?P<address>(?<![a-z])(?:(?:https?|ftp)://|www\.|mailto:)[^\s<>\"'`\[\]\\，。、；）」\ufffc]*[\w/#=-]"
    r"|(?<![\w.+-])[\w.+-]++@[a-z0-9-]++(?:\.[a-z0-9-]++)++)>?",
    re.IGNORECASE,
)
# Markdown sees no bold where punctuation is just inside the stars and a letter just outside: **注意：**這
_BOLD = re.compile(r"(?P<before>\w?)\*\*(?P<text>[^\s*](?:[^*\n]{0,300}[^\s*])?)\*\*(?=(?P<after>\w?))")
_TAG = re.compile(r"(?<!\\)<(?=[A-Za-z/!?])")
_HOLD = "\ufffc"


def cited(draft: str) -> set[int]:
    return set(markers.numbers(_DEFINITION.sub("", markdown.prose(draft))))


def pages_of(hits: Iterable[Hit]) -> tuple[PageRef, ...]:
    return tuple({hit.page.url: hit.page for hit in hits}.values())


def citation(hit: Hit, sources: Sequence[PageRef]) -> str:
    """A link to the passage, numbered by its page's place among the sources."""
    number = [page.url for page in sources].index(hit.page.url) + 1
    return markdown.link(f"[{number}]", hit.url)


def _spaced(bold: re.Match[str]) -> str:
    before, text, after = bold.group("before", "text", "after")
    gaps = [
        " " * bool(outside and not inside.isalnum())
        for outside, inside in ((before, text[0]), (after, text[-1]))
    ]
    return f"{before}{gaps[0]}**{text}**{gaps[1]}"


def _addresses(evidence: Sequence[Hit]) -> set[str]:
    return {markdown.destination(url) for hit in evidence for url in (hit.url, hit.page.url)}


def links_only_to(text: str, evidence: Sequence[Hit]) -> bool:
    """Whether a Markdown parser finds no HTML, no image and no link that leads anywhere else."""
    found = markdown.destinations(text)
    return _addresses(evidence).issuperset(found) if found else True


def publish(text: str, evidence: Sequence[Hit], sources: Sequence[PageRef] = ()) -> str:
    """The text, with no HTML, no image and no link but to the evidence.

    With `sources`, its `[1]` are citations. Without, they are its own words, as in a quote.
    """
    text = text.replace(_HOLD, "").replace("\r\n", "\n").replace("\r", "\n")
    held: list[str] = []
    set_off = bool(sources) and markers.are_set_off(markdown.prose(text))

    def hold(link: str) -> str:
        held.append(link)
        return f"{_HOLD}{len(held) - 1}{_HOLD}"

    def cite(numbers: list[int]) -> str:
        hits = (evidence[number - 1] for number in numbers if 0 < number <= len(evidence))
        links = (citation(hit, sources) for hit in hits if hit.page in sources)
        return hold("".join(dict.fromkeys(links)))

    def unlink(link: re.Match[str]) -> str:
        if re.fullmatch(r"\w*", link["target"]):  # A call, such as handlers[name](request).
            return link[0].replace("](", "]\\(")
        label = _LINK.sub(r"\g<label>", link["label"])
        known = markdown.destination(link["target"]) in _addresses(evidence)
        keep = known and not link["image"] and _HOLD not in label
        return hold(markdown.link(markdown.escape(label), link["target"])) if keep else label

    def rewrite(prose: str) -> str:
        prose = _BOLD.sub(_spaced, _DEFINITION.sub("", prose))
        if sources:
            prose = markers.replaced(prose, cite, set_off=set_off)
        # A target is left dangling where the link's label holds code.
        prose = _DANGLING_TARGET.sub("]", _LINK.sub(unlink, prose))
        return _TAG.sub(r"\\<", _BARE_ADDRESS.sub(r"`\g<address>`", prose))

    def release(text: str) -> str:
        text = re.sub(rf"([!\\])(?={_HOLD}\d)", r"\1 ", text)  # Either would change the link after it.
        return re.sub(rf"{_HOLD}(\d+){_HOLD}", lambda place: held[int(place[1])], text).strip()

    rewritten = markdown.rewrite_prose(text, rewrite)
    published = release(rewritten)
    # The patterns only approximate Markdown, so a parser has the last word.
    return published if links_only_to(published, evidence) else release(markdown.escape(rewritten))


def as_text(words: str) -> str:
    """One line that shows as it was typed, with no link or markup."""
    return publish(markdown.escape(" ".join(words.split())), [])


def publish_draft(draft: str, evidence: Sequence[Hit]) -> tuple[str, tuple[PageRef, ...]]:
    """An accepted draft as the visitor gets it, and the pages that it cites, best first."""
    sources = pages_of(evidence[number - 1] for number in sorted(cited(draft)))
    return publish(draft, evidence, sources), sources
