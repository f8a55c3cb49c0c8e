"""A stage as a Serve deployment, which batches the portions of many requests."""

import os
from typing import Any

import psutil
import ray
from ray import serve

from zhupi.distributed.gpus import claim_gpu
from zhupi.distributed.ray_internals import keep_replica_on_loopback
from zhupi.serve.portions import Outputs, Portion, StageWorker

_MAX_THREADS = 16


class StageReplica(StageWorker):
    """One replica of a stage."""

    def __init__(self, max_batch: int, wait_seconds: float, stage: Any = None, example: Any = None) -> None:
        keep_replica_on_loopback()
        claim_gpu()
        reserved = int(ray.get_runtime_context().get_assigned_resources().get("CPU", 0))
        # A replica that reserves less than a core shares them all: on a laptop, its neighbours mostly idle.
        threads = reserved or min(int(_node_cpus()), psutil.cpu_count(logical=False) or 1, _MAX_THREADS)
        os.environ["OMP_NUM_THREADS"] = str(max(threads, 1))
        super().__init__(stage, example)
        self.batched.set_max_batch_size(max_batch)
        self.batched.set_batch_wait_timeout_s(wait_seconds)

    async def is_ready(self) -> bool:
        """Return True. Serve routes calls to a replica only once its model is loaded."""
        return True

    @serve.batch
    async def batched(self, portions: list[Portion]) -> list[Outputs]:
        """Run the `portions` that Serve has gathered as one batch, and return the outputs of each."""
        return await self.together(portions)


def _node_cpus() -> float:
    own = ray.get_runtime_context().get_node_id()
    return next(node["Resources"].get("CPU", 1) for node in ray.nodes() if node["NodeID"] == own)
