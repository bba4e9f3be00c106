"""What a detection found, as tables."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from anomaly_lib import metrics
from anomaly_lib.detectors.method import Method
from anomaly_lib.errors import InputError
from anomaly_lib.own_data.arrangement import Arrangement
from anomaly_lib.own_data.fitting import is_for_series
from anomaly_lib.own_data.intervals import blame_text, flagged_intervals, flagged_rows, peaks_of
from anomaly_lib.own_data.matching import columns_of, filled

OWN_COLUMNS = ["score", "is_anomaly", "filled", "after_gap", "rank", "channels"]


@dataclass(frozen=True)
class Findings:
    path: Path
    model: Method
    in_time: bool
    scores: pd.DataFrame  # a row for each input row
    intervals: pd.DataFrame  # by rank
    metrics: dict[str, float]  # empty without labels
    notes: list[str]
    # For the plots, in the detector's order:
    values: pd.DataFrame
    trace: np.ndarray  # the scores
    names: pd.Series  # each row's time or identifier
    spans: np.ndarray  # each interval's (start, stop)
    blame: np.ndarray  # (interval, channel)

    @property
    def headline(self) -> str:
        flagged, rows = self.scores["is_anomaly"].sum(), len(self.scores)
        count = len(self.intervals)
        where = f", in {count:,} interval{'s' * (count != 1)}" if self.in_time and flagged else ""
        rate = self.model.get_params()["false_alarm_rate"]
        chance = (
            f" Chance alone flags about {100 * rate:g}% of rows like those learned from."
            if rate
            else ""
        )
        return f"{flagged:,} of {rows:,} rows are flagged ({flagged / rows:.1%}){where}.{chance}"


def findings_of(model: Method, file: Arrangement) -> Findings:
    """Score a file whose columns are the model's."""
    in_time, notes, place = is_for_series(model), file.notes.copy(), file.place
    gaps = file.values.isna().sum(axis=1).to_numpy()
    values = filled(file.values, in_time, model.scaling_.centre)
    if count := gaps[place].sum():
        how = "by interpolation" if in_time else "with the column's training mean"
        notes.append(f"{count:,} empty cells were filled {how}, and are counted under `filled`.")
    named = hasattr(model, "feature_names_in_")
    rows = values.set_axis(columns_of(model), axis=1) if named else values.to_numpy()
    try:
        trace = model.anomaly_score(rows)
    except ValueError as error:
        raise InputError(f"{file.path}: {error}") from error

    keys = file.keys.rename(columns={name: f"{name} (input)" for name in OWN_COLUMNS})
    names, flags = _row_names(keys, place), trace > model.threshold_
    scores = keys.assign(
        score=trace[place], is_anomaly=flags[place].astype(int), filled=gaps[place]
    )
    if file.after_gap is not None:
        scores["after_gap"] = file.after_gap.astype(int)

    if in_time:
        spans, blame = flagged_intervals(model, rows, trace)
        found = _interval_table(spans, trace, names, gaps)
    else:
        spans, blame = flagged_rows(model, rows, trace)
        found = scores.iloc[spans[:, 0]].drop(columns="is_anomaly").reset_index(drop=True)
    found["channels"] = [blame_text(shares, values.columns) for shares in blame]
    found.insert(0, "rank", found.index + 1)

    measured = {}
    if file.labels is not None and 0 < file.labels.sum() < len(place):
        order = np.argsort(place, kind="stable")
        measured = _measured(file.labels[order], trace[place[order]], flags[place[order]], in_time)
    elif file.labels is not None:
        notes.append("The labels are all of one kind, so there are no metrics.")
    return Findings(
        file.path,
        model,
        in_time,
        scores,
        found,
        measured,
        notes,
        values,
        trace,
        names,
        spans,
        blame,
    )


def _row_names(keys: pd.DataFrame, place: np.ndarray) -> pd.Series:
    """Each detector row's time or identifier. An interpolated row takes the next one's."""
    text = keys.astype("str").fillna("")
    names = text.iloc[:, 0]
    for other in text.columns[1:]:
        names = (names + " " + text[other]).rename(f"{names.name}, {other}")
    names = names.set_axis(place)
    return names[~names.index.duplicated()].reindex(range(place.max() + 1)).bfill()


def _interval_table(
    spans: np.ndarray, trace: np.ndarray, names: pd.Series, gaps: np.ndarray
) -> pd.DataFrame:
    places = {"start": spans[:, 0], "end": spans[:, 1] - 1, "peak": peaks_of(spans, trace)}
    table = pd.DataFrame({column: names.iloc[rows].to_numpy() for column, rows in places.items()})
    mended = [gaps[start:stop].sum() for start, stop in spans]
    return table.assign(
        peak_score=trace[places["peak"]], rows=np.diff(spans).ravel(), filled=mended
    )


def _measured(
    labels: np.ndarray, scores: np.ndarray, flags: np.ndarray, in_time: bool
) -> dict[str, float]:
    found = metrics.detection(labels, flags)._asdict()
    plain = metrics.table_metrics(labels, scores, flags)
    found |= {
        name: plain[name] for name in ("false_alarm_rate", "auc_roc", "auc_pr", "anomalous_share")
    }
    return found | ({"vus_pr": metrics.vus_pr(labels, scores)} if in_time else {})
