"""A stage as a Ray Data actor, from Arrow tables to Arrow tables."""

import os
import pickle
import sys
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa

from zhupi.distributed.data.desk import Packet
from zhupi.distributed.failures import as_seen_by_worker
from zhupi.distributed.gpus import claim_gpu
from zhupi.errors import InputError, ZhupiError
from zhupi.formats.arrow import from_dict, schema_of, to_dict, to_table
from zhupi.formats.rows import find_column, kept_name
from zhupi.inference.stage import Chain, Rejection, Stage, around_rejections, in_batches

_CARRIED = "__zhupi_record__"


class _Actor:
    def __init__(self, stage: Stage[Any, Any], threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)
        self._stage = stage
        self._work: Callable[[Any], list[Any]] | ZhupiError
        try:
            claim_gpu(hide_others=True)
            self._work = stage.load()
        except ZhupiError as error:
            # Raised here, it would reach the driver as a dead actor, after retries.
            self._work = as_seen_by_worker(error)

    def _results(self, inputs: Iterable[Any]) -> Generator[Any, None, None]:
        if isinstance(self._work, ZhupiError):
            raise self._work
        return in_batches(self._work, self._stage.batch_size, inputs)


class StageActor(_Actor):
    """Its tables are packets. The first stage has the desk, and trades each ticket for a parcel."""

    def __init__(self, stage: Stage[Any, Any], desk: Any, threads: int) -> None:
        super().__init__(stage, threads)
        self._desk = desk

    def __call__(self, table: pa.Table) -> pa.Table:
        return pa.concat_tables(self._process(Packet(**row)).to_table() for row in table.to_pylist())

    def _process(self, packet: Packet) -> Packet:
        import ray

        try:
            if isinstance(self._work, ZhupiError):
                raise self._work
            if self._desk:
                packet = ray.get(self._desk.trade.remote(packet.ticket))
            if not packet.rows:
                return packet
            started = time.monotonic()
            rows = pickle.dumps(list(self._results(pickle.loads(packet.rows))))
            return replace(packet, rows=rows, seconds=packet.seconds + time.monotonic() - started)
        except ZhupiError as error:
            return Packet(packet.ticket, failure=pickle.dumps(error))


class ColumnsActor(_Actor):
    """Its tables are a user's. Between stages the record travels in one more column, null if rejected."""

    def __init__(self, chain: Chain, index: int, columns: Sequence[str], threads: int) -> None:
        super().__init__(chain.stages[index], threads)
        self._chain, self._columns, self._is_last = chain, columns, index == len(chain.stages) - 1

    def __call__(self, table: pa.Table) -> pa.Table:
        rows, schema = self._values(table), schema_of(self._stage.output_type)
        if _CARRIED in table.column_names:
            admitted = [
                from_dict(record, self._stage.input_type) if record else self._chain.admit(values)
                for record, values in zip(table[_CARRIED].to_pylist(), rows, strict=True)
            ]
            table = table.drop_columns(_CARRIED)
        else:
            admitted = list(map(self._chain.admit, rows))
        outputs = list(around_rejections(admitted, self._results))
        if not self._is_last:
            pairs = zip(admitted, outputs, strict=True)
            carried = [None if isinstance(item, Rejection) else to_dict(output) for item, output in pairs]
            return table.append_column(_CARRIED, pa.array(carried, pa.struct(schema)))
        kept = [kept_name(name, schema.names, table.column_names) for name in table.column_names]
        results = to_table(outputs, self._stage.output_type)
        return pa.table([*table.columns, *results.columns], names=[*kept, *schema.names])

    def _values(self, table: pa.Table) -> list[tuple[Any, ...]]:
        names, chain, (first, *others) = table.column_names, self._chain, self._columns
        aliases = chain.aliases if first == chain.fields[0] else ()
        required = [next((name for name in (first, *aliases) if name in names), first), *others]
        if absent := [column for column in required if column not in names]:
            raise InputError(f"the Dataset has no column {absent[0]!r}; pass column= from {names}")
        chosen = [*required, *(find_column(names, name) for name in chain.optional)]
        columns = (table[name].to_pylist() if name else [None] * len(table) for name in chosen)
        return list(zip(*columns, strict=True))
