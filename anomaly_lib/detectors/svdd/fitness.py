"""Ways to judge (σ, ν) from normal rows alone. Each returns a cost that is lower when better."""

from collections.abc import Callable

import numpy as np

from anomaly_lib.detectors.svdd.kernel import squared_distances
from anomaly_lib.detectors.svdd.svdd import natural_width
from anomaly_lib.detectors.svdd.trial import Trial

Judge = Callable[[np.ndarray, np.ndarray], np.ndarray]  # arrays of σ and ν to their costs
Fitness = Callable[[np.ndarray, np.random.Generator], Judge]

ARTIFICIAL_ROWS = 500


def uniform_outliers(X: np.ndarray, rng: np.random.Generator) -> Judge:
    """Tax and Duin 2001: the share of support vectors, plus the share of outliers accepted.

    The first bounds the leave-one-out rate of false alarms. The second measures the volume
    inside the boundary, with outliers that fill a ball around the data.
    """
    trial = Trial(X, ball_around(X, rng))

    def judge(sigma: np.ndarray, nu: np.ndarray) -> np.ndarray:
        support, margins = trial(sigma, nu)
        return support + (margins <= 0).mean(axis=1)

    return judge


def ball_around(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Points spread evenly in the ball about the mean that just holds every row."""
    centre = X.mean(axis=0)
    directions = _unit(rng.standard_normal((ARTIFICIAL_ROWS, X.shape[1])))
    lengths = rng.random((ARTIFICIAL_ROWS, 1)) ** (1 / X.shape[1])
    return centre + directions * lengths * np.linalg.norm(X - centre, axis=1).max()


def consistency(X: np.ndarray, rng: np.random.Generator) -> Judge:
    """Tax and Müller 2004: the narrowest kernel that rejects no more held-out rows than it should.

    That is 10% of them, plus two standard errors.
    """
    folds = np.array_split(rng.permutation(len(X)), min(3, len(X)))
    trials = [Trial(np.delete(X, held, axis=0), X[held]) for held in folds]
    allowed, width = 0.1 + 2 * np.sqrt(0.1 * 0.9 / len(X)), natural_width(X)

    def judge(sigma: np.ndarray, nu: np.ndarray) -> np.ndarray:
        rejected = np.hstack([trial(sigma, nu).margins > 0 for trial in trials]).mean(axis=1)
        return np.where(rejected <= allowed, sigma / (sigma + width), 1 + rejected)

    return judge


def data_shifting(X: np.ndarray, rng: np.random.Generator) -> Judge:
    """Wang et al. 2018: the mean error on rows shifted in, and on edge rows shifted out."""
    k = min(int(np.ceil(5 * np.log10(len(X)))), len(X) - 1)
    neighbours = squared_distances(X, X).argsort(axis=1, kind="stable")[:, 1 : k + 1]
    away = X[:, None] - X[neighbours]  # (row, neighbour, feature)
    outward = _unit(_unit(away).sum(axis=1))
    depth = np.einsum("rnf,rf->rn", away, outward)

    behind = (depth >= 0).mean(axis=1)  # an edge row has nearly all its neighbours on one side
    edge = behind >= min(0.9, behind.max())
    outliers = X[edge] + outward[edge] * np.linalg.norm(away[edge], axis=2).mean()
    nearest = np.where(depth > 0, depth, depth.max(axis=1, keepdims=True)).min(axis=1)
    trial = Trial(X, np.vstack([X - outward * nearest[:, None], outliers]))

    def judge(sigma: np.ndarray, nu: np.ndarray) -> np.ndarray:
        outside = trial(sigma, nu).margins > 0
        return (outside[:, : len(X)].mean(axis=1) + (~outside[:, len(X) :]).mean(axis=1)) / 2

    return judge


def cloud_ranking(X: np.ndarray, rng: np.random.Generator) -> Judge:
    """One minus the AUC of held-out rows against a Gaussian cloud 1.5 times as wide as the data.

    The others judge the boundary; this judges the ranking. With many features most widths
    rank perfectly, so a slight pull towards a narrow kernel settles ties.
    """
    held, rest = np.split(rng.permutation(X), [-(-len(X) // 3)])
    cloud = X.mean(axis=0) + 1.5 * X.std(axis=0) * rng.standard_normal(
        (ARTIFICIAL_ROWS, X.shape[1])
    )
    trial, narrow = Trial(rest, np.vstack([held, cloud])), 0.3 * natural_width(X)

    def judge(sigma: np.ndarray, nu: np.ndarray) -> np.ndarray:
        scores = np.split(trial(sigma, nu).margins, [len(held)], axis=1)
        misranked = [
            np.searchsorted(np.sort(far), near).mean() for near, far in zip(*scores, strict=True)
        ]
        return np.array(misranked) / len(cloud) + 0.002 * np.log(sigma / narrow) ** 2

    return judge


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-300)


FITNESSES: dict[str, Fitness] = {
    "outliers": uniform_outliers,
    "consistency": consistency,
    "shifting": data_shifting,
    "cloud": cloud_ranking,
}
