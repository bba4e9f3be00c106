"""The tensors of the authors' network under our names, for checking one against the other."""

from collections.abc import Mapping

import torch
from torch import Tensor

BLOCK_PARTS = {
    "merge": "attention.out_projection",
    "expand": "conv1",
    "contract": "conv2",
    "attention_norm": "norm1",
    "output_norm": "norm2",
}


def renamed(theirs: Mapping[str, Tensor], layers: int) -> dict[str, Tensor]:
    ours = {"embed.weight": theirs["embedding.value_embedding.tokenConv.weight"].flatten(1)}
    for part in ("weight", "bias"):
        ours[f"norm.{part}"] = theirs[f"encoder.norm.{part}"]
        ours[f"reconstruct.{part}"] = theirs[f"projection.{part}"]
        for layer in range(layers):
            prefix = f"encoder.attn_layers.{layer}"
            four = [
                f"{prefix}.attention.{n}_projection.{part}"
                for n in ("query", "key", "value", "sigma")
            ]
            ours[f"blocks.{layer}.project.{part}"] = torch.cat([theirs[name] for name in four])
            for name, their_name in BLOCK_PARTS.items():
                ours[f"blocks.{layer}.{name}.{part}"] = theirs[
                    f"{prefix}.{their_name}.{part}"
                ].squeeze()
    return ours
