"""How many actors a stage gets, and what each holds."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zhupi.distributed.capacity import Capacity, Node
from zhupi.distributed.gpus import GPU_GIB
from zhupi.errors import InputError
from zhupi.inference.stage import PoolSettings, Stage, Stages, model_folders
from zhupi.models.adapter import base_of, is_adapter
from zhupi.models.hub import fetch, is_here
from zhupi.settings import suggest

_ACTOR_MEMORY = 2 << 30
"""For an actor with a small model."""
_BESIDE_WEIGHTS = 1 << 30
_UNSEEN_WEIGHTS = 2 << 30
"""For an adapter's base that only the workers will download."""
_MAX_ACTORS_A_NODE = 8
_OVER_HALF = 0.51
"""Ray cannot put two actors with this share on one GPU."""
_MODEL_GPU_GIB = 6
_USUAL_GPU_GIB = 24
"""For a node that does not state its GPUs' memory."""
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


class _Group(NamedTuple):
    """The consecutive stages that one pool runs. It has the first one's name."""

    stages: Stages
    on_gpu: bool

    @property
    def name(self) -> str:
        return self.stages[0].name

    @property
    def cost(self) -> int:
        return sum(stage.cost for stage in self.stages)

    @property
    def max_workers(self) -> int | None:
        """A limit of the stage's own, such as that of one which calls an endpoint. It shares no pool."""
        return getattr(self.stages[0], "max_workers", None)


def plan_pools(
    stages: Stages, capacity: Capacity, asked: Mapping[str, PoolSettings], spare_cpu: bool
) -> list[tuple[int, Pool]]:
    """For each pool of a chain, in order, the actors to start with, and the pool that they may grow to.

    Args:
        stages: The chain.
        capacity: The cluster's nodes.
        asked: The user's own sizes, by the stage's name. With any, each stage has a pool to itself.
        spare_cpu: Whether each node keeps one CPU for the tasks that read a user's Dataset.

    Raises:
        InputError: A stage is unknown, or the cluster could never hold what is asked for.
    """
    names = [stage.name for stage in stages]
    if unknown := [name for name in asked if name not in names]:
        raise InputError(f"pools: no such stage as {unknown[0]!r}; {suggest(unknown[0], names)}")
    groups = _groups(stages, capacity, asked)
    memory = max((_actor_memory(group.stages) for group in groups if not group.on_gpu), default=_ACTOR_MEMORY)
    whole = _all_cpus(capacity, spare_cpu, memory, is_chain=len(groups) > 1)
    on_cpus = share_pool(whole, [group.cost for group in groups])
    planned = []
    for group, pool in zip(groups, on_cpus, strict=True):
        if group.on_gpu:
            pool = _gpu_pool(group, groups, capacity.most, spare_cpu, is_sized=bool(asked))
        pool = pool._replace(stages=len(group.stages))
        if group.max_workers:
            pool = pool._replace(actors=min(pool.actors, group.max_workers))
        if wish := asked.get(group.name):
            pool = _as_asked(pool, wish)
            each = {"CPU": pool.cpus, "GPU": pool.gpus}
            capacity.refuse_more_than_it_holds(f"pools.{group.name}", pool.actors, each, "ask for less")
        if wish and wish.workers:
            first = pool.actors
        else:
            first = _first_actors(pool, whole, capacity, is_chain=len(groups) > 1)
        planned.append((first, pool))
    _refuse_too_much_together(planned, capacity)
    return planned


def _groups(stages: Stages, capacity: Capacity, asked: Mapping[str, PoolSettings]) -> list[_Group]:
    """Consecutive stages on one kind of device share their actors, so that every core or GPU runs them all.

    Pools of their own would wait for one another, and could not be spread over GPUs: Ray fills one with
    fractions before it takes the next.
    """
    groups: list[_Group] = []
    for stage in stages:
        is_kept_off = stage.name in asked and asked[stage.name].gpus == 0
        on_gpu = not is_kept_off and _uses_gpu(stage, capacity)
        own = _Group((stage,), on_gpu)
        if (
            groups
            and groups[-1].on_gpu == on_gpu
            and not (asked or own.max_workers or groups[-1].max_workers)
        ):
            groups[-1] = _Group((*groups[-1].stages, stage), on_gpu)
        else:
            groups.append(own)
    return groups


def _uses_gpu(stage: Stage[Any, Any], capacity: Capacity) -> bool:
    device = stage.device
    if device.startswith("cuda") and device != "cuda":
        raise InputError(f"device {device!r}: Ray assigns GPUs itself; use cuda or auto")
    on_gpu = device == "cuda" or (device == "auto" and any(node.get("GPU") for node in capacity.most))
    remedy = "use device auto, or add such nodes" if on_gpu else "add nodes with CPUs"
    capacity.refuse_more_than_it_holds(stage.name, 1, {"GPU" if on_gpu else "CPU": 1}, remedy)
    return on_gpu


def _first_actors(pool: Pool, whole: Pool, capacity: Capacity, is_chain: bool) -> int:
    """The pool's part of the nodes that are up. `whole` is the pool of all the CPUs."""
    if pool.gpus:
        present = sum(node.get("GPU", 0) for node in capacity.alive) / _gpus_in(capacity.most)
    else:
        present = sum(node.get("CPU", 0) // whole.threads for node in capacity.alive) / whole.actors
    if is_chain:
        # A chain stands still until its last stage has an actor, so it leaves room for other work.
        present *= capacity.free_share("GPU" if pool.gpus else "CPU")
    return min(max(int(pool.actors * present + 1e-9), 1), pool.actors)


def _refuse_too_much_together(planned: Sequence[tuple[int, Pool]], capacity: Capacity) -> None:
    for resource, taken in (("CPU", lambda pool: pool.cpus), ("GPU", lambda pool: pool.gpus)):
        total = sum(first * taken(pool) for first, pool in planned)
        held = sum(node.get(resource, 0) for node in capacity.most)
        if capacity.is_known and total > held + 1e-6:
            raise InputError(
                f"pools: the stages need {total:g} {resource}s together, and this Ray has {held:g} at its "
                "largest; ask for less, or size every stage's pool"
            )


def _actor_memory(stages: Stages) -> int:
    """Each actor holds its own copy of the weights of all the stages that it runs."""
    needed = sum(_weights_in(folder) + _BESIDE_WEIGHTS for folder in model_folders(stages))
    return max(needed, _ACTOR_MEMORY)


def _weights_in(folder: Path) -> int:
    """In bytes, with those of an adapter's base."""
    files = [*folder.glob("*.safetensors")] or folder.glob("*.bin")
    size = sum(file.stat().st_size for file in files)
    if not is_adapter(folder):
        return size
    base = base_of(folder)
    return size + (_weights_in(fetch(base)) if is_here(base) else _UNSEEN_WEIGHTS)


def _all_cpus(capacity: Capacity, spare_cpu: bool, memory: int, is_chain: bool) -> Pool:
    nodes = capacity.most
    if nodes != capacity.alive:
        # Work for CPUs must not raise nodes with GPUs.
        nodes = [node for node in nodes if node.get("CPU") and not node.get("GPU")] or nodes
    whole = cpu_pool(nodes, spare_cpu, memory)
    if is_chain:
        return whole._replace(cpus=cpu_pool(nodes, spare_cpu=True, memory=memory).cpus or whole.cpus)
    return whole


def cpu_pool(nodes: Sequence[Node], spare_cpu: bool, memory: int = _ACTOR_MEMORY) -> Pool:
    """Actors over all cores: as many as fit with `memory` bytes each, with threads for the rest.

    With `spare_cpu`, each node keeps one CPU for the tasks that read a user's Dataset, which would starve.
    """
    nodes = [node for node in nodes if node.get("CPU", 0) >= 1] or [{"CPU": 1}]
    cores = int(min(node["CPU"] for node in nodes))
    fit = int(min(node.get("memory", cores * memory) for node in nodes) // memory)
    each = cores // math.ceil(cores / max(min(fit, _MAX_ACTORS_A_NODE), 1))
    threads = cores // each
    actors = sum(int(node["CPU"]) // cores for node in nodes) * each
    return Pool(actors, _reservable(threads - spare_cpu / each), 0, threads)


def share_pool(whole: Pool, costs: Sequence[int]) -> list[Pool]:
    """A pool of CPUs for each stage. Together they reserve no more than `whole`, so that all can start."""
    if len(costs) == 1:
        return [whole]
    sizes = [max(round(whole.actors * cost / sum(costs)), 1) for cost in costs]
    cpus = _reservable(whole.cpus / math.ceil(sum(sizes) / whole.actors))
    threads = max(min(whole.threads * whole.actors // sum(sizes), whole.threads), 1)
    return [Pool(size, cpus, 0, threads) for size in sizes]


def _gpu_pool(
    group: _Group, groups: Sequence[_Group], nodes: Sequence[Node], spare_cpu: bool, is_sized: bool
) -> Pool:
    """The pool of one of a chain's `groups`, which reaches over all the GPUs."""
    rivals = [other for other in groups if other.on_gpu]
    each = 1
    if len(rivals) == 1:
        each = 1 if is_sized else _actors_a_gpu(nodes, len(group.stages), spare_cpu)
        share = 1 / each
    elif group is max(rivals, key=lambda rival: rival.cost):
        share = _OVER_HALF
    else:
        share = (1 - _OVER_HALF) / (len(rivals) - 1)
    return Pool(_gpus_in(nodes) * each, 0, _reservable(share), 1)


def _gpus_in(nodes: Sequence[Node]) -> int:
    """At least one, which an autoscaler of unknown limits may bring."""
    return max(int(sum(node.get("GPU", 0) for node in nodes)), 1)


def _actors_a_gpu(nodes: Sequence[Node], models: int, spare_cpu: bool) -> int:
    """While one actor runs a network, the others run the Python around it, for which each needs a core."""

    def fit(node: Node) -> float:
        on_node = min(node.get("CPU", 0) - spare_cpu, node.get("memory", math.inf) / (models * _ACTOR_MEMORY))
        on_gpu = node.get(GPU_GIB, _USUAL_GPU_GIB) / (models * _MODEL_GPU_GIB)
        return min(on_node / node["GPU"], on_gpu, _MAX_ACTORS_A_GPU)

    return max(int(min((fit(node) for node in nodes if node.get("GPU")), default=1)), 1)


def _as_asked(pool: Pool, wish: PoolSettings) -> Pool:
    gpus = pool.gpus if wish.gpus is None else wish.gpus
    # An actor that reserved nothing could land on the head.
    cpus = wish.cpus or (0 if gpus else pool.cpus or 1)
    threads = math.ceil(cpus) if wish.cpus else pool.threads
    # Without a number, there are as many workers as take the planned pool's room.
    scale = pool.gpus / gpus if pool.gpus else pool.threads / threads
    return Pool(wish.workers or max(int(pool.actors * scale), 1), cpus, gpus, threads)


def _reservable(amount: float) -> float:
    """Ray takes fractions only below one."""
    return math.floor(amount) if amount > 1 else math.floor(100 * amount) / 100
