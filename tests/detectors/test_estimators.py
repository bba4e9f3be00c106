"""What all three public detectors promise as scikit-learn estimators."""

import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from anomaly_lib import PSOSVDD, SVDD, AnomalyTransformer

BRIEF = {"width": 8, "heads": 2, "layers": 1, "epochs": 1}
DETECTORS = [
    SVDD(),
    PSOSVDD(),
    PSOSVDD.paper(),
    AnomalyTransformer(steps_per_epoch=2, **BRIEF),
    AnomalyTransformer.paper(window=5, **BRIEF),
]


def excused(detector):
    checks = ["check_methods_sample_order_invariance", "check_methods_subset_invariance"]
    in_time = isinstance(detector, AnomalyTransformer)
    return dict.fromkeys(checks if in_time else [], "a row's score depends on its neighbours")


@parametrize_with_checks(DETECTORS, expected_failed_checks=excused, xfail_strict=False)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(
    params=DETECTORS, ids=["svdd", "pso", "pso-paper", "transformer", "transformer-paper"]
)
def detector(request):
    return clone(request.param)


@pytest.fixture
def frame(rng):
    return pd.DataFrame(rng.normal(size=(80, 3)), columns=["flow", "heat", "load"])


def test_global_random_state_is_left_alone(detector, frame):
    def states():
        return random.getstate(), str(np.random.get_state()), torch.get_rng_state().tolist()  # noqa: NPY002

    before = states()
    detector.fit(frame).predict(frame)
    assert states() == before


def test_a_frame_and_its_array_score_alike(detector, frame):
    if "random_state" in detector.get_params():
        detector.set_params(random_state=0)
    from_array = clone(detector).fit(frame.to_numpy()).anomaly_score(frame.to_numpy())
    assert detector.fit(frame).anomaly_score(frame) == pytest.approx(from_array)


def test_a_gap_is_named_by_column_and_row(detector, frame):
    gappy = frame.copy()
    gappy.loc[17, "heat"] = np.nan
    with pytest.raises(ValueError, match="'heat' has NaN at row 17"):
        detector.fit(frame).predict(gappy)
    with pytest.raises(ValueError, match="1 has NaN at row 17"):
        detector.fit(gappy.to_numpy())
    with pytest.raises(NotFittedError):
        detector.predict(frame)


def test_columns_in_another_order_are_refused(detector, frame):
    with pytest.raises(ValueError, match="same order"):
        detector.fit(frame).predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("detector", "cause"),
    [
        (SVDD(sigma=0), "sigma must be a positive number"),
        (PSOSVDD(false_alarm_rate=5), "false_alarm_rate must be a share"),
        (PSOSVDD(components=4), "more than n_features=3"),
        (AnomalyTransformer(width=10, heads=4), "multiple of heads"),
        (AnomalyTransformer(window=10**6), "from 2 to 2000"),
        (AnomalyTransformer(device="cuda:99"), "no device 'cuda:99'"),
    ],
)
def test_a_bad_parameter_is_named(detector, cause, frame):
    with pytest.raises(ValueError, match=cause):
        detector.fit(frame)


def test_svdd_waits_for_neither_torch_nor_jupyter():
    code = (
        "import sys, anomaly_lib; anomaly_lib.PSOSVDD().fit([[0], [1], [2], [4]]); "
        "print([m for m in ('torch', 'IPython', 'matplotlib') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
