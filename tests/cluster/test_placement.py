"""Which GPUs the actors get, on a real Ray that declares four GPUs with no device behind them."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from zhupi.distributed import cluster, connect, gpus
from zhupi.distributed.data.actors import ColumnsActor
from zhupi.distributed.data.dataset import mapped
from zhupi.distributed.pool import Pool
from zhupi.distributed.ray_internals import torch_config
from zhupi.distributed.train.launch import own_device
from zhupi.inference.jobs import results_of
from zhupi.inference.journal import journal_for
from zhupi.inference.stage import Chain, PoolSettings
from zhupi.pipeline.engines import Engine

IDS = ["9", "10", "11", "12"]


@dataclass(frozen=True)
class Trail:
    text: str


@dataclass(frozen=True)
class Noting:
    """Adds its name to each row. Each actor leaves a file with the GPUs that it can see."""

    input_type, output_type, batch_size = Trail, Trail, 1
    name: str
    cost: int
    device: str
    folder: Path
    actors: int
    """How many the rows wait for, so that the job does not end before all have started."""

    def load(self):
        (self.folder / f"{self.name}-{os.getpid()}").write_text(os.environ["CUDA_VISIBLE_DEVICES"])
        return self.work

    def work(self, rows):
        deadline = time.monotonic() + 240
        while len(self.seen()) < self.actors and time.monotonic() < deadline:
            time.sleep(0.2)
        return [Trail(f"{row.text} {self.name}") for row in rows]

    def seen(self):
        return sorted(file.read_text() for file in self.folder.glob(f"{self.name}-*"))


def believe_in_the_gpus():
    gpus.gpu_fault = lambda: None


@pytest.fixture(scope="module", autouse=True)
def _declared_gpus():
    workers = {"worker_process_setup_hook": believe_in_the_gpus}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", ",".join(IDS))
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
        patch.setattr(cluster, "usable_gpus", lambda: {"num_gpus": 4, "num_cpus": 2, "runtime_env": workers})
        with connect():
            yield


def run(stages, pools=None):
    rows = [Trail(str(number)) for number in range(16)]
    with journal_for(None) as journal, Engine("ray").executor(journal, True, pools) as executor:
        results = list(results_of(executor, journal, stages, rows))
    names = " ".join(stage.name for stage in stages)
    assert results == [Trail(f"{row.text} {names}") for row in rows]


def test_every_gpu_runs_each_model_of_a_chain_and_a_stage_without_one_holds_none(tmp_path):
    facts = Noting("facts", 3, "auto", tmp_path, actors=4)
    generate = Noting("generate", 20, "auto", tmp_path, actors=4)
    conclude = Noting("filter", 1, "cpu", tmp_path, actors=1)
    run([facts, generate, conclude])
    assert facts.seen() == generate.seen() == sorted(IDS)
    assert conclude.seen() == [""]


def test_the_costliest_stage_is_spread_where_the_user_sizes_the_pools(tmp_path):
    generate = Noting("generate", 20, "auto", tmp_path, actors=4)
    rank = Noting("rank", 1, "auto", tmp_path, actors=1)
    run([generate, rank], {"generate": PoolSettings(workers=4), "rank": PoolSettings(workers=1)})
    assert generate.seen() == sorted(IDS)
    assert rank.seen()[0] in IDS


def test_a_users_dataset_passes_all_the_stages_of_an_actor(tmp_path):
    import ray

    stages = [Noting(name, 1, "auto", tmp_path, actors=1) for name in ("generate", "rank")]
    chain = Chain(stages, ("story",), Trail, rejected=None)
    pools = [(1, Pool(1, 0, 1, 1, stages=2))]
    dataset = mapped(
        ray.data.from_items([{"story": "a"}]), ColumnsActor, (chain, ["story"], None), pools, rows=1
    )
    assert dataset.take_all() == [{"story": "a", "text": "a generate rank"}]


def test_deepspeed_gets_the_device_that_ray_gave_each_worker(tmp_path):
    from ray.train import RunConfig, ScalingConfig
    from ray.train.torch import TorchTrainer

    def work():
        import ray

        rank = os.environ["LOCAL_RANK"]
        visible = os.environ["CUDA_VISIBLE_DEVICES"].split(",")
        ours, deepspeeds = visible[own_device().index], visible[int(os.environ["LOCAL_RANK"])]
        (tmp_path / f"held-{ray.get_gpu_ids()[0]}").write_text(f"{ours} {deepspeeds} {visible[int(rank)]}")

    # NCCL would need the devices.
    config = torch_config()
    config.backend = "gloo"
    scaling = ScalingConfig(num_workers=2, use_gpu=True, resources_per_worker={"CPU": 0.5, "GPU": 1})
    storage = RunConfig(storage_path=str(tmp_path / "run"))
    TorchTrainer(work, torch_config=config, scaling_config=scaling, run_config=storage).fit()
    # The third is what Ray's own LOCAL_RANK points at.
    held = {file.name: file.read_text() for file in tmp_path.glob("held-*")}
    assert held == {"held-9": "9 9 10", "held-10": "10 10 9"}
