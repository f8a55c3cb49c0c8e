"""Devices and number formats."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch import nn

from zhupi.errors import InputError
from zhupi.models.batching import TokenBatches
from zhupi.models.gpus import computing_fault, gpu_share
from zhupi.models.kernels import pack_for_inference
from zhupi.settings import FloatPrecision

log = logging.getLogger(__name__)

_CPU_BATCH_TOKENS = 1536
_MOST_BATCH_TOKENS = 65536
_BYTES_PER_WIDTH = 256
"""Allows 64 fp32 vectors for each token, which leaves room for the heads and the device's other users."""
_CPU_PADDING_TOKENS = 48
"""The most padding in a CPU batch. It costs about as much as starting another batch."""


def pick_device(name: str) -> torch.device:
    """The device that `auto`, `cpu`, `cuda` or `cuda:N` means here. A pool with `gpus: 0` gets the CPU.

    Raises:
        InputError: The device cannot be used.
    """
    if name == "cuda" and not gpu_share():
        return torch.device("cpu")
    if name == "auto":
        return torch.device("cuda" if _has_working_gpu() else "cpu")
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"device {name!r} is not available here; use cpu, cuda, cuda:N or auto") from None
    return device


def _has_working_gpu() -> bool:
    if not torch.cuda.is_available():
        return False
    fault = computing_fault()
    if fault:
        _tell_of_cpu(fault)
    return not fault


@cache
def _tell_of_cpu(fault: str) -> None:
    log.info("Using the CPU, as PyTorch cannot compute on the GPU: %s", fault)


def batches_for(device: torch.device, width: int) -> TokenBatches:
    """Return the batch limits for an encoder of this `width` that is already on `device`.

    On a GPU they follow this process's share of the free memory.
    """
    if device.type == "cpu":
        return TokenBatches(_CPU_BATCH_TOKENS, _CPU_PADDING_TOKENS)
    if device.type != "cuda":
        return TokenBatches(_MOST_BATCH_TOKENS // 4)
    free, _ = torch.cuda.mem_get_info(device)
    return TokenBatches(min(int(free * gpu_share()) // (_BYTES_PER_WIDTH * width), _MOST_BATCH_TOKENS))


def has_room_for_fp32(model: nn.Module, device: torch.device) -> bool:
    """Return whether `device` is a GPU on which `model` in fp32 takes at most half of this process's share.

    Widening 16-bit weights for every token moves two and a half times as many bytes as reading fp32 ones.
    """
    if device.type != "cuda":
        return False
    free, _ = torch.cuda.mem_get_info(device)
    needed = torch.float32.itemsize * sum(parameter.numel() for parameter in model.parameters())
    return needed <= free * gpu_share() / 2


@contextmanager
def memory_errors() -> Iterator[None]:
    """Turn PyTorch's out-of-memory error into `MemoryError`, on which `TokenBatches` shrinks its batches."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise MemoryError from None


def freeze(model: nn.Module, device: torch.device, bf16: bool = False) -> None:
    """Move `model` to `device` and optimise it for inference. It can then no longer be trained or saved."""
    model.to(device).eval().requires_grad_(False)
    if bf16:
        cast_frozen_to_bf16(model)
    elif device.type == "cpu":
        pack_for_inference(model)


def wants_bf16(precision: FloatPrecision, device: torch.device) -> bool:
    """Return whether `precision` means bf16 on `device`.

    `auto` does only where the hardware computes it natively, as emulated bf16 is slower than fp32.
    """
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def cast_frozen_to_bf16(model: nn.Module) -> None:
    """Convert the model's frozen linear layers to bf16 once, so that autocast need not in every pass."""
    for module in model.modules():
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            module.to(torch.bfloat16)
