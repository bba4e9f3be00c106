"""MSL in bfloat16, to set beside the ledger's seeds: python -m benchmarks.precision [SEED]."""

import sys
from contextlib import nullcontext

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from anomaly_lib import AnomalyTransformer
from anomaly_lib.data import load
from anomaly_lib.metrics import series_metrics
from anomaly_lib.training import has_bfloat16

PRODUCTS = (torch.ops.aten.mm.default, torch.ops.aten.addmm.default, torch.ops.aten.bmm.default)


class EmulatedProducts(TorchDispatchMode):
    """What bfloat16 hardware computes: rounded inputs, sums in float32, and a rounded result."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function in PRODUCTS and args[0].dtype == torch.bfloat16:
            return function(*(arg.float() for arg in args), **kwargs or {}).bfloat16()
        return function(*args, **kwargs or {})


def main(seed: int) -> None:
    train, test, labels = load("msl").split()
    native = has_bfloat16(torch.device("cpu"))
    with nullcontext() if native else EmulatedProducts():
        model = AnomalyTransformer.paper(device="cpu", precision="bfloat16", random_state=seed)
        reduced = model.fit(train).anomaly_score(test)
    full = model.set_params(precision="float32").anomaly_score(test)

    found = series_metrics(labels, reduced, reduced > model.threshold_)
    print(f"Seed {seed}, {'native' if native else 'emulated'} bfloat16:")
    print({name: round(found[name], 4) for name in ("f1_adjusted", "f1", "auc_pr")})
    windows = [scores[: len(test) // 100 * 100].reshape(-1, 100) for scores in (reduced, full)]
    tops = [f"{np.mean(scores.max(axis=1) / scores.sum(axis=1)):.3f}" for scores in windows]
    print(f"The top row's share of its window's score: {tops[0]}, and {tops[1]} in float32.")
    print(f"It is the same row in {np.mean(windows[0].argmax(1) == windows[1].argmax(1)):.1%}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
