"""A stage as a Ray Data actor, from Arrow tables to Arrow tables."""

import os
import pickle
import sys
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from zhupi.errors import InputError, ZhupiError
from zhupi.formats.arrow import from_dict, schema_of, to_dict, to_table
from zhupi.formats.rows import kept_name
from zhupi.stage import Chain, Stage, batched

_FAILURE, _CARRIED = "__failure__", "__zhupi_record__"


def raise_failure(table: pa.Table) -> None:
    if table.column_names == [_FAILURE]:
        raise pickle.loads(table[_FAILURE][0].as_py())


class StageActor:
    """Its tables hold the stage's own records."""

    def __init__(self, stage: Stage[Any, Any], threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)
        self._stage = stage
        self._work: Callable[[Any], list[Any]] | ZhupiError
        try:
            self._work = stage.load()
        except ZhupiError as error:
            # Raised here, it would reach the driver as a dead actor, after retries.
            self._work = error

    def __call__(self, table: pa.Table) -> pa.Table:
        try:
            raise_failure(table)
            inputs = [from_dict(row, self._stage.input_type) for row in table.to_pylist()]
            return to_table(self._results(inputs), self._stage.output_type)
        except ZhupiError as error:
            # As data, because Ray Data keeps only the text of an exception.
            return pa.table({_FAILURE: [pickle.dumps(error)]})

    def _results(self, inputs: Sequence[Any]) -> list[Any]:
        if isinstance(self._work, ZhupiError):
            raise self._work
        return [output for batch in batched(inputs, self._stage.batch_size) for output in self._work(batch)]


class ColumnsActor(StageActor):
    """Its tables are a user's. Between stages the record travels in one more column, null if rejected."""

    def __init__(self, chain: Chain, index: int, columns: Sequence[str], threads: int) -> None:
        super().__init__(chain.stages[index], threads)
        self._chain, self._columns, self._is_last = chain, columns, index == len(chain.stages) - 1

    def __call__(self, table: pa.Table) -> pa.Table:
        if absent := [column for column in self._columns if column not in table.column_names]:
            raise InputError(
                f"the Dataset has no column {absent[0]!r}; pass column= from {table.column_names}"
            )
        rows = list(zip(*(table[column].to_pylist() for column in self._columns), strict=True))
        input_type, schema = self._stage.input_type, schema_of(self._stage.output_type)
        if _CARRIED in table.column_names:
            inputs = [record and from_dict(record, input_type) for record in table[_CARRIED].to_pylist()]
            table = table.drop_columns(_CARRIED)
        else:
            inputs = [None if self._chain.fault(*values) else input_type(*values) for values in rows]
        done = iter(self._results([item for item in inputs if item]))
        if not self._is_last:
            carried = [item and to_dict(next(done)) for item in inputs]
            return table.append_column(_CARRIED, pa.array(carried, pa.struct(schema)))
        outputs = [
            next(done) if item else self._chain.rejected(values, self._chain.fault(*values) or "")
            for item, values in zip(inputs, rows, strict=True)
        ]
        kept = [kept_name(name, schema.names, table.column_names) for name in table.column_names]
        results = to_table(outputs, self._stage.output_type)
        return pa.table([*table.columns, *results.columns], names=[*kept, *schema.names])
