import pytest

from chat import tasks
from chat.corpus import network
from chat.corpus.ingest import sync
from chat.corpus.ingest.sample import ensure_sample
from chat.models import Page, Source
from tests.chat.corpus.ingest.test_crawl import moved, page, paths
from tests.chat.corpus.ingest.test_git import remote  # noqa: F401 (a fixture)

LIST = "/admin/chat/source/"


@pytest.fixture
def add(client, admin_user, settings):
    settings.ASKAI_SOURCE_NETWORKS = ["127.0.0.1/32"]
    client.force_login(admin_user)
    return lambda address, **fields: (
        client.post(f"{LIST}add/", {"address": address, **fields}, follow=True).text
    )


def test_a_site_is_added_shows_its_progress_and_replaces_the_sample(add, web, client, monkeypatch):
    ensure_sample("http://testserver")
    web.pages |= {"/": page("Home.", "/a/", "/b/"), "/a/": page("Apples."), "/b/": page("Bananas.")}
    assert "Waiting to be synced" in add(web.url, leave_out="x\r\n/b/ ")
    assert web.log == []

    shown = []
    monkeypatch.setattr(sync, "PROGRESS_SECONDS", 0)
    monkeypatch.setattr(sync, "_quietly", lambda pages: shown.append(client.get(LIST).text))
    tasks.sync_sources()

    assert "Reading page 3" in shown[-1]
    assert paths(web) == ["/", "/a/"]
    assert "In sync" in client.get(f"{LIST}{Source.objects.get().pk}/change/").text


def test_a_repository_is_added_and_its_token_is_not_shown(add, remote):  # noqa: F811
    remote.login = "me:s3cret"
    listed = add(
        remote.url.replace("//", "//me:s3cret@") + "#main:docs", published_at="https://example.com/d"
    )
    tasks.sync_sources()
    assert Page.objects.get().url == "https://example.com/d/rice/"
    assert "s3cret" not in listed


def test_a_repositorys_configuration_opens_no_file_outside_it(add, remote, tmp_path):  # noqa: F811
    (tmp_path / "other.yml").write_text("site_name: Outside")
    remote.commit({"mkdocs.yml": f"INHERIT: {tmp_path}/other.yml"})
    add(remote.url)
    tasks.sync_sources()
    assert (Page.objects.count(), Source.objects.get().masthead["name"]) == (1, "")


@pytest.mark.parametrize(
    "form", ["{}", "file://{}", "git+file://{}", "git+{}", "ssh://me@127.0.0.1{}", "askai:sample"]
)
def test_a_path_on_the_server_is_refused(form, add, folder):
    assert "Give an address that starts with https://" in add(form.format(folder.write({"a.md": "A."}).path))
    assert not Source.objects.exists()


def test_mistakes_are_named(add, web):
    assert "This is for a repository" in add(web.url, published_at="https://example.com")
    assert "not a valid URL" in add("http://127.0.0.1:port/")
    add(web.url)
    assert "already the source" in add(f"{web.url}/")


def test_only_a_superuser_may_add_one(add, web, admin_user, django_user_model):
    admin_user.user_permissions.set(admin_user.user_permissions.model.objects.all())
    django_user_model.objects.update(is_superuser=False)
    assert "Forbidden" in add(web.url)
    assert not Source.objects.exists()


def test_a_private_address_is_refused_when_it_is_added_and_at_every_sync(add, web, remote, settings):  # noqa: F811
    add(web.url)
    add(remote.url)
    settings.ASKAI_SOURCE_NETWORKS = []
    assert "ASKAI_SOURCE_NETWORKS" in add(web.url.replace("127.0.0.1", "localhost"))
    tasks.sync_sources()
    assert ["private network" in source.error for source in Source.objects.all()] == [True, True]
    assert (web.log, remote.downloads) == ([], 0)


def test_a_redirect_does_not_lead_into_a_private_network(add, web, other_web, monkeypatch):
    inside = moved(other_web.url.replace("127.0.0.1", "localhost"))
    web.pages |= {"/robots.txt": inside, "/a.git/info/refs?service=git-upload-pack": inside}
    add(web.url)
    add(f"{web.url}/a.git")
    addresses = network.public_addresses

    def only_by_number(host):
        if host == "localhost":
            raise network.PrivateAddressError("private network")
        return addresses(host)

    monkeypatch.setattr(network, "public_addresses", only_by_number)
    tasks.sync_sources()
    assert ["private network" in source.error for source in Source.objects.all()] == [True, True]
    assert other_web.log == []


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
)
def test_an_address_is_private_however_it_is_written(address):
    assert not network.is_allowed(address)


def test_the_sample_is_synced_when_that_is_asked_for(add, client):
    ensure_sample("http://testserver")
    client.post(LIST, {"action": "sync_soon", "_selected_action": Source.objects.get().pk})
    assert "Waiting to be synced" in client.get(LIST).text
    tasks.sync_sources()
    assert "In sync" in client.get(LIST).text


def test_the_sample_does_not_come_back_after_the_last_source(folder, ingest, askai):
    ingest(folder.write({"a.md": "Apples."}).path)
    askai("sources", "--remove", "blog")
    assert not ensure_sample("http://testserver")
    assert not Page.objects.exists()
