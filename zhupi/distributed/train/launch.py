"""The training loop on Ray Train's workers. The run's folder is in object storage, or on every node."""

import os
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from zhupi.distributed.capacity import find_capacity, room_for
from zhupi.distributed.cluster import on_this_node
from zhupi.distributed.failures import as_seen_by_worker, one_line_failures, patience, stalled
from zhupi.distributed.gpus import claim_gpu
from zhupi.distributed.ray_internals import leave_ctrl_c_alone, torch_config
from zhupi.distributed.train.zero import ZeroEngine
from zhupi.errors import InputError, MissingFolder, ZhupiError
from zhupi.storage.atomic import remove
from zhupi.storage.location import Location
from zhupi.training.loop import Trainer
from zhupi.training.metrics import Listener
from zhupi.training.run_folder import RunFolder
from zhupi.training.settings import Resources
from zhupi.training.task import Task

if TYPE_CHECKING:
    import torch

_SCRATCH = ".ray"


def train_on_ray(task: Task, listener: Listener) -> None:
    """Train `task` on Ray Train's workers, and pass each entry of its log to `listener`.

    Ray must be connected. A worker that dies is replaced, and all resume from the checkpoint. Raises
    `ZhupiError` if DeepSpeed is missing, the cluster is too small, or training fails.
    """
    import ray
    from ray.train import FailureConfig, RunConfig, ScalingConfig
    from ray.train.torch import TorchTrainer

    if not find_spec("deepspeed"):
        raise InputError(
            f"training on Ray needs DeepSpeed, which is not installed on {sys.platform}; use one worker"
        )
    resources = task.training.resources
    each = _each_worker(resources)
    scratch = RunFolder(task.training.output).path.resolve() / _SCRATCH
    remove(scratch)
    try:
        with one_line_failures(), _mailbox(listener) as mailbox:
            _wait_for_workers(resources.workers, each)
            trainer = TorchTrainer(
                _work,
                train_loop_config={"task": ray.put(task), "use_gpu": "GPU" in each, "mailbox": mailbox},
                torch_config=torch_config(),
                scaling_config=ScalingConfig(
                    num_workers=resources.workers, use_gpu="GPU" in each, resources_per_worker=each
                ),
                run_config=RunConfig(
                    name=uuid.uuid4().hex,
                    storage_path=str(scratch),
                    failure_config=FailureConfig(max_failures=resources.max_failures),
                ),
            )
            leave_ctrl_c_alone(trainer)
            trainer.fit()
    finally:
        remove(scratch)


def _each_worker(resources: Resources) -> dict[str, float]:
    capacity = find_capacity()
    has_gpus = any(node.get("GPU") for node in capacity.most)
    use_gpu = resources.device == "cuda" or (resources.device == "auto" and has_gpus)
    each = {"CPU": resources.cpus_per_worker} | ({"GPU": 1} if use_gpu else {})
    capacity.refuse_more_than_it_holds("training", resources.workers, each, "lower resources.workers")
    return each


def _wait_for_workers(workers: int, each: dict[str, float]) -> None:
    """Wait until the cluster has room for all the workers, and check their GPUs.

    Ray Train waits for nodes for ever, and starts NCCL before any of our code could check a GPU.
    """
    import ray
    from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

    group = ray.util.placement_group([each] * workers)
    try:
        ready = group.ready()
        while not ray.wait([ready], timeout=patience())[0]:
            # A cluster that is large enough, and only busy, is worth waiting for.
            if room_for(each, find_capacity().alive) < workers:
                raise stalled()
        if "GPU" in each:
            check = ray.remote(num_cpus=0, num_gpus=1)(claim_gpu)
            bundles = (PlacementGroupSchedulingStrategy(group, index) for index in range(workers))
            ray.get([check.options(scheduling_strategy=bundle).remote() for bundle in bundles])
    finally:
        ray.util.remove_placement_group(group)


def _work(config: dict[str, Any]) -> None:
    import ray
    import torch.distributed

    device = own_device()
    os.environ["DS_ACCELERATOR"] = "cuda" if config["use_gpu"] else "cpu"
    task: Task = ray.get(config["task"])
    # If one worker stopped alone, the others would wait for it.
    faults: list[Any] = [None] * torch.distributed.get_world_size()
    torch.distributed.all_gather_object(faults, _fetch(task))
    try:
        if fault := next(filter(None, faults), None):
            raise fault
        Trainer(task, partial(ZeroEngine, device=device)).run(config["mailbox"].put)
    except ZhupiError as error:
        # Every worker meets these alike, and a retry would only meet them again.
        config["mailbox"].put(error)


def own_device() -> "torch.device":
    """In a worker of Ray Train: the device that Ray has given it, which DeepSpeed then takes too.

    DeepSpeed goes by LOCAL_RANK. Ray ranks the workers by their GPUs' numbers, but lists the visible GPUs in
    the order of strings, where 10 comes before 9.
    """
    from ray.train.torch import get_device

    device = get_device()
    if device.type == "cuda":
        os.environ["LOCAL_RANK"] = str(device.index)
    return device


def _fetch(task: Task) -> ZhupiError | None:
    """Bring what the run needs onto this node. Returns what stands in the way."""
    from zhupi.models.hub import STARTER, fetch

    try:
        for folder in (task.training.output, *(phase.path for phase in task.training.data)):
            if not Location(folder).is_uri and not Location(folder).kind():
                raise MissingFolder(f"{folder}: no such folder")
        if task.base != STARTER:
            fetch(task.base)
        RunFolder(task.training.output).pull()
    except ZhupiError as error:
        return as_seen_by_worker(error)
    return None


@contextmanager
def _mailbox(listener: Listener) -> Iterator[Any]:
    """A queue for the first worker's log entries, which are passed on, and for an error, which is raised."""
    from ray.exceptions import RayError
    from ray.util.queue import Queue

    queue = Queue(actor_options=on_this_node())
    errors: list[ZhupiError] = []

    def follow() -> None:
        with suppress(RayError):
            while (message := queue.get()) is not None:
                (errors.append if isinstance(message, ZhupiError) else listener)(message)

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield queue
        queue.put(None)
        thread.join()
    finally:
        queue.shutdown(force=True)
        thread.join(5)
    if errors:
        raise errors[0]
