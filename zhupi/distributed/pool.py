"""How many actors a stage gets, and what each holds."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from zhupi.errors import InputError

_ACTOR_MEMORY = 2 << 30
_MAX_ACTORS_A_NODE = 8


class Pool(NamedTuple):
    actors: int
    cpus: float
    gpus: float
    threads: int


def plan_pool(device: str, nodes: Sequence[Mapping[str, float]]) -> Pool:
    """One actor a GPU, else actors over all cores: as many as the memory holds, with threads for the rest."""
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    if device.startswith("cuda") or (device == "auto" and gpus):
        if not gpus or device not in ("auto", "cuda"):
            raise InputError(f"device {device!r}: Ray has {gpus} GPU(s) and assigns them itself; use auto")
        return Pool(gpus, cpus=0, gpus=1, threads=1)
    nodes = [node for node in nodes if node.get("CPU", 0) >= 1] or [{"CPU": 1}]
    cores = int(min(node["CPU"] for node in nodes))
    fit = int(min(node.get("memory", 0) for node in nodes) // _ACTOR_MEMORY)
    threads = math.ceil(cores / max(min(fit, _MAX_ACTORS_A_NODE), 1))
    each = cores // threads
    # A pool that reserved every CPU would starve the tasks that read its input, so each node keeps one.
    reserved = math.floor(100 * (threads - 1 / each)) / 100
    actors = sum(int(node["CPU"]) // cores for node in nodes) * each
    return Pool(actors, math.floor(reserved) if reserved > 1 else reserved, 0, threads)


def share_pool(whole: Pool, costs: Sequence[int]) -> list[Pool]:
    """A pool for each stage of a chain. Together they reserve no more than `whole`, so that all can start."""
    if len(costs) == 1:
        return [whole]
    if whole.gpus:
        # Every stage on every GPU: their models are small, and none then waits for a busier device.
        return [whole._replace(gpus=math.floor(100 / len(costs)) / 100)] * len(costs)
    sizes = [max(round(whole.actors * cost / sum(costs)), 1) for cost in costs]
    cpus = math.floor(100 * whole.cpus * min(whole.actors / sum(sizes), 1)) / 100
    threads = max(min(whole.threads * whole.actors // sum(sizes), whole.threads), 1)
    return [Pool(size, math.floor(cpus) if cpus > 1 else cpus, 0, threads) for size in sizes]
