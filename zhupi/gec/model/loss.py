"""Focal loss (equation 6), and the baseline's smoothed cross-entropy."""

import torch
from torch import Tensor

from zhupi.training.task import IGNORED


def picked(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """Each row's log probability of its target; 0, which costs nothing, for an ignored row."""
    chosen = log_probabilities.gather(-1, targets.clamp(min=0).unsqueeze(-1)).squeeze(-1)
    return torch.where(targets == IGNORED, 0.0, chosen)


def focal(log_p: Tensor, gamma: float | Tensor) -> Tensor:
    """Each token is weighted on its own. γ = 0 is cross-entropy."""
    # Without the floor, the gradient at p = 1 is infinite for γ < 1.
    return -((-torch.expm1(log_p)).clamp(min=1e-12) ** gamma) * log_p


def smoothed(loss: Tensor, log_probabilities: Tensor, smoothing: float) -> Tensor:
    return (1 - smoothing) * loss - smoothing * log_probabilities.mean(-1) if smoothing else loss
