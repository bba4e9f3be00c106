"""SVDD against scikit-learn's one-class SVM, and PSO-SVDD against pyswarms driving it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from sklearn.svm import OneClassSVM

from anomaly_lib import PSOSVDD, SVDD
from anomaly_lib.detectors.svdd import fitness, pso_svdd, search
from anomaly_lib.detectors.svdd.svdd import natural_width
from benchmarks.case import Case, Work


def table(rows: int, columns: int = 10, seed: int = 0) -> np.ndarray:
    """Generated rows: three clusters of correlated columns."""
    shape = np.random.default_rng(0)
    centres, mixing = 2 * shape.normal(size=(3, columns)), shape.normal(size=(columns, columns))
    rng = np.random.default_rng(seed)
    return (
        centres[rng.integers(3, size=rows)]
        + rng.normal(size=(rows, columns)) @ mixing / columns**0.5
    )


def our_search(rows: int) -> Work:
    X = table(rows)
    return lambda: float(PSOSVDD.paper(random_state=0).fit(X).search_.costs.min())


def peer_search(rows: int) -> Work:
    from pyswarms.single import GlobalBestPSO

    X = table(rows)

    def fit() -> float:
        Z = PCA(0.9, svd_solver="full").fit_transform(scale(X))
        outliers, width = fitness.ball_around(Z, np.random.default_rng(0)), natural_width(Z)
        low = np.log([width * pso_svdd.WIDTHS[0], 1 / rows])
        high = np.log([width * pso_svdd.WIDTHS[1], pso_svdd.MOST_OUTSIDE])

        def machine(position: np.ndarray) -> OneClassSVM:
            sigma, nu = np.exp(low + position * (high - low))
            return OneClassSVM(gamma=0.5 / sigma**2, nu=nu).fit(Z)

        def cost(positions: np.ndarray) -> np.ndarray:
            machines = map(machine, positions)
            return np.array(
                [len(m.support_) / rows + (m.predict(outliers) > 0).mean() for m in machines]
            )

        np.random.seed(0)  # noqa: NPY002 (pyswarms draws from the global generator)
        swarm = GlobalBestPSO(
            10,
            2,
            {"c1": search.PULL, "c2": search.PULL, "w": search.INERTIA[0]},
            bounds=(np.zeros(2), np.ones(2)),
            oh_strategy={"w": "lin_variation"},
            bh_strategy="nearest",
            velocity_clamp=(-search.SPEED_LIMIT, search.SPEED_LIMIT),
        )
        best, position = swarm.optimize(cost, 100, verbose=False)
        machine(position)
        return float(best)

    return fit


def same_cost(ours: float, theirs: float) -> tuple[bool, str]:
    return abs(ours - theirs) < 0.05, f"least cost {ours:.3f} and {theirs:.3f}"


def sphere(ours: bool, X: np.ndarray, width: float) -> SVDD | OneClassSVM:
    sigma, nu = width * natural_width(X), 0.05
    return SVDD(sigma, 1 / (nu * len(X))) if ours else OneClassSVM(gamma=0.5 / sigma**2, nu=nu)


def margins(model: SVDD | OneClassSVM, X: np.ndarray) -> list[float]:
    """The kernel density at some rows, over that on the boundary."""
    scores = model.score_samples(X)[:1000]
    return (
        np.exp(scores - model.offset_) if isinstance(model, SVDD) else scores / model.offset_
    ).tolist()


def fitting(ours: bool, columns: int, width: float) -> Work:
    X, fresh = table(30_000, columns), table(300, columns, seed=1)
    model = sphere(ours, X, width)
    return lambda: margins(model.fit(X), fresh)


def scoring(ours: bool, columns: int, rows: int) -> Work:
    X, fresh = table(10_000, columns), table(rows, columns, seed=1)
    model = sphere(ours, X, 1.0).fit(X)
    return lambda: margins(model, fresh)


def same_boundary(ours: list[float], theirs: list[float]) -> tuple[bool, str]:
    gap = np.linalg.norm(np.subtract(ours, theirs)) / np.linalg.norm(theirs)
    return gap < 1e-2, f"densities differ by {gap:.0e}"


def both(prepare: Callable[..., Work], *size: float, rounds: int = 2) -> Case:
    return Case(
        partial(prepare, True, *size),
        partial(prepare, False, *size),
        same_boundary,
        rounds=rounds,
        compiles=True,
    )


CASES = {
    **{
        f"search-{rows}": Case(
            partial(our_search, rows),
            partial(peer_search, rows),
            same_cost,
            rounds=2,
            compiles=True,
        )
        for rows in (40, 200, 1000)
    },
    "svdd-fit": both(fitting, 10, 1.0),
    "svdd-fit-narrow": both(fitting, 3, 0.1, rounds=1),
    "svdd-score": both(scoring, 10, 100_000),
    "svdd-score-wide": both(scoring, 200, 10_000),
}
