"""Make a file's columns those that a detector knows, with no gaps."""

from dataclasses import replace

import numpy as np
import pandas as pd

from anomaly_lib.detectors.method import Method
from anomaly_lib.errors import InputError
from anomaly_lib.own_data.arrangement import Arrangement
from anomaly_lib.reading.columns import match


def columns_of(detector: Method) -> list[str]:
    return list(getattr(detector, "feature_names_in_", _unnamed(detector.n_features_in_)))


def matched(file: Arrangement, wanted: list[str]) -> Arrangement:
    """With the wanted columns, found by name; by position only where one side has no names."""
    have = list(file.values)
    found = [match(name, have) for name in wanted]
    if all(found):
        unknown = ", ".join(name for name in have if name not in found)
        notes = [f"Columns that the model does not use were left out: {unknown}."] * bool(unknown)
        return replace(file, values=file.values[found], notes=file.notes + notes)
    if len(have) == len(wanted) and _unnamed(len(have)) in (have, wanted):
        return replace(
            file, notes=[*file.notes, "Columns were matched by position, for lack of names."]
        )
    lacking = [name for name, column in zip(wanted, found, strict=True) if not column]
    raise InputError(
        f"{file.path} has no numbers for {len(lacking)} of the model's {len(wanted)} columns: "
        f"{', '.join(map(repr, lacking[:10]))}."
    )


def filled(values: pd.DataFrame, in_time: bool, usual: np.ndarray) -> pd.DataFrame:
    """Gaps are interpolated in a series, and take each column's usual value in a table."""
    if not values.isna().any(axis=None):
        return values
    if in_time:
        values = values.interpolate(limit_direction="both")
    return values.fillna(dict(zip(values.columns, np.nan_to_num(usual), strict=True)))


def _unnamed(count: int) -> list[str]:
    return [f"column {number + 1}" for number in range(count)]
