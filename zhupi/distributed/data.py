"""Any stage on Ray Data: one generic actor, over zhupi's own rows or over a user's Dataset."""

import math
import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import fields
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from zhupi.distributed.failures import one_line_failures
from zhupi.distributed.pool import plan_pool
from zhupi.errors import InputError, ZhupiError
from zhupi.formats.arrow import from_dict, to_table
from zhupi.formats.rows import kept_name
from zhupi.stage import Stage, batched

if TYPE_CHECKING:
    from ray.data import Dataset

    from zhupi.gec.corrector import Corrector

_FAILURE = "__failure__"
_BLOCKS_AT_LEAST = 8
"""A small input is cut finer than the stage's batch, so that it still spreads over the pool."""


def apply(model: "Corrector", dataset: "Dataset", *, column: str = "text") -> "Dataset":
    """The dataset with the model's results as new columns, in the same order. Like any Dataset, it is lazy.

    Each worker loads the model for itself, so a model folder must be at the same path on every node.
    """
    stage = getattr(model, "_stage", None)
    if stage is None:
        raise InputError("apply takes a model and then a Dataset, as in apply(Corrector.load(), dataset)")
    return _mapped(dataset, stage, column)


def run_on_ray(stage: Stage[Any, Any], items: Iterable[Any]) -> Generator[Any, None, None]:
    """A `Runner`. Ray must be connected."""
    import ray

    rest = iter(items)
    first = list(islice(rest, stage.batch_size * _BLOCKS_AT_LEAST))
    if not first:
        return
    size = max(math.ceil(len(first) / _BLOCKS_AT_LEAST), stage.batch_size // 16)
    blocks = [ray.put(to_table(batch, stage.input_type)) for batch in batched(chain(first, rest), size)]
    with one_line_failures():
        dataset = ray.data.from_arrow_refs(blocks)
        dataset.context.enable_progress_bars = False
        dataset.context.print_on_execution_start = False
        with closing(_tables(_mapped(dataset, stage, None, len(blocks)))) as tables:
            for table in tables:
                if table.column_names == [_FAILURE]:
                    raise pickle.loads(table[_FAILURE][0].as_py())
                yield from (from_dict(row, stage.output_type) for row in table.to_pylist())


def _tables(dataset: "Dataset") -> Generator[pa.Table, None, None]:
    """`iter_batches` leaves threads behind when interrupted, and one that outlives Ray ends the process."""
    import ray

    try:
        for bundle in dataset.iter_internal_ref_bundles():
            yield from ray.get(list(bundle.block_refs))
    finally:
        if executor := dataset._current_executor:
            executor.shutdown(force=False)


def _mapped(
    dataset: "Dataset", stage: Stage[Any, Any], column: str | None, blocks: int | None = None
) -> "Dataset":
    import ray

    pool = plan_pool(stage.device, [node["Resources"] for node in ray.nodes() if node["Alive"]])
    actors = min(pool.actors, blocks or pool.actors)
    mapped = dataset.map_batches(
        StageActor,
        fn_constructor_args=(stage, column, pool.threads),
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors, initial_size=actors),
        num_cpus=pool.cpus,
        num_gpus=pool.gpus,
    )
    mapped.context.execution_options.preserve_order = True
    return mapped


class StageActor:
    """Given a `column`, it reads that one and keeps all; otherwise the table is the stage's input records."""

    def __init__(self, stage: Stage[Any, Any], column: str | None, threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)
        self._stage, self._column = stage, column
        self._work: Callable[[Any], list[Any]] | ZhupiError
        try:
            self._work = stage.load()
        except ZhupiError as error:
            # Raised here, it would reach the driver as a dead actor, after retries.
            self._work = error

    def __call__(self, table: pa.Table) -> pa.Table:
        if isinstance(self._work, ZhupiError):
            if self._column is None:
                # As data, because Ray Data keeps only the text of an exception.
                return pa.table({_FAILURE: [pickle.dumps(self._work)]})
            raise self._work
        batches = batched(self._inputs(table), self._stage.batch_size)
        results = to_table(
            [output for batch in batches for output in self._work(batch)], self._stage.output_type
        )
        if self._column is None:
            return results
        added = [field.name for field in fields(self._stage.output_type)]
        kept = [kept_name(name, added, table.column_names) for name in table.column_names]
        return pa.table([*table.columns, *results.columns], names=[*kept, *added])

    def _inputs(self, table: pa.Table) -> list[Any]:
        if self._column is None:
            return [from_dict(row, self._stage.input_type) for row in table.to_pylist()]
        if self._column not in table.column_names:
            raise InputError(
                f"the Dataset has no column {self._column!r}; pass column= one of {table.column_names}"
            )
        return [self._stage.input_type(value) for value in table[self._column].to_pylist()]
