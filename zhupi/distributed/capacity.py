"""The nodes that a cluster has, and those that it could have. Ray waits for ever for what cannot come."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import yaml

from zhupi.distributed.ray_internals import HEAD_RESOURCE, autoscaler_config
from zhupi.errors import InputError

NODE_TYPES = "ZHUPI_NODE_TYPES"
Node = Mapping[str, float]


class Capacity(NamedTuple):
    """A cluster's nodes, each as Ray's resources by name."""

    alive: list[Node]
    most: list[Node]
    """With every group of workers at its largest."""
    is_known: bool
    """False if an autoscaler may add to `most`."""
    free: Node

    def free_share(self, resource: str) -> float:
        """The part of a resource on the living nodes that nothing has reserved."""
        held = sum(node.get(resource, 0) for node in self.alive)
        return self.free.get(resource, 0) / held if held else 1

    def refuse_more_than_it_holds(self, who: str, count: int, each: Node, remedy: str) -> None:
        """Raise `InputError` if `count` workers that reserve `each` could never be placed."""
        each = {name: amount for name, amount in each.items() if amount}
        room = room_for(each, self.most) if each else count
        if self.is_known and room < count:
            needs = " and ".join(f"{amount:g} {name}" for name, amount in each.items())
            raise InputError(
                f"{who}: {count} worker(s) need {needs} each, and this Ray has room for {room} at its "
                f"largest; {remedy}"
            )


def room_for(each: Node, nodes: list[Node]) -> int:
    """How many workers that reserve `each` fit on the nodes, if nothing else runs there."""
    return sum(min(int(node.get(name, 0) / amount + 1e-9) for name, amount in each.items()) for node in nodes)


def find_capacity() -> Capacity:
    """The capacity of the cluster that Ray is connected to.

    Raises:
        InputError: ZHUPI_NODE_TYPES is malformed.
    """
    import ray

    nodes = [node for node in ray.nodes() if node["Alive"]]
    alive: list[Node] = [node["Resources"] for node in nodes]
    free = ray.available_resources()
    if stated := os.environ.get(NODE_TYPES):
        return Capacity(alive, _stated(stated), True, free)
    head = next(node for node in nodes if HEAD_RESOURCE in node["Resources"])
    port = ray.get_runtime_context().gcs_address.rpartition(":")[2]
    if head["NodeID"] == ray.get_runtime_context().get_node_id():
        config = autoscaler_config(port)
    else:
        config = ray.get(
            ray.remote(autoscaler_config).options(num_cpus=0, resources={HEAD_RESOURCE: 0.001}).remote(port)
        )
    workers = worker_nodes(config) if config else []
    if config is None or workers is None:
        return Capacity(alive, alive, False, free)
    return Capacity(alive, [head["Resources"], *workers] if config else alive, True, free)


def worker_nodes(config: Mapping[str, Any]) -> list[Node] | None:
    """From an autoscaler's config. None if it leaves a group's resources for the cloud to tell."""
    limit, nodes = config.get("max_workers", 2), []
    for name, group in config.get("available_node_types", {}).items():
        if count := min(group.get("max_workers", limit * (name != config.get("head_node_type"))), limit):
            if "CPU" not in group.get("resources", {}):
                return None
            nodes += [group["resources"]] * count
    return sorted(nodes, key=lambda node: (-node.get("GPU", 0), -node["CPU"]))[:limit]


def _stated(text: str) -> list[Node]:
    try:
        groups = [dict(group) for group in yaml.safe_load(text)]
        counts = [int(group.pop("max")) for group in groups]
        shapes = [{name: float(amount) for name, amount in group.items()} for group in groups]
    except (yaml.YAMLError, TypeError, ValueError, KeyError):
        raise InputError(
            f"{NODE_TYPES}: write it as [{{CPU: 8, max: 10}}, {{CPU: 4, GPU: 1, max: 2}}]"
        ) from None
    return [shape for shape, count in zip(shapes, counts, strict=True) for _ in range(count)]
