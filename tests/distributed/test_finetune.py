import json
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import ray

from tests.distributed.test_cluster import is_loopback
from tests.pipeline.finetune.pairs import CORRECT, QUICK, QUICK_BASE, WRONG, save_base, write
from zhupi.distributed.train import launch


@contextmanager
def addresses_of_training():
    """Yields the local addresses of all the sockets that Ray Train's workers have during the block."""
    addresses, ended = set(), threading.Event()

    def watch():
        while not ended.wait(0.5):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if "RayTrainWorker" in "".join(child.cmdline()[:1]):
                        addresses.update(connection.laddr for connection in child.net_connections())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield addresses
    finally:
        ended.set()
        watcher.join()


def test_finetune_trains_on_two_workers_that_listen_on_loopback(shared_ray, zhupi, tiny_model, monkeypatch):
    wait, asked = launch._wait_for_workers, []
    monkeypatch.setattr(launch, "_wait_for_workers", lambda n, each: asked.append(n) or wait(n, each))
    with addresses_of_training() as addresses:
        outcome = zhupi(
            *("finetune", write("pairs.tsv", WRONG + CORRECT), "-o", "mine", "--model", tiny_model, *QUICK),
            *("--address", ray.get_runtime_context().gcs_address, "--workers", 2),
            "--set=steps.train.resources.cpus_per_worker=0.5",
        )
    assert (outcome.code, asked) == (0, [2]), outcome.err
    scores = json.loads(Path("mine/finetune.json").read_bytes())
    assert scores["before"]["f05"] < 0.2 and scores["after"]["f05"] > 0.9
    assert addresses and all(map(is_loopback, addresses)), addresses


def test_a_language_model_is_prepared_on_ray_and_trained_by_deepspeed(shared_ray, zhupi):
    outcome = zhupi(
        *("finetune", write("pairs.tsv", WRONG + CORRECT), "-o", "mine", "--base", save_base("base", "chat")),
        *("--address", ray.get_runtime_context().gcs_address, "--workers", 2, "--json", *QUICK_BASE),
        "--set=steps.train.resources.cpus_per_worker=0.5",
    )
    assert outcome.code == 0, outcome.err
    scores = json.loads(outcome.out)
    assert scores["before"]["f05"] < 0.2 and scores["after"]["f05"] > 0.5
