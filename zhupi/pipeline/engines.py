"""Choosing where a piece of work runs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from zhupi.distributed.cluster import connect, given_address
from zhupi.distributed.data.runner import work_on_ray
from zhupi.errors import InputError
from zhupi.inference.chunks import Shelf, Work, in_order, work_in_process
from zhupi.inference.journal import Journal
from zhupi.inference.stage import PoolSettings, Runner, run_in_process

if TYPE_CHECKING:
    from zhupi.training.metrics import Listener
    from zhupi.training.task import Task


@dataclass(frozen=True)
class Engine:
    name: Literal["auto", "local", "ray"] = "auto"
    address: str | None = None

    def __post_init__(self) -> None:
        if self.name == "local" and self.address:
            raise InputError("--engine local uses no cluster; leave out --address or --engine")

    def uses_ray(self, is_large: bool) -> bool:
        if self.name == "auto":
            return is_large or given_address(self.address) is not None
        return self.name == "ray"

    @contextmanager
    def runner(
        self,
        is_large: bool,
        journal: Journal | None = None,
        pools: Mapping[str, PoolSettings] | None = None,
        device: str = "auto",
    ) -> Iterator[Runner]:
        # Ray assigns GPUs itself, so a numbered one means this process.
        if self.uses_ray((is_large and ":" not in device) or bool(pools)):
            with connect(self.address):
                yield _ordered(partial(work_on_ray, asked=pools), journal)
        else:
            yield _ordered(work_in_process, journal) if journal else run_in_process

    def train(self, task: "Task", listener: "Listener") -> None:
        """Train a task from its checkpoint to its end, and pass each entry of its log to `listener`.

        Raises:
            InputError: The task's resources need Ray, and the engine is `local`.
        """
        resources = task.training.resources
        needs_ray = resources.workers > 1 or resources.zero_stage is not None
        if needs_ray and self.name == "local":
            raise InputError(
                "resources.workers over 1 and resources.zero_stage need Ray; leave out --engine local"
            )
        if self.uses_ray(needs_ray):
            from zhupi.distributed.train.launch import train_on_ray

            with connect(self.address):
                train_on_ray(task, listener)
        else:
            from zhupi.training.engine import PlainEngine
            from zhupi.training.loop import Trainer

            Trainer(task, PlainEngine).run(listener)


def _ordered(work: Work, journal: Journal | None) -> Runner:
    return lambda stages, items: in_order(work, journal.shelf(stages) if journal else Shelf(), stages, items)
