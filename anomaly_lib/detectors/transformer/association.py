"""The prior association, its discrepancy from the series association, and the criterion."""

import math

import torch
from torch import Tensor

EPSILON = 1e-4  # added inside each logarithm of the KL divergence
REACH = 12  # σ ≤ 2, so the prior is below 1e-9 at any greater distance
LEAST_EXPONENT = -40.0  # smaller weights end as denormal floats, which are slow on a CPU


def prior_scale(projection: Tensor) -> Tensor:
    """σ, between 0 and 2, from a linear projection of each point."""
    return 3 ** (torch.sigmoid(5 * projection) + 1e-5) - 1


def gaussian_weights(sigma: Tensor, squared_distance: Tensor) -> Tensor:
    """Gaussian weights (..., neighbour, point) that sum to one over each point's neighbours."""
    exponent = squared_distance * (-0.5 / sigma**2).unsqueeze(-2)
    weights = exponent.clamp_(min=LEAST_EXPONENT).exp_()
    return weights / weights.sum(-2, keepdim=True)


def prior_association(sigma: Tensor) -> Tensor:
    """P as a full matrix (..., point, neighbour), from σ (..., point)."""
    position = torch.arange(sigma.shape[-1], device=sigma.device)
    return gaussian_weights(sigma, (position[:, None] - position) ** 2).mT


def discrepancy(sigma: Tensor, series: Tensor) -> Tensor:
    """KL(P‖S) + KL(S‖P) of each point, from σ (..., point) and S (..., point, neighbour).

    The two terms are one sum, Σ (p − s)(log(p + ε) − log(s + ε)). We take it as if p were
    zero everywhere, then correct it on the narrow band where p is not.
    """
    index, squared_distance = _band(sigma.shape[-1], sigma.device)
    without_prior = (series * (series + EPSILON).log_()).sum(-1) - math.log(EPSILON)

    p = gaussian_weights(sigma, squared_distance)
    s = series.flatten(-2).gather(-1, index.expand(*sigma.shape[:-1], -1)).view_as(p)
    log_p, log_s = (p + EPSILON).log_(), (s + EPSILON).log_()
    return without_prior + (p * (log_p - log_s) - s * (log_p - math.log(EPSILON))).sum(-2)


def association_criterion(error: Tensor, discrepancy: Tensor, temperature: float) -> Tensor:
    """The paper's score: softmax of −AssDis over the window, times the reconstruction error."""
    return torch.softmax(-temperature * discrepancy, dim=-1) * error


def _band(window: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Where each point's neighbours lie in a flattened matrix, and their squared distances."""
    point = torch.arange(window, device=device)
    step = torch.arange(-REACH, REACH + 1, device=device)[:, None]
    neighbour = (point + step).clamp(0, window - 1)
    outside_window = neighbour != point + step
    return (point * window + neighbour).flatten(), torch.where(outside_window, 1e6, step**2)
