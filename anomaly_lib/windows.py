"""Work through long inputs a piece at a time: in blocks of rows, or in windows of a series."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from anomaly_lib.progress import progress

BLOCK_CELLS = 1 << 20


def map_blocks(
    function: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    width: int = 0,
    verbose: bool = False,
) -> np.ndarray:
    """One result for each row, from a function that needs `width` cells of scratch for each."""
    size = max(BLOCK_CELLS // max(width, X.shape[1]), 1)
    first = function(X[:size])
    results = np.empty((len(X), *first.shape[1:]), first.dtype)
    results[:size] = first
    for start in progress(range(size, len(X), size), "scoring", verbose):
        results[start : start + size] = function(X[start : start + size])
    return results


def sliding(series: np.ndarray, window: int, stride: int = 1) -> np.ndarray:
    """A view (window, point, channel) of a series (row, channel)."""
    if len(series) < window:
        raise ValueError(f"The series has {len(series)} rows, fewer than one window of {window}.")
    return sliding_window_view(series, window, axis=0)[::stride].swapaxes(1, 2)


def map_windows(
    function: Callable[[np.ndarray], np.ndarray],
    series: np.ndarray,
    window: int,
    batch_size: int,
    margin: int = 0,
    verbose: bool = False,
) -> np.ndarray:
    """One result for each row, from a function of batches (window, point, ...) of windows.

    Each row takes its result from one window. Windows overlap just enough that a row has
    `margin` points on either side. Rows left over get one more window, which ends the series.
    """
    _keep_freed_memory()
    windows, stride, last = sliding(series, window), window - 2 * margin, len(series) - window
    starts = np.minimum(np.arange(0, last + stride, stride), last)
    results, done = np.empty(0), 0
    for first in progress(range(0, len(starts), batch_size), "scoring", verbose):
        batch_starts = starts[first : first + batch_size]
        batch = function(windows[batch_starts])
        if not first:
            results = np.empty((len(series), *batch.shape[2:]), batch.dtype)
        for start, values in zip(batch_starts, batch, strict=True):
            stop = start + window - (margin if start < last else 0)
            results[done:stop] = values[done - start : stop - start]
            done = stop
    return results


def _keep_freed_memory() -> None:
    """Stop glibc from handing each batch's memory back to the system, only to fault it in again.

    Once a block of up to 32 MB is freed, it keeps twice that much (mallopt(3)).
    """
    np.empty(31 * 2**20, np.uint8)
