"""The embedded servers, through the commands that use them."""

import fcntl
import json
import stat
import subprocess
import sys

import pytest
from django.core.management import CommandError

from askai.embedded import keeper
from askai.embedded.redis import Redis
from tests.support.installation import Installation, until

HOLD = "from askai.embedded.redis import Redis; import pathlib, sys; "
HOLD += "lease = Redis(pathlib.Path(sys.argv[1])).lease(); lease.__enter__(); print(flush=True); input()"


@pytest.fixture
def holder(tmp_path):
    """Another process, holding a lease on the Redis of `tmp_path`."""
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path], stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        yield process
        process.kill()


def test_a_server_stops_with_its_last_lease_and_no_sooner(tmp_path):
    first, second = Redis(tmp_path), Redis(tmp_path)
    with first.lease():
        with second.lease():
            assert second.answers()
        assert first.answers()
    assert not Installation(tmp_path).processes()


def test_a_server_stops_when_its_last_user_is_killed(tmp_path, holder):
    assert Redis(tmp_path).answers()
    holder.kill()
    until(lambda: not Installation(tmp_path).processes())


def test_a_server_that_dies_is_started_again(tmp_path):
    with (redis := Redis(tmp_path)).lease():
        (server,) = Installation(tmp_path).processes("redis-server")
        server.kill()
        server.wait()
        until(redis.answers)


def test_a_folder_too_deep_for_a_socket_still_works(tmp_path):
    deep = tmp_path / ("資料 " * 20)
    deep.mkdir()
    with (redis := Redis(deep)).lease():
        assert redis.answers()
    redis.socket_folder.unlink()


def test_a_server_that_cannot_start_shows_its_own_error(tmp_path, monkeypatch):
    monkeypatch.setattr(Redis, "prepare", lambda self: ["/bin/sh", "-c", "echo No space left; exit 1"])
    with pytest.raises(CommandError, match="No space left"), Redis(tmp_path).lease():
        pass


def test_help_starts_no_server_and_the_secret_key_is_private(tmp_path):
    askai = Installation(tmp_path / "home")
    assert "--port" in askai.run("serve", "--help").stdout
    assert [path.name for path in askai.home.iterdir()] == ["secret_key"]
    assert stat.S_IMODE((askai.home / "secret_key").stat().st_mode) == 0o600


def test_a_server_is_started_again_though_its_log_cannot_be_written(tmp_path):
    starts = tmp_path / "starts"
    starts.touch()
    dies = json.dumps({"args": ["sh", "-c", f"echo >> {starts}"]})
    with (tmp_path / "lease").open("w") as lease, starts.open() as unwritable:
        fcntl.flock(lease, fcntl.LOCK_SH)
        command = [sys.executable, "-IS", keeper.__file__, lease.name, str(unwritable.fileno()), dies]
        keeping = subprocess.Popen(command, stdout=unwritable, pass_fds=[unwritable.fileno()])
        until(lambda: starts.stat().st_size >= 3 or keeping.poll() is not None)
    assert keeping.wait() == 0
    assert starts.stat().st_size >= 3
