"""The inference seam: what a step computes, apart from where it runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Protocol, TypeVar

In = TypeVar("In", contravariant=True)
Out = TypeVar("Out")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Rejected:
    """Stands in for a row that cannot be processed, and passes through every stage."""

    reason: str


class Stage(Protocol[In, Out]):
    """A frozen, picklable description with no weights. Its input and output are dataclasses."""

    name: ClassVar[str]
    input_type: ClassVar[type]
    output_type: ClassVar[type]
    batch_size: ClassVar[int]

    def load(self) -> Callable[[Sequence[In]], list[Out]]:
        """The working function: one output for each input, in order, whatever its neighbours."""


class Runner(Protocol):
    def __call__(self, stage: Stage[Any, Any], items: Iterable[Any]) -> Iterator[Any]:
        """Apply a stage to a stream of its inputs and `Rejected`s, keeping the order."""


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def apply_to_accepted(function: Callable[[Sequence[Any]], list[Any]], batch: Sequence[Any]) -> list[Any]:
    outputs = iter(function([item for item in batch if not isinstance(item, Rejected)]))
    return [item if isinstance(item, Rejected) else next(outputs) for item in batch]


def run_in_process(stage: Stage[Any, Any], items: Iterable[Any]) -> Iterator[Any]:
    function = stage.load()
    for batch in batched(items, stage.batch_size):
        yield from apply_to_accepted(function, batch)
