"""Every detector that an experiment can name."""

from pkgutil import resolve_name
from typing import Any

from anomaly_lib.errors import InputError

# A key, and the "module:constructor" in this package that builds it.
DETECTORS = {
    "transformer-paper": "transformer.detector:AnomalyTransformer.paper",
    "transformer": "transformer.detector:AnomalyTransformer",
    "pso-svdd-paper": "svdd.pso_svdd:PSOSVDD.paper",
    "pso-svdd": "svdd.pso_svdd:PSOSVDD",
    "random": "baselines.chance:RandomScores",
    "smoothed-distance": "baselines.simple:SmoothedDistance",
    "histogram": "baselines.classic:Histogram",
    "5-nn": "baselines.classic:FifthNeighbour",
    "lof": "baselines.classic:LocalOutlierFactor",
    "dbscan": "baselines.classic:DBSCAN",
    "k-means": "baselines.classic:KMeans",
    "isolation-forest": "baselines.classic:IsolationForest",
    "one-class-svm": "baselines.classic:OneClassSVM",
    "leak-paper": "baselines.leak:LabelTunedSVDD.paper",
    "leak": "baselines.leak:LabelTunedSVDD",
}


def address_of(key: str) -> str:
    if key not in DETECTORS:
        raise InputError(f"Unknown detector {key!r}: choose from {', '.join(DETECTORS)}.")
    return f"{__package__}.{DETECTORS[key]}"


def build(key: str, **parameters: Any) -> Any:
    return resolve_name(address_of(key))(**parameters)
