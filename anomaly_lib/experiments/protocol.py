"""What it means to run a detector on a split. Every run goes through here."""

from typing import Any

import numpy as np


def fit_and_score(
    detector: Any, train: np.ndarray, test: np.ndarray, labels: np.ndarray, explain: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The test rows' scores and flags, and their blame if it is wanted and to be had."""
    if hasattr(detector, "peek"):  # only the detectors that exist to show a leak have this
        detector.peek(test, labels)
    scores = detector.fit(train).anomaly_score(test)
    blame = detector.contributions(test) if explain and hasattr(detector, "contributions") else None
    return scores, scores > detector.threshold_, blame
