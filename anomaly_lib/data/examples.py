"""Generated files to try the detectors on."""

import numpy as np
import pandas as pd

from anomaly_lib.data.shapes import Series, Split

FAULTS = {"spike": slice(1500, 1501), "leak": slice(2600, 2900), "stuck": slice(4200, 4300)}


def sensor_log() -> pd.DataFrame:
    """A made-up pump, logged each minute, with three faults and a column of labels."""
    rng = np.random.default_rng(0)
    minute = np.arange(5000)
    demand, earlier = (
        np.sin(2 * np.pi * t / 120) + 0.3 * np.sin(2 * np.pi * t / 37)
        for t in (minute, minute - 15)
    )
    noise = rng.standard_normal((4, len(minute)))
    flow, pressure = 40 + 8 * demand + 0.6 * noise[0], 3.2 - 0.4 * demand + 0.04 * noise[1]
    heat, current = (
        55 + 2 * earlier + 0.3 * noise[2],
        12 + 1.5 * demand + 0.15 * noise[3],
    )
    current[FAULTS["spike"]] += 6
    pressure[FAULTS["leak"]] -= 0.5
    heat[FAULTS["stuck"]] = heat[FAULTS["stuck"].start]
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-03-01", periods=len(minute), freq="min"),
            "flow": flow.round(2),
            "pressure": pressure.round(3),
            "temperature": heat.round(2),
            "current": current.round(2),
            "fault": np.isin(minute, np.r_[tuple(FAULTS.values())]).astype(int),
        }
    )


def pump() -> Series:
    """The sensor log as a benchmark. Training stops before the first fault."""
    log = sensor_log()
    rows, labels = log.iloc[:, 1:-1].to_numpy(), log["fault"].to_numpy(bool)
    return Series("Pump (generated)", {"all": Split(rows[:1400], rows[1400:], labels[1400:])})
