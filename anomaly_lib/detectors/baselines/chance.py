"""A detector that ignores the data. What it scores under a metric is that metric's floor."""

import numpy as np

from anomaly_lib.detectors.base import Detector
from anomaly_lib.detectors.parameters import SHARE, Rule


class RandomScores(Detector):
    def __init__(self, *, false_alarm_rate: float = 0.01, random_state: int | None = None) -> None:
        self.false_alarm_rate = false_alarm_rate
        self.random_state = random_state

    def _rules(self) -> dict[str, Rule]:
        return {"false_alarm_rate": SHARE}

    def _fit(self, X: np.ndarray) -> float:
        return 1 - self.false_alarm_rate

    def _score(self, X: np.ndarray) -> np.ndarray:
        return np.random.default_rng(self.random_state).random(len(X))
