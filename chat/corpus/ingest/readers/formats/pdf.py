"""A PDF's text, under a heading for each of its pages."""

import ctypes
import html
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from chat.corpus.ingest.readers import markup
from chat.corpus.ingest.readers.blocks import Block, Heading
from chat.corpus.ingest.readers.entries import MAX_PAGE_BYTES, PageError
from chat.corpus.ingest.readers.formats.parts import Body, Part, Place
from chat.corpus.ingest.readers.front_matter import Fields

MAX_PAGES = 2000
_LEAST_TEXT = 40
"""A picture that fills its page and has fewer characters than this is a scan, perhaps stamped or numbered."""
_OCR = "add a text layer with an OCR program, such as OCRmyPDF"
_PDFIUM = threading.Lock()
"""The library is not safe in two threads at once, even on different files."""

_BULLET = re.compile(r"[•◦▪●‣\uf0b7\uf0a7] ?")
_ITEM = re.compile(rf"{_BULLET.pattern}|[-–*] |\d{{1,2}}[.)] ")
_HAN = "\u3000-\u9fff\uff00-\uffef"
_PLACEHOLDER = re.compile(r"(?i)\W*(?:untitled|unspecified|anonymous)\b.*|Microsoft \w+ - .*|.*\.[a-z]{3,4}")
# Fonts map ligatures, and some Chinese characters, to lookalikes that no search would match.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")


@dataclass(slots=True)
class _Line:
    html: str
    right: float
    baseline: float
    last_baseline: float
    """Lower than the first if it takes in the next line, to mend a broken word."""
    size: float


def parts(content: bytes, place: Place | None) -> list[Part]:
    return [Part(lambda: _read(content))]


def _read(content: bytes) -> Body:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise PageError(f"has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}: split it")
            return _body(pdf)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise PageError("needs a password: publish a copy that opens without one") from None
        raise PageError("is damaged, or is not a PDF") from None


def _body(pdf: pypdfium2.PdfDocument) -> Body:
    sheets, scans, length = [], [], 0
    for number in range(1, len(pdf) + 1):
        with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
            if (length := length + text.count_chars()) > MAX_PAGE_BYTES:
                raise PageError(f"has more text than the limit of {MAX_PAGE_BYTES:,} characters")
            is_scan = _is_scan(page, text.count_chars())
            scans += [number] * is_scan
            sheets.append([] if is_scan else list(_lines(text)))
    if not any(sheets):
        raise PageError(f"{'is a scan, with' if scans else 'has'} no text to read: {_OCR}")
    blocks: list[Block] = []
    chapters = _chapters(pdf)
    for index, lines in enumerate(_without_margins(sheets)):
        blocks += [Heading(2, chapters[index], "")] if index in chapters else []
        blocks.append(Heading(3, f"Page {index + 1}", f"page={index + 1}"))
        blocks += markup.fragment_blocks("".join(f"<p>{text}</p>" for text in _paragraphs(lines)))
    stated = {name: pdf.get_metadata_value(name).strip() for name in ("Title", "Author", "Keywords")}
    fields = {name: value for name, value in stated.items() if value and not _PLACEHOLDER.fullmatch(value)}
    listed = ", ".join(map(str, scans[:20])) + ", …" * (len(scans) > 20)
    unread = (
        [f"scanned pages have no text to read: {_OCR} (page{'s' * (len(scans) > 1)} {listed})"]
        if scans
        else []
    )
    return Body(blocks, Fields({"Title": _largest(sheets[0])} | fields), unread)


def _is_scan(page: pypdfium2.PdfPage, characters: int) -> bool:
    if characters >= _LEAST_TEXT:
        return False
    if not characters:  # Letters that were turned into outlines are no more use than a picture of them.
        return next(page.get_objects(), None) is not None
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > page.get_width() * page.get_height() / 4)


def _lines(text: pypdfium2.PdfTextPage) -> Iterator[_Line]:
    codes = (raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    characters = "".join(chr(code) if 0 < code <= 0x10FFFF else " " for code in codes)
    line = None
    for run in re.finditer(r"\S(?:[^\r\n]*\S)?", characters):
        word = re.search(r"\w", run[0])  # A bullet says nothing of the size of the text.
        baseline, size = _position(text, run.start() + (word.start() if word else 0))
        left, right = text.get_charbox(run.start())[0], text.get_charbox(run.end() - 1)[2]
        # PDFium may start a new line at a raised digit, and again after it.
        if line and abs(baseline - line.baseline) < line.size * 0.6 and left > line.right - line.size:
            line.html += " " * (left > line.right + line.size * 0.25)
        else:
            yield from [line] if line else []
            line = _Line("", right, baseline, baseline, size)
        line.html += _marked_up(text, run, line)
        line.right, line.last_baseline = right, _position(text, run.end() - 1)[0]
    yield from [line] if line else []


def _position(text: pypdfium2.PdfTextPage, index: int) -> tuple[float, float]:
    """The height of a character's baseline on the page, and that of its font."""
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text, index, x, y)
    _, bottom, _, top = text.get_charbox(index, loose=True)
    return y.value, top - bottom


def _marked_up(text: pypdfium2.PdfTextPage, run: re.Match[str], line: _Line) -> str:
    """A small digit that stands above or below the line is marked, or 10⁶ would read as 106."""
    pieces, base, size = [], line.baseline, line.size
    for piece in re.finditer(r"[-−]?\d|\D", run[0]):
        tag = ""
        if piece[0][-1].isdigit():
            height, own = _position(text, run.start() + piece.end() - 1)
            if own < size * 0.9 and size * 0.1 < abs(height - base) < size * 0.6:
                tag = "sup" if height > base else "sub"
        pieces.append(f"<{tag}>{piece[0]}</{tag}>" if tag else html.escape(piece[0], quote=False))
    # PDFium puts a control character for the hyphen of a word that is broken across lines.
    joined = re.sub(r"</(su[pb])><\1>|[\x00-\x08\ufffe]", "", "".join(pieces))
    joined = joined.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), joined)


def _without_margins(sheets: Sequence[list[_Line]]) -> Iterator[list[_Line]]:
    """Less the running heads and page numbers, which are the same at the top or foot of most pages."""

    def marks(line: _Line, number: int) -> set[tuple[str, int]]:
        """Only a number that keeps step with the pages is ignored: others may be in a table's rows."""
        stepped = re.sub(r"\b\d{1,4}\b", lambda digits: f"#{int(digits[0]) - number}", line.html, count=1)
        return {(text, round(line.baseline)) for text in (line.html, stepped)}

    edges = [sorted(lines, key=lambda line: line.baseline) for lines in sheets]
    edges = [[*lines[:1], *lines[-1:]] if len(lines) > 1 else [] for lines in edges]
    seen = Counter(mark for n, lines in enumerate(edges) for line in lines for mark in marks(line, n))
    most = max(2, len(sheets) / 2)
    for n, lines in enumerate(sheets):
        running = [line for line in edges[n] if any(seen[mark] > most for mark in marks(line, n))]
        yield [line for line in lines if line not in running] if n else lines


def _paragraphs(lines: Sequence[_Line]) -> Iterator[str]:
    """A line runs on into the next if it was broken for want of room, and the next follows closely."""
    paragraph = ""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        is_han = re.search(f"[{_HAN}]$", paragraph) and re.match(f"[{_HAN}]", line.html)
        paragraph += line.html if is_han or not paragraph else f" {line.html}"
        if not (following and _runs_on(line, following)):
            yield re.sub(rf"\A{_BULLET.pattern}", "- ", paragraph)
            paragraph = ""


def _runs_on(line: _Line, following: _Line) -> bool:
    if _ITEM.match(following.html):
        return False
    is_close = -line.size < line.last_baseline - following.baseline < line.size * 1.7
    is_alike = abs(line.size - following.size) < line.size * 0.3
    is_long = len(line.html.encode()) > 45 and line.right > following.right - line.size * 5
    return is_close and is_alike and (following.html[:1].islower() or is_long)


def _chapters(pdf: pypdfium2.PdfDocument) -> dict[int, str]:
    """The title of the outermost bookmarks that start on each page."""
    starting: dict[int, list[str]] = {}
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        if bookmark.level == 0 and target and (index := target.get_index()) is not None:
            starting.setdefault(index, []).append(" ".join(bookmark.get_title().replace("\0", "").split()))
    # Where several start on one page, no one of them is the heading of all that page.
    return {index: titles[0] if len(titles) == 1 else "" for index, titles in starting.items()}


def _largest(lines: Sequence[_Line]) -> str:
    """The first page's title, if some words are set clearly larger than the rest."""
    sizes = sorted(line.size for line in lines)
    if not sizes or sizes[-1] < sizes[(len(sizes) - 1) // 2] * 1.25:
        return ""
    return markup.fragment_text(" ".join([line.html for line in lines if line.size > sizes[-1] * 0.95][:3]))
