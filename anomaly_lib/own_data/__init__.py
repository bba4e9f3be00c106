"""Run a detector on a user's file: arrange the rows, learn, score and explain."""

from anomaly_lib.own_data.detection import detect
from anomaly_lib.reading.columns import ReadOptions

__all__ = ["ReadOptions", "detect"]
