"""Every path that can use a GPU. `make test-gpu` runs these on one, and `make test-all` on the CPU."""

import os

import pytest

from zhupi.distributed import connect
from zhupi.models.gpus import gpu_fault, gpu_memory


@pytest.fixture(scope="session", autouse=True)
def device():
    name = os.environ.get("ZHUPI_TEST_DEVICE", "cpu")
    if name not in ("cpu", "cuda"):
        pytest.fail(f"DEVICE is {name!r}; use cuda or cpu", pytrace=False)
    if name == "cuda" and (fault := gpu_fault()):
        pytest.fail(f"PyTorch cannot use a GPU: {fault}, or pass DEVICE=cpu", pytrace=False)
    return name


@pytest.fixture(scope="package")
def shared_ray(device, tiny_model):
    with connect():
        yield


@pytest.fixture(scope="package")
def on_ray(device):
    """Training's resources: two workers, unless there is only one GPU, and a loader for each as on a GPU."""
    workers = min(len(gpu_memory()), 2) if device == "cuda" else 2
    return {"workers": workers, "loaders": 1, "cpus_per_worker": 0.5, "device": device, "precision": "fp32"}
