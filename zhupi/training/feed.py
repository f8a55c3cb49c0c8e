"""Making one worker's tensors for each step, in loader processes that run ahead of the network."""

import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Generator
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from zhupi.errors import ZhupiError
from zhupi.training.data import Batches
from zhupi.training.settings import Resources
from zhupi.training.task import Task

_MOST_LOADERS = 4
_STEPS_AHEAD = 4
"""For each loader."""


class StepInput(NamedTuple):
    """What one worker learns from in one step."""

    passes: list[tuple[dict[str, NDArray[Any]], float]]
    """Each micro-batch, with its share of the step's targets. Tensors would need room in /dev/shm."""
    tokens: int
    """Of the whole step, over all workers."""


class Feed(Dataset[StepInput | ZhupiError]):
    """The input of worker `rank` for any step. It depends on nothing else, so any process may make it."""

    def __init__(self, task: Task, batches: Batches, rank: int = 0, workers: int = 1) -> None:
        self._task, self._batches = task, batches
        passes = task.training.resources.micro_batches
        self._parts = [slice(n, None, workers * passes) for n in range(rank * passes, (rank + 1) * passes)]

    def __getitem__(self, step: int) -> StepInput | ZhupiError:
        try:
            return self._input(step)
        except ZhupiError as error:
            # DataLoader would put a traceback into the message.
            return error

    def steps(self, first: int, loaders: int) -> Generator[StepInput, None, None]:
        """The input of every step from `first` on. With no loaders, each is made when it is asked for."""
        steps = range(first, len(self._batches))
        if not loaders or not steps:
            yield from map(self._input, steps)
            return
        # What a phase loads on first use is loaded here, once, and the forked loaders share it.
        for step in {max(start, first) for start in self._batches.starts}:
            self._input(step)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "This DataLoader will create")
            inputs = iter(
                DataLoader(
                    self,
                    batch_size=None,
                    sampler=steps,
                    num_workers=loaders,
                    collate_fn=lambda made: made,
                    worker_init_fn=_end_with_parent,
                    multiprocessing_context="fork",
                    prefetch_factor=_STEPS_AHEAD,
                )
            )
        try:
            for made in inputs:
                if isinstance(made, ZhupiError):
                    raise made
                yield made
        finally:
            # This ends the loaders, even while a traceback holds on to the frame.
            del inputs

    def _input(self, step: int) -> StepInput:
        task, rows, passes = self._task, self._batches[step], []
        total = task.count_targets(rows)
        for part in (rows[part] for part in self._parts):
            # A worker left without rows still takes part, with no weight, or the others would wait for ever.
            batch = task.collate(part or rows[:1])
            share = task.targets_in(batch) / total if part else 0.0
            passes.append(({name: tensor.numpy() for name, tensor in batch.items()}, share))
        return StepInput(passes, int(rows.lengths.sum()))


def count_loaders(resources: Resources, device: torch.device) -> int:
    """Unless given: none on a CPU, whose cores the network needs, and on a GPU the cores to spare."""
    if sys.platform != "linux":
        return 0
    if resources.loaders is not None:
        return resources.loaders
    if device.type == "cpu":
        return 0
    neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return min(max(len(os.sched_getaffinity(0)) // neighbours - 1, 1), _MOST_LOADERS)


def _end_with_parent(number: int) -> None:
    """A killed trainer's loader would wait for ever on its full pipe, and keep the run's folder locked."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
