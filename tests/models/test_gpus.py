"""What depends on a GPU's presence, with PyTorch's answers about the device stood in for."""

import pytest
import torch

from zhupi.distributed.gpus import usable_gpus
from zhupi.models import gpus
from zhupi.models.devices import batches_for


def test_actors_that_share_a_gpu_share_its_free_memory(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (6 << 30, 8 << 30))
    alone = batches_for(torch.device("cuda"), 768).budget
    monkeypatch.setenv("ZHUPI_GPU_SHARE", "0.25")
    assert (alone, batches_for(torch.device("cuda"), 768).budget) == (32768, 8192)


@pytest.mark.parametrize(
    ("has_driver", "remedy"), [(False, "NVIDIA_VISIBLE_DEVICES=all"), (True, "install its CUDA build")]
)
def test_a_gpu_that_pytorch_cannot_use_is_explained_and_not_offered_to_ray(monkeypatch, has_driver, remedy):
    monkeypatch.setattr(gpus, "has_gpu_driver", lambda: has_driver)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert remedy in gpus.gpu_fault()
    assert usable_gpus() == {"num_gpus": 0, "resources": {}}
