"""A file's table: its cells under their column names, indexed by the file's own row numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv
from pyarrow import parquet
from python_calamine import CalamineError

from anomaly_lib.errors import InputError
from anomaly_lib.reading.layout import find_header, find_separator, split_lines
from anomaly_lib.reading.numbers import looks_numeric

MOST_BYTES = 4 * 2**30
MOST_CELLS = 500_000_000
HEAD_ROWS = 200  # the header must be among these
FEWEST_NUMBERS = 10  # a sheet with fewer holds notes
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


def read_cells(path: Path, sheet: str | None = None) -> pd.DataFrame:
    """Text files give text cells, and the others their own types. Empty lines are dropped."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_BYTES >> 30} GB.")
        if path.suffix.lower() in SPREADSHEETS:
            cells = _read_sheet(path, sheet)
        elif path.suffix.lower() in (".parquet", ".pq"):
            cells = _read_parquet(path)
        elif path.suffix.lower() == ".npy":
            cells = _read_array(path)
        else:
            cells = _read_text(path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (ValueError, EOFError, csv.Error, pa.ArrowException, CalamineError) as error:
        raise InputError(f"{path} cannot be read: {str(error).splitlines()[0]}") from error
    if cells.empty:
        raise InputError(f"{path} has no rows of data.")
    return cells


def _read_array(path: Path) -> pd.DataFrame:
    array = np.lib.format.open_memmap(path, mode="r")  # refuses pickled objects
    if array.ndim not in (1, 2):
        raise InputError(f"{path} has {array.ndim} dimensions, not rows and columns.")
    _check_size(path, array.size)
    frame = pd.DataFrame(array.astype(array.dtype.newbyteorder("=")))
    return _named(frame, array.dtype.names or [""] * frame.shape[1], np.arange(len(frame)) + 1)


def _read_parquet(path: Path) -> pd.DataFrame:
    about = parquet.read_metadata(path)
    _check_size(path, about.num_rows * about.num_columns)
    frame = pd.read_parquet(path)
    if frame.index.names != [None]:
        frame = frame.reset_index()
    elif not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.reset_index(names="time" if frame.index.dtype.kind == "M" else "id")
    return _named(frame, list(map(str, frame.columns)), np.arange(len(frame)) + 1)


def _read_sheet(path: Path, sheet: str | None) -> pd.DataFrame:
    with pd.ExcelFile(path, engine="calamine") as book:
        names = [sheet] if sheet else book.sheet_names
        grids = {name: pd.read_excel(book, name, header=None, dtype=object) for name in names}
    filled = {name: grid for name, grid in grids.items() if _numbers_in(grid) >= FEWEST_NUMBERS}
    if len(filled) > 1:
        raise InputError(f"{path} has the sheets {list(filled)}: choose one with --sheet.")
    grid = max(grids.values(), key=_numbers_in)
    head = [["" if pd.isna(c) else str(c).strip() for c in row] for row in grid.values[:HEAD_ROWS]]
    header, start = find_header(path, head)
    body = grid.iloc[start:].infer_objects()
    return _named(body, header or [""] * body.shape[1], body.index.to_numpy() + 1).dropna(how="all")


def _numbers_in(grid: pd.DataFrame) -> int:
    return sum(looks_numeric(str(cell)) for cell in grid.to_numpy()[:HEAD_ROWS].ravel())


def _read_text(path: Path) -> pd.DataFrame:
    decoded = charset_normalizer.from_path(
        path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{path} is not CSV, TSV, Excel, Parquet or .npy.")
    lines = list(islice(io.StringIO(text[: 1 << 24], newline=""), HEAD_ROWS))
    separator = find_separator(lines)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +(?=\r?$)| +(?= )", "", text)
        lines = [line.strip(" \r\n") + "\n" for line in lines]
    head = split_lines(lines, separator)
    header, start = find_header(path, head)
    width = Counter(len(row) for row in head[start:] if any(row)).most_common(1)[0][0]
    body, rows = _parse_body(path, text, separator, width, start)
    if any(header[width:]):
        raise InputError(f"{path} has {len(header)} column names, but rows of {width} cells.")
    cells = _named(body, (header + [""] * width)[:width], rows)
    # In a file of one column, a quoted "" is how programs write a gap rather than an empty row.
    return cells[body["0"].notna().to_numpy()] if width == 1 else cells.dropna(how="all")


def _parse_body(
    path: Path, text: str, separator: str, width: int, start: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows from `start` on as text cells, and their row numbers."""
    names, skipped, ragged = list(map(str, range(width))), [], []

    def on_other_width(row: arrow_csv.InvalidRow) -> str:
        skipped.append(row.number)
        if row.text.strip(f"{separator} \t\x1a") and not row.text.startswith("#"):
            ragged.append(row)
        return "skip"

    table = arrow_csv.read_csv(
        io.BytesIO(text.encode()),
        arrow_csv.ReadOptions(  # one thread, or rows have no numbers
            use_threads=False, block_size=1 << 24, column_names=names, skip_rows_after_names=start
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_other_width,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    if ragged:
        row = ragged[0]
        raise InputError(
            f"{path}, row {row.number}: {row.actual_columns} cells where the other rows have "
            f"{width} ({row.text[:40]!r}). Complete the row or remove it."
        )
    numbers = np.arange(table.num_rows + len(skipped)) + start + 1
    return table.to_pandas(), numbers[~np.isin(numbers, skipped)]


def _check_size(path: Path, cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"{path} has {cells:,} cells, and the limit is {MOST_CELLS:,}.")


def _named(body: pd.DataFrame, header: Sequence[str], rows: np.ndarray) -> pd.DataFrame:
    """Trimmed cells under unique names. Columns with neither a name nor a cell are dropped."""
    columns: dict[str, pd.Series] = {}
    for position, given in enumerate(header):
        cells = body.iloc[:, position].set_axis(rows)
        if cells.dtype.kind == "m":
            cells = cells.dt.total_seconds()
        elif cells.dtype.kind not in "iufbM":
            cells = cells.astype("str").str.strip()
            cells = cells.mask(cells == "")
        name = " ".join(given.split()) or f"column {position + 1}"
        if given or cells.notna().any():
            columns[f"{name} (column {position + 1})" if name in columns else name] = cells
    return pd.DataFrame(columns, copy=False)
