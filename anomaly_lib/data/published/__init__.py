"""Figures published by others, as CSV files. `README.md` here gives each one's source."""

from pathlib import Path

import pandas as pd


def published(name: str) -> pd.DataFrame:
    """A published table, such as "table1"."""
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))
