"""`anomaly-lib detect`, from a file to its four results."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import anomaly_lib
from anomaly_lib.cli import main
from anomaly_lib.data.examples import FAULTS, sensor_log
from anomaly_lib.presentation.report import FILES

LOG = sensor_log()


def detect(*arguments):
    return main(["detect", *map(str, arguments)])


def results(folder):
    return pd.read_csv(folder / "scores.csv"), pd.read_csv(folder / "intervals.csv")


@pytest.fixture(scope="module")
def pump(tmp_path_factory):
    """A folder with a log, a clean stretch of it, and the results of training on that stretch."""
    folder = tmp_path_factory.mktemp("pump")
    LOG[:1400].to_csv(folder / "train.csv", index=False)
    LOG[1400:].to_csv(folder / "log.csv", index=False)
    arguments = ["--train", folder / "train.csv", "--method", "transformer", "--label", "fault"]
    assert detect(folder / "log.csv", *arguments, "--device", "cpu", "--out", folder / "out") == 0
    return folder


@pytest.fixture
def homes(tmp_path, rng):
    """300 households. The first 12 are alike and far off, and the next breaks a correlation."""
    size = rng.normal(size=300)
    table = pd.DataFrame({"id": [f"{n:04}" for n in range(300)], "area": 100 + 20 * size})
    table["kWh"] = 4000 + 900 * size + 90 * rng.normal(size=300)
    table["night"] = rng.normal(0.3, 0.03, 300)
    table.loc[:11, "night"] += 0.4
    table.loc[12, ["area", "kWh"]] = [125, 2900]
    table.to_csv(tmp_path / "homes.csv", index=False)
    return table


def assert_finds_the_faults(intervals):
    for fault, channel in {"spike": "current", "leak": "pressure", "stuck": "temperature"}.items():
        first, last = LOG["time"][FAULTS[fault]].astype(str).iloc[[0, -1]]
        top = intervals.head(3)
        (found,) = top[(top["start"] <= first) & (top["end"] >= last)].itertuples()
        assert first <= found.peak <= last
        assert found.channels.startswith(channel)


def test_a_series_gets_dated_intervals_and_their_channels(pump):
    scores, intervals = results(pump / "out")
    assert sorted(path.name for path in (pump / "out").iterdir()) == sorted(FILES)
    assert scores["time"].tolist() == LOG["time"][1400:].astype(str).tolist()
    assert set(scores["is_anomaly"]) == {0, 1}
    assert_finds_the_faults(intervals)
    model = anomaly_lib.load(pump / "out/model.npz")
    assert list(model.feature_names_in_) == ["flow", "pressure", "temperature", "current"]
    assert "auc_pr" in (pump / "out/report.html").read_text()


def test_a_series_can_learn_from_itself(pump, tmp_path, capsys):
    assert (
        detect(pump / "log.csv", "--method", "transformer", "--drop", "fault", "--out", tmp_path)
        == 0
    )
    assert "learned from this file itself" in capsys.readouterr().out
    assert_finds_the_faults(results(tmp_path)[1])


def test_a_saved_model_matches_columns_by_name_and_rows_by_time(pump, tmp_path):
    muddled = LOG[1400:].iloc[::-1, ::-1].rename(columns=str.upper)
    muddled.to_csv(tmp_path / "log.csv", index=False, sep=";", decimal=",")
    assert detect(tmp_path / "log.csv", "--model", pump / "out/model.npz", "--out", tmp_path) == 0
    assert (
        results(tmp_path)[0]["score"][::-1].tolist() == results(pump / "out")[0]["score"].tolist()
    )


def test_gaps_are_filled_counted_and_marked(pump, tmp_path, capsys):
    gappy = LOG[3100:3500].reset_index(drop=True)
    gappy.loc[50, ["flow", "current"]] = np.nan
    gappy.drop(index=[200, 201]).to_csv(tmp_path / "log.csv", index=False)
    assert detect(tmp_path / "log.csv", "--model", pump / "out/model.npz", "--out", tmp_path) == 0
    scores, _ = results(tmp_path)
    assert "2 empty cells were filled" in capsys.readouterr().out
    assert (len(scores), scores["filled"][50], scores["filled"].sum()) == (398, 2, 2)
    assert np.flatnonzero(scores["after_gap"]).tolist() == [200]
    assert np.isfinite(scores["score"]).all()


def test_a_cluster_of_anomalies_in_a_table_does_not_teach_itself(homes, tmp_path):
    assert detect(tmp_path / "homes.csv", "--method", "svdd", "--out", tmp_path) == 0
    scores, ranked = results(tmp_path)
    assert sorted(ranked["id"][:13]) == list(range(13))
    assert scores["is_anomaly"].sum() == len(ranked) < 25
    assert ranked.set_index("id")["channels"][0].startswith("night")
    assert (tmp_path / "scores.csv").read_text().splitlines()[8].startswith("0007,")


@pytest.mark.parametrize("method", ["svdd", "transformer"])
def test_a_file_with_nothing_odd_flags_nothing(tmp_path, method):
    np.save(tmp_path / "same.npy", np.ones((93, 3)))
    assert detect(tmp_path / "same.npy", "--method", method, "--out", tmp_path) == 0
    scores, intervals = results(tmp_path)
    assert (scores["row"].tolist(), scores["is_anomaly"].sum(), len(intervals)) == (
        list(range(93)),
        0,
        0,
    )


def test_an_absurd_value_in_the_file_itself_hides_nothing(homes, tmp_path):
    homes.loc[200, "night"] = 1e30
    homes.to_csv(tmp_path / "homes.csv", index=False)
    assert detect(tmp_path / "homes.csv", "--method", "svdd", "--out", tmp_path) == 0
    ranked = results(tmp_path)[1]["id"]
    assert (ranked[0], sorted(ranked[1:14])) == (200, list(range(13)))


def test_names_and_identifiers_stay_text(homes, tmp_path):
    homes.loc[:1, "id"] = ["=1+1", "<script>x</script>"]
    homes.columns = ["id", "$\\bad{$", "<b>kWh</b>", "@night"]
    homes.to_csv(tmp_path / "homes.csv", index=False)
    assert detect(tmp_path / "homes.csv", "--method", "svdd", "--out", tmp_path) == 0
    scores, ranked = results(tmp_path)
    assert scores["id"][0] == "'=1+1"
    assert ranked.set_index("id")["channels"]["'=1+1"].startswith("'@night")

    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page := (tmp_path / "report.html").read_text())
    assert not {"script", "b", "link"} & {tag for tag, _ in tags}
    assert all(about["src"].startswith("data:") for tag, about in tags if tag == "img")
    assert "&lt;script&gt;x" in page


def test_earlier_results_are_kept_unless_asked(homes, tmp_path, capsys):
    (tmp_path / "scores.csv").write_text("mine")
    arguments = [tmp_path / "homes.csv", "--method", "svdd", "--out", tmp_path]
    assert detect(*arguments) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "scores.csv").read_text() == "mine"
    assert detect(*arguments, "--overwrite") == 0
    assert len(results(tmp_path)[0]) == 300


def test_a_failed_write_leaves_no_part(homes, tmp_path, monkeypatch):
    def run_out_of_space(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(anomaly_lib.PSOSVDD, "save", run_out_of_space)
    assert detect(tmp_path / "homes.csv", "--method", "svdd", "--out", tmp_path / "out") == 2
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize(
    ("rows", "columns", "arguments", "cause"),
    [
        (60, 6, ["--model", "out/model.npz"], "60 rows, fewer than one window of 100"),
        (500, 4, ["--model", "out/model.npz"], "1 of the model's 4 columns: 'current'"),
        (500, 6, ["--model", "out/model.npz", "--method", "svdd"], "not PSOSVDD"),
        (500, 6, ["--model", "out/model.npz", "--window", "9"], "used as it is"),
        (500, 6, ["--model", "train.csv"], "not a model"),
        (500, 6, ["--train", "absent.csv", "--method", "svdd"], "absent.csv cannot be read"),
        (500, 6, ["--method", "transformer", "--window", "5000"], "from 2 to 2000"),
        (500, 6, ["--method", "svdd", "--false-alarm-rate", "5"], "between 0 and 1"),
        (500, 6, [], "Choose a method"),
        (5, 6, ["--method", "svdd"], "has 5 rows"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(
    pump, tmp_path, monkeypatch, capsys, rows, columns, arguments, cause
):
    monkeypatch.chdir(pump)
    LOG.iloc[:rows, :columns].to_csv(tmp_path / "log.csv", index=False)
    assert detect(tmp_path / "log.csv", *arguments, "--out", tmp_path / "out") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()
