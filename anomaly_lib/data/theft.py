"""The power-user experiment: households' load curves, with electricity theft injected.

The six patterns follow secondary descriptions of Jokar, Arianpoo and Leung 2016.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from anomaly_lib.data.shapes import Split, checksum_of
from anomaly_lib.errors import InputError
from anomaly_lib.metrics import auc_roc

PATTERNS = ("scaled", "cut off", "scaled hourly", "noisy mean", "flat", "reversed")
TRAINING, HONEST, THIEVES = 80, 10, 3
USERS = TRAINING + HONEST + THIEVES
POOL = 100  # users outside training on whom every pattern is tried
FLOOR = 0.01  # of the mean load: keeps the logarithm of a zero reading finite


def steal(days: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each day (user, hour) under each pattern: (pattern, user, hour)."""
    mean = np.broadcast_to(days.mean(axis=1, keepdims=True), days.shape)
    start, hours = rng.integers([[[0]], [[4]]], [[[20]], [[25]]], (2, len(days), 1))
    off = (start <= np.arange(24)) & (np.arange(24) < start + hours)
    once, hourly = rng.uniform(0.1, 0.8, (len(days), 1)), rng.uniform(0.1, 0.8, (2, *days.shape))
    return np.stack(
        [once * days, days * ~off, hourly[0] * days, hourly[1] * mean, mean, days[:, ::-1]]
    )


def statistics(days: np.ndarray) -> np.ndarray:
    """Logarithms of a day's mean, and of its least load, spread and roughness over that mean."""
    mean = days.mean(axis=-1) + 1e-9
    relative = [days.min(axis=-1), days.std(axis=-1), np.abs(np.diff(days)).mean(axis=-1)]
    return np.log(np.stack([mean, *(part / mean + FLOOR for part in relative)], axis=-1))


def _change(days: np.ndarray, history: np.ndarray) -> np.ndarray:
    floor = FLOOR * history.mean(axis=(1, 2))[:, None]
    return np.log((days + floor) / (history.mean(axis=1) + floor))


def _changed_statistics(days: np.ndarray, history: np.ndarray) -> np.ndarray:
    usual = history.mean(axis=1)
    spreads = days.std(axis=1) * usual.std(axis=1) + 1e-9
    likeness = ((days * usual).mean(axis=1) - days.mean(axis=1) * usual.mean(axis=1)) / spreads
    return np.column_stack([statistics(days) - np.median(statistics(history), axis=1), likeness])


# From a day (user, hour) and the week before it (user, day, hour).
FEATURES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "load": lambda days, _: days,
    "shape": lambda days, _: days / (days.mean(axis=1, keepdims=True) + 1e-9),
    "statistics": lambda days, _: statistics(days),
    "change": _change,
    "changed-statistics": _changed_statistics,
}


class Draw(NamedTuple):
    """Rows: training users, the 13 test users, the pool, then the pool under each pattern."""

    users: np.ndarray
    curves: np.ndarray  # (row, hour)
    patterns: np.ndarray  # an index into PATTERNS, or −1 for an honest row
    day: int


@dataclass(frozen=True)
class Households:
    name: str
    load: np.ndarray  # (household, day, hour)
    features: str = "load"

    def __post_init__(self) -> None:
        users, days, _ = self.load.shape
        if users < USERS or days < 2:
            raise InputError(
                f"{self.name} has {users} usable users over {days} whole days, and the "
                f"experiment needs {USERS} users over 2 days."
            )

    def seen_as(self, features: str) -> Self:
        return replace(self, features=features)

    def draw(self, seed: int) -> Draw:
        """One day, and a random cast of users."""
        rng = np.random.default_rng(seed)
        day = int(rng.integers(min(7, self.load.shape[1] - 1), self.load.shape[1]))
        order = rng.permutation(len(self.load))
        pool = order[TRAINING : TRAINING + POOL]
        kinds = np.arange(len(PATTERNS))
        patterns = np.concatenate(
            [
                [-1] * (TRAINING + HONEST),
                rng.choice(kinds, THIEVES, replace=False),
                np.repeat([-1, *kinds], len(pool)),
            ]
        )
        users = np.concatenate([order[:USERS], np.tile(pool, len(kinds) + 1)])
        honest = self.load[users, day]
        stolen = steal(honest, rng)[patterns, np.arange(len(users))]
        return Draw(users, np.where(patterns[:, None] < 0, honest, stolen), patterns, day)

    def split(self, seed: int = 0) -> Split:
        users, curves, patterns, day = self.draw(seed)
        rows = FEATURES[self.features](curves, self.load[users, max(day - 7, 0) : day])
        return Split(rows[:TRAINING], rows[TRAINING:], patterns[TRAINING:] >= 0)

    def measure(
        self, seed: int, scores: np.ndarray, flags: np.ndarray, blame: Any
    ) -> dict[str, Any]:
        patterns, cast = self.draw(seed).patterns[TRAINING:], HONEST + THIEVES
        pool, pool_flags = patterns[cast:], flags[cast:]
        return {
            "all_right": float(np.array_equal(flags[:cast], patterns[:cast] >= 0)),
            "false_alarm_rate": float(pool_flags[pool < 0].mean()),
            "caught": [float(pool_flags[pool == kind].mean()) for kind in range(len(PATTERNS))],
            "auc_roc": auc_roc(pool >= 0, scores[cast:]),
        }

    @cached_property
    def checksum(self) -> str:
        return checksum_of(self.load)
