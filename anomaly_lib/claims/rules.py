"""What a claim is, and the rules that several claims share."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from anomaly_lib.experiments.lab import Lab
from anomaly_lib.experiments.run import Run
from anomaly_lib.presentation.series_tables import paper_name

TOLERANCE = 1.5  # points of F1
NOT_RUN = "not run"


class Check(NamedTuple):
    """One part of a claim, such as its case on one data set."""

    part: str
    passed: bool | None  # None when the results are too few to tell
    reproduced: str
    published: str = ""


class Rule(NamedTuple):
    wording: str
    checks: Callable[[pd.DataFrame], Iterable[Check]]  # from a row for each run


class Claim(NamedTuple):
    item: str
    statement: str
    study: Callable[[Lab], Sequence[Run]] | None
    rule: Rule


def not_run(part: str) -> Check:
    return Check(part, None, NOT_RUN)


def untestable(item: str, statement: str, reason: str) -> Claim:
    return Claim(item, statement, None, Rule(reason, lambda runs: []))


def verdict(checks: Sequence[Check]) -> str:
    passed = [check.passed for check in checks]
    if all(outcome is None for outcome in passed):
        return "not testable here"
    return "holds" if all(passed) else "holds in part" if any(passed) else "does not hold"


def clearly_above(one: pd.Series, *others: pd.Series) -> bool | None:
    """Whether its mean exceeds each other's by two standard errors.

    A side with one seed is taken to vary as the other side does. One against one cannot tell.
    """
    ahead = []
    for other in others:
        variances = np.array([one.var(), other.var()])
        if np.isnan(variances).all():
            return None
        variances[np.isnan(variances)] = np.nanmax(variances)
        error = np.sqrt(sum(variances / [one.count(), other.count()]))
        ahead.append(one.mean() - other.mean() > 2 * error)
    return all(ahead)


def per_set(
    wording: str,
    check: Callable[[pd.DataFrame, pd.Series], tuple[bool | None, str, str] | None],
    published: pd.DataFrame | None = None,
    needs: Collection[str] = (),
) -> Rule:
    """A rule that sees each data set's runs, and its published figure for each method.

    A data set that lacks one of the methods in `needs` decides nothing.
    """

    def checks(runs: pd.DataFrame) -> Iterable[Check]:
        for name, rows in runs.groupby("dataset", sort=False):
            theirs = pd.Series(dtype=float)
            if published is not None:
                theirs = published[published["dataset"] == paper_name(str(name))]
                theirs = theirs.set_index("method")["f1"]
            part = re.sub(r" \((\d.*|generated)\)|generated, ", "", str(name))
            if not set(needs) <= set(rows["method"]):
                yield not_run(part)
            elif found := check(rows, theirs):
                yield Check(part, *found)

    return Rule(wording, checks)


def replicates(method: str, published: pd.DataFrame, figure: str | None = None) -> Rule:
    """`figure` names the published row, if that is not the method's own."""

    def check(rows: pd.DataFrame, theirs: pd.Series) -> tuple[bool, str, str] | None:
        if (target := theirs.get(figure or method)) is None:
            return None
        ours = 100 * rows.loc[rows["method"] == method, ["f1_adjusted", "f1"]].mean()
        said = f"{ours['f1_adjusted']:.1f} (unadjusted {ours['f1']:.1f})"
        return ours["f1_adjusted"] >= target - TOLERANCE, said, f"{target:.1f}"

    wording = f"The mean adjusted F1 is at most {TOLERANCE} points below the published one."
    return per_set(wording, check, published, [method])


def leads(
    method: str,
    rivals: Sequence[str] | None = None,
    published: pd.DataFrame | None = None,
    metric: tuple[str, str] = ("f1_adjusted", "adjusted F1"),
    scale: int = 100,
) -> Rule:
    """The rivals are the other published rows, unless they are named."""
    others = rivals or [m for m in published["method"].unique() if m != method]  # type: ignore[index]

    def versus(figures: pd.Series, best: str | None = None) -> str:
        if method not in figures:
            return ""
        rival, digits = best or figures.reindex(others).idxmax(), 1 if scale == 100 else 2
        named = f" for {rival}" if len(others) > 1 and not best else ""
        return f"{figures[method]:.{digits}f} against {figures[rival]:.{digits}f}{named}"

    def check(rows: pd.DataFrame, theirs: pd.Series) -> tuple[bool | None, str, str]:
        values = (scale * rows[metric[0]]).groupby(rows["method"])
        said = versus(values.mean())
        if metric[0].endswith("_adjusted"):
            plain = scale * rows.groupby("method")[metric[0].removesuffix("_adjusted")].mean()
            said += f" (unadjusted {versus(plain, values.mean()[others].idxmax())})"
        return clearly_above(*map(values.get_group, [method, *others])), said, versus(theirs)

    whom = "each rival's" if len(others) > 1 else "the other's"
    return per_set(f"Its {metric[1]} is clearly above {whom}.", check, published, [method, *others])


def steady(published: pd.DataFrame) -> Rule:
    """Over the published rows."""

    def span(figures: pd.Series) -> str:
        return f"{figures.min():.1f} to {figures.max():.1f}"

    def check(rows: pd.DataFrame, theirs: pd.Series) -> tuple[bool, str, str] | None:
        ours = (
            100
            * rows[rows["method"].isin(theirs.index)]
            .groupby("method")[["f1_adjusted", "f1"]]
            .mean()
        )
        if theirs.empty:
            return None
        said = f"{span(ours['f1_adjusted'])} (unadjusted {span(ours['f1'])})"
        return np.ptp(ours["f1_adjusted"]) <= np.ptp(theirs) + TOLERANCE, said, span(theirs)

    wording = f"The range of the adjusted F1 is at most {TOLERANCE} points wider than published."
    return per_set(wording, check, published, set(published["method"]))
