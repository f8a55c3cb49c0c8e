"""What runs in Ray's workers: a stage over shards or over a user's tables, and the relay to the driver."""

import os
import pickle
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from zhupi.distributed.cluster import on_this_node
from zhupi.distributed.data.metrics import BatchMetrics
from zhupi.distributed.failures import as_seen_by_worker
from zhupi.distributed.gpus import claim_gpu
from zhupi.distributed.process import environment
from zhupi.errors import InputError, ZhupiError
from zhupi.formats.arrow import from_dict, schema_of, to_dict, to_table
from zhupi.formats.rows import find_column, kept_name
from zhupi.inference.jobs import ShardWorker
from zhupi.inference.journal import Journal
from zhupi.inference.shards import Job
from zhupi.inference.stage import Chain, Rejection, around_rejections, in_batches, load_all

_CARRIED = "__zhupi_record__"


def pack(*values: Any) -> pa.Table:
    """Any values as a block. Each is one row, so that Ray Data never splits it."""
    return pa.table({"value": pa.array(map(pickle.dumps, values), pa.large_binary())})


def unpack(block: pa.Table) -> Iterator[Any]:
    """The values in a block. One that is an error is raised."""
    for pickled in block["value"].to_pylist():
        if isinstance(value := pickle.loads(pickled), Exception):
            raise value
        yield value


def run_task(function: Callable[[Any], Any], variables: Mapping[str, str], block: pa.Table) -> pa.Table:
    """The function's results for a block's values, with these variables set in the environment.

    An error that a user can cause travels as a value, because Ray Data keeps only an exception's text.
    """
    try:
        with environment(variables):
            return pack(*map(function, unpack(block)))
    except (ZhupiError, OSError) as error:
        return pack(error)


def start_relay() -> Any:
    """An actor on the driver's machine, which reads and writes files for workers that cannot see them."""
    import ray

    # A local class travels by value, so a relay that is never asked imports nothing.
    class Relay:
        def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
            return function(*arguments)

    return ray.remote(Relay).options(max_restarts=-1, **on_this_node()).remote()


def ask_relay(relay: Any, variables: Mapping[str, str], function: Callable[..., Any], *arguments: Any) -> Any:
    """Have the relay call the function, and give its result or raise its error."""
    import ray

    call = relay.call.options(max_task_retries=-1)
    return next(unpack(ray.get(call.remote(run_task, lambda _: function(*arguments), variables, pack(None)))))


class _Actor:
    def __init__(self, load: Callable[[], Any], threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)
        self._failure: ZhupiError | None = None
        try:
            claim_gpu(hide_others=True)
            self._work = load()
        except ZhupiError as error:
            # Raised here, it would reach the driver as a dead actor, after retries.
            self._failure = as_seen_by_worker(error)


class ShardActor(_Actor):
    """Some stages of a job. The first stage's actors read the shards, and the last one's write the output."""

    def __init__(
        self, job: Job, journal: Journal, variables: Mapping[str, str], first: int, end: int, threads: int
    ) -> None:
        self._worker = ShardWorker(job, journal, first, end)
        self._variables = variables
        super().__init__(lambda: self._worker.work, threads)

    def __call__(self, block: pa.Table) -> pa.Table:
        return pack(self._failure) if self._failure else run_task(self._worker, self._variables, block)


class ColumnsActor(_Actor):
    """Some stages over a user's tables. Between pools the record travels in one more column."""

    def __init__(
        self, chain: Chain, columns: Sequence[str], batch_size: int | None, first: int, end: int, threads: int
    ) -> None:
        self._stages = chain.stages[first:end]
        self._batch_size = batch_size or self._stages[0].batch_size
        self._metrics = BatchMetrics(chain.stages[-1].name)
        self._chain = chain
        self._columns = columns
        self._is_last = end == len(chain.stages)
        super().__init__(partial(load_all, self._stages), threads)

    def __call__(self, table: pa.Table) -> pa.Table:
        rows = self._values(table)
        schema = schema_of(self._stages[-1].output_type)
        if _CARRIED in table.column_names:
            admitted = [
                from_dict(record, self._stages[0].input_type) if record else self._chain.admit(values)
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
        edits = sum(len(getattr(output, "edits", ())) for output in outputs)
        rejected = sum(bool(getattr(output, "error", None)) for output in outputs)
        self._metrics.add({"rows": len(outputs), "edits": edits, "rejected": rejected})
        kept = [kept_name(name, schema.names, table.column_names) for name in table.column_names]
        results = to_table(outputs, self._stages[-1].output_type)
        return pa.table([*table.columns, *results.columns], names=[*kept, *schema.names])

    def _results(self, inputs: Iterable[Any]) -> Generator[Any, None, None]:
        if self._failure:
            raise self._failure
        return in_batches(self._work, self._batch_size, inputs)

    def _values(self, table: pa.Table) -> list[tuple[Any, ...]]:
        names = table.column_names
        chain = self._chain
        first, *others = self._columns
        aliases = chain.aliases if first == chain.fields[0] else ()
        required = [next((name for name in (first, *aliases) if name in names), first), *others]
        if absent := [column for column in required if column not in names]:
            raise InputError(f"the Dataset has no column {absent[0]!r}; pass column= from {names}")
        chosen = [*required, *(find_column(names, name) for name in chain.optional)]
        columns = (table[name].to_pylist() if name else [None] * len(table) for name in chosen)
        return list(zip(*columns, strict=True))
