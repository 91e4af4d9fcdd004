"""MyST, the Markdown of Sphinx projects."""

import re

from myst_parser.parsers.docutils_ import Parser

from chat.corpus.ingest.readers import files, front_matter
from chat.corpus.ingest.readers.formats import doctree
from chat.corpus.ingest.readers.formats.parts import Part, Place
from chat.corpus.ingest.readers.formats.sphinx_page import SphinxPage
from chat.corpus.ingest.readers.front_matter import Fields


def parts(content: bytes, place: Place | None) -> list[Part]:
    given, text = front_matter.split(files.decode(content))
    fields, page = given or Fields(), SphinxPage.of(text, place)
    if "substitution" in page.project.myst_extensions:
        own = fields.table("myst").table("substitutions").values or fields.table("substitutions").values
        values = {**page.project.substitutions, **{k: v for k, v in own.items() if isinstance(v, str)}}
        text = re.sub(r"\{\{ *(?:env\.config\.)?(\w+) *\}\}", lambda key: values.get(key[1], key[0]), text)
    meta = fields.table("myst").table("html_meta").over(fields.table("html_meta"))
    fields = Fields({"noindex": fields.get("nosearch")}).over(fields) if fields.get("nosearch") else fields
    return [Part(lambda: doctree.read(page, f"\n{text}", Parser()), fields.over(meta), context=page.context)]
