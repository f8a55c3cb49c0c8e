"""Keeping what Ray declares of GPUs in line with what PyTorch can use."""

import socket
import sys
from typing import Any

from zhupi.errors import ZhupiError
from zhupi.models.gpus import gpu_fault, gpu_memory, set_gpu_share

GPU_GIB = "gpu_gib"
"""A resource that nothing reserves. With it, a node states the memory of its smallest GPU."""


def usable_gpus() -> dict[str, Any]:
    """The options of `ray.init` that declare just the GPUs that PyTorch can use on this machine.

    Left alone, Ray also counts a Mac's GPU, and one for which PyTorch was not built.
    """
    memory = gpu_memory()
    return {"num_gpus": len(memory), "resources": {GPU_GIB: min(memory) >> 30} if memory else {}}


def claim_gpu(hide_others: bool = False) -> None:
    """In a Ray worker, before it loads a model: check the GPU that it holds, and keep to its share of it.

    Args:
        hide_others: Whether a worker that holds no GPU must use the CPU. Ray leaves it every device.

    Raises:
        ZhupiError: The worker holds a GPU that PyTorch cannot use. The message has the remedy.
    """
    import ray

    held = ray.get_runtime_context().get_assigned_resources().get("GPU", 0)
    if held or hide_others:
        set_gpu_share(min(held, 1))
    # Ray counts a Mac's GPU unasked, and `auto` means the CPU there.
    if held and sys.platform != "darwin" and (fault := gpu_fault()):
        raise ZhupiError(
            f"the Ray worker on {socket.gethostname()} holds a GPU and cannot use it: {fault}, "
            "or use device cpu"
        )
