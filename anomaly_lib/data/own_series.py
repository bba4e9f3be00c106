"""Benchmarks that come from the user's own files: SWaT, and the authors' bundle."""

from pathlib import Path

import numpy as np

from anomaly_lib.data.public_series import PSM_FILES, read_psm
from anomaly_lib.data.shapes import Split
from anomaly_lib.errors import InputError
from anomaly_lib.reading.cells import read_cells
from anomaly_lib.reading.numbers import to_numbers


def swat_files(folder: Path) -> list[Path]:
    """The normal and the attack file, where they are present. Version 1 wins over version 0."""
    files = [path for path in folder.glob("[!.~]*") if path.suffix.lower() in (".xlsx", ".csv")]
    found = [[f for f in files if word in f.name.lower()] for word in ("normal", "attack")]
    return [max(matches) for matches in found] if all(found) else []


def read_swat(files: list[Path]) -> Split:
    (train, _), (test, labels) = map(_read_swat_file, files)
    if train.shape[1] != test.shape[1]:
        raise InputError(f"{files[0]} has {train.shape[1]} tags, and {files[1]} {test.shape[1]}.")
    return Split(train, test, labels)


def _read_swat_file(path: Path) -> tuple[np.ndarray, np.ndarray]:
    cells = read_cells(path)
    state = cells.iloc[:, -1].astype(str).str.replace(" ", "").str.lower()  # some read "A ttack"
    unknown = ~state.isin(["normal", "attack"])
    if unknown.any():
        raise InputError(f"{path}, row {unknown.idxmax()}: the last cell is not Normal or Attack.")
    tags = to_numbers(cells.iloc[:, 1:-1], path)
    return tags.to_numpy(), (state == "attack").to_numpy()


def bundle_files(name: str, folder: Path) -> list[Path]:
    arrays = [f"{name}_{part}.npy" for part in ("train", "test", "test_label")]
    files = [folder / name / file for file in (PSM_FILES if name == "PSM" else arrays)]
    return files if all(file.is_file() for file in files) else []


def read_bundle(files: list[Path]) -> Split:
    folder = files[0].parent
    try:
        train, test, labels = read_psm(folder) if folder.name == "PSM" else map(np.load, files)
    except (ValueError, EOFError) as error:
        raise InputError(f"{folder} holds a file that cannot be read: {error}") from error
    if len(test) != labels.size:
        raise InputError(f"{folder} has {len(test)} test rows and {labels.size} labels.")
    return Split(train, test, labels.ravel() > 0)
