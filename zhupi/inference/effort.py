"""What a worker spent on a shard, for the manifest and for the estimate of a larger run."""

import os
import socket
import sys
import time
from typing import NamedTuple, Self

CPU = "cpu"


class Effort(NamedTuple):
    """One worker's time on some rows of a shard, once its models were loaded."""

    stages: str
    """The names of those that the worker runs, joined by `+`."""
    worker: str
    device: str
    """`cpu`, or a GPU's name."""
    began: float
    """By the worker's clock, in seconds since 1970."""
    seconds: float
    rows: int

    @classmethod
    def until_now(cls, stages: str, began: float, rows: int) -> Self:
        """This process's effort since `began`."""
        torch = sys.modules.get("torch")
        is_on_gpu = torch and torch.cuda.is_initialized() and torch.cuda.memory_allocated()
        device = torch.cuda.get_device_name() if torch and is_on_gpu else CPU
        return cls(stages, f"{socket.gethostname()}:{os.getpid()}", device, began, time.time() - began, rows)


class PoolSize(NamedTuple):
    """The workers that run some stages, and what they hold together."""

    workers: int
    cpus: float
    gpus: float
