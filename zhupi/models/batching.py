"""Cutting inputs into batches of similar length that suit a device."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, TypeVar

from zhupi.errors import ZhupiError
from zhupi.formats.rows import batched
from zhupi.progress import stop_if_abandoned

Tokens = TypeVar("Tokens", bound=Sized)
Result = TypeVar("Result")

_MARKERS = 2
"""The tokens that a model adds at a row's ends."""
Text = TypeVar("Text", str, tuple[str, str], tuple[int, ...])


@dataclass
class TokenBatches:
    """Batches that are limited by their number of tokens, and that shrink when memory runs out."""

    budget: int
    """The most tokens in a batch, padding included."""
    max_padding: int | None = None

    def map(
        self, work: Callable[[Sequence[Tokens]], Iterable[Result]], rows: Sequence[Tokens]
    ) -> Iterator[Result]:
        """Run `work` on batches of `rows`, which must be sorted shortest first, and yield each result.

        If `work` raises `MemoryError`, the budget drops to half that batch's size from then on. Raises
        `ZhupiError` if a single row does not fit.
        """
        start = 0
        while start < len(rows):
            stop_if_abandoned()
            batch = rows[start : self._end(rows, start)]
            try:
                results = list(work(batch))
            except MemoryError:
                if len(batch) == 1:
                    raise ZhupiError(
                        "one sentence is too much for the free memory; try --device cpu"
                    ) from None
                self.budget = len(batch) * (len(batch[-1]) + _MARKERS) // 2
                continue
            yield from results
            start += len(batch)

    def _end(self, rows: Sequence[Sized], start: int) -> int:
        tokens = 0
        for index in range(start, len(rows)):
            length = len(rows[index]) + _MARKERS
            tokens += length
            padded = (index - start + 1) * length
            is_wasteful = self.max_padding is not None and padded - tokens > self.max_padding
            if index > start and (padded > self.budget or is_wasteful):
                return index
        return len(rows)


def by_length(
    items: Sequence[Text],
    work: Callable[[list[Text]], Sequence[Result]],
    device: Any,
    cpu_batch: int,
) -> list[Result]:
    """Run `work` on batches of texts or tokens of similar length, and return its results in their order.

    A batch has `cpu_batch` items on a CPU, and eight times as many on any other `device`. A repeated item is
    computed once, and the order of the items has no effect on any result.
    """
    distinct = sorted(set(items), key=lambda item: (_length(item), item))
    size = cpu_batch if device.type == "cpu" else 8 * cpu_batch
    results: dict[Text, Result] = {}
    for batch in batched(distinct, size):
        stop_if_abandoned()
        results.update(zip(batch, work(batch), strict=True))
    return [results[item] for item in items]


def _length(item: Sequence[Any]) -> int:
    """Return the characters of a text or a pair of texts, or the number of tokens."""
    return sum(len(part) if isinstance(part, str) else 1 for part in item)
