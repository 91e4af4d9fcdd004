"""Keeps the files of a git source's latest commit in the data folder."""

import hashlib
import os
import shutil
import stat
import tempfile
import time
from pathlib import Path

from django.conf import settings
from dulwich import client as transport
from dulwich.errors import GitProtocolError, NotGitRepository
from dulwich.object_store import iter_tree_contents, peel_sha
from dulwich.objects import S_ISGITLINK, Commit, ObjectID
from dulwich.refs import Ref
from dulwich.repo import Repo
from filelock import FileLock

from chat.corpus import repositories
from chat.corpus.errors import SourceError
from chat.corpus.ingest.guarded import pool_manager
from chat.corpus.repositories import Repository

MAX_DOWNLOAD_BYTES = 500_000_000
MAX_CHECKOUT_BYTES = 2_000_000_000
MAX_FILES = 200_000
MAX_MINUTES = 15
TIMEOUT_SECONDS = 60
"""Of silence. A server may think for a while before it sends a large commit."""
_DEFAULT = ["HEAD", "refs/heads/main", "refs/heads/master"]  # A plain web server does not list HEAD.
_SSH = f"ssh -o BatchMode=yes -o ConnectTimeout={TIMEOUT_SECONDS} -o ServerAliveInterval={TIMEOUT_SECONDS}"


def latest(location: str, login: str, *, guarded: bool) -> Path:
    """The source's folder, downloaded again only if its branch has moved. Raises `SourceError`."""
    repository, home = repositories.parse(location), _home(location)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(home / ".lock"):
            files = _update(repository, login, home, guarded)
    except (transport.HTTPUnauthorized, NotGitRepository):
        raise SourceError(
            f"{repository.url} is not a git repository, or refuses access: "
            "for a private one, give the URL as https://USER:TOKEN@HOST/PATH.git"
        ) from None
    except (GitProtocolError, OSError, ValueError, KeyError) as error:
        raise SourceError(f"cannot fetch {repository.url}: {error}") from None
    if not (files / repository.folder).is_dir():
        raise SourceError(f"{repository.url} has no folder {repository.folder!r}")
    return files / repository.folder


def forget(location: str) -> None:
    shutil.rmtree(_home(location), ignore_errors=True)


def _home(location: str) -> Path:
    return Path(settings.ASKAI_HOME, "git", hashlib.sha256(location.encode()).hexdigest()[:16])


def _update(repository: Repository, login: str, home: Path, guarded: bool) -> Path:
    user, password = repositories.user_and_password(login)
    usual = transport.default_urllib3_manager(None, base_url=repository.url, timeout=TIMEOUT_SECONDS)
    http = pool_manager(TIMEOUT_SECONDS) if guarded else usual
    client, path = transport.get_transport_and_path_from_url(
        repository.url,
        username=user,
        password=password,
        ssh_command=_SSH,
        timeout=TIMEOUT_SECONDS,
        pool_manager=http,  # type: ignore[arg-type]
    )
    names = [f"refs/{kind}/{repository.ref}" for kind in ("heads", "tags")] if repository.ref else _DEFAULT
    refs = client.get_refs(path.encode()).refs
    wanted = next(filter(None, (refs.get(Ref(name.encode())) for name in names)), None)
    if wanted is None:
        missing = f"branch or tag {repository.ref!r}" if repository.ref else "default branch: add #BRANCH"
        raise SourceError(f"{repository.url} has no {missing}")
    files = home / bytes.fromhex(wanted.decode()).hex()
    if not files.exists():
        earlier = list(home.glob("[!.]*"))
        with tempfile.TemporaryDirectory(dir=home) as scratch, Repo.init_bare(scratch) as objects:
            _download(client, path, wanted, objects)
            _write(objects, wanted, Path(scratch, "files"))
            Path(scratch, "files").rename(files)
            # Moved away whole: a sync that is still reading one must fail, not find it half empty.
            for folder in earlier:
                folder.rename(Path(scratch, folder.name))
    return files


def _download(client: transport.GitClient, path: str, wanted: ObjectID, objects: Repo) -> None:
    """One commit, with no history."""
    pack, keep, _ = objects.object_store.add_pack()
    deadline = time.monotonic() + MAX_MINUTES * 60

    def write(data: bytes) -> int:
        if pack.tell() + len(data) > MAX_DOWNLOAD_BYTES or time.monotonic() > deadline:
            raise ValueError(f"over the limit of {MAX_DOWNLOAD_BYTES:,} bytes or {MAX_MINUTES} minutes")
        return pack.write(data)

    with pack:
        client.fetch_pack(path, lambda refs, depth=None: [wanted], objects.get_graph_walker(), write, depth=1)
        keep()


def _write(objects: Repo, wanted: ObjectID, root: Path) -> None:
    """Plain files only, so that no hook, filter or submodule of the repository comes into play."""
    _, commit = peel_sha(objects.object_store, wanted)
    if not isinstance(commit, Commit):
        raise ValueError("the tag does not name a commit")
    (root / ".git").mkdir(parents=True)  # The search for a generator's configuration stops here.
    links, size = {}, 0
    for count, entry in enumerate(iter_tree_contents(objects.object_store, commit.tree), start=1):
        path = Path(os.path.normpath(root / os.fsdecode(entry.path)))
        if not path.is_relative_to(root):
            raise ValueError(f"it has a file outside itself, {entry.path!r}")
        content = b"" if S_ISGITLINK(entry.mode) else objects[entry.sha].as_raw_string()
        size += len(content)
        if size > MAX_CHECKOUT_BYTES or count > MAX_FILES:
            raise ValueError(f"over the limit of {MAX_CHECKOUT_BYTES:,} bytes or {MAX_FILES:,} files")
        path.parent.mkdir(parents=True, exist_ok=True)
        if S_ISGITLINK(entry.mode):
            path.with_name(f"{path.name}.submodule").touch()  # To be reported among the files left out.
        elif stat.S_ISLNK(entry.mode):
            links[path] = os.fsdecode(content)
        else:
            path.write_bytes(content)
    _link(links, root)


def _link(links: dict[Path, str], root: Path) -> None:
    """Made last, so that nothing is written through one. One that leads outside is left broken."""
    for path, target in links.items():
        path.symlink_to(target)
    for path in [link for link in links if not Path(os.path.realpath(link)).is_relative_to(root)]:
        path.unlink()
        path.symlink_to(".git/outside")
