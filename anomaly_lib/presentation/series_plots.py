"""Plots of time series, their scores, and the Anomaly Transformer's associations."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from anomaly_lib.presentation.style import BLUE, RED, panels, shade, styled


@styled
def traces(
    rows: Mapping[str, np.ndarray],
    labels: np.ndarray,
    thresholds: Mapping[str, float] | None = None,
) -> Figure:
    """Curves over the same points, one above another, with the anomalous points tinted."""
    figure, axes = panels(len(rows), 1, (9, 1.5), sharex=True)
    for ax, (name, values) in zip(axes, rows.items(), strict=True):
        ax.plot(values, color=BLUE, lw=0.9)
        shade(ax, labels, "anomaly" if ax is axes[0] else None)
        if thresholds and name in thresholds:
            ax.axhline(thresholds[name], color=RED, ls="--", lw=1, label="threshold")
        ax.set_ylabel(name)
    axes[-1].set_xlabel("point")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


@styled
def association_rows(rows: Mapping[str, np.ndarray], point: int) -> Figure:
    figure, (ax,) = panels(1, 1, (6, 2.6))
    for (name, weights), marker in zip(rows.items(), "os^d", strict=False):
        ax.plot(np.arange(len(weights)) - point, weights, marker=marker, ms=4, label=name)
    ax.set(xlabel="distance from the point, j − i", ylabel="weight")
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.legend()
    return figure


@styled
def association_maps(maps: Mapping[str, np.ndarray]) -> Figure:
    figure, axes = panels(1, len(maps), (3.7, 3.1))
    for ax, (name, weights) in zip(axes, maps.items(), strict=True):
        image = ax.imshow(weights, norm=PowerNorm(0.5, vmin=0))
        ax.set(title=name, xlabel="neighbour j", ylabel="point i")
        figure.colorbar(image, label="weight", shrink=0.8)
    return figure


@styled
def training_curves(histories: Mapping[str, Any], title: str = "") -> Figure:
    """The validation "error" and "discrepancy" of some named trainings, by epoch."""
    figure, axes = panels(1, 2, (4.2, 2.6))
    for ax, curve, name in zip(axes, ("error", "discrepancy"), ("error", "AssDis"), strict=True):
        for (label, history), marker in zip(histories.items(), cycle("os^d")):
            epochs = range(1, len(history[curve]) + 1)
            ax.plot(epochs, history[curve], marker=marker, ms=3, label=label)
        ax.set(title=title, xlabel="epoch", ylabel=f"validation {name}")
        ax.xaxis.get_major_locator().set_params(integer=True)
    axes[1].legend()
    return figure


@styled
def pa_k_curves(runs: pd.DataFrame) -> Figure:
    """F1 against K, with the range over seeds, from a row for each run."""
    groups = runs.groupby("dataset", sort=False)
    figure, axes = panels(1, len(groups), (5, 3))
    for ax, (dataset, rows) in zip(axes, groups, strict=True):
        points = rows.assign(k=[range(0, 101, 10)] * len(rows)).explode(["k", "f1_by_k"])
        points["F1 (%)"] = 100 * points["f1_by_k"].astype(float)
        sns.lineplot(
            points,
            x="k",
            y="F1 (%)",
            hue="method",
            style="method",
            markers=True,
            errorbar=("pi", 100),
            ax=ax,
        )
        ax.set(title=dataset, xlabel="K: the % of a segment that must be flagged", ylim=(0, 100))
        ax.legend(title=None)
    return figure
