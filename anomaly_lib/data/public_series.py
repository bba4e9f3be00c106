"""The time-series benchmarks that download: MSL, SMAP, SMD and PSM."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from anomaly_lib.data.download import cache_folder, checksums
from anomaly_lib.data.shapes import Split

MSL_CHANNELS = """
    C-1 C-2 D-14 D-15 D-16 F-4 F-5 F-7 F-8 M-1 M-2 M-3 M-4 M-5 M-6 M-7 P-10 P-11 P-14 P-15 S-2
    T-12 T-13 T-4 T-5 T-8 T-9
""".split()  # noqa: SIM905
UNUSED_CHANNELS = ["P-2", "T-10"]  # the first has two conflicting labels, the second has none
TELEMANOM_LABELS = "telemanom/labeled_anomalies.csv"
PSM_FILES = ["train.csv", "test.csv", "test_label.csv"]


def _stems(folder: str) -> list[str]:
    files = [file.removeprefix(folder) for file in checksums() if file.startswith(folder)]
    return sorted(file.rpartition(".")[0] for file in files)


def telemanom_parts(spacecraft: str) -> dict[str, list[str]]:
    return {
        name: [TELEMANOM_LABELS, f"telemanom/train/{name}.npy", f"telemanom/test/{name}.npy"]
        for name in _stems("telemanom/train/")
        if name not in UNUSED_CHANNELS and (name in MSL_CHANNELS) == (spacecraft == "MSL")
    }


def read_channel(name: str) -> Split:
    folder = cache_folder() / "telemanom"
    train, test = (np.load(folder / part / f"{name}.npy") for part in ("train", "test"))
    ranges = pd.read_csv(cache_folder() / TELEMANOM_LABELS, index_col=0)["anomaly_sequences"]
    labels = np.zeros(len(test), bool)
    for first, last in json.loads(ranges[name]):
        labels[first : last + 1] = True
    return Split(train, test, labels)


def smd_parts() -> dict[str, list[str]]:
    folders = ["train", "test", "test_label", "interpretation_label"]
    return {name: [f"smd/{part}/{name}.txt" for part in folders] for name in _stems("smd/train/")}


def read_machine(name: str) -> Split:
    train, test, labels = (
        np.loadtxt(cache_folder() / "smd" / part / f"{name}.txt", np.float32, delimiter=",")
        for part in ("train", "test", "test_label")
    )
    return Split(train, test, labels > 0)


def smd_causes(name: str) -> list[tuple[slice, list[int]]]:
    """A machine's anomalies: their test rows, and the channels behind them counted from 0."""
    causes = []
    for line in (cache_folder() / "smd/interpretation_label" / f"{name}.txt").read_text().split():
        rows, channels = line.split(":")
        causes.append(
            (slice(*map(int, rows.split("-"))), [int(c) - 1 for c in channels.split(",")])
        )
    return causes


def read_psm(folder: Path) -> Split:
    """Empty cells become zero, as in the authors' loader."""
    train, test, labels = (
        pd.read_csv(folder / file, index_col=0).fillna(0).to_numpy(float) for file in PSM_FILES
    )
    return Split(train, test, labels[:, 0] > 0)
