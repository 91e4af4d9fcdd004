"""Parses a page with docutils, as Sphinx would, and reads the HTML that comes of it."""

import re

from docutils import core, frontend, nodes
from docutils.parsers import Parser
from docutils.readers.standalone import Reader
from docutils.utils import Reporter
from docutils.writers.html5_polyglot import Writer
from myst_parser.parsers.docutils_ import Parser as MystParser

from chat.corpus.ingest.readers import markup
from chat.corpus.ingest.readers.entries import PageError, WithheldError
from chat.corpus.ingest.readers.formats import sphinx_directives, sphinx_roles
from chat.corpus.ingest.readers.formats.parts import Body
from chat.corpus.ingest.readers.formats.sphinx_page import SphinxPage
from chat.corpus.ingest.readers.front_matter import Fields

MAX_LINE = 10_000
"""Characters. The cost of a line grows with the square of its length."""
_SETTINGS = {
    **{"file_insertion_enabled": False, "stylesheet_path": [], "syntax_highlight": "none"},
    **{"report_level": Reporter.SEVERE_LEVEL + 1, "halt_level": Reporter.SEVERE_LEVEL + 1, "traceback": True},
    **{"doctitle_xform": False, "docinfo_xform": False, "initial_header_level": 1, "auto_id_prefix": "id"},
    **{"math_output": ("mathjax", "none"), "embed_stylesheet": False, "line_length_limit": MAX_LINE},
    **{"myst_all_links_external": True, "myst_highlight_code_blocks": False},
}
_MYST_EXTENSIONS = {
    *("amsmath", "attrs_block", "attrs_inline", "colon_fence", "deflist", "dollarmath", "fieldlist"),
    *("strikethrough", "tasklist"),
}
"""Those that change what a page says, but for `substitution`, which would run the site's templates."""
_NAME = r"\w[\w:.+-]{0,60}"
_DIRECTIVES = re.compile(rf"(?:\.\.|\|) +({_NAME}?) ?::|[`~:]{{3}} *\{{({_NAME})\}}")
_ROLES = re.compile(rf"(?<!\w):({_NAME}):`|`:({_NAME}):|\{{({_NAME})\}}`")


def read(page: SphinxPage, text: str, parser: Parser) -> Body:
    if any(len(line) > MAX_LINE for line in text.split("\n")):
        raise PageError(f"has a line longer than the limit of {MAX_LINE:,} characters: wrap it")
    everything = "\n".join([text, *page.files.values()])
    sphinx_directives.register(map("".join, _DIRECTIVES.findall(everything)))
    sphinx_roles.register(map("".join, _ROLES.findall(everything)))
    settings = frontend.get_default_settings(Reader, MystParser, Writer)
    extensions = _MYST_EXTENSIONS.intersection(page.project.myst_extensions)
    vars(settings).update(_SETTINGS, page=page, myst_enable_extensions=extensions)
    try:
        tree = core.publish_doctree(text, parser=parser, settings=settings)
        fields = Fields({meta.get("name"): meta.get("content") for meta in tree.findall(nodes.meta)})
        if any(meta.get("http-equiv") == "refresh" for meta in tree.findall(nodes.meta)):
            raise WithheldError("a redirect")
        _report_slips(tree, page)
        _simplify(tree, page)
        core.publish_from_doctree(tree, writer=(writer := Writer()), settings=settings)
    except (AssertionError, AttributeError, LookupError, NotImplementedError, TypeError) as error:
        raise PageError(f"docutils cannot parse it: {error!r:.200}") from None
    return Body(markup.fragment_blocks(writer.parts["body"]), fields, tuple(dict.fromkeys(page.unread)))


def _report_slips(tree: nodes.document, page: SphinxPage) -> None:
    """A table or directive with a slip in it is missing from the built page too, and its owner is told."""
    for message in list(tree.findall(nodes.system_message)):
        if message["level"] >= Reporter.WARNING_LEVEL and any(message.findall(nodes.literal_block)):
            trouble = " ".join(message.children[0].astext().split())
            if not trouble.startswith(("Title underline too short", "Title overline too short")):
                page.unread.append(f"markup near line {message.get('line', 1)} is invalid: {trouble[:200]}")
        message.parent.remove(message)
    for slip in list(tree.findall(nodes.problematic)):
        written = slip.astext()
        _put(slip, page.project.substitutions.get(written.strip("|"), re.sub(r"\A`|`?_+\Z", "", written)))


def _simplify(tree: nodes.document, page: SphinxPage) -> None:
    for image in list(tree.findall(nodes.image)):  # The writer would open the file to measure or embed it.
        _put(image, image.get("alt", ""))
    for literal in tree.findall(nodes.literal):
        literal["classes"] = ["code"]  # Or it is written as a `span`.
    for formula in list(tree.findall(nodes.math_block)):  # Or it is wrapped in an environment of LaTeX's.
        formula.parent.replace(formula, nodes.paragraph("", "", nodes.math("", formula.astext())))
    for topic in list(tree.findall(nodes.topic)):
        if "contents" in topic["classes"]:
            topic.parent.remove(topic)
    for link in list(tree.findall(nodes.reference)):
        if not link.children and (target := link.get("refuri", "")):  # In MyST, `[](setup.md)`.
            path, _, label = target.partition("#")
            _put(link, page.title_of(label or path, is_page=not label and "." in path))
    for section in tree.findall(nodes.section):
        # A heading with no Latin letters, or a repeated one, is numbered. A label outlasts edits.
        section["ids"].sort(key=lambda name: bool(re.fullmatch(r"id\d+", name)))


def _put(node: nodes.Element, text: str) -> None:
    node.parent.replace(node, nodes.inline("", text))
