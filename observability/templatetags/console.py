"""The pieces that console pages are made of: `{% load console %}`."""

import pyromark
from django import template
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from chat.pipeline import markdown
from observability import disclosure
from observability.console import formats
from observability.diffs import word_diff
from observability.layers import LAYERS

register = template.Library()
for number_format in (formats.duration, formats.compact, formats.percent, formats.money):
    register.filter(number_format)
register.filter(disclosure.opening)

_DIFF_ELEMENTS = {"same": "span", "removed": "del", "added": "ins"}


@register.simple_block_tag
def panel(content: str, title: str, layer: str = "", anchor: str = "") -> SafeString:
    """A titled card, labelled with what its layer proves and does not."""
    context = {"content": content, "title": title, "layer": layer and LAYERS[layer], "anchor": anchor}
    return render_to_string("admin/console/panel.html", context)


@register.simple_tag
def diff(before: str, after: str) -> SafeString:
    pieces = ((_DIFF_ELEMENTS[kind], text) for kind, text in word_diff(before, after))
    return format_html('<div class="diff">{}</div>', format_html_join("", "<{0}>{1}</{0}>", pieces))


@register.filter
def rendered(answer: str) -> SafeString:
    """An answer as the widget shows it. The renderer has HTML, images and script links turned off."""
    return format_html('<div class="answer">{}</div>', mark_safe(markdown.to_html(answer, {})))


@register.filter
def error_for(error: str, user: User) -> str:
    return disclosure.error(error, user.has_perm)


@register.filter
def spaced(word: str) -> str:
    return word.replace("_", " ")


@register.filter
def badge(word: str) -> SafeString:
    """An outcome, a status or the like, in its colour."""
    return format_html('<span class="badge" data-kind="{}">{}</span>', word, spaced(word))


@register.filter
def excerpt(answer: str) -> str:
    """An answer's opening as plain words."""
    words = []
    for event in pyromark.events(markdown.without_citations(answer)[:300]):
        match event:
            case {"Text": str(text)} | {"Code": str(text)}:
                words.append(text)
            case "SoftBreak" | "HardBreak" | {"End": "Paragraph" | "Item" | {"Heading": _}}:
                words.append(" ")
    return "".join(words)


@register.filter
def share(part: float, whole: float) -> str:
    """A CSS length."""
    return f"{100 * part / whole if whole else 0:.2f}%"


@register.filter
def entries(mapping: dict[str, object]) -> list[tuple[str, object]]:
    """In a template, `mapping.items` would give the value of a key called `items`."""
    return sorted(mapping.items())


@register.filter
def spelled(value: object) -> str:
    """A setting or a detail, as `askai config` takes it."""
    return str(value).lower() if isinstance(value, bool) else "–" if value in ("", None) else str(value)
