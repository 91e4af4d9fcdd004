"""The servers' programs, installed from conda-forge once for all of a user's data folders."""

import asyncio
import os
import sys
from pathlib import Path

import platformdirs
from django.core.management import CommandError

# Stored data opens only with the major version of Postgres that wrote it.
PACKAGES = ("postgresql 18.*", "pgvector >=0.8", "redis-server >=7")


def path(name: str) -> Path:
    # Root's servers run as another user, who cannot reach into root's own cache.
    cache = Path("/var/cache/askai") if os.geteuid() == 0 else platformdirs.user_cache_path("askai")
    prefix = cache / "postgres-18"
    if not (prefix / "installed").exists():
        _install(prefix)
    return prefix / "bin" / name


def _install(prefix: Path) -> None:
    from filelock import FileLock

    umask = os.umask(0o022)
    try:
        with FileLock(prefix.with_suffix(".lock")):
            if not (prefix / "installed").exists():
                print(f"Installing Postgres, pgvector and Redis into {prefix} (once)", file=sys.stderr)
                asyncio.run(_download(prefix))
                (prefix / "installed").touch()
    except Exception as error:  # Rattler's errors share no base class.
        raise CommandError(
            f"Could not install Postgres and Redis: {error}\n"
            "Try again, or set DATABASE_URL and REDIS_URL to use your own servers."
        ) from error
    finally:
        os.umask(umask)


async def _download(prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    cache = prefix.with_name("downloads")
    gateway = Gateway(cache_dir=cache / "index", show_progress=True)
    records = await solve(["conda-forge"], PACKAGES, gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=cache / "packages", execute_link_scripts=False)
