from dataclasses import replace

import pytest

from chat.corpus.index import postings, store
from chat.corpus.models import Page, Postings, Vector
from chat.models import Source
from chat.runtime import loop


def version():
    return loop.wait(store.version())


def test_an_edit_replaces_the_old_text_and_embeds_only_what_changed(blog, models):
    blog.write("tea", "Tea", "Oolong is half oxidised.", "Sencha is steamed.")
    models.embedded.clear()
    blog.write("tea", "Tea", "Matcha is ground.", "Oolong is half oxidised.")
    assert models.embedded == ["Tea\nMatcha is ground."]
    assert blog.slugs("sencha") == []
    assert blog.search("oolong").evidence[0].url.endswith("/tea/#part-1")


def test_the_version_moves_only_when_a_search_could_tell(blog):
    page = blog.page("tea", "Tea", "Oolong is half oxidised.")
    assert version() == 0
    blog.store(page)
    before = version()
    blog.store(replace(page, fingerprint="touched", location="moved.md"))
    assert version() == before
    assert Page.objects.get().fingerprint == "touched"
    blog.store(replace(page, tags=("drinks",)))
    assert version() > before


def test_a_removed_page_leaves_nothing_behind(blog):
    blog.write("tea", "Tea", "Oolong is half oxidised.", tags=("drinks",))
    before = version()
    blog.delete("tea")
    assert version() > before
    assert not Postings.objects.exists()
    assert not Vector.objects.exists()
    assert blog.search("oolong").candidates == ()


def test_a_corrected_address_replaces_the_old_one_and_keeps_the_vectors(blog, models):
    page = blog.page("tea", "Tea", "Oolong is half oxidised.")
    blog.store(page)
    models.embedded.clear()
    blog.store(replace(page, url="https://tea.example/tea/"))
    assert models.embedded == []
    assert [hit.url for hit in blog.search("oolong").candidates] == ["https://tea.example/tea/"]


def test_one_url_is_one_page_across_sources(blog):
    blog.write("tea", "Tea", "Oolong is half oxidised.")
    other = Source.objects.create(name="other", location="other")
    store.apply(other, [blog.page("tea", "Tea", "Sencha is steamed.")])
    assert Page.objects.get().source == other
    assert (blog.slugs("oolong"), blog.slugs("sencha")) == ([], ["tea"])


def test_two_pages_can_swap_addresses(blog):
    tea, rice = blog.page("tea", "Tea", "Oolong is oxidised."), blog.page("rice", "Rice", "Basmati is long.")
    blog.store(tea, rice)
    blog.store(replace(tea, url=rice.url), replace(rice, url=tea.url))
    assert blog.search("oolong").evidence[0].url == rice.url


def test_a_write_that_fails_changes_nothing(blog):
    blog.write("tea", "Tea", "Oolong is half oxidised.")
    before = version()
    with pytest.raises(Exception, match="NUL"):
        blog.write("tea", "Tea", "Sencha\0")
    assert (version(), blog.slugs("oolong")) == (before, ["tea"])


def test_pages_are_found_and_removed_across_shards(blog, monkeypatch):
    monkeypatch.setattr(postings, "SHARD_SIZE", 2)
    blog.store(*(blog.page(f"tea-{n}", "Tea", "Oolong is half oxidised.") for n in range(5)))
    blog.delete("tea-0", "tea-3")
    assert blog.slugs("oolong") == ["tea-1", "tea-2", "tea-4"]
