"""Astro has no setting for a site's name, so this looks where Starlight and the usual themes keep it."""

import html
import re
from functools import reduce
from operator import or_

from chat.corpus.ingest.readers import linked_data
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.generators.javascript import Script
from chat.corpus.ingest.readers.generators.site import Site
from chat.corpus.ingest.readers.masthead import Masthead, stated_in

_SETTINGS = [
    f"src/{stem}.{suffix}"
    for stem in (
        "consts",
        "constants",
        "config",
        "site.config",
        "config/site",
        "config/index",
        "data/site-config",
    )
    for suffix in ("ts", "js", "mjs")
]
_SITE_OBJECT = (
    r"(?i:\b(?:site_?(?:config|info|data|meta(?:data)?)?|config)\s*(?::\s*\w+\s*)?=|export default)"
)
_LAYOUT = re.compile(r"<\w*Layout\b([^>]*)>")


def of(site: Site, config: Script) -> Masthead:
    found = [stated_in(_untranslated(options)) for options in config.literals(r"\bstarlight")]
    for script in (Script(site.read(name)) for name in _SETTINGS):
        constants = Fields(script.constants())
        found += [stated_in(constants, "site"), *map(stated_in, script.literals(_SITE_OBJECT))]
        found.append(Masthead(authors=constants.people("author", "author_name")))
    return reduce(or_, found, Masthead()) | _of_home_page(site.read("src/pages/index.astro"))


def _untranslated(options: Fields) -> Fields:
    """Starlight's title may be a table with one for each language."""
    return Fields({"title": next(iter(options.table("title").values.values()), options.get("title"))}).over(
        options
    )


def _of_home_page(source: str) -> Masthead:
    """A layout's `title` is left alone, as on a home page it is often just "Home"."""
    layout = _LAYOUT.search(source)
    described = layout and re.search(r'\bdescription="([^"]*)"', layout[1])
    stated = linked_data.masthead(list(Script(source).literals("")))
    return stated | stated_in(Fields({"description": described and html.unescape(described[1])}))
