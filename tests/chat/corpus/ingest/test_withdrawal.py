"""A page that its owner may have withdrawn goes, and an outage changes nothing."""

from datetime import UTC, datetime

import pytest
from django.core.management import CommandError

from chat.corpus.documents import Document
from chat.models import Omission, Page
from tests.chat.corpus.ingest.test_crawl import page, paths, sitemap


def slugs():
    return sorted(Page.objects.values_list("slug", flat=True))


def let_a_week_pass():
    Page.objects.exclude(expires_at=None).update(expires_at=datetime.now(UTC))


@pytest.fixture
def site(web, ingest):
    web.pages |= {"/": page("Home.", "/a/", "/b/", "/c/")} | {f"/{n}/": page(n) for n in "abc"}
    ingest(web.url)
    return web


@pytest.mark.parametrize(
    "text",
    [
        "---\nprivate:true\n---\n",
        "---\ntitle: A\nprivate:true\n---\n",
        "---\nprivate:true\ntitle: A\n---\n",
        "---\ntitle: A\n  private:true\n---\n",
        "---\n{title: A, private:true}\n---\n",
        "---\nsearch:\n  exclude:true\n---\n",
        "---\ndraft：true\n---\n",
        "---\ndraft = true\n---\n",
        "---\ndraft true\n---\n",
        "---\ntitle: A draft: true\n---\n",
        "---\ndraft: true\ntags: [a\n---\n",
        "---\ntitle: A: b\n\tPrivate: 'yes' # for now\n---\n",
        "---\ntitle: 'A\npublished: false\n---\n",
        "---\ntags: [\npassword: x\n---\n",
        "---\ntags: [\ndate: 2999-01-01\n---\n",
        "---\ntags: [\nexpiry_date: 2001-01-01\n---\n",
        "---\nexpiryDate: yesterday\n---\n",
        "---\ndraft: true\ndraft: false\n---\n",
        "---\ndraft: ture\n---\n",
        "---\npublished: flase\n---\n",
        "+++\ndraft: true\n+++\n",
        '{"draft": true,, "title": "A"\n}\n',
        "---\ntitle: A\n\ndraft: true\n",
        "--\ndraft: true\n---\n",
        "title: A\ndraft: true\n---\n",
        "Title: A\nStatus: draft\n\n",
        "<!-- A note. -->\n---\ndraft: true\n---\n",
        "---\r\ntitle: 草稿\r\ndraft: true\r\n---\r\n".encode("big5"),
        "---\ndraft: true\n---\n".encode("utf-16"),
        pytest.param("---\ndraft: true\n---\n" + "a" * 5_000_000, id="too large"),
    ],
)
def test_a_page_that_may_be_private_goes_and_its_owner_is_told(text, folder, ingest):
    ingest(folder.write({"a.md": "Apples.", "b.md": "Bananas."}).path)
    printed = ingest(folder.write({"a.md": text + (b"Apples" if isinstance(text, bytes) else "Apples")}).path)
    assert slugs() == ["b"]
    assert "Cannot read a.md" in printed
    assert Omission.objects.get(is_error=True).reason.endswith("(it is not shown)")


@pytest.mark.parametrize(
    "text",
    [
        "---\ndraft: false\nprivate: no\npublished: 2020-01-01\nstatus: new\n---\n",
        "---\ncover:\n  hidden: true\nsidebar: {hidden: true}\n---\n",
        "---\ntitle: 'Why draft: true hides a page'\ndescription: |\n  draft: true\n---\n",
        "---\ntitle: A\n---\ndraft: true\n\n",
        "```yaml\ndraft: true\n```\n",
        "Note: this is how to write one.\n\n    draft: true\n\n",
    ],
)
def test_the_same_words_elsewhere_hide_nothing(text, folder):
    assert isinstance(folder.page(f"{text}Text."), Document)


def test_the_last_page_of_a_folder_goes_too(folder, ingest):
    ingest(folder.write({"a.md": "Apples."}).path)
    ingest(folder.write({"a.md": "---\nprivate:true\n---\nApples."}).path)
    assert slugs() == []


def test_the_last_page_of_a_folder_expires_too(folder, ingest):
    ingest(folder.write({"a.md": "Apples."}).path)
    folder.write({"a.md": "---\ntags: [\n---\nApples."})
    for outcome, left in (("If this lasts", ["a"]), ("now removed", [])):
        with pytest.raises(CommandError, match=outcome):
            ingest(folder.path)
        assert slugs() == left
        let_a_week_pass()


def test_a_slip_in_a_section_that_hides_its_pages_shows_none_of_them(folder, ingest):
    ingest(folder.write({"hugo.toml": "", "content/a.md": "Apples.", "content/s/b.md": "Bananas."}).path)
    ingest(folder.write({"content/s/_index.md": "---\ncascade:\n  draft: true\n tags: [\n---\n"}).path)
    assert slugs() == ["a"]


def test_an_unreadable_page_is_marked_as_stale_and_expires(folder, ingest, admin_user, client):
    ingest(folder.write({"a.md": "Apples.", "b.md": "Bananas.", "c.md": "Cherries."}).path)
    folder.write(dict.fromkeys(["a.md", "b.md"], "---\ntitle: First draft: notes\ndraft: false\n---\nNew."))
    assert "its last good version is shown until" in ingest(folder.path)
    end = Page.objects.get(slug="a").expires_at
    ingest(folder.write({"b.md": "Bananas."}).path)
    assert dict(Page.objects.values_list("slug", "expires_at")) == {"a": end, "b": None, "c": None}
    client.force_login(admin_user)
    assert client.get("/admin/chat/page/").text.count("<strong>Stale</strong>") == 1
    assert "/blog/b/" not in client.get("/admin/chat/page/?state=stale").text

    let_a_week_pass()
    assert "1 removed" in ingest(folder.path)
    assert slugs() == ["b", "c"]


@pytest.mark.parametrize("status", [401, 403, 451])
def test_pages_that_are_refused_go_at_once_and_can_come_back(status, site, ingest):
    before = dict(site.pages)
    site.pages |= {f"/{n}/": (status, {}, "No") for n in "abc"}
    assert f"Cannot read {site.url}/a/: HTTP {status} (it is not shown)" in ingest(site.url)
    assert paths(site) == ["/"]
    site.pages = before
    assert "3 added" in ingest(site.url)


@pytest.mark.parametrize("header", [{"Retry-After": "60"}, {"cf-mitigated": "challenge"}])
def test_a_firewall_that_says_not_now_withdraws_nothing(header, site, ingest):
    site.pages["/a/"] = (403, header, "Slow down")
    ingest(site.url)
    assert "/a/" in paths(site)


def test_noindex_is_obeyed_on_a_page_that_has_not_changed(site, ingest):
    site.pages["/a/"] = (200, {"X-Robots-Tag": "noindex"}, site.pages["/a/"])
    ingest(site.url)
    assert "/a/" not in paths(site)


@pytest.mark.parametrize(
    "reply",
    [(403, {}, "No"), page("Sign in.", head='<meta name="robots" content="noindex">')],
    ids=["refused", "login"],
)
@pytest.mark.parametrize("start", ["/", "/sitemap.xml"])
def test_a_site_that_turns_the_crawler_away_is_an_outage_until_that_has_lasted(reply, start, web, ingest):
    everywhere = ["/", "/a/", "/b/", "/c/"]
    web.pages = {path: page(f"At {path}.") for path in everywhere}
    web.pages["/sitemap.xml"] = sitemap(*(web.url + path for path in everywhere))
    ingest(web.url + start)
    web.pages |= dict.fromkeys(everywhere, reply)
    with pytest.raises(CommandError, match="If this lasts"):
        ingest(web.url + start)
    assert paths(web) == everywhere
    let_a_week_pass()
    with pytest.raises(CommandError, match="4 of its pages are now removed"):
        ingest(web.url + start)
    assert paths(web) == []


def test_no_page_expires_while_its_site_is_down(site, ingest):
    site.pages = dict.fromkeys(site.pages, (503, {}, "Down"))
    with pytest.raises(CommandError, match="HTTP 503"):
        ingest(site.url)
    assert Page.objects.filter(expires_at=None).count() == 4
