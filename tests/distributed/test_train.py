import os
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from zhupi import Corrector
from zhupi.distributed.train.launch import _fetch, train_on_ray
from zhupi.distributed.train.zero import deepspeed_config
from zhupi.errors import InputError
from zhupi.gec.task import TaggerTask
from zhupi.training.engine import PlainEngine
from zhupi.training.loop import Trainer
from zhupi.training.run_folder import RunFolder

# Batches of 5, 5 and 3 rows do not divide evenly among two workers.
OPTIONS = {"log_every": 1, "checkpoint_every": 4, "decoding": {"keep_bias": -0.9}}


def test_a_worker_that_cannot_see_the_runs_folder_gives_the_remedy(workshop):
    step = workshop.step("on-the-drivers-disk-alone")
    fault = _fetch(TaggerTask(step.model, step.training(), step.dev, step.decoding))
    assert "on-the-drivers-disk-alone: the Ray worker on" in str(fault) and "object storage" in str(fault)


def dying_once(marker, at_batch):
    class Dying(TaggerTask):
        batches = 0

        def collate(self, rows):
            self.batches += 1
            if self.batches == at_batch and os.environ["RANK"] == "1" and not Path(marker).exists():
                Path(marker).touch()
                os._exit(1)
            return super().collate(rows)

    return Dying


def stop_at_step_6(entry):
    if entry["step"] == 6:
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("stage", "system", "lora", "passes", "mishap"),
    [
        (1, "focal-decoupled", None, 1, "begun in one process"),
        (2, "tied", {"rank": 2}, 2, "worker killed"),
        (3, "tied", None, 2, "worker killed"),
    ],
)
def test_two_deepspeed_workers_match_one_unbroken_process(
    shared_ray, workshop, tmp_path, stage, system, lora, passes, mishap
):
    model, options = {"system": system, "encoder_dropout": 0}, OPTIONS | {"lora": lora}
    plain = RunFolder(workshop.train(f"plain-{stage}", model, **options))
    resources = {"workers": 2, "zero_stage": stage, "cpus_per_worker": 0.5, "micro_batches": passes}
    step = workshop.step(
        f"zero-{stage}", model, resources=resources | {"device": "cpu", "precision": "fp32"}, **options
    )
    kind = dying_once(str(tmp_path / "died"), 6 * passes) if mishap == "worker killed" else TaggerTask
    task, zero, heard = kind(step.model, step.training(), step.dev, step.decoding), RunFolder(step.output), []
    with zero.claimed_for(task):
        if mishap == "begun in one process":
            with pytest.raises(KeyboardInterrupt):
                Trainer(kind(step.model, step.training(), step.dev, step.decoding), PlainEngine).run(
                    stop_at_step_6
                )
        train_on_ray(task, heard.append)

    assert (tmp_path / "died").exists() == (mishap == "worker killed")
    ours, theirs = ([e["train"]["loss"] for e in run.read_metrics() if "train" in e] for run in (zero, plain))
    assert len(ours) == 9 and ours == pytest.approx(theirs, abs=1e-4)
    assert heard[-1]["dev"] == plain.read_metrics()[-1]["dev"]
    # A key's bias has no true gradient, so Adam turns rounding noise into steps.
    tensors = (load_file(run.path / "checkpoint.safetensors") for run in (zero, plain))
    torch.testing.assert_close(
        *({n: t for n, t in c.items() if "key.bias" not in n} for c in tensors), atol=2e-4, rtol=0
    )
    assert (
        Corrector.load(zero.best).correct("他跑的很快。").corrected
        == Corrector.load(plain.best).correct("他跑的很快。").corrected
    )


def test_more_workers_than_the_machine_holds_are_refused(shared_ray, workshop):
    with pytest.raises(InputError, match=r"4096 worker\(s\) need 1 CPU each"):
        workshop.train("too-many", resources={"workers": 4096})


def test_deepspeed_accepts_the_gpu_config(workshop):
    from deepspeed.runtime.config import DeepSpeedConfig

    settings = workshop.step("unused", resources={"zero_stage": 3, "offload": True}).training()
    config = DeepSpeedConfig(deepspeed_config(settings, bf16=True, on_gpu=True))
    assert config.bfloat16_config.enabled
    assert config.zero_config.offload_param.device == config.zero_config.offload_optimizer.device == "cpu"
