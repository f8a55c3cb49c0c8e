"""Running the pipeline in a working folder beside the model, and delivering the model when it is whole."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from zhupi.errors import InputError
from zhupi.finetune.plan import PIPELINE, FinetuneSettings, Plan, make_plan
from zhupi.finetune.report import card_section
from zhupi.formats.destination import check_writable
from zhupi.gec.comparison import SCORES
from zhupi.gec.scoring import tables
from zhupi.models.adapter import make_self_contained
from zhupi.models.description import DESCRIPTION, check_model_destination
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.run import Run
from zhupi.progress import Progress, silent
from zhupi.steps.overwriting import refuse_replacing
from zhupi.storage.atomic import claimed, replacing
from zhupi.storage.cache import CachedCopy, local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import parse_if_whole, read_json, write_json

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
RECORD = "finetune.json"
"""In the model's folder it holds the scores, and in the working folder it marks that as zhupi's own."""


def finetune(
    settings: FinetuneSettings, engine: Engine, overwrite: bool = False, progress: Progress = silent
) -> dict[str, Any]:
    """Train a corrector on the user's pairs, and write it to `settings.output`. A stopped run goes on.

    Args:
        settings: The pairs, the model to start from, and the output.
        engine: Where preparing and training run.
        overwrite: Whether a model that was made otherwise may be replaced.
        progress: Is told how far each step has come.

    Returns:
        The scores before and after, as the model's finetune.json has them.

    Raises:
        ZhupiError: If the pairs, a setting or the output cannot be used, or a step fails.
    """
    plan, output = make_plan(settings), settings.output
    for folder in (output, str(plan.run)):
        refuse_replacing(folder, plan.inputs)
    earlier = _record_in(Location(output))
    if not overwrite and earlier.get("digest") == plan.digest and (Location(output) / DESCRIPTION).exists():
        log.info("%s: up to date; it was made from the same pairs and settings", output)
        return earlier
    _check_destination(output, overwrite)
    # Every step writes inside the working folder, which is ours.
    run = Run(engine, overwrite=True, progress=progress)
    run.check(plan.steps)
    with _working_in(plan), _one_warning_of_tables():
        run.steps(plan.steps, ["split", "prepare", "augment"])
        _discard_other_training(plan)
        run.steps(plan.steps, ["train", "tune", "compare"])
        # Somebody may have saved a model under this name meanwhile.
        _check_destination(output, overwrite)
        return _deliver(plan, output)


def _record_in(folder: Location) -> dict[str, Any]:
    file = folder / RECORD
    return (file.kind() == "file" and parse_if_whole(file.read_bytes(), str(file), FORMAT_VERSION)) or {}


def _check_destination(output: str, overwrite: bool) -> None:
    try:
        check_model_destination(str(path := local_copy(output)), overwrite)
    except InputError as error:
        raise InputError(str(error).replace(str(path), output, 1)) from None


@contextmanager
def _working_in(plan: Plan) -> Iterator[None]:
    """Locks the working folder and saves the pipeline in it. It is removed if the pairs are refused."""
    folder, is_new = plan.run, not plan.run.exists()
    if not is_new and not (folder / RECORD).exists() and (folder.kind() == "file" or _has_files(folder)):
        raise InputError(f"{folder}: is needed as the working folder; move it away, or name another output")
    check_writable(str(folder))
    path, is_useless = CachedCopy(folder).path, False
    try:
        with claimed(path.parent if folder.is_uri else path, str(folder)):
            try:
                _record_start(plan)
                yield
            except InputError:
                is_useless = is_new and not Location(plan.steps["prepare"].output).exists()
                raise
    finally:
        # Only once the lock is released, as Windows removes no folder that has an open file.
        if is_useless:
            folder.delete()


@contextmanager
def _one_warning_of_tables() -> Iterator[None]:
    """Three steps look for the scorer's tables, and each would say that they are missing."""
    numbers = count()

    def is_first(record: logging.LogRecord) -> bool:
        return record.levelno < logging.WARNING or not next(numbers)

    tables.log.addFilter(is_first)
    try:
        yield
    finally:
        tables.log.removeFilter(is_first)


def _record_start(plan: Plan) -> None:
    training = Location(plan.steps["train"].output)
    if training.exists() and _record_in(plan.run).get("base") != plan.base_digest:
        log.warning("%s: was trained from another model, so training starts again", training)
        training.delete()
    record = {"format_version": FORMAT_VERSION, "base": plan.base_digest}
    (plan.run / RECORD).write_bytes(json.dumps(record).encode() + b"\n")
    (plan.run / PIPELINE).write_bytes(plan.text.encode())


def _has_files(folder: Location) -> bool:
    return any(not name.startswith(".") for name in folder.files())


def _discard_other_training(plan: Plan) -> None:
    from zhupi.training.run_folder import RunFolder

    step: Any = plan.steps["train"]
    (folder := RunFolder(step.output)).pull()
    if changed := folder.changed_setting(step.make_task()):
        log.warning("%s: was trained with another `%s`, so training starts again", step.output, changed)
        Location(step.output).delete()


def _deliver(plan: Plan, output: str) -> dict[str, Any]:
    scores = read_json(local_copy(Location(plan.steps["compare"].output) / SCORES))
    record = scores | {"format_version": FORMAT_VERSION, "digest": plan.digest}
    model, copy = local_copy(plan.steps["tune"].output), CachedCopy(output)
    with replacing(copy.path) as scratch:
        shutil.copytree(model, scratch, copy_function=shutil.copyfile)
        make_self_contained(scratch)
        (scratch / PIPELINE).write_text(plan.text, encoding="utf-8")
        with (scratch / "README.md").open("a", encoding="utf-8") as card:
            card.write(card_section(record, plan.base))
        write_json(scratch / RECORD, record)
    copy.push()
    return record
