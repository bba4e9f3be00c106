"""Which runs make which table."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from anomaly_lib.data.catalogue import source_of
from anomaly_lib.data.sources import Download
from anomaly_lib.data.tables import ADBENCH
from anomaly_lib.data.theft import FEATURES
from anomaly_lib.experiments.lab import Lab
from anomaly_lib.experiments.run import Run

Methods = dict[str, tuple[str, dict[str, Any]]]  # a name, to a detector and its parameters

UCI = ["iris", "wisconsin", "biomed", "wine"]
FULL_METHOD: Methods = {"PCA+PSO-SVDD": ("pso-svdd-paper", {})}
SVDD_VARIANTS: Methods = FULL_METHOD | {
    "PCA-SVDD": ("pso-svdd-paper", {"search": None}),
    "PSO-SVDD": ("pso-svdd-paper", {"components": None}),
}
RIVALS: Methods = {
    "Histogram": ("histogram", {}),
    "5-NN": ("5-nn", {}),
    "LOF": ("lof", {}),
    "DBSCAN": ("dbscan", {}),
    "k-means": ("k-means", {}),
    "Isolation forest": ("isolation-forest", {}),
    "One-class SVM": ("one-class-svm", {}),
}
SIMPLE_BASELINES: Methods = {
    "Norm": ("smoothed-distance", {"distance": "norm"}),
    "Mahalanobis": ("smoothed-distance", {"distance": "mahalanobis"}),
    "Nearest neighbour": ("smoothed-distance", {"distance": "neighbour"}),
}
# The default transformer was tuned on every other entity, counting without these machines.
UNSEEN_MACHINES = {f"machine-{number}" for number in ("1-1", "2-6", "3-1", "3-6", "3-9")}
SMALL_NETWORK = {"width": 64, "heads": 4, "layers": 2, "epochs": 3, "learning_rate": 1e-3}


def cross(methods: Methods, datasets: Iterable[str], seeds: range) -> list[Run]:
    return [
        Run(detector, dataset, seed, parameters, method)
        for dataset in datasets
        for method, (detector, parameters) in methods.items()
        for seed in seeds
    ]


def paper_protocol(dataset: str) -> dict[str, Any]:
    """Where the Anomaly Transformer's paper treats a data set unlike the others."""
    name = dataset.removeprefix("bundle-").partition("/")[0]
    return {"smd": {"false_alarm_rate": 0.005}, "swat": {"false_alarm_rate": 0.001}}.get(name, {})


def transformer_headline(lab: Lab) -> list[Run]:
    size = lab.choose(quick=SMALL_NETWORK, paper={})
    runs = []
    for dataset in lab.datasets("series", lab.choose(quick=["msl", "neurips-ts"], paper=["msl"])):
        protocol = paper_protocol(dataset)
        split = {"validation_share": 1 / 3} if dataset == "neurips-ts" else {}
        methods: Methods = {
            "Anomaly Transformer": ("transformer-paper", size | protocol | split),
            "Random scores": ("random", protocol),
        }
        runs += cross(methods, [dataset], lab.seeds(quick=2, paper=4))
    return runs


def transformer_defaults(lab: Lab) -> list[Run]:
    benchmarks = lab.datasets(
        "series", lab.choose(quick=["msl", "pump"], paper=["msl", "smap", "smd"])
    )
    entities = [
        entity
        for key in benchmarks
        for entity in lab.entities(key)[: lab.choose(quick=4, paper=None)]
    ]
    methods: Methods = {
        "AnomalyTransformer()": ("transformer", {}),
        "Random scores": ("random", {}),
    }
    tabular: Methods = {"PSOSVDD()": ("pso-svdd", {})}  # only to check its blame, which needs SMD
    return [
        *cross(methods, entities, lab.seeds(quick=1, paper=1)),
        *cross(SIMPLE_BASELINES, entities, range(1)),
        *cross(tabular, [entity for entity in entities if entity.startswith("smd/")], range(1)),
    ]


def by_benchmark(runs: pd.DataFrame) -> pd.DataFrame:
    """Entities' runs with their benchmark's name, and the half that each belongs to."""
    places = {}
    for key in runs["key"].unique():
        name, _, entity = key.partition("/")
        source = source_of(name)
        parts = list(source.parts) if isinstance(source, Download) else [entity]
        here = runs.loc[runs["key"].str.partition("/")[0] == name, "key"].nunique()
        shortfall = source.shortfall(here) if isinstance(source, Download) else ""
        tuned_on = [part for part in parts if part not in UNSEEN_MACHINES][::2]
        tuning = entity in tuned_on and name in ("msl", "smap", "smd", "neurips-ts")
        places[key] = source.title + shortfall, "tuning" if tuning else "held-out"
    return runs.join(pd.DataFrame(places, ["benchmark", "half"]).T, on="key")


def on_uci(methods: Methods, lab: Lab) -> list[Run]:
    return cross(methods, lab.datasets("table", UCI), lab.seeds(quick=5, paper=30))


def svdd_variants(lab: Lab) -> list[Run]:
    return on_uci(SVDD_VARIANTS, lab)


def svdd_scalings(lab: Lab) -> list[Run]:
    raw = ("pso-svdd-paper", {"search": None, "scaling": None})
    return on_uci({"K, standardised": SVDD_VARIANTS["PCA-SVDD"], "K, as measured": raw}, lab)


def class_counts(lab: Lab, runs: pd.DataFrame) -> pd.DataFrame:
    tables = {
        name: lab.runner.dataset(key)
        for key, name in zip(runs["key"], runs["dataset"], strict=True)
    }
    counts = {
        name: [(~t.labels).sum(), t.labels.sum(), t.rows.shape[1]]
        for name, t in tables.items()
        if t
    }
    return pd.DataFrame(counts, ["normal", "abnormal", "features"]).T.rename_axis("dataset")


def svdd_leak(lab: Lab) -> list[Run]:
    return on_uci(FULL_METHOD | {"LEAK: tuned on test labels": ("leak-paper", {})}, lab)


def svdd_rivals(lab: Lab) -> list[Run]:
    return on_uci(
        FULL_METHOD | {"PSOSVDD()": ("pso-svdd", {"false_alarm_rate": 0.1})} | RIVALS, lab
    )


def svdd_searches(lab: Lab) -> list[Run]:
    methods = {
        f"{search}, {evaluations}": ("pso-svdd-paper", kind | budget)
        for evaluations, budget in ((1000, {}), (100, {"iterations": 10}))
        for search, kind in (
            ("swarm", {}),
            ("grid", {"search": "grid"}),
            ("random", {"search": "random"}),
        )
    }
    return on_uci(methods, lab)


def on_households(methods: Methods, features: Iterable[str], lab: Lab) -> list[Run]:
    keys = [f"{households}/{name}" for households in lab.household_sets() for name in features]
    return cross(methods, keys, lab.seeds(quick=10, paper=100))


def power_users(lab: Lab) -> list[Run]:
    return on_households(
        FULL_METHOD | {"The same, K = 2": ("pso-svdd-paper", {"components": 2})}, ["load"], lab
    )


def power_user_features(lab: Lab) -> list[Run]:
    return on_households(
        FULL_METHOD | {"PSOSVDD()": ("pso-svdd", {"false_alarm_rate": 0.05})}, FEATURES, lab
    )


def by_features(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(features=runs["key"].str.partition("/")[2]).sort_values(
        "method", kind="stable"
    )


def svdd_defaults(lab: Lab) -> list[Run]:
    methods: Methods = {
        "PSOSVDD()": ("pso-svdd", {}),
        **{
            name: ("pso-svdd", {"fitness": name})
            for name in ("outliers", "consistency", "shifting")
        },
        "paper": ("pso-svdd-paper", {}),
        "5-NN": ("5-nn", {}),
        "LEAK": ("leak", {"search": "grid", "iterations": 40}),
    }
    usual = lab.choose(
        quick=["glass", "ionosphere", "pima", *UCI],
        paper=[*sorted(ADBENCH), *UCI, "wdbc", "digits"],
    )
    return cross(methods, lab.datasets("table", usual), lab.seeds(quick=1, paper=5))


def by_collection(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(
        collection=["ADBench" if key in ADBENCH else "development" for key in runs["key"]]
    )
