import numpy as np
import pandas as pd
import pytest

from anomaly_lib.presentation import series_tables, tables, verdicts
from anomaly_lib.presentation.page import origin


def runs(dataset, **accuracies):
    rows = [
        (dataset, method, seed, a)
        for method, values in accuracies.items()
        for seed, a in enumerate(values)
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "seed", "accuracy"])


def test_the_margin_of_error_worked_by_hand():
    student_t = 3.182446  # 97.5%, three degrees of freedom
    expected = student_t * np.sqrt(5 / 3) * np.sqrt(1 / 4 + 1 / 4)
    assert tables.margin_of_error(pd.Series([1, 2, 3, 4])) == pytest.approx(expected)


def test_verdicts_follow_the_paired_differences():
    noisy = np.array([0.5, 0.9, 0.7, 0.6])
    results = pd.concat(
        [
            runs("ahead", full=noisy, a=noisy - 0.01, b=noisy - 0.02),
            runs("behind one", full=noisy, a=noisy - 0.01, b=noisy + 0.02),
            runs("unclear", full=noisy, a=noisy - 0.01, b=noisy[::-1] - 0.01),
        ]
    ).sample(frac=1, random_state=0)
    differences = tables.paired_differences(results, "full", ["accuracy"])
    assert differences["accuracy"]["behind one", "b"] == pytest.approx(-0.02)
    found = verdicts.best_of(differences, {"accuracy": "verdict"})["verdict"].to_dict()
    assert found == {"ahead": "holds", "behind one": "does not hold", "unclear": "not shown"}


def test_a_ranking_compares_only_finished_benchmarks():
    scores = {
        "finished": {"a/1": 0.2, "a/2": 0.4, "b/1": 0.1, "b/2": 0.1},
        "lacks b/2": {"a/1": 0.8, "a/2": 0.6, "b/1": 0.9},
    }
    results = pd.DataFrame(
        {"method": method, "key": key, "benchmark": key[0], "auc_pr": score, "vus_pr": score}
        for method, entities in scores.items()
        for key, score in entities.items()
    )
    ranking = series_tables.ranking(series_tables.on_every_entity(results))["AUC-PR"]
    assert ranking.loc["finished"].tolist() == pytest.approx([0.3, 0.1, 0.2, 0.05, "1"])
    assert ranking.loc["lacks b/2"].dropna().to_dict() == pytest.approx({"a": 0.7})


def test_a_table_names_the_runs_that_were_in_bfloat16():
    runs = pd.DataFrame(
        [
            ("a", "Max", "msl", False, "AMD EPYC AVX2, float32"),
            ("b", "Max", "smd/machine-1-2", True, "NVIDIA H100, bfloat16"),
            ("b", "Max", "smd/machine-1-2", True, "NVIDIA H100, bfloat16"),
            ("c", "LOF", "smap", False, "x86_64"),
        ],
        columns=["run", "method", "key", "computed", "hardware"],
    )
    assert origin(runs) == (
        "Runs: 1 just computed, 2 read from the ledger. "
        "1 ran in bfloat16, on SMD, among these: Max."
    )
    assert origin(runs[:1]) == "Runs: 0 just computed, 1 read from the ledger."
