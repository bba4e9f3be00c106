import os

import numpy as np
import pytest
from hypothesis import settings

from anomaly_lib.data import load
from anomaly_lib.errors import DataUnavailableError

os.environ["ANOMALY_LIB_OFFLINE"] = "1"  # tests download only from their own loopback server

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    folder.mkdir()
    monkeypatch.setenv("ANOMALY_LIB_DATA", str(folder))
    return folder


@pytest.fixture(scope="session")
def real():
    """Load a benchmark, or skip the test when it is not in the cache."""

    def load_or_skip(key):
        try:
            return load(key, download=False)
        except DataUnavailableError:
            pytest.skip(f"{key} is not in the cache")

    return load_or_skip
