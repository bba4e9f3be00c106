import pandas as pd
import pytest

from anomaly_lib.claims import audit, rules, scorecard, transformer
from anomaly_lib.data import published_scores
from anomaly_lib.experiments.lab import Lab
from anomaly_lib.experiments.settings import NOTEBOOKS
from anomaly_lib.presentation import series_tables

METRICS = series_tables.SCORES | series_tables.DETAILS
TABLE6 = published_scores("table6_prior")  # on MSL: 93.59 for Gaussian, 88.34 for Power-law


def runs(**f1_by_set):
    return pd.DataFrame(
        {"dataset": dataset, "method": method, "seed": seed, "f1_adjusted": f1 / 100, "f1": 0.02}
        for dataset, pair in f1_by_set.items()
        for method, seeds in zip(["Gaussian", "Power-law"], pair, strict=True)
        for seed, f1 in enumerate(seeds)
    )


def verdict(rule, **f1_by_set):
    return rules.verdict(list(rule.checks(runs(**f1_by_set))))


CLEAR, NOISY, ONE_SEED = ([93, 95], [90, 92]), ([93, 95], [90.3, 92.3]), ([99], [1])


@pytest.mark.parametrize(
    ("sets", "expected"),
    [
        ({"MSL": CLEAR}, "holds"),  # a gap of 3, where two standard errors are 2.83
        ({"MSL": NOISY}, "does not hold"),
        ({"MSL": CLEAR, "SMAP": NOISY}, "holds in part"),
        ({"MSL": CLEAR, "SMAP": ([], [90, 92])}, "holds in part"),
        ({"MSL": ONE_SEED}, "not testable here"),
        # A variance of 2 on both sides makes two standard errors 2 * sqrt(2/2 + 2/1) = 3.46.
        ({"MSL": ([93, 95], [90.5])}, "holds"),
        ({"MSL": ([93, 95], [90.6])}, "does not hold"),
        ({"MSL": ([97.5], [93, 95])}, "holds"),
    ],
)
def test_a_lead_must_exceed_the_noise(sets, expected):
    assert verdict(rules.leads("Gaussian", published=TABLE6), **sets) == expected


@pytest.mark.parametrize(("f1", "expected"), [(92.1, "holds"), (92.0, "does not hold")])
def test_a_figure_replicates_within_the_tolerance(f1, expected):
    assert verdict(rules.replicates("Gaussian", TABLE6), MSL=([f1], [0])) == expected


@pytest.mark.parametrize(("f1", "expected"), [(83.3, "holds"), (83.2, "does not hold")])
def test_a_range_may_be_little_wider_than_the_published_one(f1, expected):
    assert verdict(rules.steady(TABLE6), MSL=([90], [f1])) == expected


def test_a_set_without_published_figures_decides_nothing():
    assert verdict(rules.replicates("Gaussian", TABLE6), Pump=CLEAR) == "not testable here"


def test_a_set_that_was_not_run_keeps_its_published_figure():
    rows = runs(PSM=([97], [])).replace({"Gaussian": audit.OURS})
    assert list(transformer.replicates_on("SWaT", "PSM").checks(rows)) == [
        ("SWaT", None, "not run", "94.1"),
        ("PSM", True, "97.0 (unadjusted 2.0)", "97.9"),
    ]


def test_changes_are_paired_by_seed():
    rows = runs(MSL=([90, 94], [91, 95])).reindex(columns=["dataset", "method", "seed", *METRICS])
    table = series_tables.changes(rows, "Gaussian").loc["MSL"]
    assert table["f1_adjusted"].tolist() == pytest.approx([0.92, 0.01])
    assert table.loc["Power-law", "f1_adjusted_sd"] == pytest.approx(0)


def test_a_leak_is_set_against_the_same_seeds():
    rows = runs(MSL=([94, 88], [95])).replace({"Gaussian": audit.OURS, "Power-law": "leak"})
    rows = rows.reindex(columns=["dataset", "method", "seed", *METRICS])
    (check,) = audit.adds_little("leak").checks(rows)
    assert check.passed
    assert check.reproduced == "+1.0 (unadjusted +0.0)"


def test_an_empty_ledger_decides_nothing(tmp_path, empty_cache):
    card = scorecard(Lab({"profile": "quick", "out": tmp_path}))
    assert set(card["verdict"]) == {"not testable here"}


def test_the_committed_scorecard_follows_from_the_ledger(tmp_path, empty_cache):
    card, saved = (
        scorecard(Lab({"out": tmp_path})),
        pd.read_csv(NOTEBOOKS.parent / "figures/claims.csv"),
    )
    assert card[["verdict", "reproduced"]].equals(saved[["verdict", "reproduced"]])
    assert all((NOTEBOOKS / f"{name}.ipynb").exists() for name in card["notebook"])
