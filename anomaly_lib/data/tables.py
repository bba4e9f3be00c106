"""Labelled tables: the SVDD paper's four, two more that need no network, and ADBench's."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from anomaly_lib.data.download import cache_folder, checksums
from anomaly_lib.data.shapes import Table

ADBENCH = {  # "14_glass.npz" is "glass"
    Path(file).stem.partition("_")[2].lower(): file
    for file in checksums()
    if file.startswith("adbench/")
}
MOST_TRAINING_ROWS = 1000


def iris() -> Table:
    rows, species = datasets.load_iris(return_X_y=True)
    return Table("Iris", rows, species != 0)  # setosa is normal


def wine() -> Table:
    rows, cultivar = datasets.load_wine(return_X_y=True)
    return Table("Wine", rows, cultivar != 0)


def wisconsin() -> Table:
    return _bundled("Wisconsin", normal="malignant")  # the paper's choice


def biomed() -> Table:
    return _bundled("Biomed", normal="normal")  # non-carriers; the paper does not say


def wdbc() -> Table:
    rows, benign = datasets.load_breast_cancer(return_X_y=True)
    return Table("WDBC", rows, benign == 0)


def digits() -> Table:
    rows, digit = datasets.load_digits(return_X_y=True)
    return Table("Digits", rows, digit == 8, MOST_TRAINING_ROWS)


def adbench(key: str) -> Table:
    with np.load(cache_folder() / ADBENCH[key]) as table:
        return Table(key, table["X"].astype(float), table["y"] > 0, MOST_TRAINING_ROWS)


def _bundled(name: str, normal: str) -> Table:
    frame = pd.read_csv(Path(__file__).parent / "bundled" / f"{name.lower()}.csv")
    labels = frame.pop("class") != normal
    return Table(name, frame.to_numpy(float), labels.to_numpy())
