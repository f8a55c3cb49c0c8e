"""The DeepSpeed engine as one worker in this process, which spares each case the start of Ray Train."""

from functools import cache, partial

import pytest
import torch

from zhupi.distributed.train.zero import ZeroEngine
from zhupi.gec.train.task import TaggerTask
from zhupi.training.engine import PlainEngine
from zhupi.training.loop import Trainer
from zhupi.training.run_folder import RunFolder


@pytest.fixture(scope="module")
def zero(device, tmp_path_factory):
    variables = {"RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1", "DS_ACCELERATOR": device}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (variables | {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}).items():
            patch.setenv(name, value)
        # Stage 3 replaces this function for good.
        patch.setattr(torch.nn.functional, "linear", torch.nn.functional.linear)
        store = torch.distributed.FileStore(str(tmp_path_factory.mktemp("group") / "store"), 1)
        backend = "nccl" if device == "cuda" else "gloo"
        torch.distributed.init_process_group(backend, store=store, rank=0, world_size=1)
        yield partial(ZeroEngine, device=torch.device("cuda:0" if device == "cuda" else "cpu"))
        torch.distributed.destroy_process_group()


@pytest.fixture(scope="module")
def losses(workshop, device):
    """Fine-tunes every weight, with updates far smaller than a step of bf16, as a real encoder's are."""

    @cache
    def train(engine, stop_at=None, **resources):
        name = "-".join(map(str, ["fine-tuned", stop_at, *resources.values()]))
        options = {"learning_rate": 4e-5, "log_every": 1, "checkpoint_every": 4}
        data, model = [{"path": workshop.data, "epochs": 4}], {"system": "tied", "encoder_dropout": 0}
        step = workshop.step(name, model, data=data, resources=resources | {"device": device}, **options)
        task = TaggerTask(step.model, step.training(), step.dev, step.decoding)

        def stop(entry):
            if entry["step"] == stop_at:
                raise KeyboardInterrupt

        with (folder := RunFolder(step.output)).claimed_for(task):
            if stop_at:
                with pytest.raises(KeyboardInterrupt):
                    Trainer(task, engine).run(stop)
            Trainer(task, engine).run(lambda entry: None)
        return [entry["train"]["loss"] for entry in folder.read_metrics() if "train" in entry]

    return train


pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:torch.distributed")


@pytest.mark.parametrize("stage", [1, 2, 3])
def test_full_fine_tuning_in_bf16_follows_plain_pytorch(zero, losses, stage):
    ours = losses(zero, precision="bf16", zero_stage=stage)
    assert len(ours) == 12 and ours == pytest.approx(losses(PlainEngine, precision="bf16"), rel=0.015)


@pytest.mark.parametrize("stage", [2, 3])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("bf16", 0.015)])
def test_an_offloaded_run_resumes_and_follows_plain_pytorch(zero, losses, stage, precision, tolerance):
    ours = losses(zero, stop_at=6, precision=precision, zero_stage=stage, offload=True)
    assert len(ours) == 12 and ours == pytest.approx(losses(PlainEngine, precision=precision), rel=tolerance)
