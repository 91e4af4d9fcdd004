from dataclasses import replace

import pytest

from chat.corpus import addresses
from chat.corpus.index import store
from chat.runtime import loop
from tests.support.chat import SITE, Site

TEA, KETTLE, SEVENTH = f"{SITE}/posts/%E8%8C%B6/", f"{SITE}/kettle.html", f"{SITE}/?p=7"
URLS = [f"{SITE}/", TEA, KETTLE, SEVENTH, f"{SITE}/faq/", "https://docs.example/faq/"]


@pytest.fixture(autouse=True)
def _pages(transactional_db, settings):
    settings.ASKAI_ALLOWED_ORIGINS = ["https://staging.example"]
    site = Site()
    store.apply(
        site.source, [replace(site.document(f"p{n}", "Page", "Text."), url=u) for n, u in enumerate(URLS)]
    )


def found(*given):
    return {page and page.url for page in map(loop.wait, map(addresses.page_at, given))}


def test_a_page_is_found_however_its_address_is_spelt():
    paths = ["/posts/茶", "/posts/%e8%8c%b6/#brew", "/posts/茶/index.html?utm=1", "/#/posts/茶"]
    assert found(*(SITE + path for path in paths), "http://WWW.blog.example/posts/茶/") == {TEA}
    assert found(f"{SITE}/kettle", f"{SITE}/kettle/", f"{SITE}:443/kettle.html") == {KETTLE}
    assert found(SITE, f"{SITE}/index.html") == {f"{SITE}/"}


def test_a_preview_stands_for_the_site():
    origins = [
        "http://localhost:1313",
        "http://[::1]:4000",
        "http://192.168.1.4",
        "https://staging.example",
        "",
    ]
    assert found(*(f"{origin}/posts/茶/" for origin in origins)) == {TEA}


def test_a_path_that_two_sites_have_needs_its_host():
    assert found("https://docs.example/faq") == {"https://docs.example/faq/"}
    assert found("http://localhost:1313/faq/") == {None}


def test_a_query_counts_where_it_tells_pages_apart():
    assert found(SEVENTH, f"{SEVENTH}&utm=1", f"{SITE}/?utm=1&p=7#top") == {SEVENTH}
    assert found(f"{SITE}/?p=8") == {None}


def test_anything_else_is_no_page():
    others = ["https://other.example/kettle.html", f"{SITE}/gone/", f"{SITE}/#/gone"]
    broken = [
        "",
        "kettle",
        "about:blank",
        "http://[",
        f"{SITE}:x/",
        f"{SITE}/\0",
        f"{SITE}/\ud800",
        SITE + "/a" * 9999,
    ]
    assert found(*others, *broken) == {None}
