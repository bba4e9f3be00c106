"""Our own time and memory at a usual size, and at ten times that."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import anomaly_lib
from anomaly_lib.metrics import series_metrics
from benchmarks.case import Work
from benchmarks.svdd_cases import sphere, table


def noise(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32)


def scoring(build: Callable[[], object], rows: int) -> Work:
    X = noise(rows, 8)
    model = build().fit(X[:2000])
    return lambda: len(model.anomaly_score(X))


def small_paper_network() -> object:
    """The paper's criterion; at its full width, ten million rows take minutes."""
    return anomaly_lib.AnomalyTransformer.paper(width=64, heads=2, layers=2, epochs=0)


def svdd_fit(rows: int) -> Work:
    X = table(rows)
    return lambda: len(sphere(True, X, 1.0).fit(X).support_)


def default_fit(name: str, columns: int, rows: int) -> Work:
    X, model = table(rows, columns), getattr(anomaly_lib, name)(random_state=0)
    return lambda: len(model.fit(X).anomaly_score(X[:100]))


def search(rows: int) -> Work:
    X = table(rows)
    return lambda: anomaly_lib.PSOSVDD.paper(training_rows=1000, random_state=0).fit(X).sigma_


def metrics(rows: int) -> Work:
    labels = np.arange(rows) % 2000 < 90
    scores = noise(rows, 1)[:, 0] + labels
    return lambda: series_metrics(labels, scores, scores > 2)["vus_pr"]


def command_help(times: int) -> Work:
    command = [Path(sys.executable).with_name("anomaly-lib"), "--help"]
    return lambda: [len(subprocess.check_output(command)) for _ in range(times)]


GROWTH = {  # how to prepare, and the usual size
    "growth-score-default-transformer": (
        partial(scoring, lambda: anomaly_lib.AnomalyTransformer(epochs=1)),
        1_000_000,
    ),
    "growth-score-association": (partial(scoring, small_paper_network), 1_000_000),
    "growth-score-default-svdd": (
        partial(scoring, lambda: anomaly_lib.PSOSVDD(random_state=0)),
        1_000_000,
    ),
    "growth-fit-svdd": (svdd_fit, 20_000),
    "growth-fit-default-transformer": (partial(default_fit, "AnomalyTransformer", 38), 25_000),
    "growth-fit-default-svdd": (partial(default_fit, "PSOSVDD", 10), 10_000),
    "growth-search": (search, 10_000),
    "growth-metrics": (metrics, 700_000),
    "growth-help": (command_help, 1),
}
