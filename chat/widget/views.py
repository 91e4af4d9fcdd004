"""`/widget.js`, and the chat page that embeds it."""

import hashlib
import itertools

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import etag, require_safe
from django.views.decorators.vary import vary_on_headers

from chat.corpus.fixes import rules
from chat.models import Page
from chat.runtime import db, loop
from chat.text.scripts import ENGLISH, TRADITIONAL
from chat.turn import saved_settings
from chat.widget import bundle

SUGGESTIONS = 3
PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " base-uri 'none'; form-action 'none'"
)
# For host pages that are cross-origin isolated, or that check the script's integrity.
ANY_SITE = {"Cross-Origin-Resource-Policy": "cross-origin", "Access-Control-Allow-Origin": "*"}


def _script() -> bytes:
    try:
        welcome = loop.wait(saved_settings.current()).welcome_message
    except db.Unavailable:  # The widget can still open, and tell the visitor that chat is down.
        welcome = ""
    return bundle.build(welcome).encode()


@require_safe
@cache_control(public=True, max_age=600)  # An upgrade reaches every visitor within ten minutes.
@gzip_page
@etag(lambda request: hashlib.sha256(_script()).hexdigest()[:32])
def script(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_script(), content_type="text/javascript; charset=utf-8", headers=ANY_SITE)


def _suggestions(language: str) -> str:
    """The titles of the newest pages, in the form of `data-suggestions`."""
    pages = Page.objects.filter(language=language).order_by(F("published_at").desc(nulls_last=True), "id")
    fixes = rules.stored()
    named = pages.exclude(title__contains="|").values_list("title", "url")
    return "|".join(itertools.islice((title for title, url in named if not fixes.excludes(url)), SUGGESTIONS))


@require_safe
@vary_on_headers("Accept-Language")
def chat_page(request: HttpRequest) -> HttpResponse:
    language = TRADITIONAL if request.headers.get("Accept-Language", "").startswith("zh") else ENGLISH
    response = render(
        request, "chat/page.html", {"language": language, "suggestions": _suggestions(language)}
    )
    response["Content-Security-Policy"] = PAGE_POLICY
    return response
