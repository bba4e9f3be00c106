"""From a file's records to the rows that a detector takes, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from anomaly_lib.errors import InputError
from anomaly_lib.reading.cells import MOST_CELLS
from anomaly_lib.reading.records import MOST_COLUMNS, Records

LONGEST_BRIDGE = 10  # missing time steps are interpolated up to this many in a row
MOST_DATES = 400  # more days than this are averaged by month


@dataclass(frozen=True)
class Arrangement:
    path: Path
    values: pd.DataFrame  # the detector's rows, with NaN for gaps
    place: np.ndarray  # for each output row, its row in `values`
    keys: pd.DataFrame  # for each output row, its time or identifier
    labels: np.ndarray | None  # for each output row
    after_gap: np.ndarray | None  # for each output row of a series with times
    notes: list[str]


def as_table(records: Records) -> Arrangement:
    notes = records.notes.copy()
    if records.is_long:
        records, note = _row_for_each_user(records)
        notes.append(note)
    place = np.arange(len(records.values))
    return Arrangement(
        records.path, records.values.set_axis(place), place, *_outputs(records), None, notes
    )


def as_series(records: Records) -> Arrangement:
    """Rows in time order, without copies, and with short gaps in time opened up."""
    notes = records.notes.copy()
    if records.is_long:
        records = _column_for_each_sensor(records)
        notes.append("The readings were in long form: each identifier became a channel.")
    values = records.values.reset_index(drop=True)
    if records.times is None:
        return Arrangement(
            records.path, values, np.arange(len(values)), *_outputs(records), None, notes
        )

    times = pd.to_numeric(records.times).to_numpy()
    order = np.argsort(times, kind="stable")
    values, steps = values.iloc[order], np.diff(times[order])
    if (np.diff(times) < 0).any():
        notes.append("The rows were not in time order, and were sorted for the detector.")

    advance, usual = np.ones(len(steps), int), np.median(steps) if len(steps) else 0
    if (repeats := np.flatnonzero(steps == 0)).size:
        notes.append(f"{len(repeats):,} rows repeat the time of another.")
        if len(repeats) < len(steps) / 10:  # more than that is a coarse clock, not copies
            this, previous = values.iloc[repeats + 1].to_numpy(), values.iloc[repeats].to_numpy()
            advance[repeats] = ~np.isclose(this, previous, 0, 0, equal_nan=True).all(axis=1)
    gaps = np.zeros(len(steps), bool)
    if usual > 0 and np.isclose(steps, usual, rtol=0.2, atol=0).mean() > 0.7:
        spans = np.rint(steps / usual)
        gaps, bridged = spans > 1, (spans > 1) & (spans <= LONGEST_BRIDGE + 1)
        advance[bridged] = spans[bridged]
        if gaps.any():
            notes.append(
                f"{gaps.sum():,} gaps in time are marked `after_gap`. {bridged.sum():,} of at most "
                f"{LONGEST_BRIDGE} steps were interpolated; across the others the rows were joined."
            )
    positions, back = np.append(0, advance.cumsum()), np.argsort(order)
    distinct = np.append(True, advance > 0)
    values = values[distinct].set_axis(positions[distinct]).reindex(range(positions[-1] + 1))
    return Arrangement(
        records.path,
        values,
        positions[back],
        *_outputs(records),
        np.append(False, gaps)[back],
        notes,
    )


def _outputs(records: Records) -> tuple[pd.DataFrame, np.ndarray | None]:
    keys = records.keys.reset_index(drop=True)
    labels = None if records.labels is None else records.labels.to_numpy()
    return (keys if len(keys.columns) else pd.DataFrame({"row": keys.index})), labels


def _row_for_each_user(records: Records) -> tuple[Records, str]:
    times, users = records.times, records.identifiers
    assert times is not None and users is not None
    if times.dtype.kind != "M":
        slots, spell, meaning = times, "{:g}".format, "its reading at each time"
    elif times.dt.hour.nunique() > 2:  # a change of the clocks alone makes two
        slots, spell, meaning = (
            times.dt.hour,
            "{:02}:00".format,
            "its mean reading in each hour of the day",
        )
    elif times.dt.floor("D").nunique() <= MOST_DATES:
        slots, spell, meaning = (
            times.dt.floor("D"),
            "{:%Y-%m-%d}".format,
            "its reading on each date",
        )
    else:
        slots, spell, meaning = times.dt.month, "month {}".format, "its mean reading in each month"
    wide = _pivoted(records, users, slots, spell).reindex(users.unique())
    keys = wide.index.to_frame(name=users.name)
    labels = None if records.labels is None else records.labels.groupby(users).any()[wide.index]
    note = (
        f"The readings were in long form: each of {len(wide):,} users became one row, of {meaning}."
    )
    return replace(records, values=wide, keys=keys, labels=labels), note


def _column_for_each_sensor(records: Records) -> Records:
    times, sensors = records.times, records.identifiers
    assert times is not None and sensors is not None
    wide = _pivoted(records, times, sensors, str)
    keys = records.keys.drop(columns=sensors.name).groupby(times).first()
    labels = None if records.labels is None else records.labels.groupby(times).any()
    return replace(records, values=wide, keys=keys, times=wide.index.to_series(), labels=labels)


def _pivoted(
    records: Records, rows: pd.Series, columns: pd.Series, spell: Callable[[Any], str]
) -> pd.DataFrame:
    width = columns.nunique() * records.values.shape[1]
    if width > MOST_COLUMNS or width * rows.nunique() > MOST_CELLS:
        raise InputError(
            f"{records.path} is in long form, and would make {rows.nunique():,} rows of {width:,} "
            f"columns. The limits are {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
    wide = records.values.groupby([rows, columns]).mean().unstack().sort_index(axis=1)
    several = records.values.shape[1] > 1
    return wide.set_axis(
        [f"{name} " * several + spell(slot) for name, slot in wide.columns], axis=1
    )


def hourly_load(records: Records) -> np.ndarray:
    """Meter readings as (user, day, hour), for users with every hour and no day of zeros."""
    times, users = records.times, records.identifiers
    if times is None or users is None or times.dtype.kind != "M" or records.values.shape[1] != 1:
        raise InputError(
            f"{records.path} needs three columns: a user, a date and time, and a reading."
        )
    hourly = (
        records.values.iloc[:, 0].groupby([users, times.dt.floor("h")]).sum(min_count=1).unstack()
    )
    hourly = hourly.loc[:, hourly.notna().mean() > 0.5].sort_index(axis=1)
    days = pd.Series(pd.DatetimeIndex(hourly.columns).floor("D"))
    whole = (days.groupby(days).transform("size") == 24).to_numpy()
    load = hourly.loc[:, whole].to_numpy().reshape(len(hourly), whole.sum() // 24, 24)
    return load[(load >= 0).all(axis=(1, 2)) & (load.sum(axis=2) > 0).all(axis=1)]
