"""Plots of what a detection found. They stay readable however long the file is."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from anomaly_lib.presentation.style import BLUE, GREY, ORANGE, RED, panels, styled

BINS = 900
MOST_CHANNELS = 48


@styled
def score_overview(
    scores: np.ndarray, threshold: float, names: pd.Series, peaks: np.ndarray
) -> Figure:
    """The score along a series, with the ranks of its highest peaks."""
    figure, (ax,) = panels(1, 1, (10, 2.8))
    _envelope(ax, scores, 0)
    ax.axhline(threshold, color=RED, ls="--", lw=1, label="threshold")
    for rank, peak in enumerate(peaks, 1):
        ax.annotate(
            str(rank),
            (peak, scores[peak]),
            (0, 3),
            textcoords="offset points",
            ha="center",
            color=RED,
        )
    _score_axis(ax, scores, threshold)
    _name_rows(ax, names)
    figure.legend(loc="outside upper right")
    return figure


@styled
def close_up(values: pd.DataFrame, start: int, stop: int, names: pd.Series) -> Figure:
    """Some channels around one interval."""
    margin = max(stop - start, 150)
    first, last = max(start - margin, 0), min(stop + margin, len(values))
    figure, axes = panels(values.shape[1], 1, (10, 1.1 + 0.6 / values.shape[1]), sharex=True)
    for ax, (name, column) in zip(axes, values.items(), strict=True):
        _envelope(ax, column.to_numpy()[first:last], first)
        ax.axvspan(start - 0.5, stop - 0.5, color=ORANGE, alpha=0.25)
        ax.set_ylabel(_short(name), rotation=0, ha="right", va="center")
    _name_rows(axes[-1], names)
    return figure


@styled
def ranked_scores(scores: np.ndarray, threshold: float) -> Figure:
    figure, (ax,) = panels(1, 1, (10, 2.8))
    ranks = np.unique(np.geomspace(1, len(scores), BINS).round().astype(int))
    ranked = np.sort(scores)[::-1][ranks - 1]
    ax.scatter(ranks, ranked, s=12, c=np.where(ranked > threshold, RED, BLUE))
    ax.axhline(threshold, color=RED, ls="--", lw=1, label="threshold")
    ax.set(xscale="log", xlabel="rank")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    _score_axis(ax, scores, threshold)
    ax.legend()
    return figure


@styled
def row_profile(values: pd.DataFrame, row: int, shares: np.ndarray, blamed: np.ndarray) -> Figure:
    """One row of a table against the usual range of each column."""
    shown = np.sort(np.argsort(-shares)[:MOST_CHANNELS])
    low, middle, high = np.quantile(
        values.iloc[:: len(values) // 20_000 + 1, shown], [0.05, 0.5, 0.95], axis=0
    )
    own, unit = values.to_numpy()[row, shown], "value"
    width = high - low
    if np.ptp([low, high]) > 10 * width.min():  # the columns do not share a scale
        width = np.where(width > 0, width, np.abs(own - middle) + (own == middle))
        low, own, high, middle = ((part - middle) / width for part in (low, own, high, middle))
        unit = "off the median,\nin usual ranges"
    figure, (ax,) = panels(1, 1, (10, 2.6))
    place = np.arange(len(shown))
    ax.bar(place, high - low, 0.6, low, color=GREY, alpha=0.3, label="middle 90% of all rows")
    ax.scatter(place, own, color=BLUE, s=18, label="this row", zorder=3)
    worst = np.isin(shown, blamed)
    ax.scatter(place[worst], own[worst], color=RED, marker="D", label="most blamed", zorder=4)
    tilt = {"rotation": 45, "ha": "right"} if len(shown) > 6 else {}
    ax.set_xticks(place, [_short(name) for name in values.columns[shown]], **tilt)
    ax.set_ylabel(unit)
    ax.use_sticky_edges = False
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def _envelope(ax: Axes, values: np.ndarray, first: int) -> None:
    """A line, or for many rows the range within each sliver, so that no spike is lost."""
    values = values.clip(-1e300, 1e300)
    if len(values) <= 2 * BINS:
        ax.plot(first + np.arange(len(values)), values, color=BLUE, lw=0.9)
        return
    edges = np.linspace(0, len(values), BINS, endpoint=False).astype(int)
    low, high = np.minimum.reduceat(values, edges), np.maximum.reduceat(values, edges)
    ax.fill_between(first + edges, low, high, color=BLUE, lw=0.7)


def _score_axis(ax: Axes, scores: np.ndarray, threshold: float) -> None:
    usual = max(threshold - scores.min(), abs(threshold), 1e-3)
    if scores.max() - threshold > 10 * usual:  # one huge score must not flatten the others
        ax.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(usual)))
        ax.yaxis.set_major_formatter("{x:g}")
        ax.set_ylim(scores.min() - usual / 10, 3 * scores.max())
    ax.set_ylabel("score")


def _name_rows(ax: Axes, names: pd.Series) -> None:
    def name(row: float, _: int) -> str:
        return _short(names.iloc[int(row)], 20) if 0 <= row < len(names) else ""

    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.xaxis.set_major_formatter(FuncFormatter(name))
    ax.set_xlabel(_short(names.name))


def _short(name: object, most: int = 22) -> str:
    text = " ".join(str(name).split())
    text = text if len(text) <= most else text[: most - 1] + "…"
    return text.replace("$", r"\$")  # or matplotlib reads it as mathematics
