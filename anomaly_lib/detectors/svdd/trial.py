"""Fit SVDD to the same rows for many (σ, ν) at once, on distances computed once."""

from typing import NamedTuple

import numpy as np

from anomaly_lib.detectors.svdd.kernel import compiled, decay, squared_distances
from anomaly_lib.detectors.svdd.solver import boundary_level, first_weights, kernel_row, optimise
from anomaly_lib.threads import in_shares

TOLERANCE = 1e-3  # a fitness counts rows, so it needs no more
WORK_PER_PAIR = 0.5  # a typical fit evaluates this share of the kernel's entries


class Outcome(NamedTuple):
    support: np.ndarray  # (candidate): the share of rows that are support vectors
    margins: np.ndarray  # (candidate, probe): score − threshold, so positive is outside


class Trial:
    """Rows to fit, and probe rows to score. ν = 1/(nC) bounds the share of rows left outside."""

    def __init__(self, rows: np.ndarray, probes: np.ndarray) -> None:
        self.distances = squared_distances(rows, rows)
        self.remote_first = np.argsort(-self.distances.sum(axis=1), kind="stable")
        self.to_probes = squared_distances(rows, probes)
        self.nearest = self.to_probes.min(axis=0)
        self.to_probes -= self.nearest  # keeps a narrow kernel from underflowing

    def __call__(self, sigma: np.ndarray, nu: np.ndarray) -> Outcome:
        n, probes = self.to_probes.shape
        gamma, C = 0.5 / sigma**2, 1 / (n * nu)
        support, density = np.empty(len(sigma)), np.zeros((len(sigma), probes))

        def fit(*candidates: np.ndarray) -> None:
            _fit_each(self.distances, self.to_probes, self.remote_first, *candidates)

        in_shares(
            fit, gamma, C, support, density, work=len(sigma) * n * (n + probes) * WORK_PER_PAIR
        )
        return Outcome(support, gamma[:, None] * self.nearest - np.log(density))


@compiled
def _fit_each(
    distances: np.ndarray,
    to_probes: np.ndarray,
    remote_first: np.ndarray,
    gammas: np.ndarray,
    Cs: np.ndarray,
    support: np.ndarray,
    probe_density: np.ndarray,
) -> None:
    """Fill in each candidate's share of support vectors, and density ÷ level at the probes."""
    n = len(distances)
    cache, density = np.empty((n, n)), np.empty(n)
    for candidate in range(len(gammas)):
        gamma, C, probed = gammas[candidate], Cs[candidate], probe_density[candidate]
        alpha = first_weights(remote_first, C)
        for i in range(n):
            cache[i, i] = density[i] = 0.0
        for i in range(n):
            if alpha[i] > 0:
                row = kernel_row(distances, gamma, cache, i)
                for k in range(n):
                    density[k] += alpha[i] * row[k]
        optimise(distances, gamma, C, alpha, density, cache, TOLERANCE, 0.0)

        level, count = boundary_level(alpha, density, C), 0
        for i in range(n):
            if alpha[i] > 0:
                count += 1
                weight = alpha[i] / level
                for k in range(len(probed)):
                    probed[k] += weight * decay(gamma * to_probes[i, k])
        support[candidate] = count / n
