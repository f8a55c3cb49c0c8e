import pytest

from zhupi.distributed.train.launch import _fetch
from zhupi.distributed.train.zero import deepspeed_config
from zhupi.errors import InputError
from zhupi.gec.train.task import TaggerTask


def test_a_worker_that_cannot_see_the_runs_folder_gives_the_remedy(workshop):
    step = workshop.step("on-the-drivers-disk-alone")
    fault = _fetch(TaggerTask(step.model, step.training(), step.dev, step.decoding))
    assert "on-the-drivers-disk-alone: the Ray worker on" in str(fault) and "object storage" in str(fault)


def test_more_workers_than_the_machine_holds_are_refused(shared_ray, workshop):
    with pytest.raises(InputError, match=r"4096 worker\(s\) need 1 CPU each"):
        workshop.train("too-many", resources={"workers": 4096})


def test_deepspeed_accepts_the_gpu_config(workshop):
    from deepspeed.runtime.config import DeepSpeedConfig

    settings = workshop.step("unused", resources={"zero_stage": 3, "offload": True}).training()
    config = DeepSpeedConfig(deepspeed_config(settings, bf16=True, on_gpu=True))
    assert config.bfloat16_config.enabled
    assert config.zero_config.offload_param.device == config.zero_config.offload_optimizer.device == "cpu"
