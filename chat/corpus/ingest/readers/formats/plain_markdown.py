"""A Markdown file that is published as it is, and not by a generator."""

from chat.corpus.ingest.readers import files, front_matter, markdown
from chat.corpus.ingest.readers.formats.parts import Body, Part, Place
from chat.corpus.ingest.readers.front_matter import Fields


def parts(content: bytes, place: Place | None) -> list[Part]:
    fields, text = front_matter.split(files.decode(content))
    return [Part(lambda: Body(markdown.blocks(text)), fields or Fields())]
