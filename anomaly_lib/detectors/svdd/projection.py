"""PCA: the coordinates in which SVDD draws its boundary."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np

SHRINKAGE = 0.05  # whitening adds this share of the mean eigenvalue to each, to contain noise


@dataclass(frozen=True)
class Projection:
    mean: np.ndarray
    eigenvalues: np.ndarray  # all of them, largest first
    axes: np.ndarray  # (feature, component): the eigenvectors that are kept
    stretch: np.ndarray  # (component)

    @classmethod
    def fit(cls, X: np.ndarray, components: float | None, whiten: bool) -> Self:
        """Keep a number of components, or the fewest that hold a share of the variance, or all."""
        mean = X.mean(axis=0)
        centred = X - mean
        values, vectors = np.linalg.eigh(centred.T @ centred / max(len(X) - 1, 1))
        values, vectors = values[::-1].clip(min=0), vectors[:, ::-1]
        largest = np.abs(vectors).argmax(axis=0)  # fixes the signs, which LAPACK leaves open
        vectors = vectors * np.sign(vectors[largest, np.arange(len(values))])

        if components is None or (not values.any() and components < 1):  # no variance to rank by
            kept = len(values)
        elif isinstance(components, Integral):
            kept = int(components)
            if kept > len(values):
                raise ValueError(f"components={kept} is more than n_features={len(values)}.")
        else:
            kept = components_for(values, components)
        floor = SHRINKAGE * values.mean() or 1.0
        stretch = (values[:kept] + floor) ** -0.5 if whiten else np.ones(kept)
        return cls(mean, values, np.ascontiguousarray(vectors[:, :kept]), stretch)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean) @ (self.axes * self.stretch)


def components_for(eigenvalues: np.ndarray, share: float) -> int:
    """K: the fewest leading eigenvalues that hold the given share of their sum."""
    held = eigenvalues.cumsum()
    return int(np.searchsorted(held, share * held[-1])) + 1
