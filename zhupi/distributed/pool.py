"""How many actors a stage gets, and what each holds."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from zhupi.distributed.capacity import Capacity, Node
from zhupi.distributed.gpus import GPU_GIB
from zhupi.errors import InputError
from zhupi.inference.stage import PoolSettings, Stages
from zhupi.settings import suggest

_ACTOR_MEMORY = 2 << 30
_MAX_ACTORS_A_NODE = 8
_ACTOR_GPU_GIB = 6
_MAX_ACTORS_A_GPU = 3
"""So many of the largest model, the paper's generator with its beams, should fit in 24 GB."""


class Pool(NamedTuple):
    """Some actors: their number, what each reserves, and the threads that each computes with."""

    actors: int
    cpus: float
    gpus: float
    threads: int
    stages: int = 1
    """How many consecutive stages of the chain each actor runs."""


def plan_pools(
    stages: Stages, capacity: Capacity, asked: Mapping[str, PoolSettings], spare_cpu: bool
) -> list[tuple[int, Pool]]:
    """For each stage, the actors to start with, and the pool that they may grow to.

    Args:
        stages: The chain.
        capacity: The cluster's nodes.
        asked: The user's own sizes, by the stage's name.
        spare_cpu: Whether each node keeps one CPU for the tasks that read a user's Dataset.

    Raises:
        InputError: A stage is unknown, or the cluster could never hold what is asked for.
    """
    names, device = [stage.name for stage in stages], stages[0].device
    if unknown := [name for name in asked if name not in names]:
        raise InputError(f"pools: no such stage as {unknown[0]!r}; {suggest(unknown[0], names)}")
    if device.startswith("cuda") and device != "cuda":
        raise InputError(f"device {device!r}: Ray assigns GPUs itself; use cuda or auto")
    on_gpu = device == "cuda" or (device == "auto" and any(node.get("GPU") for node in capacity.most))
    remedy = "use device auto, or add such nodes" if on_gpu else "add nodes with CPUs"
    capacity.refuse_more_than_it_holds(names[0], 1, {"GPU" if on_gpu else "CPU": 1}, remedy)
    nodes = capacity.most
    if not on_gpu and nodes != capacity.alive:
        # Work for CPUs must not raise nodes with GPUs.
        nodes = [node for node in nodes if node.get("CPU") and not node.get("GPU")] or nodes
    whole = plan_pool(on_gpu, nodes, spare_cpu)
    if on_gpu and len(stages) == 1 and not asked:
        sharing = _actors_a_gpu(nodes, spare_cpu)
        whole = whole._replace(actors=whole.actors * sharing, gpus=_reservable(1 / sharing))
    present = sum(_room(node, whole) for node in capacity.alive) / whole.actors
    if len(stages) > 1:
        # A chain stands still until its last stage has an actor, so it leaves room for other work.
        whole = whole._replace(cpus=plan_pool(on_gpu, nodes, spare_cpu=True).cpus or whole.cpus)
        present *= capacity.free_share("GPU" if on_gpu else "CPU")
    planned = []
    for name, pool in zip(names, share_pool(whole, [stage.cost for stage in stages]), strict=True):
        if wish := asked.get(name):
            pool = _as_asked(pool, wish)
            each = {"CPU": pool.cpus, "GPU": pool.gpus}
            capacity.refuse_more_than_it_holds(f"pools.{name}", pool.actors, each, "ask for less")
        first = pool.actors if wish else min(max(int(pool.actors * present), 1), pool.actors)
        planned.append((first, pool))
    _refuse_too_much_together(planned, capacity)
    return planned


def _refuse_too_much_together(planned: Sequence[tuple[int, Pool]], capacity: Capacity) -> None:
    for resource, taken in (("CPU", lambda pool: pool.cpus), ("GPU", lambda pool: pool.gpus)):
        total = sum(first * taken(pool) for first, pool in planned)
        held = sum(node.get(resource, 0) for node in capacity.most)
        if capacity.is_known and total > held + 1e-6:
            raise InputError(
                f"pools: the stages need {total:g} {resource}s together, and this Ray has {held:g} at its "
                "largest; ask for less, or size every stage's pool"
            )


def plan_pool(on_gpu: bool, nodes: Sequence[Node], spare_cpu: bool) -> Pool:
    """One actor a GPU, else actors over all cores: as many as the memory holds, with threads for the rest.

    With `spare_cpu`, each node keeps one CPU for the tasks that read a user's Dataset, which would starve.
    """
    if on_gpu:
        return Pool(max(int(sum(node.get("GPU", 0) for node in nodes)), 1), cpus=0, gpus=1, threads=1)
    nodes = [node for node in nodes if node.get("CPU", 0) >= 1] or [{"CPU": 1}]
    cores = int(min(node["CPU"] for node in nodes))
    fit = int(min(node.get("memory", cores * _ACTOR_MEMORY) for node in nodes) // _ACTOR_MEMORY)
    threads = math.ceil(cores / max(min(fit, _MAX_ACTORS_A_NODE), 1))
    each = cores // threads
    actors = sum(int(node["CPU"]) // cores for node in nodes) * each
    return Pool(actors, _reservable(threads - spare_cpu / each), 0, threads)


def _actors_a_gpu(nodes: Sequence[Node], spare_cpu: bool) -> int:
    """While one actor runs the network, the others run the Python around it, for which each needs a core."""

    def fit(node: Node) -> float:
        on_node = min(node.get("CPU", 0) - spare_cpu, node.get("memory", math.inf) / _ACTOR_MEMORY)
        return min(on_node / node["GPU"], node.get(GPU_GIB, math.inf) / _ACTOR_GPU_GIB, _MAX_ACTORS_A_GPU)

    return max(int(min((fit(node) for node in nodes if node.get("GPU")), default=1)), 1)


def share_pool(whole: Pool, costs: Sequence[int]) -> list[Pool]:
    """A pool for each stage of a chain. Together they reserve no more than `whole`, so that all can start."""
    if len(costs) == 1:
        return [whole]
    if whole.gpus:
        # Every stage on every GPU: their models are small, and none then waits for a busier device.
        return [whole._replace(gpus=_reservable(1 / len(costs)))] * len(costs)
    sizes = [max(round(whole.actors * cost / sum(costs)), 1) for cost in costs]
    cpus = _reservable(whole.cpus / math.ceil(sum(sizes) / whole.actors))
    threads = max(min(whole.threads * whole.actors // sum(sizes), whole.threads), 1)
    return [Pool(size, cpus, 0, threads) for size in sizes]


def _as_asked(pool: Pool, wish: PoolSettings) -> Pool:
    gpus = pool.gpus if wish.gpus is None else wish.gpus
    # An actor that reserved nothing could land on the head.
    cpus = wish.cpus or (0 if gpus else pool.cpus or 1)
    return Pool(wish.workers, cpus, gpus, math.ceil(cpus) if wish.cpus else pool.threads)


def _room(node: Node, pool: Pool) -> int:
    return int(node.get("GPU", 0) * int(1 / pool.gpus) if pool.gpus else node.get("CPU", 0) // pool.threads)


def _reservable(amount: float) -> float:
    """Ray takes fractions only below one."""
    return math.floor(amount) if amount > 1 else math.floor(100 * amount) / 100
