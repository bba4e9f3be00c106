"""What a reader would take the Anomaly Transformer's figures to mean."""

from collections.abc import Iterator

import pandas as pd

from anomaly_lib.claims.rules import (
    TOLERANCE,
    Check,
    Claim,
    Rule,
    clearly_above,
    leads,
    not_run,
    per_set,
    replicates,
)
from anomaly_lib.claims.transformer import TABLE1
from anomaly_lib.experiments.studies import audit as studies
from anomaly_lib.experiments.studies.defaults import by_benchmark
from anomaly_lib.experiments.studies.replication import OURS, POOLED
from anomaly_lib.presentation.series_tables import changes, paper_name


def adds_little(leak: str) -> Rule:
    def check(rows: pd.DataFrame, _: pd.Series) -> tuple[bool, str, str]:
        adjusted, plain = 100 * changes(rows, OURS).droplevel(0).loc[leak, ["f1_adjusted", "f1"]]
        return adjusted <= TOLERANCE, f"{adjusted:+z.1f} (unadjusted {plain:+z.1f})", ""

    wording = f"The leak adds at most {TOLERANCE} points of adjusted F1, seed by seed."
    return per_set(wording, check, needs=[OURS, leak])


def ranks_better(method: str, rival: str) -> Rule:
    def checks(runs: pd.DataFrame) -> Iterator[Check]:
        for name, rows in by_benchmark(runs).groupby("benchmark", sort=False):
            table = rows.pivot_table("auc_pr", "key", "method")
            table = table.reindex(columns=[method, rival])
            if table.isna().any(axis=None):
                yield not_run(paper_name(str(name)))
                continue
            gain, means = table[method] - table[rival], table.mean()
            said = f"{means[method]:.3f} against {means[rival]:.3f}"
            yield Check(paper_name(str(name)), clearly_above(gain, 0 * gain), said)

    return Rule("Entity by entity, its unadjusted AUC-PR is clearly the higher.", checks)


AUDIT = [
    Claim(
        "Audit",
        "The published F1 does not rest on a threshold that test scores help to set.",
        studies.released_protocol,
        adds_little(POOLED),
    ),
    Claim(
        "Audit",
        "The published F1 does not rest on a checkpoint that test rows choose.",
        studies.released_protocol,
        adds_little(studies.PEEKING_CHECKPOINT),
    ),
    Claim(
        "Audit",
        "The method beats random scores.",
        studies.trivial_rivals,
        leads(OURS, ["Random scores"]),
    ),
    Claim(
        "Audit",
        "The method beats an alarm at a steady beat.",
        studies.trivial_rivals,
        leads(OURS, ["Metronome"]),
    ),
    Claim(
        "Audit",
        "Training helps: the method beats its untrained network.",
        studies.trivial_rivals,
        leads(OURS, ["Untrained network"]),
    ),
    Claim(
        "Audit",
        "The equations as printed give the published F1.",
        studies.printed_arithmetic,
        replicates("All five, as printed", TABLE1, OURS),
    ),
    Claim(
        "Audit",
        "The score ranks rows better than chance.",
        studies.by_entity,
        ranks_better(OURS, "Random scores"),
    ),
    Claim(
        "Audit",
        "The score ranks rows better than its own reconstruction error.",
        studies.by_entity,
        ranks_better(OURS, studies.ERROR_ALONE),
    ),
]
