"""Jobs on Ray Data. Its Dataset holds the shards, and it schedules and retries them."""

import logging
import math
import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from zhupi.distributed.capacity import NODE_TYPES, find_capacity
from zhupi.distributed.data.actors import ShardActor, ask_relay, pack, run_task, start_relay, unpack
from zhupi.distributed.data.dataset import mapped
from zhupi.distributed.failures import one_line_failures
from zhupi.distributed.pool import Pool, plan_pools
from zhupi.distributed.ray_internals import blocks_of, end_actor
from zhupi.formats.packed import LIMIT_SETTING
from zhupi.inference.checkpoints import Part
from zhupi.inference.journal import Journal
from zhupi.inference.shards import Job, Shard, Sizing
from zhupi.inference.stage import PoolSettings

if TYPE_CHECKING:
    from ray.data import Dataset

log = logging.getLogger(__name__)

_SMALL_BATCHES = 16
"""Less work than this adds no nodes to a cluster."""
_GPU_SHARD_FACTOR = 16

Item = TypeVar("Item")
Result = TypeVar("Result")


class RayExecutor:
    """Runs jobs on Ray Data, with a pool of actors for each stage. Ray must be connected.

    Args:
        journal: The run's working folder.
        pools: The user's own sizes for some pools, by the stage's name.
    """

    def __init__(self, journal: Journal, pools: Mapping[str, PoolSettings] | None = None) -> None:
        self._asked = pools or {}
        # The workers read the user's files, so they need the user's limit.
        self._variables = {LIMIT_SETTING: os.environ.get(LIMIT_SETTING, "")}
        self._relay = start_relay()
        self._journal = replace(journal, relay=partial(ask_relay, self._relay, self._variables))

    def close(self) -> None:
        """End the relay."""
        end_actor(self._relay)

    def map(self, function: Callable[[Journal, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """`function(journal, item)` for each item, in order, as Ray Data tasks."""
        if not items:
            return
        with one_line_failures():
            capacity = find_capacity()
            capacity.refuse_more_than_it_holds("reading", 1, {"CPU": 1}, "add nodes with CPUs")
            _tell_of_waiting("CPU")
            task = partial(run_task, partial(function, self._journal), self._variables)
            dataset = _dataset_of(items, preserve_order=True).map_batches(
                task, batch_size=None, batch_format="pyarrow"
            )
            yield from _results(dataset)

    def sizing(self, job: Job) -> Sizing:
        """Shards for the largest pools that the cluster could hold."""
        pools = [pool for _, pool in self._pools(job)]
        speed = _GPU_SHARD_FACTOR if all(pool.gpus for pool in pools) else 1
        return Sizing(sum(pool.actors for pool in pools), speed * job.shard_characters, math.inf)

    def run(
        self, job: Job, shards: Sequence[Shard], advance: Callable[[int], None]
    ) -> Generator[Part, None, None]:
        """Each shard's part, as soon as a worker has written it."""
        with one_line_failures():
            is_small = sum(shard.rows for shard in shards) < _SMALL_BATCHES * job.stages[0].batch_size
            pools = [
                (
                    min(first, len(shards)),
                    pool._replace(actors=min(first if is_small else pool.actors, len(shards))),
                )
                for first, pool in self._pools(job)
            ]
            _tell_of_waiting("GPU" if pools[0][1].gpus else "CPU")
            dataset = _dataset_of(shards, preserve_order=False)
            # A later stage is idle between shards. Ray would end its actors then, and load their models anew.
            dataset.context.autoscaling_config.actor_pool_util_downscaling_threshold = -1
            actors = [(ShardActor, (job, self._journal, i, self._variables)) for i in range(len(job.stages))]
            with closing(_results(mapped(dataset, actors, pools, rows=1))) as parts:
                for part in parts:
                    advance(part.rows)
                    yield part

    def _pools(self, job: Job) -> list[tuple[int, Pool]]:
        return plan_pools(job.stages, find_capacity(), self._asked, spare_cpu=False)


def _tell_of_waiting(resource: str) -> None:
    capacity = find_capacity()
    if not any(node.get(resource) for node in capacity.alive):
        unsure = "" if capacity.is_known else f"; set {NODE_TYPES} to know at once whether any can come"
        log.info("Waiting for the cluster to add workers%s", unsure)


def _dataset_of(items: Sequence[Any], preserve_order: bool) -> "Dataset":
    """Each item is a block, and so a task of its own."""
    import ray

    dataset = ray.data.from_blocks([pack(item) for item in items])
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    dataset.context.execution_options.preserve_order = preserve_order
    return dataset


def _results(dataset: "Dataset") -> Generator[Any, None, None]:
    with closing(blocks_of(dataset)) as blocks:
        for block in blocks:
            yield from unpack(block)
