"""What a notebook shows, and the copies that it leaves in `figures/`."""

from pathlib import Path

import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure

from anomaly_lib.atomic import replacing
from anomaly_lib.data.catalogue import titles
from anomaly_lib.presentation import series_tables
from anomaly_lib.presentation.style import as_png

QUICK = (
    "Quick profile: trained from nothing, with smaller networks and fewer seeds than the full size."
)
HEADINGS = (
    "| Item | Claim, and its rule | Verdict | Published | Here: is the rule met? | Minutes |\n"
    + "|---" * 6
    + "|"
)
ROW = (
    "| [{item}]({notebook}.ipynb) | {claim} *{rule}* | **{verdict}** | {published} "
    "| {reproduced} | {minutes:.1f} |"
)
CLAIM = (
    "- **{item}: {verdict}.** {claim}\n"
    "  - *Rule:* {rule}\n  - *Published:* {published}\n  - *Here:* {reproduced}"
)


class Page:
    def __init__(self, folder: Path, quick: bool | None = None) -> None:
        """`quick` is None in a notebook that is the same in both profiles."""
        self.folder, self.quick = folder, quick
        if quick is not None:
            self.say(f"**{QUICK}**" if quick else "**Paper profile:** full size.")

    def say(self, markdown: str) -> None:
        """Show a sentence that was computed from results."""
        display({"text/markdown": markdown, "text/plain": markdown}, raw=True)

    def table(self, shown: pd.DataFrame, runs: pd.DataFrame | None = None, digits: int = 3) -> None:
        """Show a table, and say where the runs behind it came from."""
        if shown.empty:
            self.say("*Not run: this table needs data that is not among the chosen sets.*")
            return
        style = {"float_format": f"{{:.{digits}f}}".format, "na_rep": ""}
        html = shown.to_html(**style).replace(" ± ", "&nbsp;±&nbsp;")
        html = html.replace('halign="left"', 'style="text-align: center"')  # over its columns
        display({"text/html": html, "text/plain": shown.to_string(**style)}, raw=True)
        if runs is not None:
            self.say(f"*{origin(runs)}*")

    def scores(self, name: str, runs: pd.DataFrame, published: pd.DataFrame) -> None:
        """Show F1 scores beside the published ones, and save them with every other metric."""
        table = series_tables.scores(runs, published)
        self.save(name, table)
        self.table(series_tables.wide(table, published), runs)

    def scorecard(self, card: pd.DataFrame) -> None:
        """Show each paper's claims as a table."""
        for paper, rows in card.groupby("paper", sort=False):
            cells = rows.map(
                lambda cell: cell.replace("; ", "<br>") if isinstance(cell, str) else cell
            )
            self.say(
                "\n".join(
                    [
                        f"### {paper}",
                        HEADINGS,
                        *(ROW.format(**row) for row in cells.to_dict("records")),
                    ]
                )
            )

    def verdicts(self, card: pd.DataFrame) -> None:
        """Show rows of the scorecard."""
        self.say("\n".join(CLAIM.format(**row) for row in card.to_dict("records")))

    def save(self, name: str, table: pd.DataFrame) -> None:
        """Write a table to `NAME.csv`."""
        frame = table.set_axis(table.columns.map(_joined), axis=1)
        frame = frame.reset_index(drop=table.index.names == [None])
        frame["profile"] = "quick" if self.quick else "paper"
        with replacing(self.folder / f"{name}.csv") as scratch:
            frame.to_csv(scratch, index=False, float_format="%.5g")

    def figure(self, name: str, figure: Figure, full_size: bool = False) -> None:
        """Show a figure, and write it to `NAME.png`. Quick figures say that they are."""
        if self.quick and not full_size:
            figure.text(0, 1, QUICK, va="bottom", size="small", style="italic")
        png = as_png(figure)
        with replacing(self.folder / f"{name}.png") as scratch:
            scratch.write_bytes(png)
        display(Image(png, alt=name.replace("_", " ")))


def origin(runs: pd.DataFrame) -> str:
    """Where the runs came from. Their precision depends on the hardware, so a table may mix two."""
    trainings = runs.drop_duplicates("run")  # a run may be read in several ways
    fresh = trainings["computed"]
    text = f"Runs: {fresh.sum()} just computed, {(~fresh).sum()} read from the ledger."
    reduced = trainings[trainings["hardware"].str.endswith("bfloat16")]
    if reduced.empty:
        return text
    sets, methods = ", ".join(titles(reduced["key"])), "; ".join(reduced["method"].unique())
    return f"{text} {len(reduced)} ran in bfloat16, on {sets}, among these: {methods}."


def _joined(heading: str | tuple[str, ...]) -> str:
    return heading if isinstance(heading, str) else ", ".join(heading)
