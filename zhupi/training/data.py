"""The order in which prepared data is trained on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from zhupi.training.prepared import read_prepared
from zhupi.training.settings import TrainingSettings

_BATCHES_SORTED_TOGETHER = 100


class Batches:
    """Every step's rows, fixed by the seed alone.

    All workers know the whole plan, so they agree on the number of steps, the result does not depend on how
    many they are, and resuming needs only the step's number.
    """

    def __init__(self, settings: TrainingSettings) -> None:
        self._plan: list[tuple[pa.Table, NDArray[np.int64]]] = []
        for number, phase in enumerate(settings.data):
            table = read_prepared(phase.path)
            lengths = table["length"].to_numpy()
            generator = np.random.default_rng([settings.seed, number])
            for epoch in range(int(np.ceil(phase.epochs))):
                order = generator.permutation(len(table))[
                    : int(np.ceil(min(phase.epochs - epoch, 1) * len(table)))
                ]
                batches = list(_cut(order, lengths, settings))
                self._plan += [(table, batches[index]) for index in generator.permutation(len(batches))]
        self._plan = self._plan[: settings.max_steps]

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, step: int) -> list[dict[str, Any]]:
        table, indices = self._plan[step]
        # `take` would copy every chunk into memory first.
        return pa.concat_tables(table.slice(index, 1) for index in indices).to_pylist()


def _cut(
    order: NDArray[np.int64], lengths: NDArray[np.int32], settings: TrainingSettings
) -> Iterator[NDArray[np.int64]]:
    """Rows of like length go together, so that little is padding."""
    tokens = settings.batch_tokens or 0
    chunk_size = _BATCHES_SORTED_TOGETHER * (settings.batch_size or max(int(tokens / lengths.mean()), 1))
    for offset in range(0, len(order), chunk_size):
        chunk = order[offset : offset + chunk_size]
        chunk = chunk[np.argsort(-lengths[chunk], kind="stable")]
        while len(chunk):
            size = settings.batch_size or max(tokens // lengths[chunk[0]], 1)
            yield chunk[:size]
            chunk = chunk[size:]
