"""zhupi's own rows through Ray Data: a few parcels at a time, so that nothing holds the corpus."""

import logging
import pickle
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from zhupi.distributed.capacity import NODE_TYPES, find_capacity
from zhupi.distributed.cluster import on_this_node
from zhupi.distributed.data.actors import StageActor
from zhupi.distributed.data.dataset import mapped
from zhupi.distributed.data.desk import Desk, Packet
from zhupi.distributed.failures import one_line_failures
from zhupi.distributed.pool import Pool, plan_pools
from zhupi.inference.chunks import PARCEL_SECONDS, Parcel, Parcels
from zhupi.inference.stage import PoolSettings, Stages

if TYPE_CHECKING:
    from ray.data import Dataset

log = logging.getLogger(__name__)

OVERDUE_SECONDS = 2 * PARCEL_SECONDS
_SMALL_BATCHES = 16
"""Less work than this adds no nodes to a cluster."""
_TICKETS, _TICKETS_AN_ACTOR = 1024, 128
_LEAD = 16
"""How many windows of parcels may be finished while an earlier one is still out."""


def work_on_ray(
    stages: Stages, parcels: Parcels, asked: Mapping[str, PoolSettings] | None = None
) -> Generator[Parcel, None, None]:
    """A `Work`. Ray must be connected."""
    out: dict[int, bytes] = {}
    with one_line_failures():
        while parcels.peek(1) or out:
            pools, tickets = _plan(stages, parcels, asked or {}, len(out))
            yield from _execution(stages, parcels, out, pools, tickets)


def _plan(
    stages: Stages, parcels: Parcels, asked: Mapping[str, PoolSettings], out: int
) -> tuple[list[tuple[int, Pool]], int]:
    capacity, batch = find_capacity(), stages[0].batch_size
    pools = plan_pools(stages, capacity, asked, spare_cpu=False)
    if not any(node.get("GPU" if pools[0][1].gpus else "CPU") for node in capacity.alive):
        unsure = "" if capacity.is_known else f"; set {NODE_TYPES} to know at once whether any can come"
        log.info("Waiting for the cluster to add workers%s", unsure)
    rows = parcels.peek(_SMALL_BATCHES * batch)
    if rows == _SMALL_BATCHES * batch:
        return pools, _TICKETS + _TICKETS_AN_ACTOR * sum(pool.actors for _, pool in pools)
    sizes = [min(first, rows + out) for first, _ in pools]
    small = [(size, pool._replace(actors=size)) for size, (_, pool) in zip(sizes, pools, strict=True)]
    return small, min(rows + out, _TICKETS) + _TICKETS_AN_ACTOR * sum(sizes) // 2


def _execution(
    stages: Stages, parcels: Parcels, out: dict[int, bytes], pools: Sequence[tuple[int, Pool]], tickets: int
) -> Generator[Parcel, None, None]:
    """Until the rows or the tickets run out. `out` has the parcels that were cut and have not come back."""
    import ray

    desk = ray.remote(Desk).options(**on_this_node()).remote(OVERDUE_SECONDS)
    actors = sum(pool.actors for _, pool in pools)
    window, lead = actors + max(actors // 2, 2), 0
    for start, rows in out.items():
        desk.offer.remote(start, rows)

    def top_up() -> None:
        while len(out) < window and lead < _LEAD * window and parcels.peek(1):
            parcel = parcels.cut(pools[0][1].actors)
            out[parcel.start] = pickle.dumps(parcel.rows)
            desk.offer.remote(parcel.start, out[parcel.start])

    # An actor that is never replaced keeps its tickets, so the execution must not wait for the last ones.
    dataset = ray.data.from_blocks([Packet(ticket).to_table() for ticket in range(tickets + 8 * actors)])
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    dataset.context.execution_options.preserve_order = False
    # A later stage is idle between parcels. Ray would end its actors then, and load their models anew.
    dataset.context.autoscaling_config.actor_pool_util_downscaling_threshold = -1
    makers = [(StageActor, (stage, None if index else desk)) for index, stage in enumerate(stages)]
    try:
        top_up()
        with closing(_packets(mapped(dataset, makers, pools, rows=1), desk)) as packets:
            for _, packet in zip(range(tickets), packets, strict=False):
                if packet.failure:
                    raise pickle.loads(packet.failure)
                if packet.rows and packet.start in out:
                    lead = 0 if packet.start == next(iter(out)) else lead + 1
                    del out[packet.start]
                    desk.settle.remote(packet.start)
                    parcels.took(packet.start, packet.seconds)
                    top_up()
                    yield Parcel(packet.start, pickle.loads(packet.rows))
                    if not out:
                        return
    finally:
        # Without Ray, a call would start one with its defaults.
        if ray.is_initialized():
            # After `ray.kill`, Ray sometimes tells the user that a worker crashed.
            desk.__ray_terminate__.remote()


def _packets(dataset: "Dataset", desk: Any) -> Generator[Packet, None, None]:
    """`iter_batches` leaves threads behind when interrupted, and one that outlives Ray ends the process."""
    import ray

    try:
        for bundle in dataset.iter_internal_ref_bundles():
            for table in ray.get(list(bundle.block_refs)):
                yield from (Packet(**row) for row in table.to_pylist())
    finally:
        if ray.is_initialized():
            desk.close.remote()
        if executor := dataset._current_executor:
            executor.shutdown(force=False)
