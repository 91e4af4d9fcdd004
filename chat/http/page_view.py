"""Shows an indexed page that is published nowhere else, so that its citations have somewhere to go."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import escape, format_html
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from chat.corpus import urls
from chat.corpus.fixes import rules
from chat.models import Page

POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'"
MAX_FORMATTED = 300_000
"""Characters of HTML. After these, passages are shown as plain text, which costs next to nothing."""
MAX_SHOWN, MAX_PASSAGES = 8_000_000, 20_000
"""Room for the largest page that is read, unless it is nearly all headings or markup."""
_MARKDOWN = MarkdownIt("js-default").disable(["image", "link"])


@require_safe
def show(request: HttpRequest, source: str, path: str = "") -> HttpResponse:
    ending = urls.join("http://host", request.path).removeprefix("http://host")
    ending += f"?operation={quote(name)}" if (name := request.GET.get("operation")) else ""  # Of an API.
    page = Page.objects.filter(source__name=source, url__endswith=ending).first()
    fixes = rules.stored()
    if page is None or fixes.excludes(page.url):
        raise Http404("No such page")
    response = render(request, "chat/indexed_page.html", {"page": page, "body": "".join(_parts(page, fixes))})
    response["Content-Security-Policy"] = POLICY
    return response


def _parts(page: Page, fixes: rules.Rules) -> Iterator[str]:
    """The page's HTML, a passage at a time: parsing takes a hundred times the memory of its text."""
    passages = page.passages.order_by("position").values_list("headings", "anchor", "text")
    written, section = 0, None
    for count, (headings, anchor, text) in enumerate(passages[: MAX_PASSAGES + 1].iterator(chunk_size=500)):
        if written > MAX_SHOWN or count == MAX_PASSAGES:
            yield "<p><em>The rest of this page is too long to show here.</em></p>"
            return
        if fixes.excludes(page.url, anchor):
            continue
        html = _MARKDOWN.render(text) if written < MAX_FORMATTED else f'<p class="plain">{escape(text)}</p>'
        if headings and (headings, anchor) != section:
            html = format_html('<h2 id="{}">{}</h2>', unquote(anchor), " › ".join(headings)) + html
        written, section = written + len(html), (headings, anchor)
        yield html
