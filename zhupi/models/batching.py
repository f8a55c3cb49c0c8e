"""Cutting rows of tokens into batches that suit a device."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import TypeVar

from zhupi.errors import ZhupiError

Tokens = TypeVar("Tokens", bound=Sized)
Result = TypeVar("Result")

_MARKERS = 2
"""The tokens that a model adds at a row's ends."""


@dataclass
class TokenBatches:
    budget: int
    """A batch's tokens, padding included."""
    max_padding: int | None = None

    def map(
        self, work: Callable[[Sequence[Tokens]], Iterable[Result]], rows: Sequence[Tokens]
    ) -> Iterator[Result]:
        """Rows come shortest first. When `work` raises `MemoryError`, the budget is halved for good."""
        start = 0
        while start < len(rows):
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
            tokens += (length := len(rows[index]) + _MARKERS)
            padded = (index - start + 1) * length
            is_wasteful = self.max_padding is not None and padded - tokens > self.max_padding
            if index > start and (padded > self.budget or is_wasteful):
                return index
        return len(rows)
