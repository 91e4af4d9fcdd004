"""A published HTML page: its metadata, its links, and its article without the theme around it."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chat.corpus.documents import Document
from chat.corpus.reading import markup, pages, urls
from chat.corpus.reading.entries import WithheldError
from chat.corpus.reading.front_matter import Fields

_FURNITURE = """
    nav, footer, script, style, [hidden]:not([role=tabpanel]), [aria-hidden=true], [data-pagefind-ignore],
    [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=complementary], [role=dialog],
    .toc, #toc, #TableOfContents, .table-of-contents, .breadcrumb, .breadcrumbs, .pagination, #comments,
    .sr-only, .visually-hidden, .headerlink, .hash-link, .footnote-ref, .footnote-backref, .post-meta,
    .linenos, .lineno, .lnt, .ln, .gutter, .rouge-gutter, .theme-doc-toc-mobile, .theme-doc-version-badge
"""
_AROUND_THE_ARTICLE = (
    "header, aside, form, .sidebar, #sidebar, .navbar, .nav, .menu, .header, .footer, #header, #footer"
)
_MOSTLY_LINKS = 0.8


class WebPage:
    def __init__(self, html: str | bytes, url: str, robots_header: str = "") -> None:
        self.tree, self.url = LexborHTMLParser(html, encoding=True), url
        self.meta: dict[str, list[str]] = {}
        for tag in self.tree.css("meta[content]"):
            name = next(filter(None, map(tag.attributes.get, ("name", "property", "http-equiv"))), "")
            self.meta.setdefault(name.lower(), []).append(tag.attributes["content"] or "")
        self.robots = re.sub(
            r"(?<![:\w])none",
            "noindex nofollow",
            ",".join([robots_header, *self.meta.get("robots", [])]).lower().replace(": ", ":"),
        )

    def links(self, selector: str = "a[href]:not([rel~=nofollow])") -> Iterator[str]:
        base = self.tree.css_first("base[href]")
        for href in dict.fromkeys(
            (link.attributes["href"] or "").partition("#")[0] for link in self.tree.css(selector)
        ):
            with contextlib.suppress(ValueError):  # A link that is no URL leads to no page.
                yield urls.normal(urljoin(urljoin(self.url, base and base.attributes["href"]), href.strip()))

    def canonical(self) -> str:
        return next(self.links("link[rel=canonical][href]"), self.url)

    def document(self, location: str, fingerprint: str) -> Document:
        """Raises `WithheldError`. This takes the page apart, so ask for its links first."""
        if "noindex" in self.robots:
            raise WithheldError("noindex")
        if any("url" in value.lower() for value in self.meta.get("refresh", [])):
            raise WithheldError("a redirect")
        address, article = self._address(location), self._article()
        fields = self._fields(article)
        date = fields.date("date") if re.match(r"\d{4}-", fields.text("date")) else None
        pages.check_due(fields, date)
        return pages.document(address, fields, date, markup.blocks(article), fingerprint)

    def _address(self, location: str) -> pages.Address:
        # Some themes point every page's alternates at the home pages, and then they do not include this one.
        translations = set(self.links("link[rel=alternate][hreflang][href]"))
        paths = [urls.site_path(url) for url in (translations if self.url in translations else [self.url])]
        slug = PurePosixPath(unquote(urlsplit(self.url).path)).name.removesuffix(".html") or "index"
        locale = self.tree.root and self.tree.root.attributes.get("lang")
        own = urls.site_path(self.url).removesuffix(".html")
        return pages.Address(
            location, self.url, slug, own, locale or "", min(paths) if len(paths) > 1 else ""
        )

    def _article(self) -> LexborNode:
        _drop(self.tree.css(_FURNITURE))
        main = self.tree.css_first("main, [role=main]") or self.tree.body
        if main is None:
            raise WithheldError("no text")
        articles = [node for node in main.css("article") if node.text(strip=True)]
        article = max(articles, key=_length, default=main)
        if not article.css_first("h1") and _length(article) < _length(main) * 0.7:
            article = main
        if article.tag == "body":
            _drop(
                [
                    node
                    for node in article.css(_AROUND_THE_ARTICLE)
                    if not node.css_first("h1, h2, p + p") or node.tag != "header"
                ]
            )
        elif article is main:
            _drop([node for node in article.css("aside") if _is_links(node)])
        cards = [node for node in article.css("article") if node != article and node.css_first("a[href]")]
        if len(cards) > 1 and sum(map(_length, cards)) > _length(article) / 2 or _is_links(article):
            raise WithheldError("a list of other pages")
        return article

    def _fields(self, article: LexborNode) -> Fields:
        def first(*names: str) -> str:
            return next((self.meta[name][0] for name in names if self.meta.get(name, [""])[0]), "")

        heading, title = article.css_first("h1"), self.tree.css_first("title")
        description = first("description", "og:description")
        return Fields(
            {
                "title": markup.heading_text(heading)
                if heading
                else first("og:title") or (title and title.text()),
                "description": description,
                "tags": self.meta.get("article:tag") or first("keywords"),
                "category": first("article:section"),
                "date": first("article:published_time"),
            }
        )


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _is_links(node: LexborNode) -> bool:
    return sum(map(_length, node.css("a[href]:not([href^='#'])"))) > _length(node) * _MOSTLY_LINKS


def _drop(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # Inner ones first, while their parents still exist.
        if node.tag not in ("html", "body"):
            node.decompose()
