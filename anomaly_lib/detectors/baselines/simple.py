"""One-line detectors for a series: a distance for each row, then a moving mean of its log."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from sklearn.metrics import pairwise_distances_argmin_min

from anomaly_lib.detectors.base import Detector, alarm_threshold
from anomaly_lib.detectors.parameters import SHARE, Rule, one_of
from anomaly_lib.detectors.scaling import Scaling

SMOOTHING = 25
RIDGE = 0.01  # constant columns make the covariance singular


class SmoothedDistance(Detector):
    """The squared distance of a standardised row: "norm", "mahalanobis" or "neighbour".

    The threshold comes from the last fifth of the training rows, scored against the rest.
    """

    def __init__(self, *, distance: str = "norm", false_alarm_rate: float = 0.01) -> None:
        self.distance = distance
        self.false_alarm_rate = false_alarm_rate

    def _rules(self) -> dict[str, Rule]:
        return {"distance": one_of("norm", "mahalanobis", "neighbour"), "false_alarm_rate": SHARE}

    def _fit(self, X: np.ndarray) -> float:
        self.scaling_, cut = Scaling.fit(X, "standard"), len(X) * 4 // 5
        self.rows_ = self.scaling_(X[:cut])
        threshold = alarm_threshold(self._score(X[cut:]), self.false_alarm_rate)
        self.rows_ = self.scaling_(X)
        return threshold

    def _score(self, X: np.ndarray) -> np.ndarray:
        rows = self.scaling_(X)
        if self.distance == "neighbour":
            squared = pairwise_distances_argmin_min(rows, self.rows_)[1] ** 2
        elif self.distance == "mahalanobis":
            covariance = np.cov(self.rows_.T) + RIDGE * np.eye(X.shape[1])
            squared = (rows @ np.linalg.inv(covariance) * rows).sum(axis=1)
        else:
            squared = (rows**2).sum(axis=1)
        return uniform_filter1d(np.log1p(squared), SMOOTHING)
