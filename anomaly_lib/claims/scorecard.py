"""Every claim, decided from the ledger."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import pandas as pd

from anomaly_lib.claims import appendix, audit, svdd, transformer
from anomaly_lib.claims.rules import NOT_RUN, Claim, not_run, verdict
from anomaly_lib.data.catalogue import titles
from anomaly_lib.experiments.lab import Lab

CLAIMS = {
    "11_transformer_results": transformer.RESULTS,
    "13_transformer_ablation": transformer.ABLATION,
    "14_transformer_anomaly_kinds": transformer.KINDS,
    "15_transformer_appendix": appendix.APPENDIX,
    "16_transformer_audit": audit.AUDIT,
    "20_svdd_method": svdd.METHOD,
    "21_svdd_uci": svdd.UCI,
    "22_svdd_context": svdd.CONTEXT,
    "23_svdd_power_users": svdd.POWER_USERS,
}


def scorecard(lab: Lab, notebook: str | None = None) -> pd.DataFrame:
    """A row for each claim of a notebook, or of them all. Nothing is trained."""

    @cache
    def results(study: Any) -> tuple[pd.DataFrame, list[str]]:
        """Its recorded runs, and the data sets that have none."""
        runs = study(lab) if study else []
        rows = lab.runner.recorded(runs)
        here = set(rows.get("key", ()))
        return rows, titles(run.dataset for run in runs if run.dataset not in here)

    return pd.DataFrame(
        _row(name, claim, *results(claim.study))
        for name in ([notebook] if notebook else CLAIMS)
        for claim in CLAIMS[name]
    )


def _row(notebook: str, claim: Claim, runs: pd.DataFrame, absent: list[str]) -> dict[str, Any]:
    checks = list(claim.rule.checks(runs)) if len(runs) else []
    named = {check.part for check in checks}
    checks += [not_run(name) for name in absent if named and name not in named]
    tried = any(check.reproduced != NOT_RUN for check in checks)
    marks = {True: ", yes", False: ", no", None: ""}
    return {
        "paper": "PCA + PSO-SVDD" if "svdd" in notebook else "Anomaly Transformer",
        "item": claim.item,
        "claim": claim.statement,
        "notebook": notebook,
        "published": _joined(f"{c.part}: {c.published}" for c in checks if c.published) or "–",
        "reproduced": _joined(f"{c.part}{marks[c.passed]}: {c.reproduced}" for c in checks)
        or ("not run: no results for these data sets" if claim.study else "–"),
        "verdict": verdict(checks),
        "rule": claim.rule.wording,
        "minutes": runs.drop_duplicates("run")["seconds"].sum() / 60 if tried else 0.0,
    }


def _joined(parts: Iterable[str]) -> str:
    return "; ".join(parts)
