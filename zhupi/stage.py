"""The inference seam: what a step computes, apart from where it runs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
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

    @property
    def device(self) -> str:
        """`cpu` for a stage that has no use for an accelerator."""

    def load(self) -> Callable[[Sequence[In]], list[Out]]:
        """The working function: one output for each input, in order, whatever its neighbours."""


class Runner(Protocol):
    def __call__(self, stage: Stage[Any, Any], items: Iterable[Any]) -> Generator[Any, None, None]:
        """Apply a stage to a stream of its inputs, keeping the order."""


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def run_in_process(stage: Stage[Any, Any], items: Iterable[Any]) -> Generator[Any, None, None]:
    function = stage.load()
    for batch in batched(items, stage.batch_size):
        yield from function(batch)
