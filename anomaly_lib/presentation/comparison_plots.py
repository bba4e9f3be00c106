"""Plots that compare methods."""

import pandas as pd
from matplotlib.figure import Figure

from anomaly_lib.presentation.style import BLUE, RED, panels, styled


@styled
def dots(runs: pd.DataFrame, metric: str, name: str, panel: str = "dataset") -> Figure:
    """A dot for each run and a bar at their mean: a line for each method, a panel for each set."""
    groups, methods = runs.groupby(panel, sort=False), list(runs["method"].unique())
    figure, axes = panels(
        1, len(groups), (2.3 + 1.6 / len(groups), 0.9 + 0.3 * len(methods)), sharey=True
    )
    for ax, (title, rows) in zip(axes, groups, strict=True):
        for line, method in enumerate(methods):
            values = rows.loc[rows["method"] == method, metric].reset_index(drop=True)
            spread = 0.5 * ((values.index + 0.5) / max(len(values), 1) - 0.5)  # so that ties show
            ax.scatter(values, line + spread, s=9, color=BLUE, alpha=0.5, lw=0)
            ax.vlines(values.mean(), line - 0.38, line + 0.38, color=RED, lw=2)
        ax.set(title=title, xlabel=name, ylim=(len(methods) - 0.5, -0.5))
        ax.set_yticks(range(len(methods)), methods)
        ax.xaxis.get_major_locator().set_params(nbins=4)
        ax.grid(axis="x", alpha=0.3)
    return figure
