"""The steps from a file to its findings."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import anomaly_lib
from anomaly_lib import metrics
from anomaly_lib.detectors.method import Method
from anomaly_lib.errors import InputError
from anomaly_lib.own_data.arrangement import Arrangement, as_series, as_table
from anomaly_lib.own_data.findings import Findings, blame_text, flagged_intervals, flagged_rows
from anomaly_lib.own_data.self_training import fit_robustly
from anomaly_lib.reading.columns import ReadOptions, match
from anomaly_lib.reading.records import read_records

METHODS = {"transformer": "AnomalyTransformer", "svdd": "PSOSVDD"}
FEWEST_ROWS = {"transformer": 50, "svdd": 10}
RESERVED = ["score", "is_anomaly", "filled", "after_gap", "rank", "channels"]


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
    detector, method = _detector(method, train, model, parameters)
    in_time = method == "transformer"
    test = _arranged(path, in_time, options, strict=True)
    notes = test.notes.copy()

    if model:
        columns = getattr(detector, "feature_names_in_", _unnamed(detector.n_features_in_))
        notes.insert(0, f"The detector is the saved model {Path(model).name}.")
    else:
        source = Path(train or path)
        learn = _arranged(source, in_time, options, strict=False) if train else test
        columns = learn.values.columns
        _matched(test.values, list(columns), path)  # a mismatch need not wait for the training
        notes[:0] = _learn(
            detector, learn, source, method, own=not train, test_rows=len(test.values)
        )

    values = _matched(test.values, list(columns), path)
    if unused := [name for name in test.values if name not in values]:
        notes.append(f"Columns that the model does not know were left out: {', '.join(unused)}.")
    gaps = values.isna().sum(axis=1).to_numpy()
    values = _filled(values, in_time, detector.scaling_.centre)
    if filled := gaps[test.place].sum():
        how = "by interpolation" if in_time else "with the column's training mean"
        notes.append(f"{filled:,} empty cells were filled {how}, and are counted under `filled`.")
    rows = (
        values.set_axis(columns, axis=1)
        if hasattr(detector, "feature_names_in_")
        else values.to_numpy()
    )
    try:
        trace = detector.anomaly_score(rows)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error

    keys = test.keys.rename(columns={name: f"{name} (input)" for name in RESERVED})
    flags = trace[test.place] > detector.threshold_
    scores = keys.assign(
        score=trace[test.place], is_anomaly=flags.astype(int), filled=gaps[test.place]
    )
    if test.after_gap is not None:
        scores["after_gap"] = test.after_gap.astype(int)
    names = _row_names(keys, test.place)

    spans, blame = (flagged_intervals if in_time else flagged_rows)(detector, rows, trace)
    found = (
        _interval_table(spans, trace, names, gaps)
        if in_time
        else keys.iloc[spans[:, 0]].assign(score=trace[spans[:, 0]], filled=gaps[spans[:, 0]])
    )
    found = found.reset_index(drop=True).assign(
        channels=[blame_text(shares, values.columns) for shares in blame]
    )
    found.insert(0, "rank", found.index + 1)
    measured = _measured(test, trace, flags, in_time, notes)
    return Findings(
        path, detector, in_time, scores, found, measured, notes, values, trace, names, spans, blame
    )


def _detector(
    method: str | None, train: Any, model: Any, parameters: dict[str, Any]
) -> tuple[Method, str]:
    if not model:
        if method not in METHODS:
            raise InputError("Choose a method: transformer for a time series, or svdd for a table.")
        detector = getattr(anomaly_lib, METHODS[method])(random_state=0)
        try:
            detector.set_params(**parameters)._check_parameters()
        except ValueError as error:
            raise InputError(str(error)) from error
        return detector, method
    if train or set(parameters) - {"verbose", "device"}:
        raise InputError(
            "A saved model is used as it is: give no training file, window, rate or seed."
        )
    detector = anomaly_lib.load(model)
    kind = type(detector).__name__
    for name, expected in METHODS.items():
        if kind == expected and method in (None, name):
            return detector.set_params(
                **{k: v for k, v in parameters.items() if k in detector.get_params()}
            ), name
    raise InputError(f"{model} holds a {kind}, not a {METHODS.get(str(method), 'PSOSVDD')}.")


def _arranged(path: Path, in_time: bool, options: ReadOptions, strict: bool) -> Arrangement:
    return (as_series if in_time else as_table)(read_records(path, options, strict))


def _learn(
    detector: Method, learn: Arrangement, source: Path, method: str, own: bool, test_rows: int
) -> list[str]:
    """Fit the detector, and say how."""
    in_time, count = method == "transformer", len(learn.values)
    if count < FEWEST_ROWS[method]:
        raise InputError(
            f"{source} has {count} rows, and the {method} method needs {FEWEST_ROWS[method]} to "
            "learn from."
        )
    if detector.get_params().get("window") == "auto" and test_rows < min(count // 10, 100):
        detector.set_params(window=max(test_rows, 2))
    rows = _filled(learn.values, in_time, learn.values.median().to_numpy())
    try:
        if own:
            aside = fit_robustly(detector, rows, in_time).sum()
            return [
                "With no training file, the detector learned from this file itself, after "
                f"setting aside {aside:,} suspect rows. A fault in more than about a tenth of the "
                "rows may pass as normal."
            ]
        detector.fit(rows)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
    gaps = learn.values.isna().sum().sum()
    filled = f" {gaps:,} empty cells in it were filled." if gaps else ""
    return [
        f"The detector learned from the {count:,} rows of {source.name}, taken to be "
        f"normal.{filled}"
    ]


def _unnamed(count: int) -> list[str]:
    return [f"column {number + 1}" for number in range(count)]


def _matched(values: pd.DataFrame, wanted: list[str], path: Path) -> pd.DataFrame:
    """The wanted columns, by name; by position only where one side has no names."""
    have = list(values.columns)
    found = [match(name, have) for name in wanted]
    if all(found):
        return values[found]
    if len(have) == len(wanted) and _unnamed(len(have)) in (have, wanted):
        return values
    lacking = [name for name, column in zip(wanted, found, strict=True) if not column]
    raise InputError(
        f"{path} has no numbers for {len(lacking)} of the model's {len(wanted)} columns: "
        f"{', '.join(map(repr, lacking[:10]))}."
    )


def _filled(values: pd.DataFrame, in_time: bool, usual: np.ndarray) -> pd.DataFrame:
    if not values.isna().any(axis=None):
        return values
    if in_time:
        values = values.interpolate(limit_direction="both")
    return values.fillna(dict(zip(values.columns, np.nan_to_num(usual), strict=True)))


def _row_names(keys: pd.DataFrame, place: np.ndarray) -> pd.Series:
    """Each detector row's time or identifier. An interpolated row takes the next one's."""
    text = keys.astype("str").fillna("")
    names = text.iloc[:, 0].str.cat(text.iloc[:, 1:], sep=" ").set_axis(place)
    return names[~names.index.duplicated()].reindex(range(place.max() + 1)).bfill()


def _interval_table(
    spans: np.ndarray, trace: np.ndarray, names: pd.Series, gaps: np.ndarray
) -> pd.DataFrame:
    peaks = np.array([start + trace[start:stop].argmax() for start, stop in spans], int)
    places = {"start": spans[:, 0], "end": spans[:, 1] - 1, "peak": peaks}
    table = pd.DataFrame({column: names.iloc[rows].to_numpy() for column, rows in places.items()})
    filled = [gaps[start:stop].sum() for start, stop in spans]
    return table.assign(peak_score=trace[peaks], rows=np.diff(spans).ravel(), filled=filled)


def _measured(
    test: Arrangement, trace: np.ndarray, flags: np.ndarray, in_time: bool, notes: list[str]
) -> dict[str, float]:
    if test.labels is None:
        return {}
    if test.labels.all() or not test.labels.any():
        notes.append("The labels are all of one kind, so there are no metrics.")
        return {}
    order = np.argsort(test.place, kind="stable")
    labels, scores, flags = test.labels[order], trace[test.place][order], flags[order]
    if in_time:
        found = metrics.series_metrics(labels, scores, flags)
    else:
        found = (
            metrics.table_metrics(labels, scores, flags)
            | metrics.detection(labels, flags)._asdict()
        )
    shown = [
        "precision",
        "recall",
        "f1",
        "false_alarm_rate",
        "auc_roc",
        "auc_pr",
        "vus_pr",
        "anomalous_share",
    ]
    return {name: found[name] for name in shown if name in found}
