"""The bare constructors, on the inputs that commonly break anomaly detectors."""

import numpy as np
import pytest

from anomaly_lib import PSOSVDD, AnomalyTransformer
from anomaly_lib.metrics import segments

WINDOW = 100


def sensors(rows, seed):
    """Two waves, a third that follows the first, and a valve that never moves."""
    rng = np.random.default_rng(seed)
    time = np.arange(rows) + rng.integers(1000)
    waves = np.sin(2 * np.pi * time[:, None] / [50, 23, 50]) + 0.1 * rng.normal(size=(rows, 3))
    return np.column_stack([waves, np.full(rows, 0.3)])


TRAIN, TEST = sensors(4000, seed=0), sensors(1000, seed=1)


def changed(rows, column, value):
    test = TEST.copy()
    test[rows, column] = value
    return test


@pytest.fixture(scope="module")
def transformer():
    return AnomalyTransformer(device="cpu", random_state=0).fit(TRAIN)


@pytest.fixture(scope="module")
def svdd():
    return PSOSVDD(random_state=0).fit(TRAIN)


@pytest.fixture(params=["transformer", "svdd"])
def model(request):
    return request.getfixturevalue(request.param)


def refit(model, train):
    return type(model)(**model.get_params()).fit(train)


def test_clean_data_raises_about_the_stated_rate_of_alarms(model):
    flags = [model.predict(sensors(4000, seed)) == -1 for seed in range(2, 12)]
    assert 0.004 < np.mean(flags) < 0.02


def test_another_rate_is_kept_too(model):
    model = type(model)(false_alarm_rate=0.1, random_state=0).fit(TRAIN[:2000])
    assert 0.06 < (model.predict(sensors(20_000, seed=2)) == -1).mean() < 0.15


@pytest.mark.parametrize("column", [1, 3])
@pytest.mark.parametrize("value", [1e20, -1e30, 1e308])
def test_an_absurd_value_ranks_first_and_leaves_other_windows_alone(model, column, value):
    test = changed(450, column, value)
    test[800, 0] += 50
    scores, clean = model.anomaly_score(test), model.anomaly_score(TEST)
    assert np.isfinite(scores).all()
    assert scores.argmax() == 450
    assert scores[450] > model.threshold_
    far = np.r_[: 450 - WINDOW, 450 + WINDOW : 800 - WINDOW]
    assert np.array_equal(scores[far], clean[far])


def test_offsets_and_units_change_no_flag(model):
    def converted(X):
        return X * [1, 1000, 1, 1e-6] + [1e9, 0, 1e5, 0]

    test = changed(300, 0, 4.0)
    test[700, 3] += 0.1
    flags = refit(model, converted(TRAIN)).predict(converted(test))
    assert flags[[300, 700]].tolist() == [-1, -1]
    assert np.array_equal(flags, model.predict(test))


@pytest.mark.parametrize("move", [1e-9, 1e3])
def test_a_constant_that_moves_is_flagged_and_blamed(model, move):
    test = changed(500, 3, 0.3 + move)
    assert model.predict(test)[500] == -1
    assert model.contributions(test)[500].argmax() == 3


def test_rounding_to_float32_does_not_move_a_constant(model):
    assert (model.predict(TEST.astype(np.float32)) == -1).mean() < 0.05


@pytest.mark.parametrize("row", [0, 25, 74, 75, 120, 126])
def test_a_spike_peaks_on_its_row_even_in_the_last_partial_window(model, row):
    test = changed(row, 1, TEST[row, 1] + 3)[:127]
    scores = model.anomaly_score(test)
    assert (len(scores), scores.argmax()) == (127, row)
    assert scores[row] > model.threshold_
    shares = model.contributions(test)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares[row].argmax() == 1


def test_a_lasting_shift_is_one_interval(transformer):
    test = changed(slice(400, 700), 1, TEST[400:700, 1] + 1)
    runs = segments(transformer.predict(test) == -1)
    assert any(350 < start <= 400 and 700 <= stop < 750 for start, stop in runs)


def test_later_spikes_leave_earlier_flags_alone(model):
    longer = np.vstack([TEST[:930], TEST[930:] + 20])
    before, after = model.anomaly_score(TEST[:930]), model.anomaly_score(longer)
    assert after[: 930 - WINDOW] == pytest.approx(before[: 930 - WINDOW], rel=1e-5)


def test_a_broken_correlation_is_flagged(model):
    row = TEST[100:900, 0].argmax() + 100
    test = changed(row, 2, -0.9)
    assert model.predict(test)[row] == -1
    assert model.contributions(test)[row].argmax() in (0, 2)


def test_what_pca_drops_the_default_sees(rng):
    base = rng.normal(size=(500, 5))
    train = np.column_stack([base, base[:, 0] + 0.05 * rng.normal(size=500)])
    broken = [[1, 0, 0, 0, 0, -1]]
    assert PSOSVDD.paper(iterations=10, random_state=0).fit(train).predict(broken) == 1
    assert PSOSVDD(random_state=0).fit(train).predict(broken) == -1


@pytest.mark.parametrize("build", [PSOSVDD, PSOSVDD.paper, AnomalyTransformer])
def test_identical_rows_are_normal_and_another_is_not(build):
    same = np.tile([0.1, 7.0, -3.0], (93, 1))
    model = build(random_state=0).fit(same)
    assert (model.predict(same) == 1).all()
    same[40, 1] = 8
    assert model.predict(same)[40] == -1


def test_a_few_distinct_rows_are_all_normal(rng):
    rows = rng.integers(3, size=(400, 2)).astype(float)
    assert (PSOSVDD(random_state=0).fit(rows).predict(rows) == 1).all()


def test_fewer_rows_than_a_window(transformer):
    with pytest.raises(ValueError, match=r"60 rows.*window of 100"):
        transformer.predict(TEST[:60])
    with pytest.raises(ValueError, match=r"60 rows.*window of 100"):
        AnomalyTransformer(window=100).fit(TEST[:60])


def test_training_rows_score_like_fresh_ones(transformer):
    seen, fresh = (np.median(transformer.anomaly_score(X)) for X in (TRAIN, TEST))
    assert seen == pytest.approx(fresh, rel=0.05)


def test_odd_training_rows_do_not_vouch_for_themselves(rng):
    rows = rng.normal(size=(500, 8))
    rows[[7, 99]] += [[5], [-6]]
    flags = PSOSVDD(random_state=0).fit_predict(rows)
    assert flags[[7, 99]].tolist() == [-1, -1]
    assert (flags == -1).sum() == 5


def test_the_ends_of_a_clean_series_are_not_singled_out(transformer):
    clean = sensors(6000, seed=3)
    flags = np.array([transformer.predict(clean[at : at + 200]) == -1 for at in range(0, 5800, 97)])
    assert flags[:, :10].mean() < 0.15
    assert flags[:, -10:].mean() < 0.15
