"""Plots of households' load curves and of theft."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from anomaly_lib.presentation.style import BLUE, GREEN, GREY, PINK, RED, panels, styled
from anomaly_lib.presentation.svdd_plots import Margin, draw_boundary


@styled
def patterns(honest: np.ndarray, stolen: Mapping[str, np.ndarray], source: str) -> Figure:
    figure, axes = panels(2, 3, (3, 1.9), sharex=True, sharey=True)
    for ax, (name, reported) in zip(axes, stolen.items(), strict=True):
        ax.plot(honest, color=GREY, ls="--", label="used")
        ax.plot(reported, color=RED, label="reported")
        ax.set(title=name, xlabel="hour", ylabel="kWh", xticks=range(0, 24, 6))
        ax.label_outer()
    axes[0].legend()
    figure.suptitle(f"{source}: one day, with theft injected")
    return figure


@styled
def power_users(
    curves: np.ndarray, points: np.ndarray, roles: Sequence[str], margin: Margin, source: str
) -> Figure:
    """The boundary in a plane, and the load curves. A role is "training", "normal" or a theft."""
    figure, (plane, load) = panels(1, 2, (5, 3.8))
    draw_boundary(plane, margin, points)
    looks = [(GREY, ".", 0.3), (BLUE, "o", 0.7), (RED, "X", 1), (GREEN, "^", 1), (PINK, "s", 1)]
    for role, (colour, marker, alpha) in zip(dict.fromkeys(roles), looks, strict=False):
        rows, thief = np.array(roles) == role, alpha == 1
        name = f"theft: {role}" if thief else {"normal": "normal test user"}.get(role, role)
        plane.scatter(
            *points[rows].T, color=colour, marker=marker, s=50 if thief else 24, label=name
        )
        load.plot(
            curves[rows].T,
            color=colour,
            alpha=alpha,
            lw=1.8 if thief else 0.7,
            marker=marker if thief else "",
            ms=4,
        )
    plane.set(xlabel="first component", ylabel="second component", title="shaded: called normal")
    load.set(xlabel="hour", ylabel="kWh", title="the same users' load", xticks=range(0, 24, 6))
    load.set_yscale("symlog", linthresh=1)
    load.set_ylim(bottom=-0.05)
    load.yaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside lower center", ncols=5)
    figure.suptitle(f"{source}, with theft injected")
    return figure


@styled
def rates(table: pd.DataFrame, title: str) -> Figure:
    figure, (ax,) = panels(1, 1, (8, 3))
    sns.heatmap(
        table,
        annot=True,
        fmt=".0f",
        vmin=0,
        vmax=100,
        cmap="cividis",
        cbar_kws={"label": "flagged (%)"},
        ax=ax,
    )
    ax.set(title=title, xlabel="honest users, then each pattern of theft")
    ax.set_xticklabels([name.replace(" ", "\n") for name in table.columns])
    ax.tick_params(rotation=0, length=0)
    return figure
