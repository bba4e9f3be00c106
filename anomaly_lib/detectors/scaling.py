"""Standardising, in float64, so that a large offset costs no precision."""

from dataclasses import dataclass
from typing import Self

import numpy as np

KINDS = ("watchful", "standard", None)
LIMIT = 1e12  # scaled values are clipped here: their squares stay finite in float32
JUMP = 4.0  # deviations that a switch's flip, or any move of a constant column, counts as


@dataclass(frozen=True)
class Scaling:
    centre: np.ndarray
    scale: np.ndarray
    still: np.ndarray  # how far a watched column may stray by rounding; infinite for the others

    @classmethod
    def fit(cls, X: np.ndarray, kind: str | None) -> Self:
        """ "standard" gives zero mean and unit variance, and only centres a constant column.

        "watchful" also watches constant columns for any move, and keeps a rarely flipped
        switch, whose variance is tiny, from drowning the other columns.
        """
        unwatched = np.full(X.shape[1], np.inf)
        if kind is None:
            return cls(np.zeros(X.shape[1]), np.ones(X.shape[1]), unwatched)
        shifted = X - X[0].astype(np.float64)  # makes a constant column exactly zero
        shifted.clip(-1e150, 1e150, out=shifted)
        centre, spread = X[0] + shifted.mean(axis=0), shifted.std(axis=0)
        low, high = shifted.min(axis=0), shifted.max(axis=0)
        rounding = 2 * np.finfo(X.dtype).eps * np.abs(centre)
        constant = high - low <= rounding
        if kind == "standard":
            return cls(centre, np.where(constant, 1.0, spread), unwatched)
        switch = ((shifted == low) | (shifted == high)).all(axis=0)
        spread = np.where(switch, np.maximum(spread, (high - low) / JUMP), spread)
        return cls(centre, np.where(constant, 1.0, spread), np.where(constant, rounding, np.inf))

    @property
    def watched(self) -> np.ndarray:
        return np.isfinite(self.still)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            scaled = X - self.centre
            scaled /= self.scale
        if self.watched.any():
            # Only an absurd value outgrows the jump, so the column's unit changes no flag.
            moves = self.moves(X)
            scaled[..., self.watched] = np.where(
                np.abs(moves) < LIMIT, JUMP * np.sign(moves), moves
            )
        return scaled.clip(-LIMIT, LIMIT, out=scaled)

    def moves(self, X: np.ndarray) -> np.ndarray:
        """How far each watched column is from its constant, relative to that unless it is 0."""
        values, constant = X[..., self.watched], self.centre[self.watched]
        moved = (np.abs(values - constant) > self.still[self.watched]) & (
            values != constant.astype(X.dtype)
        )
        with np.errstate(over="ignore"):
            relative = (values - constant) / np.where(constant == 0, 1, np.abs(constant))
        return np.where(moved, relative.clip(-LIMIT, LIMIT), 0.0)
