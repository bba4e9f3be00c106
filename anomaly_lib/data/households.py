"""Electricity use of households, real and simulated."""

import numpy as np

from anomaly_lib.data.download import cache_folder

SWISS_FILE = "swiss-households/elcons_15min.rda"


def read_swiss() -> np.ndarray:
    """Hourly kWh (household, day, hour), of those with no day of zeros and no negative reading."""
    import rdata  # slow to import, and needed nowhere else

    weeks = rdata.read_rda(cache_folder() / SWISS_FILE, default_encoding="utf8")["elcons_15min"]
    frames = [week.set_index("VID") for week in weeks.values()]
    readings = np.hstack([frame.loc[frames[0].index].to_numpy(float) for frame in frames])
    load = readings.reshape(len(readings), -1, 24, 4).sum(axis=3)
    return load[(readings >= 0).all(axis=1) & (load.sum(axis=2) > 0).all(axis=1)]


def simulate(households: int = 300, days: int = 28) -> np.ndarray:
    """Made-up hourly kWh: a base load, and peaks at night, in the morning and in the evening."""
    rng = np.random.default_rng(0)
    peaks = rng.normal([2, 7, 19], 1, (households, 3))[..., None]
    heights = rng.gamma([0.5, 2, 4], 0.6, (households, 3))[..., None]
    habit = 1 + (heights * np.exp(-((np.arange(24) - peaks) ** 2) / 6)).sum(axis=1)
    size = rng.lognormal(-1, 0.6, (households, 1, 1)) * rng.lognormal(
        0, 0.15, (households, days, 1)
    )
    return size * habit[:, None] * rng.lognormal(0, 0.3, (households, days, 24))
