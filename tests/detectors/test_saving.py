import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import anomaly_lib
from anomaly_lib import PSOSVDD, SVDD, AnomalyTransformer
from anomaly_lib.errors import InputError

RELEASED = Path(__file__).with_name("saved_models")  # written once; later releases must open them
TINY = {"window": 10, "width": 8, "heads": 2, "layers": 1, "epochs": 2, "precision": "float32"}
KINDS = {
    "svdd": SVDD(1.0, 0.1),
    "pso_svdd": PSOSVDD(iterations=3, random_state=0),
    "pso_svdd_paper": PSOSVDD.paper(iterations=3, random_state=0),
    "transformer": AnomalyTransformer(**TINY, device="cpu", random_state=0),
    "transformer_paper": AnomalyTransformer.paper(**TINY, device="cpu", random_state=0),
}


def rows(start, count):
    time = np.arange(start, start + count)
    return pd.DataFrame({"a": np.sin(time / 3), "b": time * 37 % 11 / 4, "still": 2.0})


def probe():
    """Training rows, fresh rows, a spike and a constant that moves."""
    X = rows(40, 40)
    X.loc[27, "a"], X.loc[35, "still"] = 5, 3
    return X


@pytest.fixture
def saved(tmp_path):
    SVDD().fit(rows(0, 60)).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def rewrite(path, **changes):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(str(arrays["header"])) | changes.pop("header", {})
    np.savez(path, **arrays | changes | {"header": json.dumps(header)})


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_is_the_saved_one(kind, tmp_path):
    model = KINDS[kind].fit(rows(0, 60))
    model.save(tmp_path / "model")
    loaded = anomaly_lib.load(tmp_path / "model")
    assert (loaded.get_params(), loaded.threshold_) == (model.get_params(), model.threshold_)
    assert list(loaded.feature_names_in_) == ["a", "b", "still"]
    assert np.array_equal(loaded.anomaly_score(probe()), model.anomaly_score(probe()))
    if kind != "svdd":
        assert np.array_equal(loaded.contributions(probe()), model.contributions(probe()))


@pytest.mark.parametrize("kind", KINDS)
def test_files_of_format_1_still_open(kind):
    model, then = (
        anomaly_lib.load(RELEASED / f"{kind}_v1.npz"),
        pd.read_csv(RELEASED / "scores_v1.csv"),
    )
    assert model.anomaly_score(probe()) == pytest.approx(then[kind], rel=5e-3, abs=1e-9)
    assert model.predict(probe()).tolist() == then[f"{kind}_flag"].tolist()


def test_a_new_process_gives_the_same_scores(saved):
    code = "import sys, anomaly_lib; model = anomaly_lib.load(sys.argv[1]); "
    code += "print(model.decision_function([[0, 1, 2]])[0])"
    printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", code, saved])
    row = pd.DataFrame([[0, 1, 2]], columns=["a", "b", "still"])
    assert float(printed) == SVDD().fit(rows(0, 60)).decision_function(row)[0]


def test_a_file_that_names_a_gpu_loads_anywhere(tmp_path):
    model = KINDS["transformer"].fit(rows(0, 60))
    model.save(tmp_path / "model.npz")
    rewrite(
        tmp_path / "model.npz", header={"parameters": model.get_params() | {"device": "cuda:7"}}
    )
    scores = anomaly_lib.load(tmp_path / "model.npz").anomaly_score(probe())
    assert scores == pytest.approx(model.anomaly_score(probe()), rel=1e-3)


def test_every_truncation_is_refused(saved):
    whole = saved.read_bytes()
    for length in range(0, len(whole), 97):
        saved.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short or damaged"):
            anomaly_lib.load(saved)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("a,b\n1,2\n"), "not a model"),
        (lambda path: np.savez(path, X=np.eye(2)), "not a model"),
        (lambda path: rewrite(path, header={"version": 2}), "newer anomaly_lib"),
        (lambda path: rewrite(path, header={"kind": "load"}), "newer anomaly_lib"),
        (lambda path: rewrite(path, alpha=np.ones(1)), "do not fit together"),
        (lambda path: rewrite(path, alpha=np.array([{}])), "damaged"),  # a pickle is never opened
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, spoil, cause):
    spoil(saved)
    with pytest.raises(InputError, match=cause):
        anomaly_lib.load(saved)


def test_a_failed_write_leaves_the_earlier_file(saved, monkeypatch):
    def run_out_of_space(file, **_):
        file.write(b"PK")
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez", run_out_of_space)
    with pytest.raises(OSError, match="No space"):
        SVDD().fit(rows(5, 30)).save(saved)
    assert (list(saved.parent.iterdir()), saved.read_bytes()) == ([saved], before)
