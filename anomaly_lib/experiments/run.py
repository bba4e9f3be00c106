"""A run's specification."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Run:
    detector: str  # a key in `detectors.catalogue`
    dataset: str  # a key in `data.catalogue`
    seed: int  # of the detector, and of the split where that is random
    parameters: dict[str, Any] = field(default_factory=dict)
    method: str = ""  # what tables call it; runs that differ only in this are one run

    @property
    def key(self) -> str:
        return json.dumps([self.dataset, self.detector, self.parameters, self.seed], sort_keys=True)
