import json
from pathlib import Path

import msgspec
import pytest

from chat.models import Recording
from chat.pipeline.run import RECORDING_VERSION


def holds(now, then):
    """Whether all that was stored is still there. Later versions may add to it."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("version", range(1, RECORDING_VERSION + 1))
def test_a_recording_of_every_version_opens_whole(version):
    stored = json.loads((Path(__file__).parent / f"fixtures/recording-v{version}.json").read_text())

    assert holds(msgspec.to_builtins(Recording(data=stored).load()), stored)
