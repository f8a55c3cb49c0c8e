"""Running the pipeline in a working folder beside the model, and delivering the model when it is whole."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from zhupi.errors import InputError
from zhupi.gec.train.comparison import SCORES
from zhupi.models.adapter import make_self_contained
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.finetune.plan import PIPELINE, FinetuneSettings, Plan, make_plan
from zhupi.pipeline.finetune.report import card_section
from zhupi.pipeline.run import Run
from zhupi.progress import Progress, silent
from zhupi.storage.atomic import claimed
from zhupi.storage.cache import CachedCopy, local_copy
from zhupi.storage.location import Location
from zhupi.storage.outputs import DOCUMENT, MODEL, Kind, Output, Recipe, refuse_replacing
from zhupi.storage.versioned import read_json, write_json
from zhupi.training.card import model_name
from zhupi.training.prepared import read_report

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
RECORD = "finetune.json"
"""In the model's folder it holds the scores, and in the working folder it is the manifest."""
_WORKING_FOLDER = Kind("fine-tuning", "the work of `zhupi finetune`", progress=".+", manifest=RECORD)


def finetune(
    settings: FinetuneSettings, engine: Engine, overwrite: bool = False, progress: Progress = silent
) -> dict[str, Any]:
    """Train a corrector on the user's pairs, and write it to `settings.output`. A stopped run goes on.

    Args:
        settings: The pairs, the model to start from, and the output.
        engine: Where preparing and training run.
        overwrite: Whether a model, or a training with other settings, may be replaced.
        progress: Is told how far each step has come.

    Returns:
        The scores before and after, as the model's finetune.json has them.

    Raises:
        ZhupiError: If the pairs, a setting or the output cannot be used, or a step fails.
    """
    plan = make_plan(settings)
    for folder in (settings.output, str(plan.run)):
        refuse_replacing(folder, plan.inputs)
    model = Output(settings.output, MODEL)
    if not overwrite and model.is_up_to_date(plan.recipe):
        log.info("%s: up to date; it was made from the same pairs and settings", settings.output)
        return read_json(local_copy(Location(settings.output) / RECORD))
    model.check(overwrite)
    Output(str(plan.run), _WORKING_FOLDER).check()
    _saved_pipeline(plan).check(overwrite=True)
    run = Run(engine, overwrite, progress)
    run.check(plan.steps)
    with _working_in(plan), _each_scoring_warning_once():
        names = list(plan.steps)
        training = names.index("train")
        run.steps(plan.steps, names[:training])
        _clear_other_training(plan, overwrite)
        _save_pipeline(plan)
        run.steps(plan.steps, names[training:])
        with model.replacing(overwrite, plan.recipe) as scratch:
            return _deliver(plan, settings.output, scratch)


@contextmanager
def _working_in(plan: Plan) -> Iterator[None]:
    """Locks the working folder. A new one is removed if the pairs are refused."""
    folder = plan.run
    is_new = not plan.run.exists()
    path = CachedCopy(folder).path
    is_useless = False
    try:
        with claimed(path.parent if folder.is_uri else path, str(folder)):
            try:
                Output(str(folder), _WORKING_FOLDER).begin(Recipe({}))
                yield
            except InputError:
                is_useless = is_new and not Location(plan.steps["prepare"].output).exists()
                raise
    finally:
        # Only once the lock is released, as Windows removes no folder that has an open file.
        if is_useless:
            folder.delete()


@contextmanager
def _each_scoring_warning_once() -> Iterator[None]:
    """Several steps score, and each would say that the tables are missing or the script is traditional."""
    given = set()

    def is_new(record: logging.LogRecord) -> bool:
        is_repeated = record.levelno >= logging.WARNING and record.msg in given
        given.add(record.msg)
        return not is_repeated

    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("zhupi.gec.scoring.tables", "zhupi.gec.scoring.score")):
            logger.addFilter(is_new)
            stack.callback(logger.removeFilter, is_new)
        yield


def _clear_other_training(plan: Plan, overwrite: bool) -> None:
    from zhupi.training.run_folder import RunFolder

    step: Any = plan.steps["train"]
    folder = RunFolder(step.output)
    changed = folder.changed_setting(step.make_task())
    if not changed:
        return
    if not overwrite:
        raise InputError(
            f"{step.output}: holds a training with another {changed}; "
            "restore that to go on with it, choose another output, or discard it with --overwrite"
        )
    folder.discard()
    log.warning("%s: was trained with another %s, so training starts again", step.output, changed)


def _saved_pipeline(plan: Plan) -> Output:
    """The user may edit it, and run it with `zhupi run`."""
    return Output(str(plan.run / PIPELINE), DOCUMENT)


def _save_pipeline(plan: Plan) -> None:
    file = plan.run / PIPELINE
    if not file.exists() or file.read_bytes() != plan.text.encode():
        with _saved_pipeline(plan).replacing(overwrite=True) as scratch:
            scratch.write_bytes(plan.text.encode())


def _deliver(plan: Plan, output: str, folder: Path) -> dict[str, Any]:
    scores = read_json(local_copy(Location(plan.steps["compare"].output) / SCORES))
    record = scores | {"format_version": FORMAT_VERSION, "digest": plan.recipe.fingerprint}
    if plan.is_rewriter:
        record["is_rewriter"] = True
    baseline = plan.steps["compare"].settings.baseline
    if baseline != plan.base:
        record["baseline"] = model_name(baseline)
    shutil.copytree(local_copy(plan.steps["compare"].settings.model), folder, copy_function=shutil.copyfile)
    make_self_contained(folder)
    (folder / PIPELINE).write_text(plan.text_for(output), encoding="utf-8")
    trained_on = sum(read_report(plan.steps["prepare"].output)["read"].values())
    with (folder / "README.md").open("a", encoding="utf-8") as card:
        card.write(card_section(record, plan.base, plan.steps["split"].settings.pairs, trained_on))
    write_json(folder / RECORD, record)
    return record
