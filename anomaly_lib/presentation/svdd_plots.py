"""Plots of PCA, SVDD's boundary and the swarm."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from anomaly_lib.presentation.style import BLUE, GREY, ORANGE, RED, SKY, panels, styled

Margin = Callable[[np.ndarray], np.ndarray]  # points in the plane, to values that are ≥ 0 inside


@styled
def flow_chart() -> Figure:
    lanes = {
        "Training": [
            "normal\nrows",
            "PCA: keep 90%\nof the variance",
            "PSO: choose\nσ and C",
            "SVDD: find the\nsmallest sphere",
        ],
        "Testing": [
            "new\nrow",
            "project on the\nK components",
            "distance from\nthe centre",
            "normal if\nf(x) ≤ 0",
        ],
    }
    figure, (ax,) = panels(1, 1, (8.5, 2.6))
    boxes = []
    for y, colour, (lane, steps) in zip((1, 0), (SKY, ORANGE), lanes.items(), strict=True):
        ax.text(-0.75, y, lane, va="center", weight="bold")
        box = {"boxstyle": "round,pad=0.7", "fc": (colour, 0.25), "ec": colour}
        boxes.append(
            [ax.text(x, y, s, ha="center", va="center", bbox=box) for x, s in enumerate(steps)]
        )
    training, testing = boxes
    links = [
        *pairwise(training),
        *pairwise(testing),
        (training[1], testing[1]),
        (training[3], testing[2]),
    ]
    for start, end in links:
        arrow = {
            "arrowstyle": "-|>",
            "color": GREY,
            "patchA": start.get_bbox_patch(),
            "patchB": end.get_bbox_patch(),
        }
        ax.annotate("", end.get_position(), start.get_position(), arrowprops=arrow)
    ax.set(xlim=(-0.8, 3.5), ylim=(-0.4, 1.4))
    ax.set_axis_off()
    return figure


@styled
def spectrum(eigenvalues: np.ndarray, kept: int) -> Figure:
    figure, (ax,) = panels(1, 1, (6, 2.8))
    number, share = np.arange(1, len(eigenvalues) + 1), 100 * eigenvalues / eigenvalues.sum()
    ax.bar(number[:kept], share[:kept], color=BLUE, label=f"kept: K = {kept}")
    ax.bar(number[kept:], share[kept:], color=GREY, label="dropped")
    ax.plot(number, share.cumsum(), color=RED, marker="o", ms=4, label="running total")
    ax.axhline(90, color="black", ls=":", lw=1, label="90%")
    ax.set(xlabel="component", ylabel="share of the variance (%)", xticks=number)
    ax.legend(loc="center right")
    return figure


def draw_boundary(ax: Axes, margin: Margin, points: np.ndarray) -> None:
    """The region called normal, over the extent of the points."""
    pad = 0.15 * np.ptp(points, axis=0).max()
    x, y = np.meshgrid(*np.linspace(points.min(axis=0) - pad, points.max(axis=0) + pad, 250).T)
    z = margin(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    ax.contourf(x, y, z, [0, np.inf], colors=[SKY], alpha=0.25)
    ax.contour(x, y, z, [0], colors=[BLUE], linewidths=1.2)


@styled
def boundaries(
    points: np.ndarray, spheres: Mapping[str, tuple[Margin, np.ndarray]], columns: int = 3
) -> Figure:
    """A panel for each (margin, indices of the support vectors)."""
    figure, axes = panels(len(spheres) // columns, columns, (2.9, 2.6), sharex=True, sharey=True)
    for ax, (name, (margin, support)) in zip(axes, spheres.items(), strict=True):
        draw_boundary(ax, margin, points)
        ax.scatter(*points.T, s=7, color=GREY, label="row")
        ax.scatter(
            *points[support].T, s=28, facecolor="none", edgecolor=RED, label="support vector"
        )
        ax.set(title=name, xlabel="x₁", ylabel="x₂")
        ax.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


@styled
def swarm_flight(
    grid: tuple[np.ndarray, np.ndarray],
    landscape: np.ndarray,
    flight: tuple[np.ndarray, np.ndarray],
    costs: np.ndarray,
) -> Figure:
    """The particles' (σ, ν) at three iterations, on the cost over a grid; then the convergence."""
    figure, axes = panels(2, 2, (4.3, 3))
    for ax, step in zip(axes, (0, len(costs) // 2, len(costs) - 1), strict=False):
        image = ax.pcolormesh(*grid, landscape, shading="gouraud", cmap="cividis_r")
        ax.scatter(
            flight[0][step],
            flight[1][step],
            color=RED,
            edgecolor="white",
            s=40,
            clip_on=False,
            zorder=3,
        )
        ax.set(
            title=f"iteration {step + 1}",
            xscale="log",
            yscale="log",
            xlabel="σ",
            ylabel="ν = 1/(nC)",
        )
        figure.colorbar(image, label="cost")
    steps = np.arange(1, len(costs) + 1)
    axes[3].plot(steps, np.median(costs, axis=1), color=GREY, lw=0.9, label="median particle")
    axes[3].plot(steps, np.minimum.accumulate(costs.min(axis=1)), color=BLUE, label="best so far")
    axes[3].set(title="convergence", xlabel="iteration", ylabel="cost")
    axes[3].legend()
    return figure
