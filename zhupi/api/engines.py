"""Choosing where a piece of work runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from zhupi.config.steps import Engine
from zhupi.distributed.cluster import connect, given_address
from zhupi.distributed.data import run_on_ray
from zhupi.errors import InputError
from zhupi.stage import Runner, run_in_process


@dataclass(frozen=True)
class Placement:
    engine: Engine = "auto"
    address: str | None = None

    def __post_init__(self) -> None:
        if self.engine == "local" and self.address:
            raise InputError("--engine local uses no cluster; leave out --address or --engine")

    def uses_ray(self, is_large: bool) -> bool:
        if self.engine == "auto":
            return is_large or given_address(self.address) is not None
        return self.engine == "ray"

    @contextmanager
    def runner(self, is_large: bool) -> Iterator[Runner]:
        if self.uses_ray(is_large):
            with connect(self.address):
                yield run_on_ray
        else:
            yield run_in_process
