"""What the Anomaly Transformer's figures are worth."""

from dataclasses import replace
from typing import Any

from anomaly_lib.detectors.variants.readings import TEMPERATURES
from anomaly_lib.experiments.lab import Lab
from anomaly_lib.experiments.run import Method, Methods, Run, cross
from anomaly_lib.experiments.studies import defaults
from anomaly_lib.experiments.studies.replication import (
    OURS,
    POOLED,
    baselines,
    benchmark_of,
    benchmarks,
    pooled,
    published_model,
    under_protocol,
    variant,
)

ERROR_ALONE = f"{OURS}, error alone"
PEEKING_CHECKPOINT = "LEAK: checkpoint on test rows"
TRIVIAL: Methods = {
    "Random scores": Method("random"),
    "Metronome": Method("metronome"),
    "Input norm": Method("row-by-row", {"learner": "norm"}),
    "PCA error": Method("row-by-row", {"learner": "pca"}),
    "Nearest neighbour": Method("row-by-row", {"learner": "neighbour"}),
}


def networks(lab: Lab) -> Methods:
    untrained = variant(lab, epochs=0, read=["temperatures"])
    return {OURS: published_model(lab), "Untrained network": untrained}


def trivial_rivals(lab: Lab) -> list[Run]:
    return under_protocol(lab, networks(lab) | TRIVIAL)


def temperatures(lab: Lab) -> list[Run]:
    runs = under_protocol(lab, networks(lab))
    return [replace(run, reading=f"temperature {value}") for run in runs for value in TEMPERATURES]


def released_protocol(lab: Lab) -> list[Run]:
    """The released code's departures from the paper's protocol: each alone, then all."""

    def released(**changes: Any) -> Method:
        return variant(lab, **changes)._replace(detector="transformer-released")

    runs = []
    for dataset in benchmarks(lab):
        # On SMD the code keeps the paper's 10 epochs and its windows without overlap.
        brief = {} if benchmark_of(dataset) == "smd" or lab.quick else {"epochs": 3}
        dense = brief | {"batch_size": 256}
        dense |= {} if benchmark_of(dataset) == "smd" else {"stride": lab.choose(quick=50, paper=1)}
        rest = dict.fromkeys(
            ["halving", "trains_on_all", "watches_both_phases", "stops_on_test"], True
        )
        methods = {
            OURS: published_model(lab),
            "Batch of 256": released(batch_size=256),
            "3 epochs": released(**brief) if brief else published_model(lab),
            "Those two, and stride 1": released(**dense),
            "Halving rate": released(halving=True),
            "Trains on the validation rows too": released(trains_on_all=True),
            "Checkpoint by both losses": released(watches_both_phases=True),
            "Last window dropped": published_model(lab, "whole windows"),
            PEEKING_CHECKPOINT: released(stops_on_test=True),
            POOLED: pooled(published_model(lab)),
            "LEAK: all together": pooled(released(**dense, **rest, read=["thresholds"])),
        }
        runs += under_protocol(lab, methods, [dataset])
    return runs


def printed_arithmetic(lab: Lab) -> list[Run]:
    """Our preset has the code's arithmetic, so each of those departures is turned off in turn."""
    switches: dict[str, dict[str, Any]] = {
        "σ without a bound": {"sigma": "linear"},
        "No 1e-4 in the logarithms": {"epsilon": 1e-12},
        "Heads averaged first": {"heads_first": True},
        "Error summed over channels": {"summed_error": True},
    }
    together = {name: value for switch in switches.values() for name, value in switch.items()}
    methods = {
        OURS: published_model(lab),
        "Temperature 1": published_model(lab, "temperature 1"),
        **{name: variant(lab, **switch) for name, switch in switches.items()},
        "All five, as printed": variant(lab, **together, temperature=1),
        "No scaling": variant(lab, scaling=None),
        "In float32": variant(lab, precision="float32"),
        "In bfloat16": variant(lab, precision="bfloat16"),
    }
    return under_protocol(lab, methods)


def by_entity(lab: Lab) -> list[Run]:
    """One model of each kind for each machine or channel."""
    network = variant(lab, read=["criteria"])
    methods = {
        OURS: network,
        ERROR_ALONE: network._replace(reading="reconstruction"),
        "Untrained network": variant(lab, epochs=0),
        **baselines(lab),
        **TRIVIAL,
        **{f"{name}, smoothed": method for name, method in defaults.SIMPLE_BASELINES.items()},
        "AnomalyTransformer()": Method("transformer"),
        "PSOSVDD() on windows": Method("windowed-svdd"),
    }
    return cross(methods, defaults.entities(lab, quick=1), lab.seeds(quick=1, paper=1))
