"""Stages on Ray Data, in pools of actors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from zhupi.distributed.capacity import find_capacity
from zhupi.distributed.data.actors import ColumnsActor
from zhupi.distributed.pool import Pool, plan_pools
from zhupi.errors import InputError
from zhupi.formats.rows import choose_columns

if TYPE_CHECKING:
    from ray.data import Dataset

    from zhupi.abduction.chooser import Chooser
    from zhupi.abduction.explainer import Explainer
    from zhupi.complexity.rater import ComplexityRater
    from zhupi.gec.corrector import Corrector


def apply(
    model: "Corrector | ComplexityRater | Explainer | Chooser",
    dataset: "Dataset",
    *,
    column: str | Sequence[str] | None = None,
) -> "Dataset":
    """Run a model over a Ray Dataset.

    Each worker loads the model for itself, so a model's folder must be in object storage or on every node.

    Args:
        model: A loaded `Corrector`, `ComplexityRater`, `Explainer` or `Chooser`.
        dataset: The rows. A rater also uses their columns `word`, `start` and `index`, where they exist.
        column: The input column, or a list of them for an explainer or a chooser. By default it is `text`
            (for a rater also `sentence`), or `obs1`, `obs2`, `hyp1` and `hyp2`.

    Returns:
        A lazy Dataset with the same rows in the same order, and the result's fields as new columns. It has no
        column `row`, because numbering a Dataset would run it.

    Raises:
        ZhupiError: `model` is not one of the four classes, or `column` names too many or too few columns.
    """
    chain = getattr(model, "_chain", None)
    if chain is None:
        raise InputError("apply takes a model and then a Dataset, as in apply(Corrector.load(), dataset)")
    columns = choose_columns(chain.fields, [column] if isinstance(column, str) else column or ())
    pools = plan_pools(chain.stages, find_capacity(), {}, spare_cpu=True)
    dataset = mapped(dataset, ColumnsActor, (chain, columns), pools, chain.stages[0].batch_size)
    dataset.context.execution_options.preserve_order = True
    return dataset


def mapped(
    dataset: "Dataset",
    actor: type,
    arguments: tuple[Any, ...],
    pools: Sequence[tuple[int, Pool]],
    rows: int,
) -> "Dataset":
    """`pools` has each pool's first size and its largest.

    Each `actor` is made with the `arguments`, the range of stages that it runs, and its threads.
    It takes a block at a time, or `rows` on a GPU, where Ray Data insists on a number.
    """
    import ray

    end = 0
    for first, pool in pools:
        start, end = end, end + pool.stages
        dataset = dataset.map_batches(
            actor,
            fn_constructor_args=(*arguments, start, end, pool.threads),
            batch_size=rows if pool.gpus else None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=pool.actors, initial_size=first),
            num_cpus=pool.cpus,
            num_gpus=pool.gpus,
        )
    return dataset
