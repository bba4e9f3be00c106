import pytest

from anomaly_lib.experiments.runner import Runner
from anomaly_lib.experiments.settings import Settings


@pytest.fixture
def runner(tmp_path):
    """Make a new runner, as a new notebook would."""

    def make(out="out", **parameters):
        usual = {"profile": "quick", "out": tmp_path / out, "jobs": 1, "device": "cpu"}
        return Runner(Settings.of(usual | parameters))

    return make
