import base64
import threading
from pathlib import Path
from wsgiref.simple_server import make_server

import pytest
from django.core.management import CommandError
from django.utils import timezone
from dulwich import porcelain
from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import make_wsgi_chain

from chat.corpus import repositories
from chat.corpus.errors import SourceError
from chat.corpus.ingest import checkouts, schedule
from chat.corpus.models import Page, Passage
from chat.corpus.sources import Source


class Remote:
    """A repository that is served over HTTP, to those who give `login` if there is one."""

    def __init__(self, folder):
        self.folder, self.login, self.downloads = folder, "", 0
        folder.path.mkdir()
        self.repo = Repo.init(folder.path, default_branch=b"main")
        self.git = make_wsgi_chain(DictBackend({"/team/handbook.git": self.repo}))

    def commit(self, files):
        self.folder.write(files)
        porcelain.add(self.repo)
        porcelain.commit(self.repo, b"Edit", author=b"A <a@example.com>", committer=b"A <a@example.com>")

    def __call__(self, request, respond):
        expected = f"Basic {base64.b64encode(self.login.encode()).decode()}"
        if self.login and request.get("HTTP_AUTHORIZATION") != expected:
            respond("401 Unauthorized", [])
            return []
        self.downloads += request["REQUEST_METHOD"] == "POST"
        return self.git(request, respond)


@pytest.fixture
def remote(folder, settings, tmp_path):
    settings.ASKAI_HOME = tmp_path / "home"
    remote = Remote(folder)
    remote.commit({"tea.md": "Tea takes three minutes.", "docs/rice.md": "Rice takes twenty."})
    with make_server("127.0.0.1", 0, remote) as server:
        remote.url = f"http://127.0.0.1:{server.server_port}/team/handbook.git"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield remote
        server.shutdown()


def texts():
    return sorted(Passage.objects.values_list("text", flat=True))


def sync_when_due():
    Source.objects.update(synced_at=timezone.now() - schedule.FOLDER_PERIOD)
    schedule.sync_due()


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://example.com/a/b.git/", "git+https://example.com/a/b.git"),
        ("git+https://me:s3cret@example.com/a/b#v2", "git+https://example.com/a/b#v2"),
        ("https://s3cret@github.com/a/b", "git+https://github.com/a/b.git"),
        ("https://github.com/a/b.git#:docs/", "git+https://github.com/a/b.git#:docs"),
        ("https://github.com/a/b/tree/main/docs/en", "git+https://github.com/a/b.git#main:docs/en"),
        ("git@github.com:a/b.git#release/2:docs", "git+ssh://git@github.com/a/b.git#release/2:docs"),
        ("ann@example.com:b.git", "git+ssh://ann@example.com/~/b.git"),
        ("ssh://git:s3cret@example.com:2222/b.git", "git+ssh://git@example.com:2222/b.git"),
    ],
)
def test_a_git_url_has_one_spelling_without_its_secret(given, kept):
    assert repositories.is_git(given)
    assert repositories.parse(given).location == repositories.parse(kept).location == kept


@pytest.mark.parametrize("given", ["https://example.com/docs/", "https://github.com/a/b/wiki", "docs/a.git"])
def test_sites_and_folders_are_not_taken_for_repositories(given):
    assert not repositories.is_git(given)


@pytest.mark.parametrize(
    "given",
    [
        "https://me:s3cret@example.com/docs",
        "git+ftp://me:s3cret@example.com/a",
        "https://me:s3cret/x@h/a.git",
    ],
)
def test_a_refused_url_is_not_repeated(given, db):
    with pytest.raises(SourceError) as refusal:
        Source.at(given)
    assert "s3cret" not in str(refusal.value)


def test_a_repository_is_kept_up_to_date_and_downloaded_only_when_it_moves(remote, ingest):
    assert "handbook: 2 added" in ingest(remote.url, "--base-url", "https://example.com")
    sync_when_due()
    assert remote.downloads == 1
    porcelain.remove(remote.repo, [remote.folder.path / "docs/rice.md"])
    remote.commit({"tea.md": "Tea takes four minutes."})
    sync_when_due()
    assert texts() == ["Tea takes four minutes."]
    assert Page.objects.get().url == "https://example.com/tea/"


def test_a_branch_or_tag_and_a_folder_can_be_chosen(remote, ingest):
    porcelain.tag_create(remote.repo, "v1", author=b"A <a@example.com>", message=b"One", annotated=True)
    remote.commit({"docs/rice.md": "Rice takes thirty."})
    ingest(f"{remote.url}#v1:docs")
    assert texts() == ["Rice takes twenty."]
    for part, error in [("v9", "no branch or tag 'v9'"), (":x", "no folder 'x'"), (":..", "outside the")]:
        with pytest.raises(CommandError, match=error):
            ingest(f"{remote.url}#{part}")


def test_a_token_serves_later_syncs_and_is_written_nowhere(remote, ingest, askai, admin_client, settings):
    remote.login = "me:s3cret/+"
    with pytest.raises(CommandError, match="refuses access"):
        ingest(remote.url)
    shown = ingest(remote.url.replace("//", "//me:s3cret%2F+@")) + askai("sources")
    remote.commit({"tea.md": "Tea takes four minutes."})
    sync_when_due()
    assert "Tea takes four minutes." in texts()
    remote.login = "me:another"
    sync_when_due()
    source = Source.objects.get()
    assert "refuses access" in source.error
    assert len(texts()) == 2
    shown += admin_client.get(f"/admin/chat/source/{source.pk}/change/").text + str(vars(source))
    assert "s3cret" not in shown
    assert not any(
        b"s3cret" in path.read_bytes() for path in settings.ASKAI_HOME.rglob("*") if path.is_file()
    )


def test_links_are_followed_only_within_the_repository(remote, ingest, tmp_path):
    (tmp_path / "secret.md").write_text("The password is swordfish.")
    (remote.folder.path / "leak.md").symlink_to(tmp_path / "secret.md")
    (remote.folder.path / "docs/tea.md").symlink_to("../tea.md")
    remote.commit({})
    assert "Cannot read leak.md" in ingest(remote.url)
    assert texts() == ["Rice takes twenty.", "Tea takes three minutes.", "Tea takes three minutes."]


@pytest.mark.parametrize("limit", ["MAX_DOWNLOAD_BYTES", "MAX_CHECKOUT_BYTES", "MAX_FILES"])
def test_a_repository_over_a_limit_is_refused(remote, ingest, monkeypatch, limit):
    monkeypatch.setattr(checkouts, limit, 1)
    with pytest.raises(CommandError, match="over the limit of"):
        ingest(remote.url)


def test_no_files_are_kept_for_a_source_that_is_not(remote, ingest, askai, settings):
    def kept():
        return list(Path(settings.ASKAI_HOME).rglob("tea.md"))

    assert "tea.md →" in ingest(remote.folder.path.as_uri(), "--dry-run")
    assert not kept()
    ingest(remote.url)
    remote.commit({"tea.md": "Tea takes four minutes."})
    ingest(remote.url)
    assert len(kept()) == 1
    askai("sources", "--remove", remote.url)
    assert not kept()
