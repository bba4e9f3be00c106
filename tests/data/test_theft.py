import numpy as np
import pytest

from anomaly_lib.data import load, theft
from anomaly_lib.errors import InputError


def test_each_pattern_follows_its_definition(rng):
    days = rng.uniform(1, 2, (200, 24))
    scaled, cut, hourly, noisy, flat, backwards = theft.steal(days, rng)
    mean = days.mean(axis=1, keepdims=True)
    assert np.ptp(scaled / days, axis=1) == pytest.approx(0, abs=1e-12)
    for factors in (scaled / days, hourly / days, noisy / mean):
        assert 0.1 <= factors.min() < 0.12 < 0.78 < factors.max() <= 0.8
    off = cut == 0
    assert (off.sum(axis=1).min(), off.argmax(axis=1).max()) == (4, 19)
    assert np.array_equal(cut[~off], days[~off])
    assert (flat == mean).all()
    assert np.array_equal(backwards[:, ::-1], days)


def test_a_draw_has_the_papers_cast_and_tests_no_training_user():
    households = load("simulated-households")
    draw, (train, test, labels) = households.draw(3), households.split(3)
    assert (train.shape, labels[:13].tolist()) == ((80, 24), [False] * 10 + [True] * 3)
    assert set(draw.users[:80]).isdisjoint(draw.users[80:])
    assert np.array_equal(test[:10], households.load[draw.users[80:90], draw.day])

    perfect = households.measure(3, labels.astype(float), labels, None)
    assert perfect == {"all_right": 1, "false_alarm_rate": 0, "caught": [1] * 6, "auc_roc": 1}
    assert (
        households.measure(3, labels.astype(float), labels | (np.arange(len(test)) == 0), None)[
            "all_right"
        ]
        == 0
    )


def test_a_change_is_measured_against_earlier_days_only():
    load = np.ones((93, 2, 24)) * [[[1], [3]]]
    train = theft.Households("Test", load, "change").split(0).train
    assert train == pytest.approx(np.log(3.01 / 1.01))


def test_too_few_users_are_refused():
    with pytest.raises(InputError, match="has 50 usable users"):
        theft.Households("Test", np.ones((50, 5, 24)))
