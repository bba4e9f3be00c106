"""The paper's network against DeepOD's copy of the authors', and our default against PyOD's."""

from functools import partial
from typing import Any

import numpy as np
import torch

from anomaly_lib import AnomalyTransformer
from anomaly_lib.data import examples, load
from anomaly_lib.detectors.transformer.network import minimax_loss
from anomaly_lib.errors import DataUnavailableError
from anomaly_lib.metrics import auc_pr
from anomaly_lib.training import has_bfloat16
from anomaly_lib.windows import sliding
from benchmarks.case import Case, Work
from benchmarks.official_weights import renamed

WINDOW, BATCH, CHANNELS, WIDTH, LAYERS = 100, 32, 38, 512, 3  # SMD's channels


def series(windows: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(windows * WINDOW, CHANNELS))


def batches(device: str) -> int:
    return 8 if device == "cpu" else 200


def deepod(device: str, epochs: int, X: np.ndarray) -> Any:
    """DeepOD fitted on every window, without its cap on batches or its closing scoring pass."""
    from deepod.models import AnomalyTransformer as Peer

    peer = Peer(
        stride=WINDOW, epochs=epochs, epoch_steps=-1, device=device, verbose=0, random_state=0
    )
    peer.decision_function = lambda X: np.zeros(len(X))
    peer.fit(X)
    del peer.decision_function
    return peer


def paper(device: str, precision: str, epochs: int, X: np.ndarray) -> AnomalyTransformer:
    """Ours fitted on every window. DeepOD does not validate, so we validate on only one more."""
    model = AnomalyTransformer.paper(
        epochs=epochs,
        validation_share=WINDOW / (len(X) + WINDOW),
        scaling=None,
        device=device,
        precision=precision,
        random_state=0,
    )
    return model.fit(np.vstack([X, X[:WINDOW]]))


def training(ours: bool, device: str, precision: str) -> Work:
    X = series(batches(device) * BATCH)

    def work() -> None:
        paper(device, precision, 1, X) if ours else deepod(device, 1, X)
        if device != "cpu":
            torch.accelerator.synchronize()

    return work


def scoring(ours: bool, device: str, precision: str) -> Work:
    """DeepOD scores a window at every row, so we score those same windows end to end."""
    count = batches(device) * BATCH
    X = series(count)[: count + WINDOW - 1]
    model = paper(device, precision, 0, X[:WINDOW]) if ours else deepod(device, 0, X[:WINDOW])
    score = model.anomaly_score if ours else model.decision_function
    rows = sliding(X, WINDOW).reshape(-1, CHANNELS) if ours else X
    return lambda: len(score(rows))


def same_arithmetic(steps: int, device: str, precision: str, *_: Any) -> tuple[bool, str]:
    """From the same weights, both take some steps on one batch, then score the same windows."""
    X = series(BATCH)
    peer, model = deepod(device, 0, X), paper(device, precision, 0, X)
    model.network_.load_state_dict(renamed(peer.net.state_dict(), LAYERS))
    batch = torch.tensor(X, dtype=torch.float32).view(BATCH, WINDOW, CHANNELS)
    optimiser = torch.optim.Adam(model.network_.parameters(), model.learning_rate)
    for _ in range(steps):
        peer.training([batch])
        minimax_loss(model.network_(batch.to(device)), batch.to(device), 3).backward()
        optimiser.step()
        optimiser.zero_grad()
    theirs = peer.inference([batch])[0].ravel()
    gap = np.linalg.norm(model.anomaly_score(X) - theirs) / np.linalg.norm(theirs)
    return gap < (1e-2 if precision == "float32" else 0.3), f"scores differ by {gap:.0e}"


def products(passes: int, device: str, precision: str) -> Work:
    """The published network's matrix products: one pass to score, and three to train."""

    def random(*shape: int) -> torch.Tensor:
        return torch.randn(shape, device=device, dtype=getattr(torch, precision))

    x, weight = random(BATCH * WINDOW, WIDTH), random(WIDTH, WIDTH)
    head, attention = random(BATCH * 8, WINDOW, WIDTH // 8), random(BATCH * 8, WINDOW, WINDOW)
    outputs = [torch.empty_like(tensor) for tensor in (x, attention, head)]

    def work() -> float:
        for _ in range(passes * LAYERS * batches(device)):
            for _ in range(6):
                torch.mm(x, weight, out=outputs[0])
            torch.bmm(head, head.mT, out=outputs[1])
            torch.bmm(attention, head, out=outputs[2])
        return float(outputs[2][0, 0, 0])

    return work


def defaults(ours: bool) -> Work:
    """PyOD trains on a window at every row, so only a short series finishes in minutes."""
    try:
        name, (train, test, labels) = "MSL T-9", load("msl/T-9").split()  # MSL's shortest channel
    except DataUnavailableError:
        log = examples.sensor_log().drop(columns="time").to_numpy()
        name, train, test, labels = (
            "generated log",
            log[:450, :-1],
            log[2200:3300, :-1],
            log[2200:3300, -1],
        )
    if ours:
        return lambda: [
            name,
            auc_pr(labels, AnomalyTransformer(random_state=0).fit(train).anomaly_score(test)),
        ]
    from pyod.models.ts_anomaly_transformer import AnomalyTransformer as Peer

    torch.manual_seed(0)
    return lambda: [name, auc_pr(labels, Peer().fit(train).decision_function(test))]


def better_ranking(ours: list, theirs: list) -> tuple[bool, str]:
    return ours[1] > theirs[1], f"AUC-PR {ours[1]:.2f} and {theirs[1]:.2f} on {ours[0]}"


def _cases() -> dict[str, Case]:
    cases = {}
    for device in ["cpu"] + ["cuda"] * torch.cuda.is_available():
        for precision in ["float32"] + ["bfloat16"] * has_bfloat16(torch.device(device)):
            for name, prepare, steps, passes in (
                ("train", training, 2, 3),
                ("score", scoring, 0, 1),
            ):
                cases[f"transformer-{name}-{device}-{precision}"] = Case(
                    partial(prepare, True, device, precision),
                    partial(prepare, False, device, precision),
                    partial(same_arithmetic, steps, device, precision),
                    floor=partial(products, passes, device, precision),
                )
    cases["transformer-default"] = Case(
        partial(defaults, True), partial(defaults, False), better_ranking, rounds=1, calls=1
    )
    return cases


CASES = _cases()
