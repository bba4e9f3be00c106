"""The claims of the Anomaly Transformer's main text."""

from collections.abc import Iterator

import pandas as pd

from anomaly_lib.claims.rules import (
    Check,
    Claim,
    Rule,
    clearly_above,
    leads,
    not_run,
    per_set,
    replicates,
    untestable,
)
from anomaly_lib.data import published_scores
from anomaly_lib.data.five_kinds import CASES
from anomaly_lib.experiments.studies import replication as studies
from anomaly_lib.experiments.studies.replication import OURS
from anomaly_lib.presentation.series_tables import by_case, with_contrast, with_roc_area

BASELINE_TOLERANCE, REACH = 5, 5
CRITERIA = ("association", "reconstruction")
TABLE1, TABLE2 = published_scores("table1"), published_scores("table2")
FIGURE3 = published_scores("figure3_auc").eval("f1 = 100 * auc")
TABLE3 = published_scores("table3").eval("f1 = contrast")


def replicates_on(*sets: str) -> Rule:
    """A set that was not run still shows its published figure."""
    rule = replicates(OURS, TABLE1)
    theirs = TABLE1[TABLE1["method"] == OURS].set_index("dataset")["f1"]

    def checks(runs: pd.DataFrame) -> Iterator[Check]:
        for name in sets:
            tried = list(rule.checks(runs[runs["dataset"].str.startswith(name)]))
            yield from tried or [not_run(name)._replace(published=f"{theirs[name]:.1f}")]

    return Rule(rule.wording, checks)


def baselines_replicate(rows: pd.DataFrame, theirs: pd.Series) -> tuple[bool, str, str] | None:
    if theirs.empty:
        return None
    theirs = theirs.drop(OURS)
    ours = 100 * rows.groupby("method")["f1_adjusted"].mean()[theirs.index]
    near = ((ours - theirs).abs() <= BASELINE_TOLERANCE).sum()
    said = f"{near} of {len(theirs)}, with a mean of {ours.mean():.1f}"
    said += f" (unadjusted {100 * rows.loc[rows['method'].isin(theirs.index), 'f1'].mean():.1f})"
    return near > len(theirs) / 2, said, f"a mean of {theirs.mean():.1f}"


def association_detects(runs: pd.DataFrame) -> Iterator[Check]:
    for kind, rows in by_case(runs, CASES).groupby("dataset", sort=False):
        if kind not in ("global point", "none"):
            ours, other = map(rows.groupby("method")["detected"].get_group, CRITERIA)
            said = f"{ours.mean():.0%} against {other.mean():.0%}"
            yield Check(str(kind), clearly_above(ours, other), said)


def sigma_dips(runs: pd.DataFrame) -> Iterator[Check]:
    cases = by_case(runs, CASES).query("method == 'sigma' and dataset != 'none'")
    for kind, rows in cases.groupby("dataset", sort=False):
        dip = rows["on_normal"] - rows["on_anomalous"]
        said = f"{rows['on_anomalous'].mean():.3f} against {rows['on_normal'].mean():.3f}"
        yield Check(str(kind), clearly_above(dip, 0 * dip), said)


ROC = leads(OURS, published=FIGURE3, metric=("auc_roc_adjusted", "adjusted AUC"))
CONTRAST = leads("Minimax", published=TABLE3, metric=("contrast", "contrast"), scale=1)
FULL = "Assoc / Learnable / Minimax"

RESULTS = [
    Claim(
        "Table 1",
        "The published F1 on SMD, MSL and SMAP.",
        studies.table1,
        replicates_on("SMD", "MSL", "SMAP"),
    ),
    Claim(
        "Table 1",
        "The published F1 on SWaT and PSM.",
        studies.table1,
        replicates_on("SWaT", "PSM"),
    ),
    Claim(
        "Table 1",
        "The method beats all 15 baselines.",
        studies.table1,
        leads(OURS, published=TABLE1),
    ),
    Claim(
        "Table 1",
        "The baselines' published F1.",
        studies.table1,
        per_set(
            f"Most are within {BASELINE_TOLERANCE} points of it, adjusted.",
            baselines_replicate,
            TABLE1,
            needs=set(TABLE1["method"]),
        ),
    ),
    Claim(
        "Figure 3",
        "The method has the best ROC curve of four.",
        studies.table1,
        Rule(ROC.wording, lambda runs: ROC.checks(with_roc_area(runs))),
    ),
    Claim(
        "Figure 4",
        "The method is best on NeurIPS-TS.",
        studies.figure4,
        leads(OURS, published=published_scores("figure4_neurips_ts")),
    ),
]
ABLATION = [
    Claim(
        "Table 2",
        "The association criterion beats reconstruction.",
        studies.table2,
        leads(FULL, ["Recon / Learnable / Minimax"], TABLE2),
    ),
    Claim(
        "Table 2",
        "A learned σ beats a fixed one.",
        studies.table2,
        leads("Assoc / Learnable / Max", ["Assoc / Fix / Max"], TABLE2),
    ),
    Claim(
        "Table 2",
        "Minimax training beats maximising alone.",
        studies.table2,
        leads(FULL, ["Assoc / Learnable / Max"], TABLE2),
    ),
    Claim(
        "Table 3",
        "Minimax training gives the greatest contrast.",
        studies.table3,
        Rule(
            f"{CONTRAST.wording} Adjacent points are those within {REACH}.",
            lambda runs: CONTRAST.checks(with_contrast(runs).query(f"reach == {REACH}")),
        ),
    ),
]
KINDS = [
    Claim(
        "Figure 5",
        "The association criterion finds four kinds of anomaly that reconstruction misses.",
        studies.figures5_and_6,
        Rule("It detects clearly more of the kind than reconstruction does.", association_detects),
    ),
    Claim(
        "Figure 6",
        "σ dips at anomalies.",
        studies.figures5_and_6,
        Rule("σ is clearly lower on the anomalous points than on the rest.", sigma_dips),
    ),
    untestable(
        "Figures 1, 2, 8 and 9",
        "Diagrams, and further chosen examples.",
        "They give no figure to test.",
    ),
]
