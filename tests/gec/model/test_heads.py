import math

import pytest
import torch

from zhupi.gec.model.heads import DetectionHead
from zhupi.gec.model.loss import focal, picked, smoothed
from zhupi.models.kernels import use_fastest_cpu_kernels
from zhupi.training.task import IGNORED


def test_focal_loss_weights_each_token_on_its_own():
    log_p = torch.tensor([0.9, 0.2]).log()
    assert focal(log_p, 2).tolist() == pytest.approx([-0.01 * math.log(0.9), -0.64 * math.log(0.2)], rel=1e-4)
    assert focal(log_p, 0).tolist() == pytest.approx((-log_p).tolist())


def test_padding_costs_nothing_and_has_a_finite_gradient():
    logits = torch.zeros(1, 3, requires_grad=True)
    loss = focal(picked(logits.log_softmax(-1), torch.tensor([IGNORED])), 0.5).sum()
    loss.backward()
    assert loss == 0 and logits.grad.eq(0).all()


def test_the_baseline_is_cross_entropy_with_label_smoothing():
    logits, targets = torch.randn(6, 5), torch.arange(6) % 5
    log_all = logits.log_softmax(-1)
    expected = torch.nn.functional.cross_entropy(logits, targets, label_smoothing=0.1)
    torch.testing.assert_close(smoothed(focal(picked(log_all, targets), 0), log_all, 0.1).mean(), expected)


def test_the_decoupled_head_follows_equations_2_to_5_and_ignores_padding():
    head, hidden = DetectionHead(8, 2, decoupled=True, scaled=True), torch.randn(4, 8)
    attention = (hidden @ hidden.T / math.sqrt(8)).softmax(-1)
    expected = head.projection(head.matching(torch.cat([hidden, attention.T @ hidden], -1))).log_softmax(-1)
    padded = torch.cat([hidden, 100 * torch.randn(3, 8)])[None]
    torch.testing.assert_close(head(padded, torch.arange(7)[None] < 4)[0, :4], expected)


def test_the_faster_kernels_give_the_same_outputs_and_gradients():
    layer, rows = torch.nn.Linear(8, 5).requires_grad_(False), torch.randn(2, 3, 8, requires_grad=True)
    expected = layer(rows), torch.autograd.grad(layer(rows).square().sum(), rows)
    use_fastest_cpu_kernels(layer)
    torch.testing.assert_close((layer(rows), torch.autograd.grad(layer(rows).square().sum(), rows)), expected)
