"""What the two methods add to a plain detector: scaling, and blame for each column."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from anomaly_lib.detectors.base import Detector
from anomaly_lib.detectors.scaling import Scaling
from anomaly_lib.windows import map_blocks


class Method(Detector):
    scaling_: Scaling

    @abstractmethod
    def _blame(self, X: np.ndarray) -> np.ndarray:
        """A non-negative amount (row, column) for each checked row."""

    def anomaly_score(self, X: ArrayLike) -> np.ndarray:
        """One finite score for each row. Higher is more anomalous.

        A row in which a watched constant moves is always flagged, and a larger move ranks higher.
        """
        rows = self._checked(X)
        scores = self._score(rows)
        if self.scaling_.watched.any():
            moves = map_blocks(lambda block: np.abs(self.scaling_.moves(block)).sum(axis=1), rows)
            extra = np.log1p(moves[moves > 0])
            least = np.nextafter(self.threshold_ + extra / 1000, np.inf)
            scores[moves > 0] = np.maximum(scores[moves > 0] + extra, least)
        return scores

    def contributions(self, X: ArrayLike) -> np.ndarray:
        """Each column's share (row, column) of each row's score. A row's shares sum to 1."""
        rows = self._checked(X)
        blame = self._blame(rows)
        blame += np.finfo(blame.dtype).tiny  # a row with nothing to blame gets equal shares
        if self.scaling_.watched.any():
            moved = map_blocks(lambda block: self.scaling_.moves(block) != 0, rows)
            blame[:, self.scaling_.watched] += moved * blame.mean(axis=1, keepdims=True)
        blame /= blame.sum(axis=1, keepdims=True)
        return blame
