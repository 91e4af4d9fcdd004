import shutil

import pytest

from tests.support.receiver import Receiver


@pytest.fixture
def receiver(settings):
    with Receiver() as receiver:
        settings.ASKAI_ALERT_URLS = [receiver.url]
        yield receiver


@pytest.fixture
def disk(monkeypatch):
    """Sets the megabytes that are used and free."""

    def measure(used, free):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: [mb * 2**20 for mb in (used + free, used, free)])

    return measure
