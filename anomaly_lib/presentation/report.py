"""The files that a detection leaves: two CSVs, the model, and one self-contained page."""

import base64
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from anomaly_lib.errors import InputError
from anomaly_lib.own_data.findings import Findings
from anomaly_lib.own_data.intervals import most_blamed, peaks_of
from anomaly_lib.presentation import finding_plots
from anomaly_lib.presentation.style import as_png

FILES = ("scores.csv", "intervals.csv", "model.npz", "report.html")
LISTED, PICTURED = 15, 5


def check_free(out: Path, overwrite: bool) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, not a folder.")
    if not overwrite and (taken := [name for name in FILES if (out / name).exists()]):
        raise InputError(
            f"{out} already has {taken[0]}: choose another folder, or pass --overwrite."
        )


def new_folder(parent: Path) -> Path:
    """A folder that no earlier results are in, named for the time."""
    parent.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H%M%S_"), dir=parent))


def write_report(findings: Findings, out: str | Path, overwrite: bool = False) -> None:
    """Write all four files, or none of them."""
    out = Path(out)
    check_free(out, overwrite)
    page = _page(findings)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".part-") as scratch:
        scores, intervals, model, report = (Path(scratch, name) for name in FILES)
        _as_text(findings.scores).to_csv(scores, index=False)
        _as_text(findings.intervals).to_csv(intervals, index=False)
        findings.model.save(model)
        report.write_text(page, encoding="utf-8")
        for name in FILES:
            Path(scratch, name).replace(out / name)


def pictures(findings: Findings, count: int = PICTURED) -> Iterator[tuple[str, Figure]]:
    """An overview, then a close look at each of the strongest findings, with their titles."""
    values, trace, names = findings.values, findings.trace, findings.names
    spans, threshold = findings.spans[:count], findings.model.threshold_
    if findings.in_time:
        peaks = peaks_of(spans, trace)
        yield "The score over time", finding_plots.score_overview(trace, threshold, names, peaks)
    else:
        yield "Every row's score, by rank", finding_plots.ranked_scores(trace, threshold)
    for rank, ((start, stop), shares) in enumerate(zip(spans, findings.blame, strict=False), 1):
        blamed = most_blamed(shares)
        if findings.in_time:
            title = f"{rank}. From {names.iloc[start]} to {names.iloc[stop - 1]}"
            yield title, finding_plots.close_up(values.iloc[:, blamed], start, stop, names)
        else:
            yield (
                f"{rank}. {names.name} {names.iloc[start]}",
                finding_plots.row_profile(values, start, shares, blamed),
            )


def _page(findings: Findings) -> str:
    def cell(value: Any) -> Any:
        return f"{value:.4g}" if isinstance(value, float) else value

    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing"
        )  # the page's own text still shows the name
        drawn = [
            (title, base64.b64encode(as_png(figure)).decode())
            for title, figure in pictures(findings)
        ]
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=findings.path.name,
        headline=findings.headline,
        columns=list(findings.intervals.columns),
        rows=[
            list(map(cell, row)) for row in findings.intervals.head(LISTED).itertuples(index=False)
        ],
        more=max(len(findings.intervals) - LISTED, 0),
        threshold=cell(findings.model.threshold_),
        pictures=drawn,
        metrics=findings.metrics,
        notes=findings.notes,
        method=type(findings.model).__name__,
        channels=list(findings.values.columns),
    )


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""

    def guarded(cells: pd.Series) -> pd.Series:
        if cells.dtype.kind in "iufbM":
            return cells
        text = cells.astype("str")
        return text.mask(
            text.str.match(r"[-=+@\t\r]") & ~text.str.fullmatch(r"[-+]?[\d.,]+"), "'" + text
        )

    header = guarded(pd.Series(table.columns))
    return pd.DataFrame(
        {name: guarded(table[column]) for name, column in zip(header, table, strict=True)}
    )
