import os
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from anomaly_lib.detectors.transformer import association
from anomaly_lib.detectors.transformer.network import Network, minimax_loss
from anomaly_lib.training import seeded
from benchmarks.official_weights import renamed

OFFICIAL = Path(os.environ.get("ANOMALY_LIB_OFFICIAL_OUTPUTS", "absent"))


def relative_error(ours, theirs):
    ours, theirs = torch.as_tensor(ours).detach(), torch.as_tensor(theirs).detach()
    return float((ours - theirs).norm() / theirs.norm())


def kl(p, q):
    return (p * ((p + 1e-4).log() - (q + 1e-4).log())).sum(-1)


def plain_prior(sigma):
    position = torch.arange(sigma.shape[-1])
    weights = (
        torch.distributions.Normal(position[:, None], sigma[..., None]).log_prob(position).exp()
    )
    return weights / weights.sum(-1, keepdim=True)


def as_our_weights(saved, kind):
    return renamed(
        {n.partition("/")[2]: torch.tensor(saved[n]) for n in saved if n.startswith(kind)}, 2
    )


@pytest.mark.skipif(not OFFICIAL.is_file(), reason="ANOMALY_LIB_OFFICIAL_OUTPUTS names no file")
def test_outputs_and_gradients_match_the_authors_code():
    official = np.load(OFFICIAL)
    network = Network(channels=3, window=40, width=16, heads=2, layers=2, hidden=24)
    network.load_state_dict(as_our_weights(official, "weight/"))
    windows = torch.tensor(official["input"])
    output = network(windows)
    error = ((output.reconstruction - windows) ** 2).mean(-1)
    ours = {
        "reconstruction": output.reconstruction,
        "series": torch.stack(output.series),
        "sigma": torch.stack(output.sigma),
        "prior": association.prior_association(torch.stack(output.sigma)),
        "discrepancy": output.discrepancy(),
        "score": association.association_criterion(error, output.discrepancy(), 50 * 2),
    }
    errors = {name: relative_error(value, official[name]) for name, value in ours.items()}
    minimax_loss(output, windows, 3).backward()
    for name, gradient in as_our_weights(official, "grad/").items():
        errors[name] = relative_error(network.get_parameter(name).grad, gradient)
    assert {name: error for name, error in errors.items() if not error < 1e-5} == {}


@pytest.mark.parametrize("window", [1, 7, 60])
def test_the_banded_discrepancy_is_the_symmetric_kl(rng, window):
    sigma = association.prior_scale(torch.tensor(rng.normal(size=(3, window))))
    series = torch.tensor(3 * rng.normal(size=(3, window, window))).softmax(-1)
    prior = plain_prior(sigma)
    assert association.prior_association(sigma).numpy() == pytest.approx(prior.numpy(), abs=1e-12)
    expected = kl(prior, series) + kl(series, prior)
    assert association.discrepancy(sigma, series).numpy() == pytest.approx(
        expected.numpy(), abs=2e-6
    )


def test_one_backward_pass_equals_the_two_phases(rng):
    network = seeded(lambda: Network(2, 30, 16, 2, 2, 16), rng)
    windows = torch.tensor(rng.normal(size=(3, 30, 2)), dtype=torch.float32)
    output = network(windows)
    P, S = plain_prior(torch.stack(output.sigma)), torch.stack(output.series)
    error = F.mse_loss(output.reconstruction, windows)
    minimise = error + 3 * (kl(P, S.detach()) + kl(S.detach(), P)).mean()
    maximise = error - 3 * (kl(P.detach(), S) + kl(S, P.detach())).mean()
    expected = torch.autograd.grad(
        minimise + maximise, list(network.parameters()), retain_graph=True
    )
    found = torch.autograd.grad(minimax_loss(output, windows, 3), list(network.parameters()))
    assert max(map(relative_error, found, expected)) < 1e-5


@pytest.mark.parametrize("channels", [2, 9])  # with and without the first block's shortcut
def test_the_network_is_torchs_encoder_on_a_circular_convolution(rng, channels):
    network = seeded(lambda: Network(channels, 20, 16, 4, 2, 24), rng)
    windows = torch.tensor(rng.normal(size=(3, 20, channels)), dtype=torch.float32)
    padded = F.pad(windows.mT, (1, 1), mode="circular")
    x = F.conv1d(padded, network.embed.weight.view(16, channels, 3)).mT + network.positions
    for block in network.blocks:
        layer = torch.nn.TransformerEncoderLayer(16, 4, 24, 0.0, "gelu", batch_first=True)
        layer.self_attn.in_proj_weight.data = block.project.weight[:48]
        layer.self_attn.in_proj_bias.data = block.project.bias[:48]
        layer.self_attn.out_proj, layer.linear1, layer.linear2 = (
            block.merge,
            block.expand,
            block.contract,
        )
        x = layer(x)
    assert (
        relative_error(network(windows).reconstruction, network.reconstruct(network.norm(x))) < 1e-5
    )
