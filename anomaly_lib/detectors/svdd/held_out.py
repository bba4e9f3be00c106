"""Cross-validated scores for the training rows themselves.

A narrow kernel puts every training row on or inside the sphere, however odd the row is. So
a training row that is scored again gets the score that it had when it was held out.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class HeldOutScores:
    hashes: np.ndarray  # of the rows that occur once in training, in order
    scores: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, scores: np.ndarray) -> Self:
        hashes, first, count = np.unique(_hashes(rows), return_index=True, return_counts=True)
        return cls(hashes[count == 1], scores[first[count == 1]])

    def replacing(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not len(self.hashes):
            return scores
        hashes = _hashes(rows)
        places = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        return np.where(self.hashes[places] == hashes, self.scores[places], scores)


def _hashes(rows: np.ndarray) -> np.ndarray:
    cells = pd.util.hash_array(rows.astype(np.float64).ravel()).reshape(rows.shape)
    return cells @ np.full(rows.shape[1], 0x9E3779B97F4A7C15, np.uint64).cumprod()
