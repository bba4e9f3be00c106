"""The Anomaly Transformer for time series, and PCA + PSO-SVDD for tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anomaly_lib.detectors.saving import load
    from anomaly_lib.detectors.svdd.pso_svdd import PSOSVDD
    from anomaly_lib.detectors.svdd.svdd import SVDD
    from anomaly_lib.detectors.transformer.detector import AnomalyTransformer

__all__ = ["PSOSVDD", "SVDD", "AnomalyTransformer", "load"]

# Imported on first use, so that fitting an SVDD does not wait for torch.
_HOMES = {
    "AnomalyTransformer": "anomaly_lib.detectors.transformer.detector",
    "PSOSVDD": "anomaly_lib.detectors.svdd.pso_svdd",
    "SVDD": "anomaly_lib.detectors.svdd.svdd",
    "load": "anomaly_lib.detectors.saving",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
