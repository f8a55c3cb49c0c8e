"""Focal loss (equation 6), and the baseline's smoothed cross-entropy."""

import torch
from torch import Tensor

from zhupi.training.task import IGNORED


def picked(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """Return each row's log probability of its target. An ignored row gets 0, which adds no loss."""
    chosen = log_probabilities.gather(-1, targets.clamp(min=0).unsqueeze(-1)).squeeze(-1)
    return torch.where(targets == IGNORED, 0.0, chosen)


def focal(log_p: Tensor, gamma: float | Tensor) -> Tensor:
    """Return each token's focal loss, from the log probability of its target. γ = 0 gives cross-entropy."""
    # Without the floor, the gradient at p = 1 is infinite for γ < 1.
    return -((-torch.expm1(log_p)).clamp(min=1e-12) ** gamma) * log_p


def smoothed(loss: Tensor, log_probabilities: Tensor, smoothing: float) -> Tensor:
    """Return each token's `loss` with label smoothing, which spreads `smoothing` evenly over all classes."""
    return (1 - smoothing) * loss - smoothing * log_probabilities.mean(-1) if smoothing else loss
