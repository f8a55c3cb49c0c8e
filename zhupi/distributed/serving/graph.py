"""The Serve application: a deployment for each stage of each task, behind one ingress."""

import asyncio
import math
import time
from collections.abc import Mapping
from typing import Any

from ray import serve
from ray.serve.config import BackpressureConfig

from zhupi.distributed.ray_internals import keep_replica_on_loopback
from zhupi.distributed.serving.metrics import Metrics
from zhupi.distributed.serving.middleware import Admission, configured_key
from zhupi.distributed.serving.replica import StageReplica
from zhupi.distributed.serving.routes import make_app
from zhupi.distributed.serving.service import Service, deployment_name
from zhupi.distributed.serving.settings import ServerSettings

LOGGING = {"enable_access_log": False, "log_level": "WARNING"}
_CPUS = 0.1
"""Small, so that every task fits on two cores. A Serve config can reserve more."""
_SPARE_REQUESTS = 64
"""Room above max_pending_requests, so that the middleware can refuse requests and answer health checks."""


class Ingress:
    """The deployment that answers HTTP requests, and calls the stages' deployments through `handles`."""

    def __init__(self, settings: ServerSettings, key: bytes | None, handles: Mapping[str, Any]) -> None:
        keep_replica_on_loopback()
        self._settings, self._metrics = settings, Metrics()
        self._admission = Admission(settings, key, self._metrics)
        self._service = Service(settings, handles, self._metrics)

    def __serve_build_asgi_app__(self) -> Any:
        return make_app(self._settings, self._service, self._admission, self._metrics)

    async def drain(self) -> int:
        """Refuse new requests, wait up to `drain_seconds` for pending ones, and return how many are left."""
        self._admission.is_closing, deadline = True, time.monotonic() + self._settings.drain_seconds
        while self._admission.pending and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        return self._admission.pending


def application(settings: ServerSettings, gpus: float = 0) -> Any:
    """Return the Serve application for `settings`, with `gpus` shared evenly among its stages.

    Raises `ZhupiError` if a model cannot be found.
    """
    chains = {spec: settings.chain(spec) for spec in settings.served()}
    share = min(math.floor(100 * gpus / sum(len(chain.stages) for chain in chains.values())) / 100, 1)
    common = {
        "logging_config": LOGGING,
        "graceful_shutdown_timeout_s": settings.drain_seconds,
        "graceful_shutdown_wait_loop_s": 0.5,
    }
    handles = {}
    for spec, chain in chains.items():
        # Running an example makes a stage finish its lazy loading before the replica counts as ready.
        example = chain.admit(spec.example)
        for stage in chain.stages:
            name, is_warmed = deployment_name(spec.name, stage), stage is chain.stages[0]
            handles[name] = serve.deployment(
                StageReplica,
                name=name,
                ray_actor_options={"num_cpus": _CPUS, "num_gpus": 0 if stage.device == "cpu" else share},
                max_ongoing_requests=settings.max_pending_requests * settings.portions_at_once
                + _SPARE_REQUESTS,
                max_constructor_retry_count=2,
                **common,
            ).bind(
                stage,
                settings.max_batch,
                settings.batch_wait_seconds,
                example if is_warmed and isinstance(example, stage.input_type) else None,
            )
    return serve.deployment(
        serve.ingress()(Ingress),
        name="ingress",
        ray_actor_options={"num_cpus": _CPUS},
        max_ongoing_requests=settings.max_pending_requests + _SPARE_REQUESTS,
        max_queued_requests=settings.max_pending_requests,
        backpressure_config=BackpressureConfig(retry_after_s=2),
        **common,
    ).bind(settings, configured_key(), handles)
