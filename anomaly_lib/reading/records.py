"""A user's file as numbers, with its times, identifiers and labels set apart."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from anomaly_lib.errors import InputError
from anomaly_lib.reading.cells import read_cells
from anomaly_lib.reading.columns import ReadOptions, Roles, as_switch, assign_roles, to_labels
from anomaly_lib.reading.numbers import is_numeric, to_numbers
from anomaly_lib.reading.times import to_times

MOST_ROWS = 20_000_000
MOST_COLUMNS = 2000
LARGEST = 1e100  # some loggers mark a fault with the largest float, whose sums overflow


@dataclass(frozen=True)
class Records:
    """Each part has the file's row numbers as its index."""

    path: Path
    values: pd.DataFrame  # floats, with NaN for gaps
    keys: pd.DataFrame  # the time and identifier columns, as the file has them
    times: pd.Series | None  # datetimes, or plain numbers
    identifiers: pd.Series | None
    labels: pd.Series | None
    notes: list[str]  # what was recognised, and what was left out

    @property
    def is_long(self) -> bool:
        """Whether the rows are readings of several users or sensors, each at several times."""
        if self.times is None or self.identifiers is None:
            return False
        if not 1 < self.identifiers.nunique() <= len(self.values) / 2:
            return False
        # Sensors that report at their own instants share no times, but have one value a row.
        return self.values.shape[1] == 1 or self.times.nunique() <= 0.75 * len(self.values)


def read_records(path: Path, options: ReadOptions, strict: bool = True) -> Records:
    cells = read_cells(path, options.sheet)
    for count, most, what in zip(
        cells.shape, (MOST_ROWS, MOST_COLUMNS), ("rows", "columns"), strict=True
    ):
        if count > most:
            raise InputError(f"{path} has {count:,} {what}, and the limit is {most:,}.")
    skipped = cells.index[-1] - cells.index[0] + 1 - len(cells)
    notes = [f"{skipped:,} empty rows were skipped."] if skipped else []
    if str(cells.iloc[-1, 0]).lower().rstrip(":") in ("total", "totals", "sum", "grand total"):
        notes.append(f"Row {cells.index[-1]} holds totals, and was left out.")
        cells = cells.iloc[:-1].infer_objects()
    roles = assign_roles(cells, path, options, strict)
    switches = {
        name: states for name in roles.features if (states := as_switch(cells[name])) is not None
    }
    values = to_numbers(cells[roles.features].assign(**switches), path, options.decimal)
    empty = [name for name in values if values[name].isna().all()]
    if len(empty) == values.shape[1]:
        raise InputError(f"{path} has no numbers in {', '.join(map(repr, empty))}.")
    if left_out := roles.left_out | dict.fromkeys(empty, "empty"):
        reasons = ", ".join(f"{name} ({reason})" for name, reason in left_out.items())
        notes.append(f"Columns left out: {reasons}.")
    keys = {"time": roles.time, "time of day": roles.clock, "identifier": roles.identifier}
    notes += [f"The {role} is the column {name}." for role, name in keys.items() if name]
    return Records(
        path,
        values.drop(columns=empty).clip(-LARGEST, LARGEST),
        cells[[name for name in cells if name in keys.values()]],
        _times(cells, roles, path, options),
        cells[roles.identifier].astype("str").fillna("") if roles.identifier else None,
        pd.Series(to_labels(cells[roles.label], path), cells.index) if roles.label else None,
        notes,
    )


def _times(cells: pd.DataFrame, roles: Roles, path: Path, options: ReadOptions) -> pd.Series | None:
    if roles.time is None:
        return None
    column = cells[roles.time]
    if roles.clock:
        column = (column.astype("str") + " " + cells[roles.clock].astype("str")).rename(roles.time)
    if not is_numeric(column) or column.isna().any():
        return to_times(column, path, options.day_first)
    numbers = to_numbers(column.to_frame(), path, options.decimal)[roles.time]
    if numbers.isna().any():
        raise InputError(
            f"{path}, column {roles.time!r}, row {numbers.isna().idxmax()}: the time is empty."
        )
    if numbers.between(19_000_101, 21_001_231).all() and (numbers % 1 == 0).all():
        dates = pd.to_datetime(
            numbers.astype(int).astype(str), format="%Y%m%d", errors="coerce", utc=True
        )
        return dates if dates.notna().all() else numbers
    for unit, second in (("s", 1), ("ms", 1000)):  # Unix times between 1990 and 2100
        if np.all((6e8 * second < numbers) & (numbers < 4.2e9 * second)):
            return pd.to_datetime(numbers, unit=unit, utc=True)
    return numbers
