"""Loading the tasks of `zhupi serve` one after another, so that each is usable as early as it can be."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhupi.distributed.capacity import find_capacity
from zhupi.distributed.failures import worker_failure
from zhupi.errors import ZhupiError
from zhupi.inference.stage import Chain
from zhupi.models.hub import fetch, is_hub_name
from zhupi.serve.service import Service
from zhupi.serve.settings import ServerSettings
from zhupi.steps.spec import TaskSpec
from zhupi.storage.location import Location

if TYPE_CHECKING:
    from zhupi.serve.handles import TaskHandles

log = logging.getLogger(__name__)


def check_models(settings: ServerSettings) -> None:
    """Raise `ZhupiError` if a model's path or folder is wrong. This downloads nothing."""
    for spec in settings.served():
        models = _models(settings, spec)
        for model in models:
            if not (is_hub_name(model) or Location(model).is_uri):
                fetch(model)
        if all(Path(model).is_dir() for model in models):
            settings.chain(spec)


def load_tasks(settings: ServerSettings, service: Service, applications: list[str]) -> None:
    """Deploy each task on the connected Ray, and give it to `service` as soon as it is loaded.

    The name of each Serve application is added to `applications` before it starts.

    Raises `ZhupiError` if the first task cannot be loaded. By the time that a later one fails, somebody may
    be using the server, so that failure is logged and told to the task's clients.
    """
    # The task with the most models comes last, so that no other waits for them.
    served = [spec for spec in settings.specs if spec in settings.served()]
    waiting = sorted(served, key=lambda spec: len(_models(settings, spec)))
    devices = {spec: getattr(settings, spec.name).device for spec in served}
    gpus = free_gpus = _gpus_to_share(set(devices.values()))
    placed = 0
    first = waiting[0]
    while waiting:
        spec = waiting.pop(0)
        log.info("Loading %s", spec.name)
        try:
            chain = settings.chain(spec)
            on_gpu = sum(stage.device != "cpu" for stage in chain.stages)
            # Finding a later task's stages may take a download, so its models are counted instead.
            to_come = sum(len(_models(settings, later)) for later in waiting if devices[later] != "cpu")
            share = min(gpus / (placed + on_gpu + to_come), free_gpus / on_gpu) if on_gpu else 0
            service.deployed[spec.name] = _deploy(settings, spec, chain, share, applications)
        except ZhupiError as error:
            if spec is first:
                raise
            log.warning("serving goes on without %s: %s", spec.name, error)
            service.failures[spec.name] = str(error)
        else:
            placed += on_gpu
            free_gpus -= share * on_gpu


def _gpus_to_share(devices: set[str]) -> float:
    """The GPUs that are up. With none, those of one node that the autoscaler can add, which wakes it."""
    if devices == {"cpu"}:
        return 0
    capacity = find_capacity()
    if alive := sum(node.get("GPU", 0) for node in capacity.alive):
        return alive
    unknown = 1 if "cuda" in devices and not capacity.is_known else 0
    gpus = min((node["GPU"] for node in capacity.most if node.get("GPU")), default=unknown)
    if gpus:
        log.info("Waiting for the cluster to add a node with a GPU; --device cpu needs none")
    return gpus


def _deployment_failure(error: Exception, applications: list[str]) -> ZhupiError:
    """Return why these Serve `applications` did not start. Serve's own `error` only names deployments."""
    from ray import serve

    found = serve.status().applications
    states = (state for name in applications if name in found for state in found[name].deployments.values())
    reason = next((state.message for state in states if state.status == "DEPLOY_FAILED"), None)
    return worker_failure(RuntimeError(reason) if reason else error)


def _deploy(
    settings: ServerSettings,
    spec: TaskSpec[Any],
    chain: Chain,
    gpus_per_stage: float,
    applications: list[str],
) -> "TaskHandles":
    """Run each stage as a Serve application of its own, which leaves the running ones undisturbed."""
    import ray
    from ray import serve

    from zhupi.serve.graph import stage_deployments
    from zhupi.serve.handles import TaskHandles

    bound = stage_deployments(settings, spec, chain, gpus_per_stage)
    targets = [
        serve.RunTarget(app, f"zhupi-{spec.name}-{name}", route_prefix=None) for name, app in bound.items()
    ]
    applications += [target.name for target in targets]
    try:
        handles = serve.run_many(targets)
    except (RuntimeError, ray.exceptions.RayError) as error:
        failure = _deployment_failure(error, [target.name for target in targets])
        for target in targets:
            serve.delete(target.name, _blocking=False)
        raise failure from error
    needed = [stage.name for stage in chain.stages]
    return TaskHandles(dict(zip(bound, handles, strict=True)), needed, is_loaded=True)


def _models(settings: ServerSettings, spec: TaskSpec[Any]) -> list[str]:
    return list(getattr(settings, spec.name).models().values())
