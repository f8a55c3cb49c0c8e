"""Jobs on Ray Data. Its Dataset holds the shards, and it schedules and retries them."""

import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from zhupi.distributed.capacity import NODE_TYPES, find_capacity
from zhupi.distributed.data.actors import ShardActor, ask_relay, pack, run_task, start_relay, unpack
from zhupi.distributed.data.dataset import mapped
from zhupi.distributed.data.metrics import BatchMetrics
from zhupi.distributed.failures import one_line_failures
from zhupi.distributed.pool import Pool, plan_pools
from zhupi.distributed.ray_internals import blocks_of, end_actor
from zhupi.formats.packed import LIMIT_SETTING
from zhupi.formats.rows import batched
from zhupi.inference.effort import PoolSize
from zhupi.inference.journal import Journal
from zhupi.inference.shards import Job, Part, Shard
from zhupi.inference.stage import PoolSettings, Stages
from zhupi.progress import counted

if TYPE_CHECKING:
    from ray.data import Dataset

log = logging.getLogger(__name__)

_SMALL_BATCHES = 16
"""Less work than this adds no nodes to a cluster."""
_TASKS_AN_ACTOR = 32
"""With fewer, too many actors would be idle while the last tasks end."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class RayExecutor:
    """Runs jobs on Ray Data, in pools of actors. Ray must be connected.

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
            dataset = _dataset_of(batched(items, 1), preserve_order=True).map_batches(
                task, batch_size=None, batch_format="pyarrow"
            )
            yield from _results(dataset)

    def workers(self, job: Job) -> int:
        """The actors of the largest pools that the cluster could hold."""
        return sum(pool.actors for _, pool in self._pools(job))

    def pool_sizes(self, job: Job) -> list[PoolSize]:
        """The pools that the cluster has room for now."""
        return [PoolSize(first, first * pool.cpus, first * pool.gpus) for first, pool in self._pools(job)]

    def run(
        self, job: Job, shards: Sequence[Shard], advance: Callable[[int], None]
    ) -> Generator[Part, None, None]:
        """Each shard's part, as soon as a worker has written it."""
        with one_line_failures():
            is_small = sum(shard.rows for shard in shards) < _SMALL_BATCHES * job.stages[0].batch_size
            pools = []
            for first, pool in self._pools(job):
                most = first if is_small else pool.actors
                pools.append((min(first, len(shards)), pool._replace(actors=min(most, len(shards)))))
            _tell_of_waiting("GPU" if any(pool.gpus for _, pool in pools) else "CPU")
            _tell_of_pools(job.stages, pools)
            metrics = BatchMetrics(job.stages[-1].name)
            tasks = batched(shards, _shards_a_task(len(shards), [pool for _, pool in pools]))
            dataset = _dataset_of(tasks, preserve_order=False)
            # A later stage is idle between shards. Ray would end its actors then, and load their models anew.
            dataset.context.autoscaling_config.actor_pool_util_downscaling_threshold = -1
            dataset = mapped(dataset, ShardActor, (job, self._journal, self._variables), pools, rows=1)
            with closing(_results(dataset)) as parts:
                for part in parts:
                    metrics.add(part.notes.get("summary", {"rows": part.rows}))
                    advance(part.rows)
                    yield part

    def _pools(self, job: Job) -> list[tuple[int, Pool]]:
        return plan_pools(job.stages, find_capacity(), self._asked, spare_cpu=False)


def _tell_of_waiting(resource: str) -> None:
    capacity = find_capacity()
    if not any(node.get(resource) for node in capacity.alive):
        unsure = "" if capacity.is_known else f"; set {NODE_TYPES} to know at once whether any can come"
        log.info("Waiting for the cluster to add workers%s", unsure)


def _tell_of_pools(stages: Stages, pools: Sequence[tuple[int, Pool]]) -> None:
    import ray

    names = iter(stage.name for stage in stages)
    for first, pool in pools:
        resource = "GPU" if pool.gpus else "CPU"
        log.info(
            "Waiting for %s of %s to start and load, each with %g of the cluster's %g free %ss",
            counted(first, "actor"),
            "+".join(islice(names, pool.stages)),
            pool.gpus or pool.cpus,
            ray.available_resources().get(resource, 0),
            resource,
        )


def _shards_a_task(shards: int, pools: Sequence[Pool]) -> int:
    """Each task costs the driver some time, and a GPU is through with a shard at once."""
    if all(pool.gpus for pool in pools):
        most = 32
    elif len(pools) == 1:
        most = 2
    else:
        # A task passes its shards on only when it ends, and a kill would lose them all.
        most = 1
    return max(min(shards // (_TASKS_AN_ACTOR * pools[0].actors), most), 1)


def _dataset_of(tasks: Iterable[Sequence[Any]], preserve_order: bool) -> "Dataset":
    """Each task's items are one block."""
    import ray

    dataset = ray.data.from_blocks([pack(*items) for items in tasks])
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    dataset.context.execution_options.preserve_order = preserve_order
    return dataset


def _results(dataset: "Dataset") -> Generator[Any, None, None]:
    with closing(blocks_of(dataset)) as blocks:
        for block in blocks:
            yield from unpack(block)
