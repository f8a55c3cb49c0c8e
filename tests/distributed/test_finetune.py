import json
from pathlib import Path

import ray

from tests.finetune.pairs import CORRECT, QUICK, WRONG, write
from zhupi.distributed.train import launch


def test_finetune_trains_on_two_workers_of_a_cluster(shared_ray, zhupi, tiny_model, monkeypatch):
    wait, asked = launch._wait_for_workers, []
    monkeypatch.setattr(launch, "_wait_for_workers", lambda n, each: asked.append(n) or wait(n, each))
    outcome = zhupi(
        *("finetune", write("pairs.tsv", WRONG + CORRECT), "-o", "mine", "--model", tiny_model, *QUICK),
        *("--address", ray.get_runtime_context().gcs_address, "--workers", 2),
        "--set=steps.train.resources.cpus_per_worker=0.5",
    )
    assert (outcome.code, asked) == (0, [2]), outcome.err
    scores = json.loads(Path("mine/finetune.json").read_bytes())
    assert scores["before"]["f05"] < 0.2 and scores["after"]["f05"] > 0.9
