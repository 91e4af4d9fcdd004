import gzip

import pytest
from django.core.management import CommandError

from chat.corpus.ingest import unindexed
from chat.corpus.ingest.readers import crawl
from chat.models import Omission, Page, Passage, Source


def page(text, *links, head=""):
    menu = "".join(f'<a href="{link}">Link</a>' for link in links)
    return f"<html>{head}<nav>{menu}</nav><main><h1>Title</h1><p>{text}</p></main>"


def sitemap(*urls, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def moved(target):
    return 301, {"Location": target}, ""


def paths(web):
    return sorted(url.removeprefix(web.url) for url in Page.objects.values_list("url", flat=True))


@pytest.fixture
def site(web, ingest):
    web.pages |= {"/": page("Home.", "/a/"), "/a/": page("Apples.", "../b/"), "/b/": page("Bananas.")}
    ingest(web.url)
    web.log.clear()
    return web


def test_a_crawl_stays_on_the_site_redirects_included(web, other_web, ingest):
    web.pages |= {
        "/": page(
            "Home.", "/a", "/a/#top", "/a/index.html", "/?sort=1", "/out", "/loop", other_web.url, "http://[x"
        ),
        "/a": moved("/a/"),
        "/a/": page("Apples.", "mailto:a@example.com", "/logo.png"),
        "/out": moved(other_web.url),
        "/loop": moved("/loop"),
        "/robots.txt": f"Sitemap: {other_web.url}/sitemap.xml",
        "/sitemap.xml": sitemap(f"{other_web.url}/page/"),
    }
    ingest(web.url)
    assert paths(web) == ["/", "/a/"]
    assert other_web.log == []


def test_a_start_that_leads_off_the_site_is_refused(web, other_web, ingest):
    web.pages["/"] = moved(other_web.url)
    with pytest.raises(CommandError, match="leads off the site"):
        ingest(web.url)
    assert other_web.log == []


def test_a_crawl_stays_below_its_start_and_finds_unlinked_pages_in_the_sitemap(web, ingest):
    web.pages |= {
        path: page(path, "/docs-old/", "/") for path in ("/", "/docs/", "/docs/lone/", "/docs-old/")
    }
    web.pages["/sitemap.xml"] = sitemap(f"{web.url}/", f"{web.url}/docs/lone/")
    ingest(f"{web.url}/docs/")
    assert paths(web) == ["/docs/", "/docs/lone/"]


def test_robots_rules_and_noindex_are_obeyed(web, ingest):
    web.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /private*/",
        "/": page("Home.", "/private-1/", "/via", "/meta/", "/header/", "/copy/"),
        "/via": moved("/private-2/"),
        "/meta/": page("Unsaid.", "/deep/", head='<meta name="robots" content="noindex">'),
        "/header/": (200, {"X-Robots-Tag": "none"}, page("Unsaid.", "/unfollowed/")),
        "/copy/": page("Deep.", head='<link rel="canonical" href="/deep/">'),
        "/deep/": page("Deep."),
    }
    ingest(web.url)
    assert paths(web) == ["/", "/deep/"]
    assert not [path for path, _ in web.log if path.startswith(("/private", "/unfollowed"))]


def test_unchanged_pages_are_not_downloaded_and_new_ones_behind_them_are_found(site, ingest):
    site.pages |= {"/b/": page("Berries.", "/c/"), "/c/": page("Cherries.")}
    assert "1 added, 1 updated, 2 unchanged" in ingest(site.url)
    assert ("/a/", 304) in site.log


def test_a_page_that_is_gone_is_removed_and_one_that_fails_is_kept(site, ingest):
    site.pages["/a/"] = (500, {}, "Oops")
    del site.pages["/b/"]
    assert f"Cannot read {site.url}/a/: HTTP 500" in ingest(site.url)
    assert paths(site) == ["/", "/a/"]


def test_half_a_reply_does_not_replace_a_page(site, ingest):
    site.pages["/a/"] = (200, {"Content-Length": 9999}, page("Apr"))
    ingest(site.url)
    assert Passage.objects.filter(text="Apples.").exists()


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_site_that_is_down_wipes_nothing(path, site, ingest, askai):
    site.pages[path] = (503, {}, "Down")
    with pytest.raises(CommandError, match="HTTP 503"):
        ingest(site.url)
    assert paths(site) == ["/", "/a/", "/b/"]
    assert "HTTP 503" in askai("sources")


def test_a_crawl_that_meets_its_limit_says_so_and_removes_nothing(site, ingest, monkeypatch):
    monkeypatch.setattr(crawl, "MAX_URLS", 1)
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.01"  # Which means one page at a time.
    assert "stopped at the limit" in ingest(site.url)
    assert paths(site) == ["/", "/a/", "/b/"]


def test_include_chooses_what_is_indexed_and_exclude_what_is_fetched(site, ingest):
    ingest(site.url, "--include", "b")
    assert paths(site) == ["/b/"]
    site.log.clear()
    ingest(site.url, "--include", "", "--exclude", "/b/")
    assert paths(site) == ["/", "/a/"]
    assert "/b/" not in dict(site.log)


def test_a_sitemap_decides_the_pages_unless_part_of_it_is_unreadable(web, ingest):
    web.pages |= {path: page(path, "/unlisted/") for path in ("/a/", "/b/", "/unlisted/")}
    web.pages |= {
        "/index.xml": sitemap(
            f"{web.url}/1.xml", f"{web.url}/2.xml.gz", f"{web.url}/index.xml", kind="sitemap"
        ),
        "/1.xml": sitemap(f"{web.url}/a/"),
        "/2.xml.gz": gzip.compress(sitemap(f"{web.url}/b/").encode()),
    }
    ingest(f"{web.url}/index.xml")
    assert paths(web) == ["/a/", "/b/"]

    web.pages["/2.xml.gz"] = sitemap(f"{web.url}/b/")[:-30]
    assert "cannot read the sitemap" in ingest(f"{web.url}/index.xml")
    assert paths(web) == ["/a/", "/b/"]

    web.pages["/2.xml.gz"] = sitemap()
    ingest(f"{web.url}/index.xml")
    assert paths(web) == ["/a/"]


def test_an_oversized_page_is_an_error_and_the_rest_go_on(site, ingest):
    site.pages["/a/"] = page("x" * 5_000_001)
    ingest(site.url)
    assert "larger than" in Omission.objects.get(is_error=True).reason


@pytest.mark.parametrize("outage", [page("Back soon."), (302, {"Location": "/"}, "")], ids=["same", "moved"])
def test_a_maintenance_page_in_place_of_every_page_wipes_nothing(outage, site, ingest):
    site.pages |= {"/b/": page("Bananas.", "/c/"), "/c/": page("Cherries.")}
    ingest(site.url)
    site.pages = dict.fromkeys(site.pages, outage) | {"/": page("Back soon.")}
    with pytest.raises(CommandError, match="all pages but one are gone"):
        ingest(site.url)
    assert Passage.objects.exclude(text="Back soon.").count() == 4


def test_what_a_live_site_has_that_the_index_lacks_is_read_and_not_stored(site, monkeypatch):
    hidden = page("Cherries.", head='<meta name="robots" content="noindex">')
    site.pages |= {"/b/": page("Blueberries.", "/c/"), "/c/": hidden}

    found = {each.page.url: (each.texts, each.left_out) for each in unindexed.of_source(Source.objects.get())}

    assert found == {f"{site.url}/b/": (("Title\nBlueberries.",), ""), f"{site.url}/c/": ((), "noindex")}
    assert Passage.objects.filter(text="Bananas.").exists()
    monkeypatch.setattr(unindexed, "CRAWL_SECONDS", -1)
    with pytest.raises(unindexed.TooLargeError):
        list(unindexed.of_source(Source.objects.get()))


def canonical(target):
    return f'<link rel="canonical" href="{target}">'


def refresh(target, seconds=0):
    return f'<meta http-equiv="Refresh" content="{seconds}; URL=\'{target}\'">'


@pytest.mark.parametrize(
    ("original", "kept"),
    [
        ((404, {}, "Gone"), ["/docs/", "/docs/a"]),
        (moved("/docs/a"), ["/docs/", "/docs/a"]),
        (page("Bananas.", head=canonical("/docs/a")), ["/docs/", "/docs/a", "/docs/b"]),
        (page("Apples, too."), ["/docs/", "/docs/b"]),
        ((403, {}, "No"), ["/docs/"]),
    ],
    ids=["dead", "redirects back", "names it in turn", "alive", "withdrawn"],
)
def test_a_page_is_a_copy_only_of_an_original_that_stands(original, kept, web, ingest):
    web.pages["/docs/"] = page("Home.", "a", "b", head=canonical("/latest/"))
    web.pages |= {
        "/docs/a": page("Apples.", head=canonical("b")),
        "/docs/b": original,
        "/latest/": page("New."),
    }
    ingest(f"{web.url}/docs/")
    assert paths(web) == kept


def test_a_refresh_is_followed_like_a_redirect_and_stays_on_the_site(web, other_web, ingest):
    web.pages |= {
        "/": refresh("2.0/"),
        "/2.0/": page("Guide.", "old", "out", "loop"),
        "/2.0/old": page("Moved.", head=f"<noscript>{refresh('new', 3)}</noscript>"),
        "/2.0/new": page("New."),
        "/2.0/out": refresh(other_web.url),
        "/2.0/loop": refresh("loop"),
    }
    ingest(web.url)
    assert (paths(web), other_web.log) == (["/2.0/", "/2.0/new"], [])


SITEMAP_FORMS = {
    "mark and blank line": lambda url: f'\ufeff\n<?xml version="1.0" encoding="UTF-8"?>{sitemap(url)}',
    "relative": lambda url: sitemap("../a"),
    "text": lambda url: f"\ufeff{url}\r\n\r\n",
    "packed text": lambda url: gzip.compress(url.encode()),
    "UTF-16": lambda url: f'<?xml version="1.0" encoding="UTF-16"?>{sitemap(url)}'.encode("utf-16"),
    "long comment": lambda url: f"<!-- {'Made by a plugin. ' * 200} -->{sitemap(f'<![CDATA[ {url} ]]>')}",
    "bare ampersand": lambda url: sitemap(url, f"{url}?x=1&y=2", "http://[x"),
    "RSS": lambda url: f"<rss><channel><link>/</link><item><link>{url}</link></item></channel></rss>",
    "Atom": lambda url: (
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{url}"/></entry></feed>'
    ),
}


@pytest.mark.parametrize("form", SITEMAP_FORMS)
def test_each_form_of_sitemap_is_read(form, web, ingest):
    listing = 200, {"Content-Type": "text/plain"}, SITEMAP_FORMS[form](f"{web.url}/a")
    web.pages |= {"/": page("Home."), "/a": page("Apples."), "/maps/pages": listing}
    ingest(f"{web.url}/maps/pages")
    assert paths(web) == ["/a"]


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gb18030", "退款請聯絡客服𠀀。"),
        ("x-gbk", "gbk", "退款請聯絡客服。"),
        ("big5", "big5hkscs", "佢哋嘅退款。"),
        ("ISO-8859-1", "cp1252", "It’s €5."),
        ("no-such-label", "utf-8", "It’s €5."),
        ("ISO-8859-1", "utf-8-sig", "It’s €5."),
    ],
)
def test_a_charset_label_means_what_it_does_to_a_browser(label, codec, text, web, folder, ingest):
    web.pages["/"] = 200, {"Content-Type": f"text/html; charset={label}"}, page(text).encode(codec)
    ingest(web.url)
    ingest(folder.write({"index.html": page(text, head=f"<meta charset={label}>").encode(codec)}).path)
    assert list(Passage.objects.values_list("text", flat=True)) == [text, text]


def test_rules_that_are_kept_on_another_host_are_obeyed(web, other_web, ingest):
    web.pages |= {"/robots.txt": moved(f"{other_web.url}/rules"), "/": page("Home.", "/a"), "/a": page("A.")}
    other_web.pages["/rules"] = "User-agent: *\nDisallow: /a"
    ingest(web.url)
    assert (paths(web), other_web.log) == (["/"], [("/rules", 200)])
