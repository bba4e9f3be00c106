"""What a detection found, as tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from anomaly_lib.detectors.method import Method
from anomaly_lib.metrics import segments

BLAMED = 3  # the most channels to name; each needs at least a third of the top share
MERGED = 0.1  # flagged runs nearer than this share of a window are one interval


@dataclass(frozen=True)
class Findings:
    path: Path
    model: Method
    in_time: bool
    scores: pd.DataFrame  # a row for each input row
    intervals: pd.DataFrame  # by rank
    metrics: dict[str, float]  # empty without labels
    notes: list[str]
    # For the plots, in the detector's order:
    values: pd.DataFrame
    trace: np.ndarray  # the scores
    names: pd.Series  # each row's time or identifier
    spans: np.ndarray  # each interval's (start, stop)
    blame: np.ndarray  # (interval, channel)

    @property
    def headline(self) -> str:
        flagged, rows = self.scores["is_anomaly"].sum(), len(self.scores)
        count = len(self.intervals)
        where = f", in {count:,} interval{'s' * (count != 1)}" if self.in_time and flagged else ""
        rate = self.model.get_params()["false_alarm_rate"]
        chance = (
            f" Chance alone flags about {100 * rate:g}% of rows like those learned from."
            if rate
            else ""
        )
        return f"{flagged:,} of {rows:,} rows are flagged ({flagged / rows:.1%}){where}.{chance}"


def flagged_intervals(model: Any, rows: Any, trace: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each interval's (start, stop) and its channels' blame, the highest peak first."""
    runs, window = segments(trace > model.threshold_), model.window_
    apart = runs[1:, 0] - runs[:-1, 1] > MERGED * window
    spans = np.column_stack(
        [runs[np.append(True, apart)[: len(runs)], 0], runs[np.append(apart, True)[: len(runs)], 1]]
    )
    spans = spans[np.argsort([-trace[start:stop].max() for start, stop in spans], kind="stable")]
    blame = np.empty((len(spans), rows.shape[1]))
    for number, (start, stop) in enumerate(spans):
        first = max(min(start - window // 2, len(trace) - window), 0)
        shares = model.contributions(rows[first : max(stop + window // 2, first + window)])
        weights = (trace[start:stop] - model.threshold_).clip(min=0)
        blame[number] = np.average(shares[start - first : stop - first], axis=0, weights=weights)
    return spans, blame


def flagged_rows(model: Any, rows: Any, trace: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same for a table, where each flagged row stands alone."""
    ranked = np.argsort(-trace, kind="stable")[: (trace > model.threshold_).sum()]
    blame = (
        model.contributions(rows.take(ranked, axis=0))
        if len(ranked)
        else np.empty((0, rows.shape[1]))
    )
    return np.column_stack([ranked, ranked + 1]), blame


def most_blamed(shares: np.ndarray) -> np.ndarray:
    order = np.argsort(-shares, kind="stable")[:BLAMED]
    return order[shares[order] >= shares[order[0]] / 3]


def blame_text(shares: np.ndarray, channels: pd.Index) -> str:
    return "; ".join(f"{channels[c]} ({shares[c]:.0%})" for c in most_blamed(shares))
