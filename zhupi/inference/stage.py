"""Stages and chains: what a model computes, apart from where it runs."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

from pydantic import Field, field_validator

from zhupi.errors import RowError
from zhupi.formats.rows import batched
from zhupi.models.hub import locate
from zhupi.settings import Settings

In = TypeVar("In", contravariant=True)
Out = TypeVar("Out")


class Stage(Protocol[In, Out]):
    """A frozen, picklable description with no weights. Its input and output are dataclasses."""

    name: ClassVar[str]
    input_type: ClassVar[type]
    output_type: ClassVar[type]
    batch_size: ClassVar[int]

    @property
    def cost(self) -> int:
        """Its work for a row, relative to the other stages of its chain, with which it shares the cores."""

    @property
    def device(self) -> str:
        """`cpu` for a stage that has no use for an accelerator."""

    def load(self) -> Callable[[Sequence[In]], list[Out]]:
        """The working function: one output for each input, in order, whatever its neighbours."""


class ModelStage:
    """A stage whose variants, which differ in their options alone, can share one loaded model."""

    starter: ClassVar[str] = ""
    """The folder that the model's name `starter` stands for, if there is a starter for this stage."""

    def load_model(self) -> Any:
        """Loads and returns the model. Raises `ZhupiError` if it cannot be opened."""
        raise NotImplementedError

    def over(self, model: Any) -> Callable[[Sequence[Any]], list[Any]]:
        """Returns the working function for a model that `load_model` gave."""
        raise NotImplementedError

    def load(self) -> Callable[[Sequence[Any]], list[Any]]:
        """Loads the model, and returns the working function."""
        return self.over(self.load_model())


Stages = Sequence[Stage[Any, Any]]
"""Each takes what the one before it gives."""


def model_folders(stages: Stages) -> list[Path]:
    """The folder of each stage that has a model."""
    with_model: list[Any] = [stage for stage in stages if getattr(stage, "model", None)]
    return [locate(stage.model, stage.starter) for stage in with_model]


class PoolSettings(Settings):
    """What a pipeline asks of Ray for one stage."""

    workers: int | None = Field(default=None, ge=1)
    cpus: float | None = Field(default=None, gt=0)
    gpus: float | None = Field(default=None, ge=0, le=1)
    """For each worker, like `cpus`. A fraction shares a device."""

    @field_validator("cpus")
    @classmethod
    def _whole_above_one(cls, cpus: float | None) -> float | None:
        if cpus and cpus > 1 and cpus % 1:
            raise ValueError("above 1, give a whole number")
        return cpus


class Runner(Protocol):
    """What applies stages to rows that a program already has, in this process or on Ray."""

    def __call__(self, stages: Stages, items: Iterable[Any]) -> Generator[Any, None, None]:
        """Apply the stages to a stream of the first one's inputs, keeping the order."""


@dataclass(frozen=True)
class Rejection:
    """The finished result of a row that no stage is to see."""

    result: Any
    fault: RowError | None = None
    """Why the chain did not accept the row, with the code."""


@dataclass(frozen=True)
class Chain:
    """What a model command runs: its stages, and the way in for a user's values. It is picklable."""

    stages: Stages
    fields: tuple[str, ...]
    """What a row supplies."""
    accept: Callable[..., Any]
    """From a row's values, which may be of any type, to the first stage's input. Raises `RowError`."""
    rejected: Callable[[Sequence[Any], str], Any]
    """From those values and the reason to the row's result."""
    optional: tuple[str, ...] = ()
    """What a row may supply after `fields`."""
    aliases: tuple[str, ...] = ()
    """Other names for the first field."""

    def admit(self, values: Sequence[Any], error: str | None = None) -> Any:
        """The first stage's input, or a `Rejection`. `error` is a fault that was found in reading."""
        try:
            return Rejection(self.rejected(values, error)) if error else self.accept(*values)
        except RowError as fault:
            return Rejection(self.rejected(values, str(fault)), fault)

    def results(self, rows: Iterable[Sequence[Any]], work: Callable[[list[Any]], list[Any]]) -> list[Any]:
        """A result for each row's values. `work` is the loaded stages."""
        # An Arrow column yields its own scalars.
        plain = ([v.as_py() if hasattr(v, "as_py") else v for v in values] for values in rows)
        admitted = [self.admit(values) for values in plain]
        size = self.stages[0].batch_size
        return list(around_rejections(admitted, partial(in_batches, work, size)))


def around_rejections(
    admitted: Iterable[Any], run: Callable[[Iterator[Any]], Generator[Any, None, None]]
) -> Generator[Any, None, None]:
    """Every row's result, in order. `run` sees only the sound rows, as Arrow cannot hold the others."""
    waiting: deque[Rejection | None] = deque()

    def sound() -> Iterator[Any]:
        for item in admitted:
            waiting.append(item if isinstance(item, Rejection) else None)
            if not isinstance(item, Rejection):
                yield item

    with closing(run(sound())) as results:
        for result in results:
            while rejection := waiting.popleft():
                yield rejection.result
            yield result
    yield from (rejection.result for rejection in waiting if rejection)


def in_batches(
    work: Callable[[list[Any]], list[Any]], size: int, items: Iterable[Any]
) -> Generator[Any, None, None]:
    """Yields the results of `work` for the items, which it is given `size` at a time."""
    for batch in batched(items, size):
        yield from work(batch)


def load_all(stages: Stages) -> Callable[[list[Any]], list[Any]]:
    """Loads the stages, and returns one function that applies them all. Raises `ZhupiError` as they do."""
    functions = [stage.load() for stage in stages]

    def work(batch: list[Any]) -> list[Any]:
        for function in functions:
            batch = function(batch)
        return batch

    return work


def run_in_process(stages: Stages, items: Iterable[Any]) -> Generator[Any, None, None]:
    """Without an item, no model is loaded."""
    loaded = cache(partial(load_all, stages))
    return in_batches(lambda batch: loaded()(batch), stages[0].batch_size, items)
