import re
from pathlib import Path

import pandas as pd
import pytest

from anomaly_lib.data.examples import sensor_log
from anomaly_lib.presentation.series_tables import paper_name

ROOT = Path(__file__).parents[1]
BENCHMARKS = ["SMD", "MSL", "SMAP"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_librarys_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = examples("docs/library.md")
    exec(example, {})
    assert (tmp_path / "model.npz").exists()


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("notebooks/*.ipynb"))], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def test_the_new_detector_finds_the_new_data_sets_jump():
    made = {}
    for example in examples("docs/extending.md"):
        exec(example, made)
    train, test, _ = made["ramp"]().split()
    test[700] += 9
    assert made["Jump"]().fit(train).predict(test)[700] == -1


def test_the_readmes_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = sensor_log().drop(columns=["time", "fault"])
    log[:1400].to_csv("normal.csv", index=False)
    log[1400:].to_csv("today.csv", index=False)
    (example,) = examples("README.md")
    exec(example, made := {})
    assert len(made["flagged"]) > 100


def table(name, *index):
    return pd.read_csv(ROOT / "figures" / f"{name}.csv", index_col=list(index))


def test_the_readmes_findings_are_the_committed_figures():
    audit = 100 * table("transformer_audit", "method", "dataset").select_dtypes("number")
    ours = audit.loc["Anomaly Transformer"]
    generated = 100 * table("transformer_figure4", "dataset", "method")["f1_adjusted"]
    level = generated["NeurIPS-TS (generated, level after trends)"]
    heat = 100 * table("transformer_temperature", "method", "temperature", "dataset")["f1_adjusted"]
    ranking = table("transformer_ranking", "method")["AUC-PR, mean"].dropna()
    adbench = table("svdd_defaults", "collection", "dataset").loc["ADBench", "mean"]
    users = table("svdd_power_users", "method").loc["PCA+PSO-SVDD"]
    clear = (table("svdd_verdicts", "dataset")["accuracy"] == "holds").sum()
    best = level.drop(["Anomaly Transformer", "Random scores"]).max()

    def each(figures):
        return "{:.1f}, {:.1f} and {:.1f}".format(*figures.rename(paper_name)[BENCHMARKS])

    expected = [
        f"we get {each(ours['f1_adjusted'])}",
        f"published {each(ours['published_f1'])}",
        f"Row by row, the F1 is {each(ours['f1'])}",
        f"untrained network gets {each(audit['f1_adjusted']['Untrained network'])}",
        f"a steady beat gets {each(audit['f1_adjusted']['Metronome'])}",
        f"Without it we get {each(heat['Anomaly Transformer'][1])}",
        f"{level['Anomaly Transformer']:.1f}, where the best baseline gets {best:.1f}",
        f"AUC-PR of {ranking['AnomalyTransformer()']:.2f}",
        f"AUC-PR is {ranking['Anomaly Transformer']:.2f}, where random scores get "
        f"{ranking['Random scores']:.2f} and its own reconstruction error gets "
        f"{ranking['Anomaly Transformer, error alone']:.2f}",
        f"next best of {len(ranking)} ranked methods gets {ranking.iloc[1]:.2f}",
        f"on {clear} of the 4 UCI sets",
        f"In {users['all 13 right'] * users['draws'] / 100:.0f} of {users['draws']} draws",
        f"{adbench['PSOSVDD()']:.3f} on ten ADBench tables; 5-NN gets {adbench['5-NN']:.3f}",
    ]
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [phrase for phrase in expected if phrase not in readme] == []


def test_the_readmes_speed_ratios_are_the_speed_pages():
    bold = r"\*\*([\d.]+)×\*\*"
    quoted, measured = (
        re.findall(bold, page.read_text("utf-8")) for page in (PAGES[0], ROOT / "docs/speed.md")
    )
    assert len(quoted) == 7
    assert set(quoted) <= set(measured)
