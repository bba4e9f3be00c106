"""A memory of the surroundings that training rows had, and the distance of new ones from it.

A training row would find itself in the memory, and look more normal than any fresh row. So
stretches of the training series are recognised by a hash, and cannot see their own memories.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from anomaly_lib.windows import map_blocks, sliding

MEMORY_ROWS = 3000
SPAN = 0.2  # the share of a window over which the weights of the surroundings fall by e


@dataclass(frozen=True)
class Memory:
    features: np.ndarray  # (memory, feature)
    rows: np.ndarray  # the training row of each memory, in order
    hashes: np.ndarray  # of stretches that occur once in training, in order
    hashed_rows: np.ndarray  # where each of them starts

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        scale: Callable[[np.ndarray], np.ndarray],
        window: int,
        rng: np.random.Generator,
    ) -> Self:
        windows, length = sliding(X, window), window // 2
        rows = np.sort(rng.choice(len(X), min(len(X), MEMORY_ROWS), replace=False))
        starts = (rows - rng.integers(window, size=len(rows))).clip(0, len(windows) - 1)

        def remember(pairs: np.ndarray) -> np.ndarray:
            found = surroundings(torch.from_numpy(scale(windows[pairs[:, 0]]))).numpy()
            return found[np.arange(len(pairs)), pairs[:, 1]]

        cells = window * X.shape[1]
        features = map_blocks(remember, np.column_stack([starts, rows - starts]), 3 * cells)
        stretches = map_blocks(
            lambda s: _hashes(scale(s), length)[:, 0], sliding(X, length, length), cells
        )
        hashes, first, count = np.unique(stretches, return_index=True, return_counts=True)
        return cls(features, rows, hashes[count == 1], first[count == 1] * length)

    def novelty(self, windows: Tensor) -> Tensor:
        """Each channel's part (window, point, channel) of the least squared distance."""
        here, features = surroundings(windows), torch.from_numpy(self.features)
        # Each distance lacks |here|², which is no help in ranking.
        distances = torch.addmm((features**2).sum(1), here.flatten(0, 1), features.T, alpha=-2)
        distances = distances.unflatten(0, here.shape[:2])
        self._hide_own(windows.numpy(), distances.numpy())
        nearest = distances.numpy().argmin(axis=2)  # several times faster than torch's argmin
        return ((here - features[nearest]) ** 2).unflatten(-1, (3, -1)).sum(-2)

    def _hide_own(self, windows: np.ndarray, distances: np.ndarray) -> None:
        if not len(self.hashes):
            return
        window = windows.shape[1]
        reach = min(window // 2, self.rows[-1] // 4)
        hashes = _hashes(windows, window // 2)
        places = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        known = self.hashes[places] == hashes
        for number in np.flatnonzero(known.any(axis=1)):
            point = known[number].argmax()
            start = self.hashed_rows[places[number, point]] - point
            first, last = np.searchsorted(self.rows, [start - reach, start + window + reach])
            if last - first < len(self.rows):
                distances[number, :, first:last] = np.inf


def surroundings(windows: Tensor) -> Tensor:
    """Each channel's local level, spread and roughness: (window, point, 3 × channel)."""
    level = smooth(windows, SPAN)
    spread = smooth((windows - level) ** 2, SPAN).sqrt()
    roughness = smooth(windows.diff(dim=1, prepend=windows[:, 1:2]).abs(), SPAN)
    return torch.cat([level, spread, roughness], dim=-1)


def smooth(values: Tensor, span: float) -> Tensor:
    """A moving mean inside each window (window, point, channel), with exponential weights."""
    position = torch.arange(values.shape[1])
    distance = (position[:, None] - position).abs() / len(position)
    return torch.softmax(-distance / span, dim=1) @ values


def _hashes(windows: np.ndarray, length: int) -> np.ndarray:
    """A polynomial hash (window, start) of each stretch of float32 rows."""
    by_channel = np.full(windows.shape[2], 0x9E3779B97F4A7C15, np.uint64).cumprod()
    by_row = np.full(length, 0xBF58476D1CE4E5B9, np.uint64).cumprod()
    return sliding_window_view(windows.view(np.uint32) @ by_channel, length, axis=1) @ by_row
