"""What every detector shares: input checks, the threshold and the sign of its answers."""

from abc import ABC, abstractmethod
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from anomaly_lib.detectors import saving
from anomaly_lib.detectors.parameters import Rule


class Detector(OutlierMixin, BaseEstimator, ABC):
    """A scikit-learn outlier detector. Subclasses supply `_rules`, `_fit` and `_score`."""

    threshold_: float

    @abstractmethod
    def _rules(self) -> dict[str, Rule]:
        """What each parameter may be."""

    @abstractmethod
    def _fit(self, X: np.ndarray) -> float:
        """Learn from checked rows, and return the threshold."""

    @abstractmethod
    def _score(self, X: np.ndarray) -> np.ndarray:
        """One score for each checked row."""

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn what is normal from the rows of `X`. `y` is ignored."""
        self._check_parameters()
        if hasattr(self, "threshold_"):  # a fit that fails must not leave half a model
            del self.threshold_
        self.threshold_ = float(self._fit(self._checked(X, reset=True)))
        return self

    def anomaly_score(self, X: ArrayLike) -> np.ndarray:
        """One finite score for each row. Higher is more anomalous."""
        return self._score(self._checked(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """−1 for rows that score above `threshold_`, +1 for the rest."""
        return np.where(self.anomaly_score(X) > self.threshold_, -1, 1)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """The score with scikit-learn's sign: lower is more anomalous."""
        return -self.anomaly_score(X)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The margin below the threshold: negative for anomalous rows."""
        return self.score_samples(X) - self.offset_

    def save(self, path: str | Path) -> None:
        """Write the fitted detector to one file, which `anomaly_lib.load` reads."""
        check_is_fitted(self)
        saving.save(self, Path(path))

    def summary(self) -> dict[str, Any]:
        """The main things that were learned, as plain numbers."""
        return {}

    @property
    def offset_(self) -> float:
        return -self.threshold_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "threshold_")

    def _check_parameters(self) -> None:
        for name, rule in self._rules().items():
            rule.check(name, getattr(self, name))

    def _checked(self, X: ArrayLike, reset: bool = False) -> np.ndarray:
        if not reset:
            check_is_fitted(self)
        rows = validate_data(
            self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite=False
        )
        if not (np.isfinite(rows.min()) and np.isfinite(rows.max())):
            row, column = np.unravel_index(np.isfinite(rows).argmin(), rows.shape)
            name = getattr(X, "columns", range(rows.shape[1]))[int(column)]
            name = int(name) if isinstance(name, Integral) else name
            value = "NaN" if np.isnan(rows[row, column]) else "infinity"
            raise ValueError(
                f"Column {name!r} has {value} at row {row} (counted from 0). Fill it or drop it."
            )
        return rows


def alarm_threshold(normal_scores: np.ndarray, false_alarm_rate: float) -> float:
    """The score that fresh normal rows exceed at the given rate, from held-out normal scores."""
    return float(np.quantile(normal_scores, 1 - false_alarm_rate))
