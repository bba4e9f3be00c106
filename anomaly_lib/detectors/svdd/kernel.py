"""The Gaussian kernel exp(−γ·|x − y|²), compiled so that its loops vectorise."""

import math

import numba
import numpy as np

from anomaly_lib.threads import in_shares

# nogil lets plain threads share the work, and the cache saves compiling in each process.
compiled = numba.njit(nogil=True, cache=True, fastmath={"contract"}, error_model="numpy")

FARTHEST = 1e100  # coordinates are clipped here, so that their squares stay finite
_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


@compiled
def decay(x: float) -> float:
    """exp(−x) for x ≥ 0, to 14 digits. Unlike a call to the C library, this vectorises."""
    x = min(x, 300.0)
    shifted = 1.5 * 2.0**52 - x * (1 / math.log(2))  # rounds; the last bits hold the power of 2
    rest = -x - (shifted - 1.5 * 2.0**52) * math.log(2)
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return series * as_float((as_bits(shifted) + 1023) << 52)


@compiled
def as_bits(x: float) -> int:
    """The bits of a float. They sort as non-negative floats do, and their min and max vectorise."""
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@compiled
def as_float(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@compiled
def distances_to(point: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    """Squared distances from a point to others (feature, point).

    Differences are exact where the usual |x|² + |y|² − 2xy cancels, as with a large offset.
    """
    out[:] = 0.0
    whole = len(point) - len(point) % 4
    for k in range(0, whole, 4):  # four features a pass saves loading and storing `out`
        a, b, c, d = point[k], point[k + 1], point[k + 2], point[k + 3]
        for j in range(len(out)):
            first = (columns[k, j] - a) ** 2 + (columns[k + 1, j] - b) ** 2
            out[j] += first + (columns[k + 2, j] - c) ** 2 + (columns[k + 3, j] - d) ** 2
    for k in range(whole, len(point)):
        a = point[k]
        for j in range(len(out)):
            out[j] += (columns[k, j] - a) ** 2


@numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def weighted_sum(weights: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for j in range(len(weights)):
        total += weights[j] * values[j]
    return total


@compiled
def _sum_kernels(
    rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, gamma: float, out: np.ndarray
) -> None:
    values = np.empty(len(weights))
    for i in range(len(rows)):
        distances_to(rows[i], columns, values)
        least = as_bits(np.inf)
        for j in range(len(values)):
            least = min(least, as_bits(values[j]))
        nearest = as_float(least)
        for j in range(len(values)):
            values[j] = decay(gamma * (values[j] - nearest))
        out[i, 0], out[i, 1] = gamma * nearest, weighted_sum(weights, values)


@compiled
def _fill_distances(rows: np.ndarray, columns: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        distances_to(rows[i], columns, out[i])


def _prepared(points: np.ndarray) -> np.ndarray:
    """Points in the one memory layout that the loops are compiled for."""
    return np.clip(points, -FARTHEST, FARTHEST, dtype=np.float64, order="C")


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    assert rows.shape[1] == others.shape[1]  # the compiled loops check no bounds
    out = np.empty((len(rows), len(others)))
    _fill_distances(_prepared(rows), _prepared(others.T), out)
    return out


def kernel_sums(
    rows: np.ndarray, centres: np.ndarray, weights: np.ndarray, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Σⱼ weightⱼ·k(row, centreⱼ) for each row, as a pair: it is exp(−first)·second.

    The nearest centre's exponent is kept apart, so the sum's logarithm never underflows.
    """
    assert centres.shape == (len(weights), rows.shape[1])
    rows, columns = _prepared(rows), _prepared(centres.T)
    weights, out = np.array(weights), np.empty((len(rows), 2))
    in_shares(
        lambda rows, out: _sum_kernels(rows, columns, weights, gamma, out),
        rows,
        out,
        work=len(rows) * len(centres),
    )
    return out[:, 0], out[:, 1]
