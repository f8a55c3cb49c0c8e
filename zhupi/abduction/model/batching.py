"""Running a model over inputs of like length, and restoring their order."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from zhupi.formats.rows import batched

Item = TypeVar("Item", str, tuple[str, str])
Result = TypeVar("Result")


def by_length(
    items: Sequence[Item],
    work: Callable[[list[Item]], Sequence[Result]],
    device: Any,
    cpu_batch: int,
) -> list[Result]:
    """A repeated item is computed once, and the order of the items has no effect on any result."""
    distinct = sorted(set(items), key=lambda item: (len("".join(item)), item))
    size = cpu_batch if device.type == "cpu" else 8 * cpu_batch
    results: dict[Item, Result] = {}
    for batch in batched(distinct, size):
        results.update(zip(batch, work(batch), strict=True))
    return [results[item] for item in items]
