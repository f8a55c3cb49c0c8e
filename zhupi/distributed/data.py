"""Stages on Ray Data, with a pool of actors for each, over zhupi's own rows or over a user's Dataset."""

import math
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from zhupi.distributed.actors import ColumnsActor, StageActor, raise_failure
from zhupi.distributed.failures import one_line_failures
from zhupi.distributed.pool import plan_pool, share_pool
from zhupi.errors import InputError
from zhupi.formats.arrow import from_dict, to_table
from zhupi.formats.rows import choose_columns
from zhupi.stage import Stages, batched

if TYPE_CHECKING:
    from ray.data import Dataset

    from zhupi.abduction.chooser import Chooser
    from zhupi.abduction.explainer import Explainer
    from zhupi.complexity.rater import ComplexityRater
    from zhupi.gec.corrector import Corrector

_BLOCKS_AT_LEAST = 8
"""A small input is cut finer than the stage's batch, so that it still spreads over the pool."""


def apply(
    model: "Corrector | ComplexityRater | Explainer | Chooser",
    dataset: "Dataset",
    *,
    column: str | Sequence[str] | None = None,
) -> "Dataset":
    """The dataset with the model's results as new columns, in the same order. Like any Dataset, it is lazy.

    `column` names the inputs, unless they are called `text`, or `obs1`, `obs2`, `hyp1` and `hyp2`.
    A rater also takes `sentence` for `text`, and uses `word`, `start` and `index` where they exist.
    Each worker loads the model for itself, so a model folder must be at the same path on every node.
    """
    chain = getattr(model, "_chain", None)
    if chain is None:
        raise InputError("apply takes a model and then a Dataset, as in apply(Corrector.load(), dataset)")
    columns = choose_columns(chain.fields, [column] if isinstance(column, str) else column or ())
    actors = [(ColumnsActor, (chain, index, columns)) for index in range(len(chain.stages))]
    return _mapped(dataset, chain.stages, actors)


def run_on_ray(stages: Stages, items: Iterable[Any]) -> Generator[Any, None, None]:
    """A `Runner`. Ray must be connected."""
    import ray

    rest, stage = iter(items), stages[0]
    first = list(islice(rest, stage.batch_size * _BLOCKS_AT_LEAST))
    if not first:
        return
    size = max(math.ceil(len(first) / _BLOCKS_AT_LEAST), stage.batch_size // 16, 1)
    blocks = [ray.put(to_table(batch, stage.input_type)) for batch in batched(chain(first, rest), size)]
    with one_line_failures():
        dataset = ray.data.from_arrow_refs(blocks)
        dataset.context.enable_progress_bars = False
        dataset.context.print_on_execution_start = False
        actors = [(StageActor, (stage,)) for stage in stages]
        with closing(_tables(_mapped(dataset, stages, actors, len(blocks)))) as tables:
            for table in tables:
                raise_failure(table)
                yield from (from_dict(row, stages[-1].output_type) for row in table.to_pylist())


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
    dataset: "Dataset",
    stages: Stages,
    actors: Sequence[tuple[type, tuple[Any, ...]]],
    blocks: int | None = None,
) -> "Dataset":
    """`actors` has each stage's class and its arguments."""
    import ray

    whole = plan_pool(stages[0].device, [node["Resources"] for node in ray.nodes() if node["Alive"]])
    pools = share_pool(whole, [stage.cost for stage in stages])
    for (actor, arguments), pool in zip(actors, pools, strict=True):
        size = min(pool.actors, blocks or pool.actors)
        dataset = dataset.map_batches(
            actor,
            fn_constructor_args=(*arguments, pool.threads),
            batch_size=None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=size, initial_size=size),
            num_cpus=pool.cpus,
            num_gpus=pool.gpus,
        )
    dataset.context.execution_options.preserve_order = True
    return dataset
