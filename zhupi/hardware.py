"""Devices and number formats."""

from typing import Literal

import torch
from torch import nn

from zhupi.errors import InputError

Precision = Literal["auto", "fp32", "bf16"]


def pick_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device {name!r} is not available here; use cpu, cuda, cuda:N or auto") from None
    return device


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


class _OneDnnLinear(nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")


def use_fastest_cpu_kernels(model: nn.Module) -> None:
    """For fp32 inference. PyTorch's default, MKL, leaves AVX-512 unused on AMD processors; oneDNN uses it."""
    if torch.backends.cpu.get_cpu_capability() == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        for module in model.modules():
            if type(module) is nn.Linear:
                module.__class__ = _OneDnnLinear
