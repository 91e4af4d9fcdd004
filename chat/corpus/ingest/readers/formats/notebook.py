"""A Jupyter notebook's text, code and printed results, as they were saved. Nothing is run."""

import json
import re
from collections.abc import Iterator
from typing import Any

import nbformat

from chat.corpus.ingest.readers import files, front_matter, markdown
from chat.corpus.ingest.readers.blocks import Block, Code, Prose
from chat.corpus.ingest.readers.entries import PageError
from chat.corpus.ingest.readers.formats.parts import Body, Part, Place
from chat.corpus.ingest.readers.front_matter import Fields

MAX_OUTPUT = 1500
"""Characters of one cell's output. What is longer is a log or a table of data."""
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\ud800-\udfff]")
_OBJECT = re.compile(r"\[?<[^\n]*>\]?")
"""What Python prints for a figure or a widget."""
_HIDDEN_BY = {
    "input": r"remove[-_](?:cell|input)|(?:include|echo): *false",
    "output": r"remove[-_](?:cell|output)|(?:include|output): *false",
}


def parts(content: bytes, place: Place | None) -> list[Part]:
    try:
        notebook = nbformat.convert(nbformat.reader.reads(files.decode(content)), 4)  # type: ignore[no-untyped-call]
        cells, about = list(notebook.cells), Fields(notebook.metadata)
        texts = [_clean(cell.source) for cell in cells]
    except nbformat.reader.NotJSONError as error:
        cause = error.__cause__
        where = f" at line {cause.lineno}" if isinstance(cause, json.JSONDecodeError) else ""
        raise PageError(f"not a notebook: its JSON is invalid{where}") from None
    except (nbformat.ValidationError, ValueError, AttributeError, KeyError, TypeError) as error:
        raise PageError(f"not a notebook that Jupyter would open: {str(error)[:200]}") from None
    fields = None
    if (
        cells and cells[0].get("cell_type") != "code"
    ):  # Quarto and others keep front matter in the first cell.
        fields, texts[0] = front_matter.split(f"{texts[0]}\n")
    language = about.table("language_info").text("name") or about.table("kernelspec").text("language")

    def read() -> Body:
        each = zip(cells, texts, strict=True)
        return Body([block for cell, text in each for block in _blocks(cell, text, language)])

    return [Part(read, (fields or Fields()).over(about))]


def _clean(text: object) -> str:
    return _COLOURS.sub("", str(text)).replace("\r\n", "\n").strip("\n").rstrip()


def _blocks(cell: dict[str, Any], text: str, language: str) -> Iterator[Block]:
    """Less what the tags of Jupyter Book and nbsphinx, or Quarto's options, keep off the published page."""
    about = Fields(cell.get("metadata"))
    if about.text("nbsphinx") == "hidden":
        return
    marks = " ".join([about.text("tags"), *re.findall(r"(?m)^#\|.*", text)])
    if text and not re.search(_HIDDEN_BY["input"], marks):
        if cell.get("cell_type") == "markdown":
            yield from markdown.blocks(text)
        elif cell.get("cell_type") == "code":
            yield Code(text, language if re.fullmatch(r"[\w+#-]{1,20}", language) else "")
    outputs = cell.get("outputs")
    if not re.search(_HIDDEN_BY["output"], marks):
        yield from _results([Fields(output) for output in outputs] if isinstance(outputs, list) else [])


def _results(outputs: list[Fields]) -> Iterator[Block]:
    printed = []
    for output in outputs:
        if written := output.table("data").get("text/markdown"):
            yield from markdown.blocks(_clean(written))
        elif output.text("name") != "stderr":
            error = output.text("ename") and f"{output.text('ename')}: {output.text('evalue')}"
            printed.append(_clean(output.get("text") or output.table("data").get("text/plain") or error))
    if text := "\n".join(piece for piece in printed if piece and not _OBJECT.fullmatch(piece)):
        yield Prose("Output:")
        yield Code(text if len(text) <= MAX_OUTPUT else text[:MAX_OUTPUT].rpartition("\n")[0] + "\n…")
