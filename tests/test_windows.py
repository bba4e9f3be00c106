import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anomaly_lib import windows


def test_windows_are_views():
    series = np.arange(20.0).reshape(10, 2)
    cut = windows.sliding(series, 4, stride=3)
    assert np.shares_memory(cut, series)
    assert np.array_equal(cut, [series[0:4], series[3:7], series[6:10]])


@given(st.integers(1, 20), st.integers(0, 70), st.integers(1, 5), st.integers(0, 9))
def test_every_row_gets_its_own_result(window, extra, batch_size, margin):
    series = np.arange(2.0 * (window + extra)).reshape(-1, 2)
    margin = min(margin, (window - 1) // 2)
    assert np.array_equal(windows.map_windows(np.copy, series, window, batch_size, margin), series)


def test_a_margin_keeps_rows_off_their_windows_edges():
    def place_in_window(batch):
        return np.tile(np.arange(8), (len(batch), 1))

    places = windows.map_windows(place_in_window, np.zeros((19, 1)), 8, 2, margin=2)
    assert places.tolist() == [0, 1, 2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 4, 5, 3, 4, 5, 6, 7]


def test_blocks_cover_every_row(monkeypatch, rng):
    monkeypatch.setattr(windows, "BLOCK_CELLS", 12)
    X = rng.random((23, 3))
    assert np.array_equal(windows.map_blocks(lambda rows: rows.sum(axis=1), X), X.sum(axis=1))


def test_a_short_series_is_told_both_lengths():
    with pytest.raises(ValueError, match=r"37 rows.*100"):
        windows.sliding(np.zeros((37, 1)), 100)
