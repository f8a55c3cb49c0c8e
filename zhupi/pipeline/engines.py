"""Choosing where a piece of work runs."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from zhupi.distributed.cluster import connect, given_address
from zhupi.errors import InputError
from zhupi.inference.jobs import Executor, LocalExecutor, results_of
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.stage import PoolSettings, Runner, run_in_process

if TYPE_CHECKING:
    from zhupi.training.metrics import Listener
    from zhupi.training.task import Task


@dataclass(frozen=True)
class Engine:
    """Where work runs: in this process or on Ray. `auto` picks Ray for large work, or for an `address`."""

    name: Literal["auto", "local", "ray"] = "auto"
    address: str | None = None

    def __post_init__(self) -> None:
        if self.name == "local" and self.address:
            raise InputError("--engine local uses no cluster; leave out --address or --engine")

    def uses_ray(self, is_large: bool) -> bool:
        """Whether work of this size runs on Ray."""
        if self.name == "auto":
            return is_large or given_address(self.address) is not None
        return self.name == "ray"

    @contextmanager
    def executor(
        self,
        journal: Journal,
        is_large: bool,
        pools: Mapping[str, PoolSettings] | None = None,
        device: str = "auto",
    ) -> Iterator[Executor]:
        """What runs jobs for as long as the block lasts.

        Args:
            journal: The run's working folder.
            is_large: Whether the work is worth starting Ray for.
            pools: The user's own sizes for Ray's pools, by the stage's name.
            device: The models' device. Ray assigns GPUs itself, so a numbered one means this process.
        """
        if self.uses_ray((is_large and ":" not in device) or bool(pools)):
            with connect(self.address):
                from zhupi.distributed.data.executor import RayExecutor

                with closing(RayExecutor(journal, pools)) as executor:
                    yield executor
        else:
            yield LocalExecutor(journal)

    @contextmanager
    def runner(self, is_large: bool, device: str = "auto") -> Iterator[Runner]:
        """What applies stages to rows that the program already has. Its arguments are as for `executor`."""
        if not self.uses_ray(is_large and ":" not in device):
            yield run_in_process
            return
        with journal_for(None) as journal, self.executor(journal, is_large, device=device) as executor:
            yield partial(results_of, executor, journal)

    def train(self, task: "Task", listener: "Listener") -> None:
        """Train a task from its checkpoint to its end, and pass each entry of its log to `listener`.

        Raises:
            InputError: The task's resources need Ray, and the engine is `local`.
        """
        resources = task.training.resources
        if self.name == "local":
            resources.refuse_without_ray()
        if self.uses_ray(resources.needs_ray):
            from zhupi.distributed.train.launch import train_on_ray

            with connect(self.address):
                train_on_ray(task, listener)
        else:
            from zhupi.training.engine import PlainEngine
            from zhupi.training.loop import Trainer

            Trainer(task, PlainEngine).run(listener)
