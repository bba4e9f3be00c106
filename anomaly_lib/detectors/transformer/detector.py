"""The Anomaly Transformer estimator."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from anomaly_lib import training
from anomaly_lib.detectors import parameters as rules
from anomaly_lib.detectors.base import alarm_threshold
from anomaly_lib.detectors.method import Method
from anomaly_lib.detectors.scaling import KINDS, Scaling
from anomaly_lib.detectors.transformer.association import association_criterion, prior_association
from anomaly_lib.detectors.transformer.memory import Memory
from anomaly_lib.detectors.transformer.network import Network, Output, minimax_loss
from anomaly_lib.detectors.transformer.residual import (
    LEAST_USUAL,
    ResidualCriterion,
    edge_profile,
    whitener,
)
from anomaly_lib.windows import map_windows, sliding

MOST_WINDOW = 2000
SAMPLED_WINDOWS = 64  # enough to follow the training, and to whiten the residuals
CALIBRATION_ROWS = 50_000


class Inspection(NamedTuple):
    """The inside of the network on one window, in scaled units."""

    input: np.ndarray  # (point, channel)
    reconstruction: np.ndarray  # (point, channel)
    sigma: np.ndarray  # (layer, head, point)
    prior: np.ndarray  # (layer, head, point, neighbour)
    series: np.ndarray  # (layer, head, point, neighbour)
    discrepancy: np.ndarray  # (point)


class AnomalyTransformer(Method):
    """The Anomaly Transformer, for a series whose rows are in time order.

    `AnomalyTransformer.paper()` is the published method. The bare constructor is for real use:
    a small network learns to remove noise, and the residual criterion scores it.
    `docs/library.md` describes the parameters.
    """

    def __init__(
        self,
        *,
        window: int | str = "auto",
        width: int = 64,
        heads: int = 2,
        layers: int = 2,
        scaling: str | None = "watchful",
        epochs: int = 10,
        steps_per_epoch: int | None = 30,
        batch_size: int = 8,
        learning_rate: float = 4e-3,
        anneal: bool = True,
        patience: int | None = None,
        noise: float = 0.5,
        discrepancy_weight: float = 0.0,
        criterion: str = "residual",
        temperature: float = 150.0,
        validation_share: float = 0.2,
        false_alarm_rate: float = 0.01,
        device: str = "auto",
        precision: str = "float32",
        verbose: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.window = window
        self.width = width
        self.heads = heads
        self.layers = layers
        self.scaling = scaling
        self.epochs = epochs
        self.steps_per_epoch = steps_per_epoch
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.anneal = anneal
        self.patience = patience
        self.noise = noise
        self.discrepancy_weight = discrepancy_weight
        self.criterion = criterion
        self.temperature = temperature
        self.validation_share = validation_share
        self.false_alarm_rate = false_alarm_rate
        self.device = device
        self.precision = precision
        self.verbose = verbose
        self.random_state = random_state

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """The paper's protocol, with the released code's arithmetic."""
        settings: dict[str, Any] = {
            "window": 100,
            "width": 512,
            "heads": 8,
            "layers": 3,
            "scaling": "standard",
            "steps_per_epoch": None,
            "batch_size": 32,
            "learning_rate": 1e-4,
            "anneal": False,
            "patience": 3,
            "noise": 0.0,
            "discrepancy_weight": 3.0,
            "criterion": "association",
            "precision": "auto",
        }
        return cls(**settings | changes)

    def _rules(self) -> dict[str, rules.Rule]:
        return {
            "window": rules.whole(2, MOST_WINDOW) | rules.AUTO,
            **dict.fromkeys(["heads", "layers", "batch_size"], rules.whole(1)),
            "width": rules.Rule("a multiple of heads", lambda x: x > 0 and x % self.heads == 0),
            "scaling": rules.one_of(*KINDS),
            "epochs": rules.whole(0),
            **dict.fromkeys(["steps_per_epoch", "patience"], rules.whole(1) | rules.NONE),
            "learning_rate": rules.POSITIVE,
            **dict.fromkeys(["noise", "discrepancy_weight", "temperature"], rules.NON_NEGATIVE),
            "criterion": rules.one_of("residual", "association", "reconstruction"),
            **dict.fromkeys(["validation_share", "false_alarm_rate"], rules.SHARE),
            "precision": rules.one_of("auto", "float32", "bfloat16"),
        }

    def inspect(self, window: ArrayLike) -> Inspection:
        """σ, both associations and their discrepancy, on exactly one window of rows."""
        rows = self._checked(window)
        if len(rows) != self.window_:
            raise ValueError(f"inspect takes one window of {self.window_} rows, not {len(rows)}.")
        scaled, output = self._forward(rows[None])
        sigma, series = torch.cat(output.sigma), torch.cat(output.series)
        parts = scaled[0], output.reconstruction[0], sigma, prior_association(sigma), series
        return Inspection(*(part.cpu().numpy() for part in (*parts, output.discrepancy()[0])))

    def summary(self) -> dict[str, Any]:
        hardware = training.hardware_name(self._device)
        precision = training.pick_precision(self.precision, self._device)
        return {**self.history_, "hardware": f"{hardware}, {precision}"}

    # Training

    def _fit(self, X: np.ndarray) -> float:
        self.window_ = min(max(len(X) // 10, 2), 100) if self.window == "auto" else int(self.window)
        cut = len(X) - max(round(self.validation_share * len(X)), 1)
        if cut < self.window_:
            raise ValueError(
                f"The series has {len(X)} rows (n_samples={len(X)}), which leaves {cut} to train "
                f"on: fewer than one window of {self.window_}."
            )
        rng = np.random.default_rng(self.random_state)
        self.scaling_ = Scaling.fit(X, self.scaling)
        self.network_ = training.seeded(self._new_network, rng).to(
            training.pick_device(self.device)
        )
        # A short validation part borrows earlier rows to fill one window.
        validation = X[min(cut, len(X) - self.window_) :]
        self._train(X[:cut], validation, rng)
        if self.criterion == "residual":
            return self._calibrate(X, len(X) - cut, rng)
        return alarm_threshold(self._score(validation)[cut - len(X) :], self.false_alarm_rate)

    def _new_network(self) -> Network:
        size = self.width, self.heads, self.layers, self.width
        return Network(self.n_features_in_, self.window_, *size)

    def _train(self, X: np.ndarray, validation: np.ndarray, rng: np.random.Generator) -> None:
        windows = self._tensor(X).unfold(0, self.window_, 1).mT  # a view, on the device
        noise = torch.Generator(self._device).manual_seed(int(rng.integers(2**63)))
        checks = sliding(validation, self.window_, self.window_)
        if self.steps_per_epoch:
            checks = checks[:: -(-len(checks) // SAMPLED_WINDOWS)]

        def batches() -> Iterator[Tensor]:
            if self.steps_per_epoch:
                starts = rng.integers(len(windows), size=self.steps_per_epoch * self.batch_size)
            else:
                starts = rng.permutation(np.arange(0, len(windows), self.window_))
            for batch in torch.as_tensor(starts, device=self._device).split(self.batch_size):
                yield windows[batch].contiguous()

        def loss(batch: Tensor) -> Tensor:
            noisy = batch
            if self.noise:
                noisy = batch + torch.empty_like(batch).normal_(std=self.noise, generator=noise)
            with training.at_precision(self.precision, self._device):
                output = self.network_(noisy)
            return minimax_loss(output, batch, self.discrepancy_weight)

        def validate() -> dict[str, float]:
            totals = torch.zeros(2, device=self._device)
            for start in range(0, len(checks), self._windows_at_once):
                scaled, output = self._forward(checks[start : start + self._windows_at_once])
                totals += torch.stack([output.error(scaled).sum(), output.discrepancy().sum()])
            error, discrepancy = (totals / (len(checks) * self.window_)).tolist()
            return {"error": error, "discrepancy": discrepancy}

        self.history_ = training.train(
            self.network_,
            batches,
            loss,
            validate,
            epochs=self.epochs,
            learning_rate=self.learning_rate,
            anneal=self.anneal,
            patience=self.patience,
            verbose=self.verbose,
        )

    def _calibrate(self, X: np.ndarray, held_out: int, rng: np.random.Generator) -> float:
        """Fit the residual criterion, and return its threshold."""
        windows = sliding(X, self.window_)
        scaled, residuals = self._residuals(
            windows[rng.integers(len(windows), size=SAMPLED_WINDOWS)]
        )
        memory = Memory.of(X, self._scaled, self.window_, rng)
        raw = ResidualCriterion(whitener(residuals), np.ones((1, 2), np.float32), memory)
        pieces = zip(
            scaled.split(self._windows_at_once), residuals.split(self._windows_at_once), strict=True
        )
        raw = replace(
            raw, usual=edge_profile(torch.cat([raw.terms(*piece).sum(-1) for piece in pieces]))
        )

        recent, held_out = X[-CALIBRATION_ROWS:], min(held_out, CALIBRATION_ROWS)
        terms = self._map(
            lambda windows: raw.terms(*self._residuals(windows)).sum(-1).numpy(),
            recent[-max(held_out, self.window_) :],
        )
        self.criterion_ = replace(
            raw, usual=raw.usual * (terms[-held_out:].mean(axis=0) + LEAST_USUAL)
        )
        # Three cuts into windows, since a period that fits the stride would show only one.
        shifts = np.minimum(np.arange(3) * self.window_ // 6, len(recent) - self.window_)
        scores = [self._score(recent[shift:]) for shift in shifts]
        # Smoothed scores of a short held-out part are too few to show their tail, so the
        # training rows may raise the threshold. They never lower it.
        parts = np.concatenate([cut[-held_out:] for cut in scores]), np.concatenate(scores)
        return max(alarm_threshold(part, self.false_alarm_rate) for part in parts)

    # Scoring

    def _score(self, X: np.ndarray) -> np.ndarray:
        def score(windows: np.ndarray) -> np.ndarray:
            if self.criterion == "residual":
                return self.criterion_.score(*self._residuals(windows)).numpy()
            scaled, output = self._forward(windows)
            error = output.error(scaled).cpu().double()
            if self.criterion == "reconstruction":
                return error.numpy()
            discrepancy = output.discrepancy().cpu().double()
            return association_criterion(error, discrepancy, self.temperature).numpy()

        return self._map(score, X)

    def _blame(self, X: np.ndarray) -> np.ndarray:
        def blame(windows: np.ndarray) -> np.ndarray:
            scaled, residuals = self._residuals(windows)
            if self.criterion == "residual":
                return self.criterion_.channel_parts(scaled, residuals).numpy()
            return (residuals**2).numpy()

        return self._map(blame, X)

    def _map(self, function: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> np.ndarray:
        margin = self.window_ // 4 if self.criterion == "residual" else 0
        return map_windows(function, X, self.window_, self._windows_at_once, margin, self.verbose)

    def _residuals(self, windows: np.ndarray) -> tuple[Tensor, Tensor]:
        scaled, output = self._forward(windows)
        # A constant needs no network to predict it.
        varies = torch.from_numpy(~self.scaling_.watched)
        return scaled.cpu(), scaled.cpu() - output.reconstruction.cpu() * varies

    @torch.no_grad()
    def _forward(self, windows: np.ndarray) -> tuple[Tensor, Output]:
        scaled = self._tensor(windows)
        with training.at_precision(self.precision, self._device):
            return scaled, self.network_(scaled)

    def _tensor(self, rows: np.ndarray) -> Tensor:
        return torch.from_numpy(self._scaled(rows)).to(self._device)

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        return self.scaling_(rows).astype(np.float32, order="C")

    @property
    def _device(self) -> torch.device:
        return self.network_.positions.device

    @property
    def _windows_at_once(self) -> int:
        """A CPU is fastest on batches that fit its cache, and a GPU on large ones."""
        points = 1600 if self._device.type == "cpu" else 25_600
        return max(points // self.window_, 1)

    # Saving

    def _state(self) -> dict[str, Any]:
        weights = {name: value.cpu().numpy() for name, value in self.network_.state_dict().items()}
        state = {"window": self.window_, "network": weights, "history": self.history_}
        state["scaling"] = vars(self.scaling_)
        return state | (
            {"criterion": asdict(self.criterion_)} if self.criterion == "residual" else {}
        )

    def _restore(self, state: dict[str, Any]) -> None:
        self.window_, self.scaling_ = int(state["window"]), Scaling(**state["scaling"])
        self.history_ = {name: curve.tolist() for name, curve in state.get("history", {}).items()}
        self.network_ = training.seeded(self._new_network, np.random.default_rng(0))
        self.network_.load_state_dict(
            {name: torch.tensor(w) for name, w in state["network"].items()}
        )
        if self.device != "cpu":  # the device that it was trained on may not be here
            self.device = "auto"
        self.network_.to(training.pick_device(self.device))
        if self.criterion == "residual":
            self.criterion_ = ResidualCriterion(
                **state["criterion"] | {"memory": Memory(**state["criterion"]["memory"])}
            )
