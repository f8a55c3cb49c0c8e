"""The training loop on Ray Train's workers. They share the run's folder with the driver."""

import os
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from zhupi.distributed.failures import one_line_failures
from zhupi.distributed.zero import ZeroEngine
from zhupi.errors import InputError, ZhupiError
from zhupi.storage import read_json, remove, write_json
from zhupi.training.loop import Trainer
from zhupi.training.metrics import Listener
from zhupi.training.run_folder import RunFolder
from zhupi.training.settings import Resources
from zhupi.training.task import Task

_SCRATCH, _FAILURE = ".ray", "failure.json"


def train_on_ray(task: Task, listener: Listener) -> None:
    """Ray must be connected. A worker that dies is replaced, and all go on from the checkpoint."""
    import ray
    from ray.train import FailureConfig, RunConfig, ScalingConfig
    from ray.train.torch import TorchTrainer

    if not find_spec("deepspeed"):
        raise InputError(
            f"training on Ray needs DeepSpeed, which is not installed on {sys.platform}; use one worker"
        )
    resources, folder = task.training.resources, RunFolder(task.training.output)
    use_gpu = _check_resources(resources, ray.cluster_resources())
    scratch = folder.path.resolve() / _SCRATCH
    remove(scratch)
    trainer = TorchTrainer(
        _work,
        train_loop_config={"task": ray.put(task), "use_gpu": use_gpu},
        scaling_config=ScalingConfig(
            num_workers=resources.workers,
            use_gpu=use_gpu,
            resources_per_worker={"CPU": resources.cpus_per_worker} | ({"GPU": 1} if use_gpu else {}),
        ),
        run_config=RunConfig(
            name=uuid.uuid4().hex,
            storage_path=str(scratch),
            failure_config=FailureConfig(max_failures=resources.max_failures),
        ),
    )
    # Ray Train's own answer to Ctrl-C ends the process on the spot, with no clean-up.
    trainer._register_sigint_handler = lambda controller: None
    try:
        with one_line_failures(), _following(folder, listener):
            trainer.fit()
        if (scratch / _FAILURE).exists():
            failure = read_json(scratch / _FAILURE)
            raise (InputError if failure["is_input"] else ZhupiError)(failure["message"])
    finally:
        remove(scratch)


def _check_resources(resources: Resources, cluster: dict[str, float]) -> bool:
    """Whether to use GPUs. Ray would wait for ever for what it does not have."""
    import ray

    use_gpu = resources.device == "cuda" or (resources.device == "auto" and cluster.get("GPU", 0) > 0)
    # A cluster that was joined may scale up; the one on this machine cannot.
    if ray.nodes()[0]["NodeManagerAddress"] == "127.0.0.1":
        for name, each in (("CPU", resources.cpus_per_worker), ("GPU", int(use_gpu))):
            if resources.workers * each > cluster.get(name, 0):
                raise InputError(
                    f"{resources.workers} workers need {resources.workers * each:g} {name}s, "
                    f"and this machine has {cluster.get(name, 0):g}; lower resources.workers"
                )
    return use_gpu


def _work(config: dict[str, Any]) -> None:
    import ray

    os.environ["DS_ACCELERATOR"] = "cuda" if config["use_gpu"] else "cpu"
    task: Task = ray.get(config["task"])
    try:
        Trainer(task, ZeroEngine).run(lambda entry: None)
    except ZhupiError as error:
        # Every worker meets these alike, and a retry would only meet them again.
        failure = {"message": str(error), "is_input": isinstance(error, InputError)}
        write_json(RunFolder(task.training.output).path / _SCRATCH / _FAILURE, failure)


@contextmanager
def _following(folder: RunFolder, listener: Listener) -> Iterator[None]:
    """Pass on what the first worker adds to the run's log."""
    finished, seen = threading.Event(), {str(entry) for entry in folder.read_metrics()}

    def follow() -> None:
        while True:
            last = finished.wait(1)
            for entry in folder.read_metrics():
                if str(entry) not in seen:
                    seen.add(str(entry))
                    listener(entry)
            if last:
                return

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
