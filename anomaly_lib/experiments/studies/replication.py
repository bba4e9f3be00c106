"""The Anomaly Transformer paper's main tables and figures."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from anomaly_lib.data import load
from anomaly_lib.detectors.variants.readings import REACHES
from anomaly_lib.experiments.lab import Lab
from anomaly_lib.experiments.run import Method, Methods, Run, cross

OURS = "Anomaly Transformer"
POOLED = "LEAK: pooled threshold"
GENERATED = ("neurips-ts", "neurips-ts-level")
SMALL_NETWORK = {"width": 64, "heads": 4, "epochs": 2, "learning_rate": 1e-3}
BRIEF_TRAINING = {"epochs": 2, "steps_per_epoch": 10}
SHALLOW: Methods = {
    "OCSVM": Method("row-by-row", {"learner": "one-class-svm"}),
    "IsolationForest": Method("row-by-row", {"learner": "isolation-forest"}),
    "LOF": Method("row-by-row", {"learner": "lof"}),
    "MPPCACD": Method("mppcacd"),
    "VAR": Method("var"),
    "ITAD": Method("itad"),
}
DEEP = {
    "Deep-SVDD": "deep-svdd",
    "DAGMM": "dagmm",
    "LSTM": "lstm",
    "CL-MPPCA": "cl-mppca",
    "LSTM-VAE": "lstm-vae",
    "BeatGAN": "beatgan",
    "OmniAnomaly": "omni-anomaly",
    "InterFusion": "interfusion",
    "THOC": "thoc",
}


def benchmarks(lab: Lab) -> list[str]:
    """The quick profile takes MSL if it can be had, and else a generated series."""
    if lab.quick and lab.settings.datasets is None:
        return ["msl" if lab.runner.dataset("msl") else "neurips-ts"]
    return lab.datasets("series", ["smd", "msl", "smap"])


def benchmark_of(dataset: str) -> str:
    return dataset.removeprefix("bundle-").partition("/")[0]


def under_protocol(lab: Lab, methods: Methods, datasets: Iterable[str] | None = None) -> list[Run]:
    """The runs, with the paper's share of alarms and of validation rows for each data set."""
    special: dict[str, dict[str, Any]] = {
        "smd": {"false_alarm_rate": 0.005},
        "swat": {"false_alarm_rate": 0.001},
        **{key: {"validation_share": 1 / 3} for key in (*GENERATED, "five-kinds")},
    }
    runs, seeds = [], lab.seeds(quick=1, paper=3)
    for dataset in benchmarks(lab) if datasets is None else datasets:
        for name, method in methods.items():
            settings = dict(special.get(benchmark_of(dataset), {}))
            if method.detector in ("random", "metronome"):  # they need no validation rows
                settings.pop("validation_share", None)
            runs += cross({name: method.changed(**settings)}, [dataset], seeds)
    return runs


def variant(lab: Lab, **changes: Any) -> Method:
    """The paper's transformer with some changes, which costs a training of its own."""
    return Method("transformer-variant", lab.choose(quick=SMALL_NETWORK, paper={}) | changes)


def published_model(lab: Lab, reading: str = "") -> Method:
    """One training, which every table reads in its own way."""
    families = ["criteria", "layers", "temperatures", "adjacency", "thresholds"]
    return variant(lab, read=families)._replace(reading=reading)


def pooled(method: Method) -> Method:
    """Under the released code's threshold, which test scores help to set."""
    return method._replace(reading="pooled threshold")


def baselines(lab: Lab) -> Methods:
    size = lab.choose(quick=BRIEF_TRAINING, paper={})
    return SHALLOW | {name: Method(key, size) for name, key in DEEP.items()}


def trainings(lab: Lab) -> dict[str, Method]:
    """The paper's three strategies."""
    return {
        "Recon": variant(lab, discrepancy_weight=0, criterion="reconstruction", read=["adjacency"]),
        "Max": variant(lab, strategy="max", read=["adjacency"]),
        "Minimax": published_model(lab),
    }


def table1(lab: Lab, datasets: Iterable[str] | None = None) -> list[Run]:
    methods = baselines(lab) | {OURS: published_model(lab), "Random scores": Method("random")}
    return under_protocol(lab, methods, datasets)


def gaps(lab: Lab) -> list[Run]:
    """Table 1's transformers again, beside the released code's threshold for them."""
    model = published_model(lab)
    return under_protocol(lab, {OURS: model, POOLED: pooled(model)})


def figure4(lab: Lab) -> list[Run]:
    return table1(lab, GENERATED)


def table2(lab: Lab) -> list[Run]:
    """Each name is a criterion, a prior and a strategy, in the paper's words."""
    methods = {
        "Recon / none / none": trainings(lab)["Recon"],
        "Recon / Learnable / Minimax": published_model(lab, "reconstruction"),
        "AssDis / Learnable / Minimax": published_model(lab, "discrepancy"),
        "Assoc / Fix / Max": variant(lab, sigma="fixed", strategy="max"),
        "Assoc / Learnable / Max": trainings(lab)["Max"],
        "Assoc / Learnable / Minimax": published_model(lab),
    }
    return under_protocol(lab, methods)


def table3(lab: Lab) -> list[Run]:
    runs = under_protocol(lab, trainings(lab))
    return [replace(run, reading=f"adjacent {reach}") for run in runs for reach in REACHES]


def figures5_and_6(lab: Lab) -> list[Run]:
    # The first anomalous point of all, and the point a period later, which has the same phase.
    abnormal = int(np.argmax(load("five-kinds").split().labels))
    normal = abnormal + (25 if abnormal < 50 else -25)
    model = variant(lab, read=["criteria", "sigma"], opened=[normal, abnormal])
    methods = {
        name: model._replace(reading=name) for name in ("reconstruction", "association", "sigma")
    }
    return under_protocol(lab, methods, ["five-kinds"])
