"""Finds the article in an HTML page, without the theme around it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from chat.corpus.ingest.readers import rendering
from chat.corpus.ingest.readers.entries import WithheldError

_FURNITURE = f""":is(
    footer:not(blockquote *, figure *, :has([{rendering.NOTE}])),
    [data-pagefind-ignore]:not(starlight-file-tree),
    [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=complementary], [role=dialog],
    .toc, #TableOfContents, .table-of-contents, .breadcrumb, .breadcrumbs, .pagination, .post-meta,
    .theme-doc-toc-mobile, .theme-doc-version-badge
)"""
_NAMED_FURNITURE = ":is(#toc, #comments):not(h1, h2, h3, h4, h5, h6, :has(> * > .headerlink))"
"""A section of the text may have one of these ids too."""
_AROUND_THE_TEXT = f"""
    aside:not([role=note], [{rendering.NOTE}], :has([{rendering.NOTE}])),
    .sidebar, #sidebar, .navbar, .nav, .menu, .footer, #footer
"""
_INDEX_PATH = re.compile(r"/(?:tags?|categor(?:y|ies)|series|authors?|page)/")
_MOST = 0.7


def find(tree: LexborHTMLParser, url: str, *, says_article: bool) -> LexborNode:
    """Takes the tree apart. Raises `WithheldError` for a list of other pages, which only repeats them."""
    rendering.drop(tree.css(_NAMED_FURNITURE))
    if tree.body:
        rendering.apply(tree.body)
    rendering.drop(tree.css(_FURNITURE))
    main = tree.css_first("main, [role=main]") or tree.body
    if main is None:
        raise WithheldError("no text")
    articles = main.css("article")
    if not says_article and _is_list(main, articles, url):
        raise WithheldError("a list of other pages")
    longest = max(articles, key=_length, default=None)
    if longest and (longest.css_first("h1") or _length(longest) > _length(main) * _MOST):
        return longest
    if main.tag == "body":
        rendering.drop(main.css(_AROUND_THE_TEXT))
        # A header that holds the only top heading holds the page's title, not the site's.
        tops = len(main.css("h1"))
        rendering.drop(
            [node for node in main.css("body > header, #header") if tops > 1 or not node.css_first("h1")]
        )
    rendering.drop([node for node in main.css("aside") if _is_links(node)])
    return main


def _is_list(main: LexborNode, articles: list[LexborNode], url: str) -> bool:
    cards = [node for node in articles if node.css_first("a[href]") and not node.css_first("h1")]
    if len(cards) > (0 if _INDEX_PATH.search(url) else 1) and sum(map(_length, cards)) > _length(main) / 2:
        return True
    return not articles and main.tag != "body" and _is_links(main)


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _is_links(node: LexborNode) -> bool:
    return sum(map(_length, node.css("a[href]:not([href*='#'])"))) > _length(node) * _MOST
