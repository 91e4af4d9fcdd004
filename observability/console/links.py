"""No page links to one that its reader would be refused. Django's own pages do, as for a foreign key."""

import functools
import re

from django.contrib import admin
from django.http import HttpRequest
from django.urls import Resolver404, resolve

_READING = ("view", "change")
_NEEDS_ONE_OF = {"changelist": _READING, "change": _READING, "history": _READING, "add": ("add",)}
# Everyone's text is escaped, so only a tag of the page's own can match.
_LINK = re.compile(r'(?P<tag><a\b[^<>]*?) href="(?P<path>/admin/[^"?#]*)[^"]*"')


def may_open(request: HttpRequest, path: str) -> bool:
    """Of the pages that every model has. A template that links to any other page checks for itself."""
    try:
        section, _, page = (resolve(path).url_name or "").rpartition("_")
    except Resolver404:
        return True
    for model, model_admin in admin.site._registry.items():
        if section == f"{model._meta.app_label}_{model._meta.model_name}" and page in _NEEDS_ONE_OF:
            return any(map(model_admin.get_model_perms(request).get, _NEEDS_ONE_OF[page]))
    return True


def without_refused(request: HttpRequest, html: str) -> str:
    """Such a link is left as its words. The style sheet hides one that only offers something to do."""
    allowed = functools.cache(functools.partial(may_open, request))
    return _LINK.sub(lambda link: link[0] if allowed(link["path"]) else link["tag"], html)
