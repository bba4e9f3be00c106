"""The PCA + PSO-SVDD estimator."""

import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from anomaly_lib.detectors.base import alarm_threshold
from anomaly_lib.detectors.method import Method
from anomaly_lib.detectors.parameters import BOOLEAN, NONE, SHARE, Rule, one_of, whole
from anomaly_lib.detectors.scaling import KINDS, Scaling
from anomaly_lib.detectors.svdd.fitness import FITNESSES, Fitness
from anomaly_lib.detectors.svdd.held_out import HeldOutScores
from anomaly_lib.detectors.svdd.kernel import squared_distances
from anomaly_lib.detectors.svdd.projection import Projection
from anomaly_lib.detectors.svdd.search import SEARCHES
from anomaly_lib.detectors.svdd.svdd import OUTSIDE_SHARE, SVDD, natural_width
from anomaly_lib.progress import progress
from anomaly_lib.windows import map_blocks

WIDTHS = (0.05, 20.0)  # the bounds on σ, as multiples of the natural width
MOST_OUTSIDE = 0.5  # the upper bound on ν; the lower is 1/n, where no row is outside
FOLDS = 10


class PSOSVDD(Method):
    """PCA, then SVDD with σ and C chosen by a particle swarm, from normal rows alone.

    `PSOSVDD.paper()` is the published method. The bare constructor is for real use: it keeps
    and whitens every component, and sets its threshold on held-out rows.
    `docs/library.md` describes the parameters.
    """

    def __init__(
        self,
        *,
        scaling: str | None = "watchful",
        components: float | None = None,
        whiten: bool = True,
        search: str | None = "swarm",
        fitness: str | Fitness = "cloud",
        particles: int = 10,
        iterations: int = 20,
        search_rows: int = 1000,
        training_rows: int | None = 10_000,
        false_alarm_rate: float | None = 0.01,
        verbose: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.scaling = scaling
        self.components = components
        self.whiten = whiten
        self.search = search
        self.fitness = fitness
        self.particles = particles
        self.iterations = iterations
        self.search_rows = search_rows
        self.training_rows = training_rows
        self.false_alarm_rate = false_alarm_rate
        self.verbose = verbose
        self.random_state = random_state

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """PCA at 90%, 10 particles for 100 iterations, and the sphere as the threshold."""
        settings: dict[str, Any] = {
            "scaling": "standard",
            "components": 0.9,
            "whiten": False,
            "fitness": "outliers",
            "iterations": 100,
            "training_rows": None,
            "false_alarm_rate": None,
        }
        return cls(**settings | changes)

    def _rules(self) -> dict[str, Rule]:
        return {
            "scaling": one_of(*KINDS),
            "components": SHARE | whole(1) | NONE,
            "whiten": BOOLEAN,
            "search": one_of(*SEARCHES, None),
            "fitness": one_of(*FITNESSES) | Rule("a function", callable),
            "particles": whole(1),
            "iterations": whole(1),
            "search_rows": whole(2, 10_000),
            "training_rows": whole(2) | NONE,
            "false_alarm_rate": SHARE | NONE,
        }

    def _fit(self, X: np.ndarray) -> float:
        if len(X) < 2:
            raise ValueError(f"PSOSVDD needs at least 2 rows, and got n_samples={len(X)}.")
        rng = np.random.default_rng(self.random_state)
        self._fit_coordinates(X)
        sample = self._project(_at_most(self.search_rows, X, rng))
        self.natural_width_, self.search_size_ = natural_width(sample), len(sample)
        self.sigma_, self.nu_ = self.natural_width_, OUTSIDE_SHARE
        self.search_ = None
        if self.search is not None:
            fitness = self.fitness if callable(self.fitness) else FITNESSES[self.fitness]
            judge = fitness(sample, rng)
            self.search_ = SEARCHES[self.search](
                lambda at: judge(*self.parameters_at(at)), 2, self.particles, self.iterations, rng
            )
            self.sigma_, self.nu_ = map(float, self.parameters_at(self.search_.best))

        training = _at_most(self.training_rows or len(X), X, rng)
        self._fit_sphere(training)
        self.held_out_ = HeldOutScores.of(training[:0], np.empty(0))
        if self.false_alarm_rate is None:
            return 0.0
        scores = self._cross_validate(training, rng)
        # Repeated rows tie; their own scores keep a whole tie from landing just outside.
        threshold = max(
            alarm_threshold(s, self.false_alarm_rate) for s in (scores, self._score(training))
        )
        self.held_out_ = HeldOutScores.of(training, scores)
        return threshold

    def parameters_at(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """σ and ν = 1/(nC) at positions (..., 2) in the unit square. Both axes are logarithmic."""
        sigma = self.natural_width_ * WIDTHS[0] * (WIDTHS[1] / WIDTHS[0]) ** positions[..., 0]
        return sigma, (MOST_OUTSIDE * self.search_size_) ** positions[..., 1] / self.search_size_

    @property
    def n_components_(self) -> int:
        return len(self.projection_.stretch)

    @property
    def C_(self) -> float:
        return self.svdd_.C_

    def summary(self) -> dict[str, Any]:
        found = {"cost": float(self.search_.costs.min())} if self.search_ else {}
        return {"K": self.n_components_, "sigma": self.sigma_, "C": self.C_, **found}

    def project(self, X: ArrayLike) -> np.ndarray:
        """The rows in the coordinates where `svdd_` draws its boundary."""
        return self._project(self._checked(X))

    def _project(self, X: np.ndarray) -> np.ndarray:
        return self.projection_(self.scaling_(X))

    def _score(self, X: np.ndarray) -> np.ndarray:
        """SVDD's score, measured from the sphere."""

        def score(rows: np.ndarray) -> np.ndarray:
            scores = self.svdd_._score(self._project(rows)) - self.svdd_.threshold_
            return self.held_out_.replacing(scores, rows)

        return map_blocks(score, X, verbose=self.verbose)

    def _blame(self, X: np.ndarray) -> np.ndarray:
        """The way from the nearby support vectors to the row, turned back onto the columns."""
        vectors, alpha = self.svdd_.support_vectors_, self.svdd_.alpha_

        def blame(rows: np.ndarray) -> np.ndarray:
            points = self._project(rows)
            closeness = np.log(alpha) - squared_distances(points, vectors) / (2 * self.sigma_**2)
            return ((points - softmax(closeness, axis=1) @ vectors) @ self.projection_.axes.T) ** 2

        return map_blocks(blame, X, width=len(alpha))

    def _fit_coordinates(self, X: np.ndarray) -> None:
        self.scaling_ = Scaling.fit(X, self.scaling)
        self.projection_ = Projection.fit(self.scaling_(X), self.components, self.whiten)

    def _fit_sphere(self, X: np.ndarray) -> None:
        self.svdd_ = SVDD(self.sigma_, 1 / (self.nu_ * len(X))).fit(self._project(X))

    def _cross_validate(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each row's score under a model, scaling and PCA included, that never saw it."""
        fold_model, scores = copy.copy(self), np.empty(len(X))
        folds = np.array_split(rng.permutation(len(X)), min(FOLDS, len(X)))
        for held in progress(folds, "threshold", self.verbose):
            rest = np.delete(X, held, axis=0)
            fold_model._fit_coordinates(rest)
            fold_model._fit_sphere(rest)
            scores[held] = fold_model._score(X[held])
        return scores

    def _state(self) -> dict[str, Any]:
        parts = {"scaling": vars(self.scaling_), "projection": vars(self.projection_)}
        return {
            **parts,
            "svdd": self.svdd_._state(),
            "held_out": vars(self.held_out_),
            "nu": self.nu_,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.scaling_ = Scaling(**state["scaling"])
        self.projection_ = Projection(**state["projection"])
        self.held_out_ = HeldOutScores(**state["held_out"])
        self.svdd_, self.search_ = SVDD(), None
        self.svdd_._restore(state["svdd"])
        self.sigma_, self.nu_ = float(self.svdd_.sigma_), float(state["nu"])


def _at_most(count: int, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return X if len(X) <= count else X[rng.choice(len(X), count, replace=False)]
