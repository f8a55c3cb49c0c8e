"""A Serve deployment for each stage of a task, and for a Serve config, an ingress before them all."""

import math
from collections.abc import Mapping
from typing import Any

from ray import serve
from ray.serve.config import BackpressureConfig

from zhupi.distributed.ray_internals import keep_replica_on_loopback, proxy_host
from zhupi.inference.stage import Chain
from zhupi.serve.bodies import MAX_ARRIVING
from zhupi.serve.handles import TaskHandles
from zhupi.serve.metrics import Metrics
from zhupi.serve.middleware import Admission, configured_key
from zhupi.serve.replica import StageReplica
from zhupi.serve.routes import make_app
from zhupi.serve.service import Service, deployment_name
from zhupi.serve.settings import ServerSettings
from zhupi.steps.spec import TaskSpec

LOGGING = {"enable_access_log": False, "log_level": "WARNING"}
_CPUS = 0.1
"""Small, so that every task fits on two cores. A Serve config can reserve more."""
_SPARE_REQUESTS = 64
"""Room above max_pending_requests, so that the middleware can refuse requests and answer health checks."""
_ON_DEMAND = {"min_replicas": 0, "max_replicas": 1, "upscale_delay_s": 0, "downscale_delay_s": 3600}
"""A spare stage has no process until a request needs it, and gives its memory back after an idle hour."""


class Ingress:
    """The deployment that answers HTTP requests.

    `handles` has each task's deployments by stage name. `needed` names its stages that are not spare.
    """

    def __init__(
        self,
        settings: ServerSettings,
        key: bytes | None,
        handles: Mapping[str, Mapping[str, Any]],
        needed: Mapping[str, list[str]],
    ) -> None:
        keep_replica_on_loopback()
        self._settings = settings
        self._metrics = Metrics()
        self._admission = Admission(settings, key, self._metrics, proxy_host())
        self._service = Service(settings, self._metrics)
        self._service.deployed = {task: TaskHandles(handles[task], needed[task]) for task in handles}

    def __serve_build_asgi_app__(self) -> Any:
        return make_app(self._settings, self._service, self._admission, self._metrics)


def application(settings: ServerSettings) -> Any:
    """Return the Serve application for `settings`. It reserves no GPU, unless a Serve config says so.

    Raises `ZhupiError` if a model cannot be found.
    """
    chains = {spec: settings.chain(spec) for spec in settings.served()}
    handles = {spec.name: stage_deployments(settings, spec, chain, 0) for spec, chain in chains.items()}
    needed = {spec.name: [stage.name for stage in chain.stages] for spec, chain in chains.items()}
    places = settings.max_pending_requests + MAX_ARRIVING + _SPARE_REQUESTS
    return serve.deployment(
        serve.ingress()(Ingress),
        name="ingress",
        ray_actor_options={"num_cpus": _CPUS},
        max_ongoing_requests=places,
        # A request counts as queued while the proxy routes it, so a shorter queue would refuse a mere burst.
        max_queued_requests=places,
        backpressure_config=BackpressureConfig(retry_after_s=2),
        **_common_options(settings),
    ).bind(settings, configured_key(), handles, needed)


def stage_deployments(
    settings: ServerSettings, spec: TaskSpec[Any], chain: Chain, gpus_per_stage: float
) -> dict[str, Any]:
    """Return a bound deployment for each stage of a task's `chain`, and each spare one, by its name."""
    # A replica cannot span two GPUs, so a whole number of replicas must fit on each.
    share = math.floor(100 / math.ceil(round(1 / gpus_per_stage, 6))) / 100 if gpus_per_stage else 0
    # Running an example makes a stage finish its lazy loading before the replica counts as ready.
    example = chain.admit(spec.example)

    def deployment(stage: Any, gpus: float, **scaling: Any) -> Any:
        return serve.deployment(
            StageReplica,
            name=deployment_name(spec.name, stage),
            ray_actor_options={"num_cpus": _CPUS, "num_gpus": 0 if stage.device == "cpu" else gpus},
            max_ongoing_requests=settings.max_pending_requests * settings.portions_at_once + _SPARE_REQUESTS,
            **scaling,
            **_common_options(settings),
        )

    batching = (settings.max_batch, settings.batch_wait_seconds)
    bound = {}
    for stage in spec.spare_stages(getattr(settings, spec.name)):
        bound[stage.name] = deployment(stage, 0, autoscaling_config=_ON_DEMAND).bind(*batching)
    for stage in chain.stages:
        is_warmed = stage is chain.stages[0] and isinstance(example, stage.input_type)
        bound[stage.name] = deployment(stage, share).bind(*batching, stage, example if is_warmed else None)
    return bound


def _common_options(settings: ServerSettings) -> dict[str, Any]:
    return {
        "logging_config": LOGGING,
        "max_constructor_retry_count": 2,
        "graceful_shutdown_timeout_s": settings.drain_seconds,
        "graceful_shutdown_wait_loop_s": 0.5,
    }
