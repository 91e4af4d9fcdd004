"""Reading a remedy from what an owner typed, on the command line or in the console."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from chat.corpus import urls
from chat.corpus.fixes import places, rules, synonyms
from chat.corpus.fixes.places import Place
from chat.corpus.queries import Asked
from chat.models import Page, Passage
from chat.pipeline import fixed, markdown
from chat.pipeline.run import RunInput
from chat.runtime import loop
from chat.turn import saved_settings
from observability.fixes.remedies import Kind, Remedy
from observability.pages import PageNames

MAX_TEXT, MAX_WORD = 4000, 80

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")
_MARKUP = re.compile(r"(?<!\\)(?:<(?!https?://|mailto:)(?=[A-Za-z/!?])|!(?=\[))")
_BARE_ADDRESS = re.compile(r"(?<![(<\[])https?://[^\s<>()\[\]，。；）」]*[\w/#=-]")
_OWN_PATH = re.compile(r"(?<=\]\()/(?!/)[^\s()]*(?=\))")


class RemedyError(ValueError):
    """The message says what is wrong with what was typed."""


def read(kind: Kind, value: str, given: RunInput, question: str = "", links: Sequence[str] = ()) -> Remedy:
    """`question` is the owner's own wording, in place of the visitor's. It stands alone."""
    for text in (value, question, *links):
        if _CONTROL.search(text) or len(text) > MAX_TEXT:
            raise RemedyError(f"Give at most {MAX_TEXT:,} characters, and no control characters.")
    asked, value = Asked(question.strip()) if question.strip() else fixed.asked(given), value.strip()
    if not value and kind not in (Kind.EVICT, Kind.SYNC):
        raise RemedyError(f"The {'URL' if kind in (Kind.PAGE, Kind.EXCLUDE) else kind} is empty.")
    match kind:
        case Kind.PAGE:
            return Remedy(kind, asked, (_preferred(value),))
        case Kind.EXCLUDE:
            return Remedy(kind, asked, (_to_exclude(value),))
        case Kind.ANSWER:
            return _written(asked, value, links)
        case Kind.SYNONYM:
            return _synonym(asked, value)
        case Kind.SETTING:
            try:
                return Remedy(kind, asked, settings=saved_settings.parse([value]))
            except saved_settings.SettingError as error:
                raise RemedyError(str(error)) from None
    return Remedy(kind, asked)


def _place(name: str, *other_anchors: str) -> str:
    """A page's URL, with the anchor of a section if one is named."""
    names = PageNames()
    page, _, anchor = name.partition("#") if "/" in name or not names.urls([name]) else (name, "", "")
    found = sorted(names.urls([page]), key=len)
    if not found:
        raise RemedyError(f"No indexed page is called {page!r}. Give its URL, path, file name or title.")
    if len(found) > 1:
        raise RemedyError(f"{page!r} could mean {' or '.join(found[:5])}. Give the URL.")
    anchors = Passage.objects.filter(page__url=found[0]).exclude(anchor="").order_by("position")
    known = {unquote(each): each for each in (*anchors.values_list("anchor", flat=True), *other_anchors)}
    if anchor and unquote(anchor) not in known:
        raise RemedyError(f"{found[0]} has no section #{anchor}. It has: {', '.join(known) or 'none'}.")
    return f"{found[0]}#{known[unquote(anchor)]}" if anchor else found[0]


def _preferred(name: str) -> str:
    words = Place.at(name).words
    place = replace(Place.at(_shown(_place(name.partition(":~:")[0], places.TOP))), words=words)
    if not any(map(place.holds, loop.wait(places.parts(place.url)))):
        raise RemedyError(f"No passage of {replace(place, words='')} has the words {words!r}.")
    return str(place)


def _shown(place: str) -> str:
    url, _, anchor = place.partition("#")
    for exclusion in rules.stored().exclusions:
        if exclusion.covers(url, anchor):
            raise RemedyError(f"Fix {exclusion.fix} excludes {place}. Undo that first.")
    return place


def _to_exclude(name: str) -> str:
    """A folder that is no page itself needs no `*`."""
    if not name.endswith("*") and PageNames().urls([name, name.partition("#")[0]]):
        return _place(name)
    start = name.removesuffix("*") if name.endswith("*") else f"{name.rstrip('/')}/"
    part = urls.site_path if urls.is_web(start) else urls.path_of
    try:
        wanted = part(start) if urls.is_web(start) else f"/{unquote(start).lstrip('/')}"
    except ValueError as error:
        raise RemedyError(f"{name!r} is not a valid URL: {error}.") from None
    every = list(Page.objects.order_by("url").values_list("url", flat=True))
    if not (under := [url for url in every if part(url).startswith(wanted)]):
        raise RemedyError(f"No indexed page is at or under {name!r}.")
    if len(under) == len(every):
        raise RemedyError(f"{name!r} would exclude every page.")
    first = urlsplit(under[0])
    return f"{first.scheme}://{first.netloc}{urls.quoted(wanted[wanted.find('/') :])}*"


def _written(asked: Asked, text: str, links: Sequence[str]) -> Remedy:
    """Markdown whose HTML and images stay text. The indexed pages that it links to become its sources."""

    def tidied(prose: str) -> str:
        prose = _OWN_PATH.sub(lambda path: markdown.destination(_place(path[0])), prose)
        return _BARE_ADDRESS.sub(r"<\g<0>>", _MARKUP.sub(r"\\\g<0>", prose))

    text, names = markdown.rewrite_prose(text.replace("\r\n", "\n"), tidied), PageNames()
    sources = []
    for target in markdown.destinations(text):
        if not (target and target.lower().startswith(("http://", "https://", "mailto:"))):
            raise RemedyError(f"A link must be http, https or mailto, which {target or 'HTML'} is not.")
        sources += sorted(names.urls([target]))[:1] if urls.is_web(target) else []
    for place in (_shown(_place(link.strip())) for link in links):
        sources = list(dict.fromkeys((*sources, url := place.partition("#")[0])))
        gap = "\n\n" if text.endswith(("```", "|")) else " "
        text += gap + markdown.link(f"[{sources.index(url) + 1}]", place)
    return Remedy(Kind.ANSWER, asked, tuple(dict.fromkeys(sources)), text)


def _synonym(asked: Asked, pair: str) -> Remedy:
    word, _, means = (" ".join(part.split()) for part in pair.partition("="))
    if not all(len(each) <= MAX_WORD and any(map(str.isalnum, each)) for each in (word, means)):
        raise RemedyError(f"{pair!r} is not A=B, where A is the visitors' word and B the site's.")
    if synonyms.occurs(means, word) and synonyms.occurs(word, means):
        raise RemedyError(f"Search already reads {word!r} and {means!r} alike.")
    if synonyms.occurs(means, asked.question) and not synonyms.occurs(word, asked.question):
        word, means = means, word
    return Remedy(Kind.SYNONYM, asked, text=word, means=means)
