import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError
from django.db import connection

from chat import tasks
from chat.corpus.index import vectors
from chat.corpus.ingest import sync
from chat.corpus.ingest.readers import pages
from chat.corpus.ingest.sample import ensure_sample
from chat.corpus.models import IndexState
from chat.http import page_view
from chat.models import Page, Passage, Source

SITE = "https://example.com"


@pytest.fixture
def blog(folder, ingest):
    folder.write({"a.md": "Apples.", "b.md": "Bananas.", "notes/c.md": "Cherries."})
    ingest(folder.path, "--base-url", SITE)
    return folder


def indexed():
    return dict(Passage.objects.values_list("page__url", "text"))


def paths():
    return sorted(url.removeprefix(SITE) for url in indexed())


def sweep():
    Source.objects.update(synced_at=datetime.now(UTC) - timedelta(days=1))
    tasks.sync_sources()


def test_an_unchanged_source_writes_nothing_to_the_index(blog, ingest):
    version = IndexState.objects.get().version
    assert "blog: 3 unchanged" in ingest(blog.path)
    assert IndexState.objects.get().version == version


def test_edited_pages_are_replaced_and_deleted_and_draft_ones_go(blog, ingest):
    blog.write({"a.md": "Apricots.", "b.md": "---\ndraft: true\n---\nBananas.", "d.md": "Dates."})
    (blog.path / "notes/c.md").unlink()
    assert "1 added, 1 updated, 2 removed, 1 skipped" in ingest(blog.path)
    assert indexed() == {f"{SITE}/a/": "Apricots.", f"{SITE}/d/": "Dates."}


def test_a_renamed_file_that_keeps_its_url_stays_indexed(blog, ingest):
    (blog.path / "a.md").unlink()
    ingest(blog.write({"a/index.md": "Apples."}).path)
    assert paths() == ["/a/", "/b/", "/notes/c/"]


def test_a_bad_page_is_named_and_keeps_its_last_version_while_the_rest_go_on(blog, ingest, askai):
    blog.write({"a.md": "---\ntags: [\n---\nApricots.", "b.md": "Berries.", "b/index.md": "Twin."})
    printed = ingest(blog.path)
    assert "Cannot read a.md: invalid front matter" in printed
    assert "b/index.md: has the same URL as b.md" in printed
    assert (indexed()[f"{SITE}/a/"], indexed()[f"{SITE}/b/"]) == ("Apples.", "Berries.")
    assert "cannot read a.md" in askai("sources")


def test_an_empty_or_missing_folder_wipes_nothing(blog, ingest):
    blog.path.rename(blog.path.with_name("moved"))
    with pytest.raises(CommandError, match="does not exist"):
        ingest(blog.path)
    blog.write({"new.md": "---\ndraft: true\n---\nNot yet."})
    with pytest.raises(CommandError, match="no page to index"):
        ingest(blog.path, "--base-url", "https://wrong.test")
    assert paths() == ["/a/", "/b/", "/notes/c/"]
    assert Source.objects.get().base_url == SITE


def test_the_last_page_of_a_source_can_be_withdrawn(folder, ingest):
    ingest(folder.write({"a.md": "Apples."}).path)
    ingest(folder.write({"a.md": "---\ndraft: true\n---\nApples."}).path)
    assert not indexed()


def test_a_corrected_base_url_replaces_the_old_links(blog, ingest):
    ingest(blog.path, "--base-url", f"{SITE}/blog/")
    assert paths() == ["/blog/a/", "/blog/b/", "/blog/notes/c/"]


@pytest.mark.parametrize(
    "url", ["example.com", "javascript:alert(1)", "https://me:pw@example.com", "http://a:b"]
)
def test_a_base_url_that_is_no_web_address_is_refused(url, folder, ingest):
    with pytest.raises(CommandError, match="--base-url"):
        ingest(folder.write({"a.md": "Apples."}).path, "--base-url", url)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--exclude", "notes"], ["/a/", "/b/"]),
        (["--exclude", "notes/**", "--exclude", "**/a.md"], ["/b/"]),
        (["--include", "c.*"], ["/notes/c/"]),
        (["--include", "notes/**/*.md"], ["/notes/c/"]),
    ],
)
def test_globs_choose_the_pages_and_are_remembered(options, kept, blog, ingest):
    ingest(blog.path, *options)
    ingest(blog.path)
    assert paths() == kept


def test_a_dry_run_prints_urls_and_stores_nothing(folder, ingest):
    printed = ingest(folder.write({"a.md": "Apples."}).path, "--base-url", SITE, "--dry-run")
    assert printed == f"a.md → {SITE}/a/\n"
    assert not Source.objects.exists()


def test_one_url_is_one_page_and_sources_do_not_fight_over_it(blog, ingest, askai):
    blog.write({"../other/blog/a.md": "Avocados.", "../other/blog/z.md": "Zucchini."})
    ingest(blog.path / "../other/blog", "--base-url", SITE)
    sweep()
    assert paths() == ["/a/", "/b/", "/notes/c/", "/z/"]
    assert indexed()[f"{SITE}/a/"] == "Avocados."
    assert "2 pages" in askai("sources", "--remove", "blog-2")
    sweep()
    assert paths() == ["/a/", "/b/", "/notes/c/"]


def test_a_future_page_appears_when_it_is_due(blog, ingest, monkeypatch):
    ingest(blog.write({"later.md": "---\ndate: 2999-01-01\n---\nLimes."}).path)
    assert "/later/" not in paths()

    class Later(datetime):
        now = staticmethod(lambda zone: datetime(2999, 1, 2, tzinfo=zone))

    monkeypatch.setattr(pages, "datetime", Later)
    sweep()
    assert "/later/" in paths()


@pytest.mark.django_db(transaction=True)
def test_ingest_returns_with_the_vectors_done(folder, askai):
    askai("ingest", folder.write({"a.md": "Apples."}).path)
    assert vectors.coverage() == (1, 1)


@pytest.mark.django_db(transaction=True)
def test_ingest_says_so_when_embedding_fails(folder, askai, settings, web):
    settings.ASKAI_EMBEDDING_BASE_URL = web.url
    assert "search uses keywords" in askai("ingest", folder.write({"a.md": "Apples."}).path)
    assert len(indexed()) == 1


@pytest.mark.django_db(transaction=True)
def test_ingests_at_the_same_time_store_each_page_once(folder):
    folder.write({f"{side}/docs/{n}.md": f"Page {n}." for side in "ab" for n in range(30)})

    def run(source):
        try:
            return sync.sync_source(source).added
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        added = pool.map(run, [Source.at(str(folder.path / side / "docs")) for side in "aabb"])
    assert sorted(added) == [0, 0, 30, 30]
    assert sorted(Source.objects.values_list("name", flat=True)) == ["docs", "docs-2"]
    assert Page.objects.count() == Passage.objects.count() == 60


KILLED_MIDWAY = """
import os, signal, sys, django
django.setup()
from django.db import connection
from chat.corpus.ingest import reconcile, sync
connection.settings_dict["NAME"] = sys.argv[2]
reconcile.BATCH_PASSAGES = 1
source = sync.Source.at(sys.argv[1], base_url="https://example.com/new")
sync.sync_source(source, lambda pages: pages == 2 and os.kill(os.getpid(), signal.SIGKILL))
"""


@pytest.mark.django_db(transaction=True)
def test_a_killed_ingest_loses_nothing_and_the_schedule_finishes_it(blog):
    command = [sys.executable, "-c", KILLED_MIDWAY, blog.path, connection.settings_dict["NAME"]]
    assert subprocess.run(command, env=os.environ).returncode == -signal.SIGKILL
    assert paths() == ["/new/a/", "/new/b/", "/notes/c/"]
    tasks.sync_sources()
    assert paths() == ["/new/a/", "/new/b/", "/new/notes/c/"]


def test_the_sample_blog_serves_until_real_content_arrives(folder, ingest, client):
    assert ensure_sample("http://127.0.0.1:1")
    assert ensure_sample("http://testserver")
    for page in Page.objects.all():
        assert page.url.startswith("http://testserver/")
        assert page.language == ("en" if page.slug.endswith("-en") else "zh-Hant")
    assert 'id="the-daily-reset"' in client.get(Page.objects.get(slug="leveraged-etfs-en").url).text
    ingest(folder.write({"a.md": "Apples."}).path)
    assert not ensure_sample("http://testserver")
    assert list(Source.objects.values_list("name", flat=True)) == ["blog"]


def test_a_folder_with_no_site_is_shown_by_ask_ai_wherever_that_moves(folder, ingest, client, settings):
    ingest(folder.write({"中 文.md": "---\ntitle: <i>T</i>\n---\n`<script>` and \\<b>"}).path)
    settings.ASKAI_PUBLIC_URL = "http://testserver"
    tasks.sync_sources()
    url = Page.objects.get().url
    assert url.startswith("http://testserver/pages/blog/")
    assert "<code>&lt;script&gt;</code> and &lt;b&gt;" in client.get(url).text
    assert "<i>" not in client.get(url).text
    assert client.get("/pages/blog/missing/").status_code == 404


def test_a_long_page_is_shown_plainly_past_a_point_and_not_at_all_past_another(
    folder, ingest, client, monkeypatch
):
    monkeypatch.setattr(page_view, "MAX_FORMATTED", 10)
    monkeypatch.setattr(page_view, "MAX_SHOWN", 80)
    ingest(folder.write({"a.md": "## A\n*One*\n## B\n*Two* `<b>`\n## C\nThree"}).path)
    shown = client.get("/pages/blog/a/").text
    assert '<h2 id="a">A</h2><p><em>One</em></p>' in shown
    assert '<h2 id="b">B</h2><p class="plain">*Two* `&lt;b&gt;`</p>' in shown
    assert "Three" not in shown
    assert "too long to show" in shown


def test_the_admin_lists_sources_pages_and_errors_and_removes_a_source(blog, ingest, admin_user, client):
    ingest(blog.write({"<b>.md": b"\xff"}).path)
    client.force_login(admin_user)
    source, page = Source.objects.get(), Page.objects.get(slug="a")
    assert "In sync" in client.get("/admin/chat/source/").text
    assert f"{SITE}/notes/c/" in client.get(f"/admin/chat/page/?source__id__exact={source.pk}").text
    assert "Apples." in client.get(f"/admin/chat/page/{page.pk}/change/").text
    assert "&lt;b&gt;.md" in client.get("/admin/chat/omission/?is_error__exact=1").text

    blog.write({"d.md": "Dates."})
    client.post("/admin/chat/source/", {"action": "sync_soon", "_selected_action": source.pk})
    tasks.sync_sources()
    assert "/d/" in paths()
    client.post(f"/admin/chat/source/{source.pk}/delete/", {"post": "yes"})
    assert not indexed()
