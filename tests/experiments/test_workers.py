import os
import signal
import time
from functools import partial
from itertools import pairwise

import pytest
import torch
from distributed import LocalCluster
from threadpoolctl import threadpool_info

from anomaly_lib.experiments.ledger import Ledger
from anomaly_lib.experiments.run import Run
from anomaly_lib.experiments.workers import lanes_for, spread
from anomaly_lib.threads import limited_to

TINY = {"width": 16, "heads": 2, "layers": 1, "epochs": 1}
RUNS = [
    *(Run("pso-svdd-paper", "wisconsin", seed) for seed in range(8)),
    *(Run("transformer-paper", "pump", seed, TINY) for seed in range(2)),
]


def comparable(results):
    return results.drop(columns="seconds").astype(str).to_dict()


def test_cores_give_the_serial_results(runner):
    assert comparable(runner("two", jobs=2).results(RUNS)) == comparable(runner().results(RUNS))


def test_a_cluster_gives_the_serial_results_though_a_worker_is_killed(
    runner, tmp_path, monkeypatch
):
    added, add = [], Ledger.add
    # The workers' cache is a file, so they could neither read data nor leave results there.
    (tmp_path / "no-disk").touch()
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        env={"ANOMALY_LIB_DATA": str(tmp_path / "no-disk")},
        **options,
    ) as cluster:
        victim = cluster.workers[0].pid

        def add_then_kill(ledger, record):
            add(ledger, record)
            added.append(record)
            if len(added) == 2:
                os.kill(victim, signal.SIGKILL)

        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "add", add_then_kill)
            results = runner("cluster", scheduler=cluster.scheduler_address).results(RUNS)
    assert len(added) == len(RUNS)
    assert comparable(results) == comparable(runner().results(RUNS))


def test_lanes():
    assert lanes_for("auto", None, gpus=0, cores=3) == ["auto"] * 3
    assert lanes_for("auto", None, gpus=2, cores=8) == ["cuda:0", "cuda:1"]
    assert lanes_for("cuda", 3, gpus=2, cores=8) == ["cuda:0", "cuda:1", "cuda:0"]
    assert lanes_for("cuda:1", None, gpus=2, cores=8) == ["cuda:1"]
    assert lanes_for("cpu", None, gpus=2, cores=2) == ["cpu", "cpu"]


def test_no_lane_runs_two_jobs_at_once():
    def occupy(seconds, device):
        start = time.time()
        time.sleep(seconds)
        return device, start, time.time()

    jobs = [(n, partial(occupy, seconds)) for n, seconds in enumerate([0.3, 0.02, 0.02, 0.1, 0.02])]
    spells = sorted(future.result() for _, future in spread(jobs, ["a", "b"]))
    assert {device for device, *_ in spells} == {"a", "b"}
    assert all(one[0] != other[0] or one[2] <= other[1] for one, other in pairwise(spells))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_keeps_to_its_threads(threads):
    before = torch.get_num_threads()
    with limited_to(threads):
        assert {torch.get_num_threads(), *(pool["num_threads"] for pool in threadpool_info())} == {
            threads
        }
    assert torch.get_num_threads() == before
