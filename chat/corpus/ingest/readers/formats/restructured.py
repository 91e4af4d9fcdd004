"""reStructuredText, with Sphinx's additions."""

import re

from docutils.parsers.rst import Parser

from chat.corpus.ingest.readers import files, front_matter
from chat.corpus.ingest.readers.formats import doctree
from chat.corpus.ingest.readers.formats.parts import Part, Place
from chat.corpus.ingest.readers.formats.sphinx_page import SphinxPage
from chat.corpus.ingest.readers.front_matter import Fields

_FIELDS = r"(?P<fields>(?::[\w -]++:(?:[ \t].*+)?\n(?:[ \t]++\S.*+\n)*+\n*+)++)"
_COMMENTS = r"(?:\s*\n|\.\.(?: .*+)?\n(?:[ \t]++.*+\n)*+)*+"
_ABOVE_THE_TITLE = re.compile(_COMMENTS + _FIELDS)
_BELOW_THE_TITLE = re.compile(rf"{_COMMENTS}(?:[^\w\s]{{2,}}\n)?.++\n[^\w\s]{{2,}} *\n\s*+{_FIELDS}")


def parts(content: bytes, place: Place | None) -> list[Part]:
    text = f"{files.decode(content)}\n"
    # Three dashes may also be the line over a short title.
    has_yaml = re.match(r"\s*(?:---|\+\+\+) *\n[\w-]+ *[:=]", text)
    fields, text = front_matter.split(text) if has_yaml else _split(text, bool(place and place.project))
    page = SphinxPage.of(text, place)
    whole = "\n\n".join(filter(None, (page.project.prolog, text, page.project.epilog)))
    return [Part(lambda: doctree.read(page, whole, Parser()), fields or Fields(), context=page.context)]


def _split(text: str, is_sphinx: bool) -> tuple[Fields, str]:
    """Sphinx keeps a page's settings in a list above its title. Others put it below, where it is shown."""
    above = _ABOVE_THE_TITLE.match(text)
    if not (found := above or (not is_sphinx and _BELOW_THE_TITLE.match(text))):
        return Fields(), text
    listed = {name.lower(): value.strip() for name, value in re.findall(r"(?m)^:(.+?):(.*)", found["fields"])}
    if {"nosearch", "no-search"} & listed.keys():
        listed["noindex"] = "true"
    if not re.match(r"\d{4}-\d\d-\d\d", listed.get("date", "")):  # It is free text, such as `$Date$`.
        listed.pop("date", None)
    blanked = text[: found.start("fields")] + "\n" * found["fields"].count("\n") + text[found.end() :]
    return Fields(listed), blanked if above else text
