import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM

from anomaly_lib import SVDD
from anomaly_lib.detectors.svdd.kernel import decay
from anomaly_lib.detectors.svdd.trial import Trial


def weights(model, n):
    alpha = np.zeros(n)
    alpha[model.support_] = model.alpha_
    return alpha


def test_the_vectorised_exponential():
    x = np.linspace(0, 290, 2000)
    assert [decay(value) for value in x] == pytest.approx(np.exp(-x), rel=1e-13, abs=0)


def test_two_points_in_closed_form():
    model = SVDD(sigma=1.0, C=1).fit([[0.0], [2.0]])
    assert model.alpha_ == pytest.approx([0.5, 0.5])
    assert model.radius_**2 == pytest.approx((1 - np.exp(-2)) / 2)
    assert model.anomaly_score([[1.0]]) == pytest.approx([0.5])


@pytest.mark.parametrize(("sigma", "C"), [(0.5, 1.0), (1.0, 0.1), (3.0, 0.05)])
def test_the_dual_matches_a_general_solver(rng, sigma, C):
    X = rng.normal(size=(30, 2))
    K = rbf_kernel(X, gamma=0.5 / sigma**2)
    general = minimize(
        lambda a: (a @ K @ a, 2 * K @ a),
        np.full(30, 1 / 30),
        jac=True,
        bounds=[(0, C)] * 30,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1},
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    model = SVDD(sigma, C).fit(X)
    assert model.centre_norm_ == pytest.approx(general.fun, abs=1e-9)
    assert weights(model, 30) == pytest.approx(general.x, abs=1e-4)


@given(
    st.integers(2, 80), st.integers(1, 7), st.floats(0.05, 20), st.floats(0.01, 1), st.booleans()
)
def test_optimality_conditions(n, features, sigma, nu, repeats):
    X = np.random.default_rng(n).normal(size=(n, features)).round(0 if repeats else 9)
    C = 1 / (nu * n)
    model = SVDD(sigma, C).fit(X)
    alpha, excess = weights(model, n), model.squared_distance(X) - model.radius_**2
    assert alpha.sum() == pytest.approx(1)
    assert 0 <= alpha.min() <= alpha.max() <= C
    assert (excess[alpha > 1e-9] > -1e-5).all()
    assert (model.predict(X)[alpha < C - 1e-9] == 1).all()


@pytest.mark.parametrize("n", [300, 4000])  # one kernel matrix, and working sets
@pytest.mark.parametrize(("sigma", "nu"), [(0.7, 0.05), (2.0, 0.3)])
def test_the_boundary_is_the_one_class_svms(rng, n, sigma, nu):
    X, fresh = rng.normal(size=(n, 5)), 1.3 * rng.normal(size=(500, 5))
    ours = SVDD(sigma, 1 / (nu * n), tol=1e-6).fit(X)
    theirs = OneClassSVM(gamma=0.5 / sigma**2, nu=nu, tol=1e-7).fit(X)
    margin = (ours.radius_**2 - ours.squared_distance(fresh)) / 2
    assert margin == pytest.approx(theirs.decision_function(fresh) / (nu * n), abs=1e-6)
    assert np.array_equal(ours.predict(fresh), theirs.predict(fresh))


def test_a_trial_gives_what_separate_fits_give(rng):
    X, probes = rng.normal(size=(120, 3)), 2 * rng.normal(size=(40, 3))
    sigmas, nus = np.array([0.4, 1.0, 5.0]), np.array([0.3, 0.02, 0.11])
    for sigma, nu, support, margins in zip(
        sigmas, nus, *Trial(X, probes)(sigmas, nus), strict=True
    ):
        model = SVDD(sigma, 1 / (120 * nu)).fit(X)
        assert margins == pytest.approx(-model.decision_function(probes), abs=0.02)
        assert support == pytest.approx(len(model.support_) / 120, abs=0.02)


def test_the_least_c(rng):
    X = rng.normal(size=(49, 2))  # 49 × (1/49) rounds below 1
    with pytest.raises(ValueError, match=r"least C is 1/49 = 0\.0204"):
        SVDD(1.0, 0.02).fit(X)
    model = SVDD(1.0, 1 / 49).fit(X)
    assert model.alpha_ == pytest.approx(np.full(49, 1 / 49))
    assert model.radius_**2 == pytest.approx(model.squared_distance(X).min())


def test_with_no_row_on_the_sphere_the_radius_lies_between_the_groups():
    X = np.array([[-1.0], [-0.1], [0.1], [1.0]])
    model = SVDD(sigma=3.0, C=0.5).fit(X)
    assert weights(model, 4).tolist() == [0.5, 0, 0, 0.5]
    assert model.radius_**2 == pytest.approx(model.squared_distance(X).mean())


def test_remote_rows_still_rank(rng):
    model = SVDD(sigma=0.1, C=0.1).fit(rng.normal(size=(50, 1)))
    scores = model.anomaly_score([[50.0], [60.0], [1e30], [1e300]])
    assert np.isfinite(scores).all()
    assert (np.diff(scores) > 0).all()


def test_an_offset_costs_no_precision(rng):
    X = rng.normal(size=(100, 2))
    near, far = (
        SVDD(1.0, 0.1).fit(X + offset).anomaly_score(2 * X + offset) for offset in (0, 1e9)
    )
    assert far == pytest.approx(near, abs=1e-4)
