"""Rows cut into parcels that each take some seconds, so that a kill loses little however slow the model."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from zhupi.inference.stage import Stages, in_batches, load_all

PARCEL_SECONDS = 20.0
_MOST_BATCHES = 8
_GROWTH = 4
_ROW_WEIGHT = 8


class Parcel(NamedTuple):
    start: int
    """The number of its first row. The others follow without a gap."""
    rows: list[Any]


class Parcels:
    """The first has one row. Later ones are sized by the pace of those that are finished."""

    def __init__(self, numbered: Iterable[tuple[int, Any]], batch_size: int) -> None:
        self._rest, self._ahead = iter(numbered), deque[tuple[int, Any]]()
        self._most_rows, self._budget = _MOST_BATCHES * batch_size, 0.0
        self._weights: dict[int, int] = {}

    def peek(self, rows: int) -> int:
        """How many rows are left, counting no further than `rows`."""
        self._ahead.extend(islice(self._rest, max(rows - len(self._ahead), 0)))
        return min(rows, len(self._ahead))

    def cut(self, workers: int = 1) -> Parcel:
        """A row must be left. Towards the end, parcels shrink so that all `workers` finish together."""
        most = -(-self.peek(self._most_rows * min(workers, _MOST_BATCHES)) // min(workers, _MOST_BATCHES))
        parcel, total = Parcel(self._ahead[0][0], []), 0
        while len(parcel.rows) < most:
            number, row = self._ahead[0]
            weight = _weight(row)
            if parcel.rows and (total + weight > self._budget or number != parcel.start + len(parcel.rows)):
                break
            parcel.rows.append(self._ahead.popleft()[1])
            total += weight
        self._weights[parcel.start] = total
        return parcel

    def took(self, start: int, seconds: float) -> None:
        weight = self._weights.pop(start)
        fitting = weight * PARCEL_SECONDS / max(seconds, 1e-6)
        self._budget = min(fitting, max(self._budget, _GROWTH * weight))


Work = Callable[[Stages, Parcels], Generator[Parcel, None, None]]
"""Gives each parcel's results once, in any order."""


class Shelf:
    """Results that wait for their turn."""

    def __init__(self) -> None:
        self._waiting: dict[int, list[Any]] = {}

    def holds(self, row: int) -> bool:
        """Whether an earlier run finished this row."""
        return False

    def put(self, results: Parcel) -> None:
        self._waiting[results.start] = results.rows

    def take(self, start: int) -> list[Any]:
        return self._waiting.pop(start, [])


def in_order(work: Work, shelf: Shelf, stages: Stages, items: Iterable[Any]) -> Generator[Any, None, None]:
    left = ((number, item) for number, item in enumerate(items) if not shelf.holds(number))
    parcels, given = Parcels(left, stages[0].batch_size), 0

    def ready() -> Generator[Any, None, None]:
        nonlocal given
        while results := shelf.take(given):
            given += len(results)
            yield from results

    if parcels.peek(1):
        with closing(work(stages, parcels)) as finished:
            for results in finished:
                shelf.put(results)
                # An earlier run's rows may come next, and their inputs must be read before they are given.
                parcels.peek(1)
                yield from ready()
    yield from ready()


def work_in_process(stages: Stages, parcels: Parcels) -> Generator[Parcel, None, None]:
    work = load_all(stages)
    while parcels.peek(1):
        parcel, started = parcels.cut(), time.monotonic()
        results = list(in_batches(work, stages[0].batch_size, parcel.rows))
        parcels.took(parcel.start, time.monotonic() - started)
        yield Parcel(parcel.start, results)


def _weight(row: Any) -> int:
    return _ROW_WEIGHT + sum(len(value) for value in vars(row).values() if isinstance(value, str))
