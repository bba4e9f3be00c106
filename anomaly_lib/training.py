"""The one torch training loop, and the choice of device and precision."""

import copy
import platform
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from anomaly_lib.progress import progress

Module = TypeVar("Module", bound=nn.Module)
_GENERATOR = threading.Lock()  # torch's layers draw from one generator that all threads share


def pick_device(name: str) -> torch.device:
    """The named device. "auto" is a GPU when there is one."""
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return gpu or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise ValueError(f"Unknown device {name!r}: use 'auto', 'cpu' or 'cuda:0'.") from None
    if device.type != "cpu" and (
        gpu is None
        or gpu.type != device.type
        or (device.index or 0) >= torch.accelerator.device_count()
    ):
        raise ValueError(f"This machine has no device {name!r}: use 'auto' or 'cpu'.")
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def pick_precision(name: str, device: torch.device) -> str:
    """The named precision. "auto" is the faster of "float32" and "bfloat16" on the device."""
    if name == "auto":
        return "bfloat16" if has_bfloat16(device) else "float32"
    return name


def at_precision(name: str, device: torch.device) -> AbstractContextManager:
    """A context in which matrix products run at the named precision."""
    reduced = pick_precision(name, device) == "bfloat16"
    return torch.autocast(device.type, torch.bfloat16, enabled=reduced)


def hardware_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cpu = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{cpu} {torch.backends.cpu.get_cpu_capability() if device.type == 'cpu' else device}"


def seeded(build: Callable[[], Module], rng: np.random.Generator) -> Module:
    """Build a network with initial weights drawn from `rng`; torch's generator is left alone."""
    with _GENERATOR, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        return build()


def train(
    network: nn.Module,
    batches: Callable[[], Iterable[Tensor]],
    loss: Callable[[Tensor], Tensor],
    validate: Callable[[], dict[str, float]],
    *,
    epochs: int,
    learning_rate: float,
    anneal: bool,
    patience: int | None,
    verbose: bool = False,
) -> dict[str, list[float]]:
    """Train with Adam, and return what `validate` said after each epoch.

    To `anneal` is to lower the rate in equal steps towards zero.
    With a `patience`, training stops when that many epochs bring no lower validation
    "error", and the network goes back to its best epoch.
    """
    optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    history: dict[str, list[float]] = {"error": []}
    best_epoch, best_weights = 0, None
    for epoch in progress(range(epochs), "training", verbose):
        optimiser.param_groups[0]["lr"] = learning_rate * (1 - anneal * epoch / epochs)
        for batch in batches():
            loss(batch).backward()
            optimiser.step()
            optimiser.zero_grad()
        for name, value in validate().items():
            history.setdefault(name, []).append(value)
        if not np.isfinite(history["error"][-1]):
            raise ValueError(f"Training diverged in epoch {epoch + 1}: lower the learning rate.")
        if patience is None:
            continue
        if epoch == 0 or history["error"][-1] < history["error"][best_epoch]:
            best_epoch, best_weights = epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= patience:
            break
    if best_weights is not None:
        network.load_state_dict(best_weights)
    return history
