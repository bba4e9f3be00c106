"""Numbers as people write them: decimal commas, grouped digits, other words for a gap."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from anomaly_lib.errors import InputError

MISSING = {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "nan", "null", "none", "nat", "\\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "inf", "-inf", "+inf", "infinity", "-infinity"}
DECORATION = "[%$€£'’\u00a0\u202f ]"
GROUPING = {".": ",", ",": "."}  # each decimal mark, and the mark that then groups thousands
SPELLINGS = {
    mark: rf"[-+]?(([0-9]+|[1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+)"
    rf"([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    for mark, group in GROUPING.items()
}


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def looks_numeric(cell: str) -> bool:
    bare = re.sub(DECORATION, "", cell).replace("−", "-")
    return any(re.fullmatch(spelling, bare) for spelling in SPELLINGS.values())


def is_numeric(cells: pd.Series) -> bool:
    """Whether most of a column's cells are numbers. The others are then faults, not categories."""
    if cells.dtype.kind in "iufbM":
        return cells.dtype.kind != "M"
    filled = cells.dropna()
    sample = [cell for cell in filled.iloc[:: len(filled) // 200 + 1] if not is_missing(cell)]
    return sum(map(looks_numeric, sample)) > len(sample) / 2


def to_numbers(cells: pd.DataFrame, path: Path, decimal: str | None = None) -> pd.DataFrame:
    """The columns as floats, with NaN for gaps. The decimal mark is read off the cells."""
    text = [name for name in cells if cells[name].dtype.kind not in "iufb"]
    columns = {name: cells[name].astype(float) for name in cells if name not in text}
    plain = {name: _plain(cells[name]) for name in text} if decimal != "," else {}
    if plain and all(column is not None for column in plain.values()):
        columns |= {name: column for name, column in plain.items() if column is not None}
    else:
        bare = {name: _bare(cells[name]) for name in text}
        marks = {name: _marks_that_fit(bare[name], path, decimal) for name in text}
        settled = {fits[0] for fits in marks.values() if len(fits) == 1}
        for name, fits in marks.items():
            mark = _choose_mark(bare[name], fits, settled, path)
            digits = bare[name].str.replace(GROUPING[mark], "").str.replace(mark, ".")
            columns[name] = _plain(digits.str.removeprefix("+"))
    return pd.DataFrame(columns, index=cells.index, columns=cells.columns).replace(
        [np.inf, -np.inf], np.nan
    )


def _plain(cells: pd.Series) -> pd.Series | None:
    """The quick way, for numbers as programs write them."""
    try:
        numbers = pa.array(cells).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return pd.Series(numbers.to_numpy(zero_copy_only=False), cells.index)


def _bare(cells: pd.Series) -> pd.Series:
    present = cells.mask(cells.str.lower().isin(MISSING))
    return present.str.replace(DECORATION, "", regex=True).str.replace("−", "-")


def _marks_that_fit(cells: pd.Series, path: Path, decimal: str | None) -> list[str]:
    misfits = {
        mark: cells.notna() & ~cells.str.fullmatch(SPELLINGS[mark])
        for mark in ([decimal] if decimal else GROUPING)
    }
    if fits := [mark for mark, wrong in misfits.items() if not wrong.any()]:
        return fits
    row = min(misfits.values(), key=lambda wrong: wrong.sum()).idxmax()
    raise InputError(
        f"{path}, column {cells.name!r}, row {row}: {cells[row][:40]!r} is not a number "
        "like the others in its column."
    )


def _choose_mark(cells: pd.Series, fits: list[str], settled: set[str], path: Path) -> str:
    """The decimal mark of a column. Cells such as 1,234 follow the file's other columns."""
    if len(fits) == 1:
        return fits[0]
    if len(settled) == 1:
        return next(iter(settled))
    with_comma = cells.str.contains(",", regex=False)
    if not with_comma.any():
        return "."
    row = with_comma.idxmax()
    raise InputError(
        f"{path}, column {cells.name!r}, row {row}: in {cells[row]!r} the comma may be a decimal "
        "mark or group thousands. Give the decimal mark with --decimal."
    )
