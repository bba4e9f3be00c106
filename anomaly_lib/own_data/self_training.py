"""Learn from rows that hold anomalies: set the suspects aside, and fit on the rest."""

import numpy as np
import pandas as pd
from scipy.ndimage import binary_dilation, uniform_filter1d
from scipy.stats import median_abs_deviation
from sklearn.metrics.pairwise import euclidean_distances

from anomaly_lib.detectors.base import alarm_threshold
from anomaly_lib.detectors.method import Method
from anomaly_lib.detectors.svdd.projection import Projection
from anomaly_lib.windows import map_blocks

MOST_SUSPECTS = 0.15  # of the rows, in each screen
MOST_SET_ASIDE = 0.25
CROWD = 0.1  # a group smaller than this share of the rows cannot vouch for itself
LANDMARKS = 500
SMOOTHING = 25


def fit_robustly(model: Method, rows: pd.DataFrame, in_time: bool) -> np.ndarray:
    """Fit the model, and return which rows it was not shown.

    A first screen needs no model, so that a cluster or a lasting fault cannot teach itself
    as normal. A second uses the model's own scores, which see subtler faults.
    """

    def widened(marks: np.ndarray) -> np.ndarray:
        """In a series, an anomaly's edges are milder than its middle."""
        wide = binary_dilation(marks, iterations=SMOOTHING) if in_time else marks
        return wide if wide.mean() < MOST_SET_ASIDE else marks

    scaled = _robustly_scaled(rows.to_numpy())
    suspects = _remote(scaled)
    if in_time:
        level = uniform_filter1d(scaled.clip(-50, 50), SMOOTHING, axis=0)
        suspects |= widened(_remote(_robustly_scaled(level)))
    scores = model.fit(rows[~suspects]).anomaly_score(rows)

    middle, upper = np.quantile(scores[~suspects], [0.5, 0.95])
    beyond = _above(scores, middle + 3 * (upper - middle), MOST_SUSPECTS)
    if (beyond & ~suspects).any():
        suspects |= widened(beyond)
        scores = model.fit(rows[~suspects]).anomaly_score(rows)
    if in_time and suspects.any():
        # Closing up the series made seams, which the fit took for normal rows with high scores.
        rate = model.get_params()["false_alarm_rate"]
        model.threshold_ = min(model.threshold_, alarm_threshold(scores[~widened(suspects)], rate))
    return suspects


def _remote(scaled: np.ndarray) -> np.ndarray:
    """Rows far from the crowd, either column by column or once correlations are taken out."""
    remote = _far_from_the_crowd(scaled)
    sample = scaled[~remote][:: len(scaled) // 20_000 + 1]
    core = sample
    for _ in range(5):  # the steps of a minimum covariance determinant
        whiten = Projection.fit(core, components=None, whiten=True)
        core = sample[~_above((whiten(sample) ** 2).sum(axis=1), 0, MOST_SUSPECTS)]
    return remote | _far_from_the_crowd(_robustly_scaled(map_blocks(whiten, scaled)))


def _robustly_scaled(X: np.ndarray) -> np.ndarray:
    """Deviations from the median. Each side has its own unit, so that skew is not suspect."""
    least, lower, middle, upper, most = np.quantile(X, [0.02, 0.16, 0.5, 0.84, 0.98], axis=0)
    # The floor serves switches and idle machines, whose quantiles coincide.
    floor = np.minimum(most - least, _usual_departure(X, middle)) / 2
    unit = np.maximum(np.where(middle < X, upper - middle, middle - lower), floor)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.nan_to_num((X - middle) / unit).clip(-1e6, 1e6).astype(np.float32)


def _usual_departure(X: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """The median distance from the median, among the values that are off it."""
    gaps = (np.abs(column[column != at] - at) for column, at in zip(X.T, middle, strict=True))
    return np.array([np.median(gap) if len(gap) else 0.0 for gap in gaps])


def _far_from_the_crowd(scaled: np.ndarray) -> np.ndarray:
    landmarks = np.random.default_rng(0).permutation(scaled)[:LANDMARKS]
    k = min(max(round(CROWD * len(landmarks)), 2), len(landmarks) - 1)

    def reach(block: np.ndarray) -> np.ndarray:
        return np.partition(euclidean_distances(block, landmarks), k, axis=1)[:, k]

    distance = map_blocks(reach, scaled, LANDMARKS)
    slack = max(4 * median_abs_deviation(distance, scale="normal"), 3.0)
    return _above(distance, np.median(distance) + slack, MOST_SUSPECTS)


def _above(values: np.ndarray, fence: float, most: float) -> np.ndarray:
    return values > max(fence, np.quantile(values, 1 - most))
