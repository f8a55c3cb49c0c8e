"""Devices and number formats."""

from collections.abc import Iterator, Sequence, Sized
from functools import cached_property
from typing import Any, Literal, TypeVar

import torch
from torch import nn

from zhupi.errors import InputError

Precision = Literal["auto", "fp32", "bf16"]
Tokens = TypeVar("Tokens", bound=Sized)

_CPU_BATCH_TOKENS, _ACCELERATOR_BATCH_TOKENS = 1536, 16384
_CPU_PADDING_TOKENS = 48
"""About what one more pass through the weights costs."""


def pick_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device {name!r} is not available here; use cpu, cuda, cuda:N or auto") from None
    return device


def token_budget_batches(rows: Sequence[Tokens], device: torch.device) -> Iterator[Sequence[Tokens]]:
    """Cut rows, the shortest first, into batches whose padded size suits the device."""
    on_cpu = device.type == "cpu"
    budget, start, tokens = _CPU_BATCH_TOKENS if on_cpu else _ACCELERATOR_BATCH_TOKENS, 0, 0
    for index, row in enumerate(rows):
        padded, tokens = (index - start + 1) * (len(row) + 2), tokens + len(row) + 2
        if index > start and (padded > budget or (on_cpu and padded - tokens > _CPU_PADDING_TOKENS)):
            yield rows[start:index]
            start, tokens = index, len(row) + 2
    if rows:
        yield rows[start:]


def wants_bf16(precision: Precision, device: torch.device) -> bool:
    """`auto` means bf16 where the hardware computes it natively: emulated, it is slower than fp32."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def cast_frozen_to_bf16(model: nn.Module) -> None:
    """Spare autocast from converting the same unchanging matrices in every pass."""
    for module in model.modules():
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            module.to(torch.bfloat16)


def _product(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, layer: nn.Linear) -> torch.Tensor:
        context.layer = layer
        return _product(rows, layer.weight, layer.bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return _product(gradient, context.layer.transposed, None), None


class _OneDnnLinear(nn.Linear):
    @cached_property
    def transposed(self) -> torch.Tensor:
        """A copy, as oneDNN runs at half its speed on a transposed view."""
        return self.weight.T.contiguous()

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return _FrozenProduct.apply(input, self) if input.numel() else super().forward(input)


def use_fastest_cpu_kernels(model: nn.Module) -> None:
    """For frozen fp32 layers. On AMD processors oneDNN is up to three times as fast as the default, MKL."""
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if is_x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for module in model.modules():
            if type(module) is nn.Linear and not any(p.requires_grad for p in module.parameters()):
                module.__class__ = _OneDnnLinear
