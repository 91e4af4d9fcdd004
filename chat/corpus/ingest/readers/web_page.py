"""A published HTML page: its links, and what it says about itself."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from chat.corpus import urls
from chat.corpus.documents import Document
from chat.corpus.ingest.readers import article, linked_data, markup, pages
from chat.corpus.ingest.readers.entries import WithheldError
from chat.corpus.ingest.readers.front_matter import Fields
from chat.corpus.ingest.readers.masthead import Masthead, in_home_title, stated_in


class WebPage:
    def __init__(self, html: str | bytes, url: str, robots_header: str = "") -> None:
        self.tree, self.url = markup.parse(html), url
        self.meta: dict[str, list[str]] = {}
        for tag in self.tree.css("meta[content]"):
            name = next(filter(None, map(tag.attributes.get, ("name", "property", "http-equiv"))), "")
            self.meta.setdefault(name.lower(), []).append(tag.attributes["content"] or "")
        rules = ",".join([robots_header, *self.meta.get("robots", [])]).lower()
        self.robots = re.sub(r"(?:^|,) *none\b", ",noindex,nofollow", rules)

    def links(self, selector: str = "a[href]") -> Iterator[str]:
        base = next((tag.attributes["href"] for tag in self.tree.css("base[href]")), "")
        targets = ((link.attributes["href"] or "").partition("#")[0] for link in self.tree.css(selector))
        for target in dict.fromkeys(targets):
            with contextlib.suppress(ValueError):  # A link that is no URL leads to no page.
                yield urls.normal(urljoin(urljoin(self.url, base), target.strip()))

    def canonical(self) -> str:
        return next(self.links("link[rel=canonical][href]"), self.url)

    def about(self) -> dict[str, str]:
        return {"description": self._first("description", "og:description"), "tags": self._first("keywords")}

    def masthead(self) -> Masthead:
        """What a home page says of its site."""
        tab = self.tree.css_first("title")
        tags = self.about() | {"name": self._first("og:site_name"), "author": self._first("author")}
        titled = Fields({"name": self._first("application-name"), "tab": tab and tab.text()})
        last_resort = Masthead(titled.text("name") or in_home_title(titled.text("tab")), url=self.url)
        return (
            stated_in(Fields(tags)) | linked_data.masthead(list(linked_data.things(self.tree))) | last_resort
        )

    def document(self, location: str, fingerprint: str, said_before: set[str]) -> Document:
        """Raises `WithheldError`. This takes the page apart, so ask for its links first.

        Themes give every page the site's description and keywords; `said_before` collects them to tell.
        """
        if "noindex" in self.robots:
            raise WithheldError("noindex")
        if "url" in self._first("refresh").lower():
            raise WithheldError("a redirect")
        if self.tree.css_first("script[src*='searchtools.js']") and "/search" in self.url:
            raise WithheldError("a search form")
        address = self._address(location)
        authors = self.meta.get("author") or list(linked_data.authors(list(linked_data.things(self.tree))))
        body = article.find(self.tree, self.url, says_article=bool(self._first("article:published_time")))
        fields = Fields({"authors": authors or self.meta.get("article:author")}).over(
            self._fields(body, said_before)
        )
        date = fields.date("date") if re.match(r"\d{4}-", fields.text("date")) else None
        pages.check_due(fields, date)
        return pages.document(address, fields, date, markup.blocks(body), fingerprint)

    def _first(self, *names: str) -> str:
        return next((value for name in names for value in self.meta.get(name, ()) if value), "")

    def _address(self, location: str) -> pages.Address:
        own = urls.site_path(self.url).removesuffix(".html")
        # Some themes give the home pages as every page's translations, and then this page is not among them.
        translations = set(self.links("link[rel=alternate][hreflang][href]"))
        original = min(map(urls.site_path, translations)) if {self.url} < translations else ""
        slug = PurePosixPath(urls.path_of(self.url)).name.removesuffix(".html") or "index"
        locale = self.tree.root and self.tree.root.attributes.get("lang")
        return pages.Address(location, self.url, slug, own, locale or "", original)

    def _fields(self, body: LexborNode, said_before: set[str]) -> Fields:
        heading, tab = body.css_first("h1"), self.tree.css_first("title")
        values: dict[str, object] = {k: text for k, text in self.about().items() if text not in said_before}
        said_before.update(self.about().values())
        values["title"] = (
            (heading and markup.heading_text(heading)) or self._first("og:title") or (tab and tab.text())
        )
        values["tags"] = self.meta.get("article:tag") or values.get("tags")
        values |= {"category": self._first("article:section"), "date": self._first("article:published_time")}
        return Fields(values)
