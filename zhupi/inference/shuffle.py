"""Bringing rows with equal hashes to one worker, so that the workers can share the search for repeats."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from zhupi.formats.parquet import from_bytes, to_bytes
from zhupi.inference.jobs import Executor
from zhupi.inference.journal import Journal

HASH = "hash"
"""A column of unsigned 64-bit numbers."""
PARTITION_ROWS = 250_000
_MAX_PARTITIONS = 64

Item = TypeVar("Item")
Result = TypeVar("Result")


def count_partitions(rows: int) -> int:
    """Into how many partitions to cut so many rows."""
    return min(max(math.ceil(rows / PARTITION_ROWS), 1), _MAX_PARTITIONS)


def shuffle(
    executor: Executor,
    items: Sequence[Item],
    load: Callable[[Journal, Item], tuple[pa.Table, Any]],
    reduce: Callable[[Journal, pa.Table], Result],
    partitions: int,
) -> tuple[list[Any], Iterator[Result]]:
    """Load a table for each item, and reduce the rows of each range of hashes. Both run on the workers.

    Args:
        executor: Has the workers.
        items: What `load` takes. There is at least one.
        load: Gives an item's table, which has the column `HASH`, and any notes about it.
        reduce: Takes a partition's rows, in the order of the items and of their tables.
        partitions: How many ranges of hashes there are.

    Returns:
        Each item's notes, and each partition's result, from the lowest hashes to the highest.
    """
    written = list(executor.map(partial(_scatter, load, partitions), items))
    by_partition = [[names[partition] for names, _ in written] for partition in range(partitions)]
    return [notes for _, notes in written], executor.map(partial(_gather, reduce), by_partition)


def _scatter(load: Callable[..., Any], partitions: int, journal: Journal, item: Any) -> tuple[list[str], Any]:
    table, notes = load(journal, item)
    chosen = ((table[HASH].to_numpy() >> np.uint64(32)) * np.uint64(partitions)) >> np.uint64(32)
    contents = (to_bytes(table.filter(chosen == number)) for number in range(partitions))
    files = {journal.scratch_name(content): content for content in contents}
    journal.write(files)
    return list(files), notes


def _gather(reduce: Callable[..., Any], journal: Journal, names: Sequence[str]) -> Any:
    return reduce(journal, pa.concat_tables(from_bytes(journal.read(name)) for name in names))
