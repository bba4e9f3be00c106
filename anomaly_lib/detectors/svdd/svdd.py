"""The SVDD estimator: the smallest sphere around the data in the kernel's feature space."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from anomaly_lib.detectors.base import Detector
from anomaly_lib.detectors.parameters import AUTO, POSITIVE, SHARE, Rule
from anomaly_lib.detectors.svdd.kernel import kernel_sums
from anomaly_lib.detectors.svdd.solver import DENSE_ROWS, ROUNDING, boundary_level, solve
from anomaly_lib.windows import map_blocks

OUTSIDE_SHARE = 0.1  # C="auto" lets at most this share of the training rows fall outside
SAVED = ("sigma", "C", "support", "support_vectors", "alpha", "centre_norm", "radius", "threshold")


class SVDD(Detector):
    """Support vector data description, with the kernel exp(−|x − y|² / 2σ²).

    The features are used as given. The score is −log Σαᵢk(xᵢ, x): it rises with the distance
    from the centre, and still ranks rows so remote that the kernel underflows. The threshold
    is the sphere.

    Parameters
    ----------
    sigma : the kernel's width. "auto" makes 2σ² the total variance.
    C : the cost of a row outside the sphere, at least 1/n. "auto" is 10/n.
    tol : the solver's tolerance. "auto" is 1e-6, or LIBSVM's 1e-3 above 1,024 rows.
    """

    def __init__(
        self, sigma: float | str = "auto", C: float | str = "auto", *, tol: float | str = "auto"
    ) -> None:
        self.sigma = sigma
        self.C = C
        self.tol = tol

    def _rules(self) -> dict[str, Rule]:
        return {"sigma": POSITIVE | AUTO, "C": POSITIVE | AUTO, "tol": SHARE | AUTO}

    def _fit(self, X: np.ndarray) -> float:
        n = len(X)
        self.sigma_ = natural_width(X) if self.sigma == "auto" else float(self.sigma)
        self.C_ = 1 / (OUTSIDE_SHARE * n) if self.C == "auto" else float(self.C)
        if self.C_ * n < 1 - ROUNDING:
            raise ValueError(
                f"C={self.C_:g} is too small for n_samples={n}: the weights must sum to 1, "
                f"so the least C is 1/{n} = {1 / n:.6g}."
            )
        automatic = 1e-6 if n <= DENSE_ROWS else 1e-3
        tolerance = automatic if self.tol == "auto" else float(self.tol)
        alpha, density = solve(X, 0.5 / self.sigma_**2, self.C_, tolerance)

        self.support_ = np.flatnonzero(alpha)
        self.support_vectors_, self.alpha_ = X[self.support_], alpha[self.support_]
        self.centre_norm_ = float(alpha @ density)  # |c|²
        level = boundary_level(alpha, density, self.C_)
        self.radius_ = float(np.sqrt(max(1 - 2 * level + self.centre_norm_, 0)))
        return -np.log(level) + 10 * ROUNDING  # rounding must not push a row off the sphere

    def _score(self, X: np.ndarray) -> np.ndarray:
        def score(rows: np.ndarray) -> np.ndarray:
            gamma = 0.5 / self.sigma_**2
            exponent, total = kernel_sums(rows, self.support_vectors_, self.alpha_, gamma)
            return exponent - np.log(total)

        return map_blocks(score, X)

    def squared_distance(self, X: ArrayLike) -> np.ndarray:
        """|φ(x) − c|² for each row. The row is normal when this is at most `radius_` squared."""
        return 1 - 2 * np.exp(-self.anomaly_score(X)) + self.centre_norm_

    def _state(self) -> dict[str, Any]:
        return {name: getattr(self, f"{name}_") for name in SAVED}

    def _restore(self, state: dict[str, Any]) -> None:
        for name in SAVED:
            setattr(self, f"{name}_", state[name][()])
        self.n_features_in_ = self.support_vectors_.shape[1]
        if self.alpha_.shape != self.support_vectors_.shape[:1] or not self.alpha_.size:
            raise ValueError("each support vector needs one weight")


def natural_width(X: np.ndarray) -> float:
    """The σ for which 2σ² is the total variance, as in scikit-learn's gamma="scale"."""
    return float(np.sqrt((X - X[0]).var(axis=0, dtype=np.float64).sum() / 2)) or 1.0
