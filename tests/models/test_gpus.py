"""What depends on a GPU's presence, with PyTorch's answers about the device stood in for."""

from typing import NamedTuple

import pytest
import torch

from zhupi.distributed.gpus import usable_gpus
from zhupi.errors import InputError
from zhupi.models import gpus
from zhupi.models.devices import batches_for, has_room_for_fp32, pick_device


class Gpu(NamedTuple):
    name: str
    total_memory: int


def test_actors_that_share_a_gpu_share_its_free_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (6 << 30, 8 << 30))
    alone = batches_for(torch.device("cuda"), 768).budget
    monkeypatch.setenv("ZHUPI_GPU_SHARE", "0.25")
    assert (alone, batches_for(torch.device("cuda"), 768).budget) == (32768, 8192)


def test_weights_are_widened_once_only_on_a_gpu_whose_share_has_room(monkeypatch):
    model = torch.nn.Linear(1 << 15, 1 << 15, device="meta", dtype=torch.bfloat16)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (12 << 30, 16 << 30))
    assert has_room_for_fp32(model, torch.device("cuda"))
    assert not has_room_for_fp32(model, torch.device("cpu"))
    monkeypatch.setenv("ZHUPI_GPU_SHARE", "0.5")
    assert not has_room_for_fp32(model, torch.device("cuda"))


@pytest.mark.parametrize(
    ("has_driver", "remedy"), [(False, "NVIDIA_VISIBLE_DEVICES=all"), (True, "install its CUDA build")]
)
def test_a_gpu_that_pytorch_cannot_use_is_explained_and_not_offered_to_ray(monkeypatch, has_driver, remedy):
    monkeypatch.setattr(gpus, "has_gpu_driver", lambda: has_driver)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert remedy in gpus.gpu_fault()
    assert usable_gpus() == {"num_gpus": 0, "resources": {}}


def test_auto_means_the_cpu_where_a_gpu_is_announced_and_no_kernel_runs(monkeypatch):
    """The kernel really fails here, as it does on a GPU that is too old for the build."""
    if torch.cuda.is_available():
        pytest.skip("needs a machine on which PyTorch cannot compute on a GPU")
    monkeypatch.setattr(gpus, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: Gpu("V100", 16 << 30))
    assert pick_device("auto").type == "cpu"
    assert usable_gpus() == {"num_gpus": 0, "resources": {}}
    with pytest.raises(InputError, match="not available here"):
        pick_device("cuda")


def test_ray_is_offered_the_gpus_before_the_first_that_has_no_kernels(monkeypatch):
    cards = [Gpu("L4", 24 << 30), Gpu("L4", 24 << 30), Gpu("GTX 1080", 8 << 30)]
    monkeypatch.setattr(gpus, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(gpus, "computing_fault", {"cuda:2": "no kernel image"}.get)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
    monkeypatch.setattr(torch.cuda, "get_device_properties", cards.__getitem__)
    assert usable_gpus() == {"num_gpus": 2, "resources": {"gpu_gib": 24}}
