"""Links are compared with the published site. Here its theme moves every post to `/p/`."""

from datetime import UTC, datetime, timedelta

import pytest

from askai import doctor
from chat.corpus.ingest import sync
from chat.models import LinkCheck, Page, Passage, Source
from tests.chat.corpus.ingest.test_crawl import sitemap
from tests.chat.corpus.ingest.test_sync import sweep

TEA = "Green tea wants water well below the boil."
RICE = "Rinse the rice until the water runs clear."
POSTS = {
    "content/home.md": "# Home\n\nWelcome to the kitchen.",
    "content/2020-01-02-thé.md": f"# Tea\n\n## Water\n\n{TEA}\n\n## Cups\n\nWarm them before you pour.",
    "content/rice.md": f"# Rice\n\n{RICE}",
}


def html(title, body):
    return f"<title>{title} | Kitchen</title><h1>{title}</h1>{body}"


PUBLISHED = {
    "/": html("Kitchen", "All posts."),
    "/home/": html("Home", "Welcome to the kitchen."),
    "/p/the/": html("Tea", f'<h2><a id="h-water"></a>Water</h2>{TEA}<b>Cups</b> Warm them before you pour.'),
    "/tags/rice/": html("Rice", "Posts with this tag."),
}


def cited(origin):
    rows = Passage.objects.values_list("page__url", "anchor")
    return sorted(f"{url.removeprefix(origin)}#{anchor}".rstrip("#") for url, anchor in rows)


MENDED = ["/home/", "/p/the/#cups", "/p/the/#h-water", "/rice/"]


@pytest.fixture
def live(db, web, folder, settings):
    """The site, and a function that syncs and checks its source."""
    settings.ASKAI_CHECK_LIVE_SITE = True
    folder.write(POSTS | {"hugo.toml": f'baseURL = "{web.url}"'})

    def publish(pages):
        web.pages = pages | {"/sitemap.xml": sitemap(*(web.url + path for path in pages))}

    def check():
        source = Source.at(str(folder.path))
        sync.sync_source(source)
        sync.check_links(source)
        return cited(web.url)

    web.publish, web.check = publish, check
    publish(PUBLISHED)
    return web


def test_a_built_folder_mends_what_it_settles_and_the_rest_is_reported(folder, ingest, client, admin_user):
    built = {f"public{path}index.html": page for path, page in PUBLISHED.items()}
    printed = ingest(folder.write(POSTS | built | {"hugo.toml": 'baseURL = "https://example.com/k/"'}).path)

    assert cited("https://example.com/k") == MENDED
    assert "3 of 5 links open, after mending those of 1 page" in printed
    client.force_login(admin_user)
    link = client.get("/admin/chat/source/").text.partition('href="/admin/chat/linkcheck/?')[2].split('"')[0]
    listed = client.get(f"/admin/chat/linkcheck/?{link.replace('&amp;', '&')}").text
    for report in (printed, doctor.citations(), listed.replace("</a>", "")):
        assert "https://example.com/k/rice/ does not exist" in report
        assert "https://example.com/k/p/the/#cups has no such anchor" in report
    assert "A page’s link is dead" in client.get("/admin/").text

    assert "3 unchanged" in ingest(folder.path)
    ingest(folder.write({"content/2020-01-02-thé.md": f"# Tea\n\n## Water\n\n{TEA} Truly."}).path)
    assert "/p/the/#h-water" in cited("https://example.com/k")
    folder.write({"public/rice/index.html": html("Rice", RICE)})
    assert "4 of 4 links open" in ingest(folder.path)


def test_a_live_sites_sitemap_mends_a_link_until_the_rules_are_right_again(live):
    assert live.check() == MENDED
    live.publish(PUBLISHED | {"/2020-01-02-th%C3%A9/": html("Tea", '<h2 id="water">Water</h2>')})
    assert "/2020-01-02-th%C3%A9/#water" in live.check()


@pytest.mark.parametrize(
    ("pages", "found_at"),
    [
        ({"/?p=7": html("Rice", RICE)}, "/?p=7"),
        ({"/v1/rice/": html("Rice", RICE), "/v2/rice/": html("Rice", RICE)}, "/rice/"),
        ({"/p/rice/": html("Rice", RICE), "/fr/p/rice/": html("Rice", RICE)}, "/p/rice/"),
        ({"/p/rice/": html("Rice", RICE), "/rice/": PUBLISHED["/"]}, "/p/rice/"),
    ],
    ids=["by title and text", "two fit", "an untranslated copy", "a host that has no 404"],
)
def test_a_page_is_moved_only_to_the_one_address_that_has_its_text(pages, found_at, live):
    live.publish({"/": PUBLISHED["/"], "/home/": PUBLISHED["/home/"]} | pages)
    assert found_at in live.check()


@pytest.mark.parametrize(
    "reply", [(503, {}, "Down"), (404, {}, "No"), (403, {}, "No"), html("Back soon", "")]
)
def test_an_outage_changes_nothing(reply, live):
    live.check()
    before = list(LinkCheck.objects.values())
    live.pages = dict.fromkeys(live.pages, reply)
    assert live.check() == MENDED
    assert list(LinkCheck.objects.values()) == before
    assert "failed, and changed nothing" in doctor.citations()
    LinkCheck.objects.update(version="")
    live.log.clear()
    sweep()
    assert live.log == []


def test_the_worker_asks_the_site_only_for_what_is_due(live, ingest, folder):
    ingest(folder.path)
    assert live.log == []
    sweep()
    assert cited(live.url) == MENDED
    live.log.clear()
    sweep()
    assert live.log == []
    LinkCheck.objects.update(checked_at=datetime.now(UTC) - timedelta(days=1))
    sweep()
    assert "/rice/" in dict(live.log)
    assert "/home/" not in dict(live.log)


def test_a_check_is_bounded_and_the_next_goes_on_from_there(live, folder, monkeypatch):
    monkeypatch.setattr("chat.corpus.ingest.citations.live.MAX_REQUESTS", 11)
    folder.write({f"content/a{n}.md": f"# Page {n}\n\nText." for n in range(15)})
    live.publish(PUBLISHED | {f"/a{n}/": html(f"Page {n}", "") for n in range(15)})
    live.check()
    assert len(live.log) == 11
    assert "not checked yet" in doctor.citations()
    live.check()
    live.check()
    assert LinkCheck.objects.filter(links__gt=0).count() == Page.objects.count()


def test_robots_rules_and_the_switch_are_obeyed(live, settings):
    settings.ASKAI_CHECK_LIVE_SITE = False
    live.check()
    assert live.log == []
    settings.ASKAI_CHECK_LIVE_SITE = True
    live.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    live.check()
    assert live.log == [("/robots.txt", 200)]
    assert not LinkCheck.objects.exclude(dead=[]).exists()


def test_a_source_from_the_admin_is_not_checked_against_a_private_address(live, ingest, folder):
    ingest(folder.path)
    Source.objects.update(guarded=True)
    sweep()
    assert live.log == []
    assert "private network" in doctor.citations()


def test_a_projects_docs_are_checked_with_the_files_that_they_publish(folder, ingest):
    api = (
        '{"openapi": "3.1.0", "info": {"title": "Tea"}, "paths": {"/tea": {"get": {"summary": "List teas"}}}}'
    )
    folder.write({"pyproject.toml": "", "docs/conf.py": "html_static_path = ['_static']"})
    folder.write({"docs/index.rst": f"Tea\n===\n\n{TEA}", "docs/rice.rst": f"Rice\n====\n\n{RICE}"})
    folder.write({"docs/_static/openapi.json": api, "docs/_build/dirhtml/_static/openapi.json": api})
    folder.write({"docs/_build/dirhtml/index.html": html("Tea", TEA)})
    folder.write({"docs/_build/dirhtml/rice/index.html": html("Rice", RICE)})
    printed = ingest(folder.path, "--base-url", "https://example.com")
    assert "after mending those of 1 page" in printed
    assert "Dead link" not in printed
    assert Page.objects.filter(url__contains="?operation=").exists()
    assert Page.objects.get(title="Rice").url == "https://example.com/rice/"
