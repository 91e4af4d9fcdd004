"""A pytest plugin, loaded before the settings, that keeps the run away from the owner's data and keys."""

import os
import shutil
import tempfile

import pytest

OWNERS = ("ASKAI_", "LANGFUSE_", "DATABASE_URL", "REDIS_URL", "PG", "OLLAMA_")

for name in list(os.environ):
    if name.startswith(OWNERS) or name.endswith(("_API_KEY", "_BASE_URL")):
        del os.environ[name]
os.environ["ASKAI_CHECK_LIVE_SITE"] = "off"  # A fixture's configuration may name a real site.
HOME = os.environ["ASKAI_HOME"] = tempfile.mkdtemp(prefix="askai-test-")


def pytest_unconfigure():
    shutil.rmtree(HOME)


@pytest.fixture(autouse=True)
def _quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
