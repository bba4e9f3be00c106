"""From scores to ranked findings, and the channels to blame for each."""

from typing import Any

import numpy as np
import pandas as pd

from anomaly_lib.metrics import segments

BLAMED = 3  # the most channels to name; each needs at least a third of the top share
MERGED = 0.1  # flagged runs nearer than this share of a window are one interval

Found = tuple[np.ndarray, np.ndarray]  # each finding's (start, stop), and its channels' shares


def flagged_intervals(model: Any, rows: Any, trace: np.ndarray) -> Found:
    """The intervals of a series, the highest peak first."""
    spans, window = segments(trace > model.threshold_), model.window_
    near = np.flatnonzero(spans[1:, 0] - spans[:-1, 1] <= MERGED * window)
    spans = np.column_stack([np.delete(spans[:, 0], near + 1), np.delete(spans[:, 1], near)])
    spans = spans[np.argsort([-trace[start:stop].max() for start, stop in spans], kind="stable")]
    blame = np.empty((len(spans), rows.shape[1]))
    for number, (start, stop) in enumerate(spans):
        first = max(min(start - window // 2, len(trace) - window), 0)
        shares = model.contributions(rows[first : max(stop + window // 2, first + window)])
        weights = (trace[start:stop] - model.threshold_).clip(min=0)
        blame[number] = np.average(shares[start - first : stop - first], axis=0, weights=weights)
    return spans, blame


def flagged_rows(model: Any, rows: Any, trace: np.ndarray) -> Found:
    """The same for a table, where each flagged row stands alone."""
    ranked = np.argsort(-trace, kind="stable")[: (trace > model.threshold_).sum()]
    blame = model.contributions(rows.take(ranked, axis=0)) if len(ranked) else np.empty((0, 0))
    return np.column_stack([ranked, ranked + 1]), blame


def peaks_of(spans: np.ndarray, trace: np.ndarray) -> np.ndarray:
    return np.array([start + trace[start:stop].argmax() for start, stop in spans], int)


def most_blamed(shares: np.ndarray) -> np.ndarray:
    order = np.argsort(-shares, kind="stable")[:BLAMED]
    return order[shares[order] >= shares[order[0]] / 3]


def blame_text(shares: np.ndarray, channels: pd.Index) -> str:
    return "; ".join(f"{channels[c]} ({shares[c]:.0%})" for c in most_blamed(shares))
