"""The steps from a file to its findings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from anomaly_lib.errors import InputError
from anomaly_lib.own_data.arrangement import as_series, as_table
from anomaly_lib.own_data.findings import Findings, findings_of
from anomaly_lib.own_data.fitting import fit_to, is_for_series, new_detector, saved_detector
from anomaly_lib.own_data.matching import columns_of, matched
from anomaly_lib.reading.columns import ReadOptions
from anomaly_lib.reading.records import read_records


def detect(
    path: str | Path,
    method: str | None = None,
    *,
    train: str | Path | None = None,
    model: str | Path | None = None,
    options: ReadOptions | None = None,
    **parameters: Any,
) -> Findings:
    """Find the anomalies in a file, with "transformer" for a series or "svdd" for a table.

    The detector learns from the `train` file, or is the saved `model`, or else learns from
    the file itself. `parameters` go to the detector.
    """
    path, options = Path(path), options or ReadOptions()
    if train and model:
        raise InputError("Give a training file or a saved model, not both.")
    detector = (
        saved_detector(Path(model), method, parameters)
        if model
        else new_detector(method, parameters)
    )
    arrange = as_series if is_for_series(detector) else as_table

    # A column to drop need be only in the training file, and labels only in the other.
    test = arrange(read_records(path, replace(options, drop=()) if train else options))
    if model:
        origin = f"The detector is the saved model {Path(model).name}."
    elif train:
        normal = arrange(read_records(Path(train), options, strict=False))
        matched(test, list(normal.values))  # a mismatch need not wait for the training
        origin = fit_to(detector, normal, test)
    else:
        origin = fit_to(detector, test, test)
    return findings_of(
        detector, matched(replace(test, notes=[origin, *test.notes]), columns_of(detector))
    )
