"""Where a table lies in a file: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from anomaly_lib.errors import InputError
from anomaly_lib.reading.columns import ID_NAMES, TIME_NAMES, folded
from anomaly_lib.reading.numbers import is_missing, looks_numeric

SEPARATORS = ("\t", ";", ",", "|", " ")  # of two that fit about equally, the earlier wins

Row = list[str]


def split_lines(lines: list[str], separator: str) -> list[Row]:
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def find_separator(lines: list[str]) -> str:
    """The separator that cuts most lines into one same number of cells.

    `csv.Sniffer` is misled by titles and decimal commas.
    """
    lines = [line.strip(" \r\n") for line in lines if line.strip()]
    if lines[1:] and "," not in lines[0] and not looks_numeric(lines[0]):
        below = [line for line in lines[1:] if not is_missing(line)]
        if sum(" " not in line and looks_numeric(line) for line in below) > 0.95 * len(below):
            return SEPARATORS[0]  # one named column, perhaps with decimal commas

    def agreeing(separator: str) -> int:
        widths = Counter(map(len, split_lines(lines, separator)))
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return count if width > 1 else 0

    counts = {separator: agreeing(separator) for separator in SEPARATORS}
    return next(s for s in SEPARATORS if counts[s] >= 0.8 * max(counts.values()))


def find_header(path: Path, head: list[Row]) -> tuple[Row, int]:
    """The column names, if any, and the first row of data. Titles and units are passed over."""
    rows = {number: row for number, row in enumerate(head) if not all(map(is_missing, row))}
    later = list(rows.values())[len(rows) // 2 :]
    numeric = _numeric_columns(later)
    if not numeric:
        raise InputError(f"{path} has no column of numbers." if later else f"{path} is empty.")

    def cells(number: int) -> Row:
        return [rows[number][column] for column in numeric if column < len(rows[number])]

    def is_data(number: int) -> bool:
        return len(cells(number)) == len(numeric) and _numbers(cells(number)) > _words(
            cells(number)
        )

    first = next((number for number in rows if is_data(number)), len(head) // 2)
    width = max(sum(map(bool, row)) for row in later)
    above = [number for number in rows if number < first]
    wide = [
        number for number in above if _named_columns(rows[number]) >= max(width - 1, min(width, 2))
    ]
    if not wide:
        if first != max(rows) and _are_names(rows.get(first, [""]), cells(first)):
            return rows[first], first + 1
        return [], first
    # Names come before units. But in a narrow table, a title is as wide as the header.
    header = max(wide[::-1] if width <= 2 else wide, key=lambda n: len(set(rows[n]) - {""}))
    # Rows of gaps under the header are data; a row of units is not.
    start = next((n for n in above if n > header and not _words(cells(n))), first)
    return rows[header], start


def _numeric_columns(rows: list[Row]) -> list[int]:
    width = max(map(len, rows), default=0)
    columns = ([row[column] for row in rows if column < len(row)] for column in range(width))
    return [column for column, cells in enumerate(columns) if _numbers(cells) > _words(cells)]


def _numbers(cells: Row) -> int:
    return sum(map(looks_numeric, cells))


def _words(cells: Row) -> int:
    return len(cells) - _numbers(cells) - sum(map(is_missing, cells))


def _named_columns(row: Row) -> int:
    """An index in the first column often has no name."""
    return 1 + sum(map(bool, row[1:]))


def _are_names(row: Row, numeric_cells: Row) -> bool:
    """Whether a row of mostly numbers is a header, such as one of hours or years."""
    if _words(numeric_cells) or re.fullmatch(f"{ID_NAMES}|{TIME_NAMES}", folded(row[0])):
        return True
    if not all(cell.isdecimal() for cell in numeric_cells if cell):
        return False
    counts = [int(cell) for cell in numeric_cells if cell]
    return (len(counts) > 3 or counts[:1] == [0]) and all(b == a + 1 for a, b in pairwise(counts))
