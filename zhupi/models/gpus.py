"""Whether this process can use a GPU, and how much of one. PyTorch is imported only where there is one."""

import ctypes
import os
import warnings
from contextlib import suppress
from pathlib import Path

from zhupi.errors import first_line

_SHARE = "ZHUPI_GPU_SHARE"


def has_gpu_driver() -> bool:
    """Whether NVIDIA's or AMD's driver is in reach. Without one, there is no need to import torch and ask."""
    for name in ("libcuda.so.1", "nvcuda.dll"):
        with suppress(OSError):
            return bool(ctypes.CDLL(name))
    return Path("/dev/kfd").exists()


def is_surely_cpu(device: str) -> bool:
    """Whether `device` is known to be the CPU without importing torch."""
    return device == "cpu" or (device == "auto" and not has_gpu_driver())


def means_cpu(device: str) -> bool:
    """Whether `auto`, `cpu`, `cuda` or `cuda:N` is the CPU here. Raises `InputError` if it is unusable."""
    if is_surely_cpu(device):
        return True
    from zhupi.models.devices import pick_device

    return pick_device(device).type == "cpu"


def gpu_memory() -> list[int]:
    """The bytes of memory of each GPU here, up to the first on which PyTorch cannot compute."""
    if not has_gpu_driver():
        return []
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    memory = []
    tried = set()
    for index in range(count):
        gpu = torch.cuda.get_device_properties(index)
        # A trial keeps some of the GPU's memory for good, so one of each model is enough.
        if gpu.name not in tried and computing_fault(f"cuda:{index}"):
            break
        tried.add(gpu.name)
        memory.append(gpu.total_memory)
    return memory


def gpu_fault() -> str | None:
    """Why PyTorch cannot compute on a GPU here, with the remedy, or None if it can."""
    if not has_gpu_driver():
        return (
            "it finds no NVIDIA driver; in a container, set NVIDIA_VISIBLE_DEVICES=all, and on GKE also "
            "LD_LIBRARY_PATH=/usr/local/nvidia/lib64"
        )
    import torch

    if not torch.backends.cuda.is_built():
        return f"PyTorch {torch.__version__} is built without CUDA; install its CUDA build"
    return computing_fault()


def computing_fault(device: str = "cuda") -> str | None:
    """Run a kernel on the GPU `device`. Returns why that fails, with the remedy, or None if it works.

    `torch.cuda.is_available` is also true for a GPU that is too old or too new for this build's kernels.
    """
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError) as error:
        reason = first_line(error).partition(". ")[0]
        return (
            f"{reason}; check that PyTorch {torch.__version__} is built for this GPU, and that `nvidia-smi` "
            f"shows free memory and CUDA {torch.version.cuda} or later"
        )
    return None


def gpu_share() -> float:
    """The part of a GPU that this process may fill. It is all of it, unless Ray has assigned less."""
    return float(os.environ.get(_SHARE, 1))


def set_gpu_share(share: float) -> None:
    """Record this process's part of a GPU. With none, hide every device, which CUDA heeds until it starts."""
    os.environ[_SHARE] = str(share)
    if not share:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
