"""SVDD's dual: minimise αᵀKα subject to Σα = 1 and 0 ≤ α ≤ C.

Throughout, `density` is Kα, half the gradient. At the optimum there is a `level` with
density ≥ level where α = 0, density = level where 0 < α < C, and density ≤ level where α = C.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from anomaly_lib.detectors.svdd.kernel import (
    as_bits,
    compiled,
    decay,
    kernel_sums,
    squared_distances,
)

WORKING_SET = 512  # rows optimised together when there are too many for one kernel matrix
DENSE_ROWS = 1024
MAX_ROUNDS = 100_000
MAX_STEPS = 1_000_000
ROUNDING = 1e-13  # densities closer than this are equal
NOBODY = 0x7FFF << 48  # above every packed value


@compiled
def pack(value: float, index: int) -> int:
    """A non-negative value with an index in its last 16 bits: an argmax that vectorises."""
    return (as_bits(value) & ~0xFFFF) | index


@compiled
def allowed_gap(level: float, C: float, tolerance: float) -> float:
    """LIBSVM's rule, but finer where a narrow or a wide kernel puts the level near 0 or 1."""
    return max(tolerance * min(C, level, 1 - level), ROUNDING)


@compiled
def kernel_row(distances: np.ndarray, gamma: float, cache: np.ndarray, i: int) -> np.ndarray:
    """Row i of K, computed on first use. A cached row has 1 on the diagonal."""
    row = cache[i]
    if row[i] == 0:
        for j in range(len(row)):
            row[j] = decay(gamma * distances[i, j])
    return row


@compiled
def optimise(
    distances: np.ndarray,
    gamma: float,
    C: float,
    alpha: np.ndarray,
    density: np.ndarray,
    cache: np.ndarray,
    tolerance: float,
    good_enough: float,
) -> None:
    """Sequential minimal optimisation of `alpha` and `density`, in place.

    Each step moves weight to the row of least density, from the row where that gains most
    (the second-order choice of Fan, Chen and Lin 2005). It stops at the `tolerance`, or at
    a gap in density that is `good_enough`.
    """
    n = len(alpha)
    for _ in range(MAX_STEPS):
        receiver, highest = NOBODY, 0
        for k in range(n):
            receiver = min(receiver, pack(abs(density[k]), k) if alpha[k] < C else NOBODY)
            highest = max(highest, pack(density[k], k) if alpha[k] > 0 else 0)
        i = receiver & 0xFFFF
        lowest = density[i]
        gap = density[highest & 0xFFFF] - lowest
        if receiver == NOBODY or gap <= max(allowed_gap(lowest, C, tolerance), good_enough):
            return

        to, giver = kernel_row(distances, gamma, cache, i), 0
        for k in range(n):
            gain = max(density[k] - lowest, 0.0) ** 2 / (1 + ROUNDING - to[k])
            giver = max(giver, pack(gain, k) if alpha[k] > 0 else 0)
        j = giver & 0xFFFF

        room = C - alpha[i]
        step = min((density[j] - lowest) / (2 * (1 + ROUNDING - to[j])), room, alpha[j])
        alpha[i] = C if step == room else alpha[i] + step
        alpha[j] -= step
        source = kernel_row(distances, gamma, cache, j)
        for k in range(n):
            density[k] += step * (to[k] - source[k])


@compiled
def first_weights(remote_first: np.ndarray, C: float) -> np.ndarray:
    """A feasible α that spends its weight on the most remote rows, as the optimum tends to."""
    alpha = np.zeros(len(remote_first))
    for rank, i in enumerate(remote_first):
        left = 1 - rank * C
        if left < ROUNDING:
            break
        alpha[i] = C if left > C - ROUNDING else left
    return alpha


@compiled
def boundary_level(alpha: np.ndarray, density: np.ndarray, C: float) -> float:
    """The density on the sphere, such that every row with α < C counts as inside."""
    inside, outside, any_free = np.inf, 0.0, False
    for k in range(len(alpha)):
        if alpha[k] < C * (1 - 1e-9):
            inside = min(inside, density[k])
            any_free |= alpha[k] > C * 1e-9
        else:
            outside = max(outside, density[k])
    if inside == np.inf:  # every α is at its bound: the sphere passes through the nearest row
        return outside
    # With no row on the sphere, any level between the two groups is optimal.
    return inside if any_free else min(inside, (inside + outside) / 2)


def density_of(rows: np.ndarray, X: np.ndarray, weights: np.ndarray, gamma: float) -> np.ndarray:
    used = weights != 0
    exponent, total = kernel_sums(rows, X[used], weights[used], gamma)
    return np.exp(-exponent) * total


def solve(X: np.ndarray, gamma: float, C: float, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """The optimal α and its density, in memory that is linear in the rows."""
    landmarks = X[:: -(-len(X) // 256)]
    rough = density_of(X, landmarks, np.ones(len(landmarks)), gamma)
    alpha = first_weights(rough.argsort(kind="stable"), C)
    density = density_of(X, X, alpha, gamma)

    rows = np.empty(0, np.intp)
    for _ in range(MAX_ROUNDS):
        can_rise = np.where(alpha < C, density, np.inf)
        can_fall = np.where(alpha > 0, density, -np.inf)
        lowest = can_rise.min()
        gap = can_fall.max() - lowest
        if gap <= allowed_gap(lowest, C, tolerance):
            return alpha, density
        rows = _working_set(can_rise, can_fall, rows[(alpha[rows] > 0) & (alpha[rows] < C)])
        part, distances = alpha[rows], squared_distances(X[rows], X[rows])
        cache = np.zeros(distances.shape)
        good_enough = 0.0 if len(rows) == len(X) else gap / 5  # the other rows will move anyway
        optimise(distances, gamma, C, part, density[rows], cache, tolerance / 2, good_enough)
        if np.array_equal(part, alpha[rows]):  # what is left of the gap is rounding error
            return alpha, density
        density += density_of(X, X[rows], part - alpha[rows], gamma)
        alpha[rows] = part
    warnings.warn("SVDD's solver stopped early: raise `tol`.", ConvergenceWarning, stacklevel=2)
    return alpha, density


def _working_set(can_rise: np.ndarray, can_fall: np.ndarray, free: np.ndarray) -> np.ndarray:
    """The rows furthest from optimal, and free rows of the last round, which stop zigzagging."""
    if len(can_rise) <= DENSE_ROWS:
        return np.arange(len(can_rise))
    each = WORKING_SET // 2
    worst = [np.argpartition(side, each)[:each] for side in (can_rise, -can_fall)]
    return np.unique(np.concatenate([*worst, free[:WORKING_SET]]))
