"""Stages on Ray Data, in pools of actors."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from zhupi.distributed.capacity import find_capacity
from zhupi.distributed.data.actors import ColumnsActor
from zhupi.distributed.pool import Pool, plan_pools
from zhupi.errors import InputError
from zhupi.formats.rows import choose_columns
from zhupi.inference.loaded import as_names
from zhupi.inference.stage import Chain, PoolSettings

if TYPE_CHECKING:
    from ray.data import Dataset

    from zhupi.abduction.chooser import Chooser
    from zhupi.abduction.explainer import Explainer
    from zhupi.abduction.fact_finder import FactFinder
    from zhupi.complexity.rater import ComplexityRater
    from zhupi.gec.corrector import Corrector


def apply(
    model: "Corrector | ComplexityRater | Explainer | Chooser | FactFinder | type",
    dataset: "Dataset",
    *,
    column: str | Sequence[str] | None = None,
    options: Mapping[str, Any] | None = None,
    workers: int | None = None,
    gpus: float | None = None,
    batch_size: int | None = None,
) -> "Dataset":
    """Run a model over a Ray Dataset.

    Each worker loads the model for itself, so a model's folder must be in object storage or on every node.

    Args:
        model: The class `Corrector`, `ComplexityRater`, `Explainer`, `Chooser` or `FactFinder`, and then the
            driver loads no weights. An instance of one serves too.
        dataset: The rows. A rater also uses their columns `word`, `start` and `index`, where they exist.
        column: The input column, or a list of them for an explainer or a chooser. By default it is `text`
            (for a rater also `sentence`), or `obs1`, `obs2`, `hyp1` and `hyp2`.
        options: With a class, the arguments of its `load`, such as `{"model": "s3://bucket/model"}`.
        workers: How many actors each stage gets. By default they fill the cluster.
        gpus: Each actor's share of a GPU, from 0 to 1.
        batch_size: How many rows an actor gives the model at once. By default it is 256 for correcting.

    Returns:
        A lazy Dataset with the same rows in the same order, and the result's fields as new columns. It has no
        column `row`, because numbering a Dataset would run it.

    Raises:
        ZhupiError: `model` is not one of those classes, an option is wrong, the cluster could never hold
            the actors, or `column` names too many or too few columns.
    """
    chain = _chain_of(model, options)
    if batch_size is not None and not (isinstance(batch_size, int) and batch_size > 0):
        raise InputError(f"apply: batch_size is {batch_size!r}; give a whole number from 1")
    asked = {}
    if workers is not None or gpus is not None:
        wish = PoolSettings.parse({"workers": workers, "gpus": gpus}, "apply")
        on_cpu = wish.model_copy(update={"gpus": None})
        asked = {stage.name: on_cpu if stage.device == "cpu" else wish for stage in chain.stages}
    columns = choose_columns(chain.fields, [column] if isinstance(column, str) else column or ())
    pools = plan_pools(chain.stages, find_capacity(), asked, spare_cpu=True)
    rows = batch_size or chain.stages[0].batch_size
    dataset = mapped(dataset, ColumnsActor, (chain, columns, batch_size), pools, rows)
    dataset.context.execution_options.preserve_order = True
    return dataset


def _chain_of(model: Any, options: Mapping[str, Any] | None) -> Chain:
    if hasattr(model, "_chain"):
        if options:
            raise InputError("apply: `options` go with a class, as in apply(Corrector, dataset, options=...)")
        return model._chain
    from zhupi import Chooser, ComplexityRater, Corrector, Explainer, FactFinder
    from zhupi.abduction.spec import CHOOSE, EXPLAIN, FACTS
    from zhupi.complexity.spec import COMPLEXITY
    from zhupi.gec.spec import CORRECT

    specs: dict[type, Any] = {
        Corrector: CORRECT,
        ComplexityRater: COMPLEXITY,
        Explainer: EXPLAIN,
        Chooser: CHOOSE,
        FactFinder: FACTS,
    }
    if isinstance(model, type) and model in specs:
        return specs[model].server_settings.parse(as_names(options or {}), "apply: options").chain()
    raise InputError("apply takes a model and then a Dataset, as in apply(Corrector, dataset)")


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
