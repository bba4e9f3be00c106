"""Dates and times as people write them."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from anomaly_lib.errors import InputError

DATE = (
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|^\d{4}-\d\d$|\d{8}T\d"
    r"|\d[-\s][A-Za-z]{3,9}\.?[-\s,]+\d\d|[A-Za-z]{3} \d\d?,? \d{4}"  # with the month's name
)
CLOCK = r"\d+:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[APap][Mm])?"


def is_time(cells: pd.Series) -> bool:
    """Whether most of a column's cells are dates, or times of day."""
    if cells.dtype.kind in "iufbM":
        return cells.dtype.kind == "M"
    sample = cells.dropna().head(200)
    return bool((sample.str.contains(DATE) | sample.str.fullmatch(CLOCK)).mean() > 0.5)


def to_times(cells: pd.Series, path: Path, day_first: bool | None = None) -> pd.Series:
    """The column as datetimes, in UTC where it has zones."""
    if cells.isna().any():
        raise InputError(
            f"{path}, column {cells.name!r}, row {cells.isna().idxmax()}: the time is empty."
        )
    if cells.dtype.kind == "M":
        return pd.to_datetime(cells, utc=True)
    if cells.str.fullmatch(CLOCK).all():
        return _clock_times(cells, path)
    iso = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
    orders = [True, False] if day_first is None else [day_first]
    readings = [iso] if iso.notna().mean() > 0.5 else [_parsed(cells, order) for order in orders]
    whole = [times for times in readings if times.notna().all()]
    if not whole:
        row = max(readings, key=pd.Series.count).isna().idxmax()
        raise InputError(
            f"{path}, column {cells.name!r}, row {row}: {cells[row][:40]!r} is not a date like "
            "the others in its column."
        )
    return whole[0] if len(whole) == 1 else _likelier(whole[0], whole[1], cells, path)


def _parsed(cells: pd.Series, day_first: bool) -> pd.Series:
    codes, distinct = cells.factorize()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns whenever the order is not the one asked for
        spelling = guess_datetime_format(distinct[0], dayfirst=day_first)
        times = pd.to_datetime(
            distinct, format=spelling or "mixed", dayfirst=day_first, errors="coerce", utc=True
        )
        if times.hasnans:  # spreadsheets drop the time at midnight
            loose = pd.to_datetime(
                distinct, format="mixed", dayfirst=day_first, errors="coerce", utc=True
            )
            # Loose parsing swaps day and month where it must; that is the other reading.
            times = loose if _order_holds(distinct, loose, day_first) else times
    return pd.Series(times[codes], cells.index)


def _order_holds(text: pd.Index, times: pd.DatetimeIndex, day_first: bool) -> bool:
    first = pd.to_numeric(text.str.extract(r"^(\d\d?)[-/.]\d")[0]).to_numpy(float)
    return bool(
        (
            np.isnan(first) | times.isna() | (first == (times.day if day_first else times.month))
        ).all()
    )


def _likelier(
    day_first: pd.Series, month_first: pd.Series, cells: pd.Series, path: Path
) -> pd.Series:
    """Of two readings that both parse, the more evenly spaced, if that settles the order."""

    def unevenness(times: pd.Series) -> float:
        steps = times.drop_duplicates().sort_values().diff()
        return steps.max() / steps.median() if len(steps) > 1 else 1.0

    even, other = sorted([day_first, month_first], key=unevenness)
    if even.rank().equals(other.rank()) or 2 * unevenness(even) < unevenness(other):
        return even
    row = (day_first != month_first).idxmax()
    raise InputError(
        f"{path}, column {cells.name!r}, row {row}: {cells[row]!r} may put the day or the month "
        "first. Say which with --dates day-first or --dates month-first."
    )


def _clock_times(cells: pd.Series, path: Path) -> pd.Series:
    """Times with no date. Going back by half a day or more means that midnight has passed."""
    times = pd.to_datetime(cells.str.replace(",", "."), format="mixed", errors="coerce", utc=True)
    if times.isna().any():
        row = times.isna().idxmax()
        raise InputError(
            f"{path}, column {cells.name!r}, row {row}: {cells[row]!r} is not a time of day."
        )
    return times + pd.to_timedelta((times.diff() <= pd.Timedelta(hours=-12)).cumsum(), "D")
