"""Shows an indexed page that is published nowhere else, so that its citations have somewhere to go."""

import itertools
from collections.abc import Iterator
from urllib.parse import unquote

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

from chat.corpus import urls
from chat.corpus.fixes import rules
from chat.models import Page

POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'"
_MARKDOWN = MarkdownIt("js-default").disable(["image", "link"])


@require_safe
def show(request: HttpRequest, source: str, path: str = "") -> HttpResponse:
    ending = urls.join("http://host", request.path).removeprefix("http://host")
    page = Page.objects.filter(source__name=source, url__endswith=ending).first()
    fixes = rules.stored()
    if page is None or fixes.excludes(page.url):
        raise Http404("No such page")
    response = render(request, "chat/indexed_page.html", {"page": page, "sections": _sections(page, fixes)})
    response["Content-Security-Policy"] = POLICY
    return response


def _sections(page: Page, fixes: rules.Rules) -> Iterator[dict[str, object]]:
    passages = page.passages.order_by("position")
    for (headings, anchor), section in itertools.groupby(passages, lambda p: (p.headings, p.anchor)):
        if any(exclusion.covers(page.url, anchor) for exclusion in fixes.exclusions):
            continue
        html = _MARKDOWN.render("\n\n".join(passage.text for passage in section))
        yield {"heading": " › ".join(headings), "anchor": unquote(anchor), "html": html}
