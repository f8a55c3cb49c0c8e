"""The inference seam: what a step computes, apart from where it runs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Protocol, TypeVar

In = TypeVar("In", contravariant=True)
Out = TypeVar("Out")
Item = TypeVar("Item")


class Stage(Protocol[In, Out]):
    """A frozen, picklable description with no weights. Its input and output are dataclasses."""

    name: ClassVar[str]
    input_type: ClassVar[type]
    output_type: ClassVar[type]
    batch_size: ClassVar[int]
    cost: ClassVar[int]
    """Its work for a row, relative to the other stages of its chain, with which it shares the cores."""

    @property
    def device(self) -> str:
        """`cpu` for a stage that has no use for an accelerator."""

    def load(self) -> Callable[[Sequence[In]], list[Out]]:
        """The working function: one output for each input, in order, whatever its neighbours."""


Stages = Sequence[Stage[Any, Any]]
"""Each takes what the one before it gives."""


class Runner(Protocol):
    def __call__(self, stages: Stages, items: Iterable[Any]) -> Generator[Any, None, None]:
        """Apply the stages to a stream of the first one's inputs, keeping the order."""


@dataclass(frozen=True)
class Chain:
    """What a model command runs: its stages, and the way in for a user's values. It is picklable."""

    stages: Stages
    fields: tuple[str, ...]
    """What a row supplies: the first fields of the first stage's input."""
    fault: Callable[..., str | None]
    """From a row's values, which may be of any type, to the reason for rejecting it."""
    rejected: Callable[[Sequence[Any], str], Any]
    """From those values and the reason to the row's result."""

    def results(self, rows: Iterable[Sequence[Any]], work: Callable[[list[Any]], list[Any]]) -> list[Any]:
        """A result for each row's values. `work` is the loaded stages, and sees only sound rows."""
        checked = [(values, self.fault(*values)) for values in rows]
        sound = (self.stages[0].input_type(*values) for values, fault in checked if not fault)
        done = (result for batch in batched(sound, self.stages[0].batch_size) for result in work(batch))
        return [self.rejected(values, fault) if fault else next(done) for values, fault in checked]


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def load_all(stages: Stages) -> Callable[[list[Any]], list[Any]]:
    functions = [stage.load() for stage in stages]

    def work(batch: list[Any]) -> list[Any]:
        for function in functions:
            batch = function(batch)
        return batch

    return work


def run_in_process(stages: Stages, items: Iterable[Any]) -> Generator[Any, None, None]:
    work = load_all(stages)
    for batch in batched(items, stages[0].batch_size):
        yield from work(batch)
