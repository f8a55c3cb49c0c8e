"""Training on Ray Train, against plain PyTorch on the same device."""

import itertools
import os
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from zhupi import Corrector
from zhupi.distributed.train.launch import train_on_ray
from zhupi.gec.train.task import TaggerTask
from zhupi.training.engine import PlainEngine
from zhupi.training.loop import Trainer
from zhupi.training.run_folder import RunFolder

# Batches of 5, 5 and 3 rows do not divide evenly among two workers.
OPTIONS = {"log_every": 1, "checkpoint_every": 4, "decoding": {"keep_bias": -0.9}}


def dying_once(marker, at_batch):
    class Dying(TaggerTask):
        def build(self):
            model, batches = super().build(), itertools.count(1)

            def die(*_):
                is_last = int(os.environ["RANK"]) == int(os.environ["WORLD_SIZE"]) - 1
                if next(batches) == at_batch and is_last and not Path(marker).exists():
                    Path(marker).touch()
                    os._exit(1)

            model.register_forward_pre_hook(die)
            return model

    return Dying


def stop_at_step_6(entry):
    if entry["step"] == 6:
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("stage", "system", "lora", "passes", "mishap"),
    [
        (1, "focal-decoupled", None, 1, "begun in one process"),
        pytest.param(2, "tied", {"rank": 2}, 2, "worker killed", marks=pytest.mark.gpu_only),
        (3, "tied", None, 2, "worker killed"),
    ],
)
def test_deepspeed_workers_match_one_unbroken_process(
    shared_ray, device, on_ray, workshop, tmp_path, stage, system, lora, passes, mishap
):
    model, options = {"system": system, "encoder_dropout": 0}, OPTIONS | {"lora": lora}
    alone = {"device": device, "precision": "fp32"}
    plain = RunFolder(workshop.train(f"plain-{stage}", model, resources=alone, **options))
    resources = on_ray | {"zero_stage": stage, "micro_batches": passes, "loaders": 0}
    step = workshop.step(f"zero-{stage}", model, resources=resources, **options)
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
    # A GPU adds in no fixed order.
    slack = 5 if device == "cuda" else 1
    ours, theirs = ([e["train"]["loss"] for e in run.read_metrics() if "train" in e] for run in (zero, plain))
    assert len(ours) == 9 and ours == pytest.approx(theirs, abs=1e-4 * slack)
    assert heard[-1]["dev"] == plain.read_metrics()[-1]["dev"]
    # A key's bias has no true gradient, so Adam turns rounding noise into steps.
    tensors = (load_file(run.path / "checkpoint.safetensors") for run in (zero, plain))
    torch.testing.assert_close(
        *({n: t for n, t in c.items() if "key.bias" not in n} for c in tensors), atol=2e-4 * slack, rtol=0
    )
    assert (
        Corrector.load(zero.best).correct("他跑的很快。").corrected
        == Corrector.load(plain.best).correct("他跑的很快。").corrected
    )


@pytest.mark.parametrize(
    ("task", "base", "stage"),
    [
        ("explain", "gpt2", 3),
        pytest.param("comet", "t5", 2, marks=pytest.mark.gpu_only),
        pytest.param("choose", "nli", 1, marks=pytest.mark.gpu_only),
    ],
)
def test_a_cogen_model_trains_on_deepspeed_as_in_one_process(
    shared_ray, device, on_ray, cogen, task, base, stage
):
    resources = on_ray | {"zero_stage": stage}
    alone = {"device": device, "precision": "fp32"}
    plain = cogen.training(task, base, f"plain-{task}", log_every=1, resources=alone)
    zero = cogen.training(task, base, f"zero-{task}", log_every=1, resources=resources)
    cogen.run({"plain": plain, "zero": zero})
    ours, theirs = (
        [
            e["train"]["loss"]
            if "train" in e
            else e["dev"]["accuracy" if task == "choose" else "log_likelihood"]
            for e in RunFolder(s["output"]).read_metrics()
        ]
        for s in (zero, plain)
    )
    assert len(ours) >= 4 and ours == pytest.approx(theirs, abs=1e-3)
