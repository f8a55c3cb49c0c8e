"""The steps of a run: the rows of each, and its learning rate."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar, Protocol
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from zhupi.training.prepared import read_prepared, read_report
from zhupi.training.settings import Phase, TrainingSettings

_BATCHES_SORTED_TOGETHER = 100


class Rows(Protocol):
    """A step's rows. Slicing them is cheap, as they are not read or made until a task collates them."""

    @property
    def lengths(self) -> NDArray[Any]:
        """The tokens in each row."""

    def __len__(self) -> int: ...

    def __getitem__(self, part: slice, /) -> "Rows": ...


class Steps(Protocol):
    """The rows of each step of one phase, fixed by the seed alone."""

    def __len__(self) -> int: ...

    def __getitem__(self, step: int, /) -> Rows: ...


class RowStore:
    """A folder of prepared data, open for reading any of its rows."""

    _opened: ClassVar[WeakValueDictionary[tuple[str, str], "RowStore"]] = WeakValueDictionary()

    def __init__(self, table: pa.Table) -> None:
        self.table, self.lengths = table, table["length"].to_numpy()
        self._chunks = table.to_batches()
        self._starts = np.cumsum([0, *map(len, self._chunks)])

    @classmethod
    def open(cls, folder: str) -> "RowStore":
        """Phases that read the same folder share one temporary copy of it."""
        key = folder, read_report(folder)["digest"]
        return cls._opened.get(key) or cls._opened.setdefault(key, cls(read_prepared(folder)))

    def take(self, indices: NDArray[np.int64]) -> pa.RecordBatch:
        """The rows with these numbers, in this order."""
        # The table's own `take` would copy every chunk into memory first.
        chunks = np.searchsorted(self._starts, indices, "right") - 1
        positions = zip(chunks.tolist(), (indices - self._starts[chunks]).tolist(), strict=True)
        return pa.concat_batches([self._chunks[chunk].slice(row, 1) for chunk, row in positions])


@dataclass(frozen=True, eq=False)
class StoredRows(Sequence[dict[str, Any]]):
    """Rows of prepared data. A task reads them as dictionaries, or far more quickly as Arrow `columns`."""

    store: RowStore
    indices: NDArray[np.int64]
    phase: Phase

    @property
    def lengths(self) -> NDArray[Any]:
        """The tokens in each row."""
        return self.store.lengths[self.indices]

    def columns(self) -> pa.RecordBatch:
        """The rows as an Arrow batch."""
        return self.store.take(self.indices)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, key: Any) -> Any:
        return replace(self, indices=self.indices[key]) if isinstance(key, slice) else self._records[key]

    @cached_property
    def _records(self) -> list[dict[str, Any]]:
        return self.columns().to_pylist() if len(self) else []


class Epochs:
    """The steps of a phase that passes over prepared data, or over those of its rows that `only` lists."""

    def __init__(
        self, settings: TrainingSettings, number: int, only: NDArray[np.int64] | None = None
    ) -> None:
        self._phase = phase = settings.data[number]
        self._store = RowStore.open(phase.path)
        rows = np.arange(len(self._store.lengths)) if only is None else only
        generator, lengths = np.random.default_rng([settings.seed, number]), self._store.lengths[rows]
        self._plan: list[NDArray[np.int64]] = []
        for epoch in range(math.ceil(phase.epochs)):
            order = generator.permutation(len(rows))[: math.ceil(min(phase.epochs - epoch, 1) * len(rows))]
            batches = list(_cut(order, lengths, *settings.batch_limits(phase)))
            self._plan += [rows[batches[index]] for index in generator.permutation(len(batches))]

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, step: int) -> StoredRows:
        return StoredRows(self._store, self._plan[step], self._phase)


class Batches:
    """Every step of a run, counted from 0. `plan` gives the steps of the phase with a given number.

    All workers know the whole plan, so they agree on the number of steps, the result does not depend on how
    many they are, and resuming needs only the step's number.
    """

    def __init__(self, settings: TrainingSettings, plan: Callable[[int], Steps] | None = None) -> None:
        self._settings = settings
        self._phases = [plan(n) if plan else Epochs(settings, n) for n in range(len(settings.data))]
        *starts, total = accumulate(map(len, self._phases), initial=0)
        self._steps = min(total, settings.max_steps or total)
        self.starts = [start for start in starts if start < self._steps]
        """The first step of each phase."""

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, step: int) -> Any:
        if not 0 <= step < self._steps:
            raise IndexError(step)
        number = bisect(self.starts, step) - 1
        return self._phases[number][step - self.starts[number]]

    def learning_rate(self, step: int) -> float:
        """A linear rise, a plateau and a linear fall. A phase with a rate of its own begins them anew."""
        schedules = {
            start: phase
            for start, phase in zip(self.starts, self._settings.data, strict=False)
            if phase.learning_rate or not start
        }
        first = max(start for start in schedules if start <= step)
        steps = min((start for start in schedules if start > step), default=self._steps) - first
        phase, done = schedules[first], step - first
        rise = math.ceil(self._settings.warmup_share * steps)
        fall = min(math.ceil(phase.decay_share * steps), steps - rise)
        share = (done + 1) / rise if done < rise else min((steps - done) / fall, 1)
        return (phase.learning_rate or self._settings.learning_rate) * share


def _cut(
    order: NDArray[np.int64], lengths: NDArray[Any], rows: int, tokens: int
) -> Iterator[NDArray[np.int64]]:
    """Rows of like length go together, so that little is padding."""
    chunk_size = _BATCHES_SORTED_TOGETHER * (rows or max(int(tokens / lengths.mean()), 1))
    for offset in range(0, len(order), chunk_size):
        chunk = order[offset : offset + chunk_size]
        chunk = chunk[np.argsort(-lengths[chunk], kind="stable")]
        while len(chunk):
            size = rows or max(tokens // lengths[chunk[0]], 1)
            yield chunk[:size]
            chunk = chunk[size:]
