"""What can be known to be wrong with a pipeline before its first step runs. Nothing is downloaded."""

import glob
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from zhupi.errors import InputError, ZhupiError
from zhupi.formats.listing import list_files
from zhupi.formats.text import STDIN, can_reread, check_encoding, open_bytes
from zhupi.models.description import DESCRIPTION
from zhupi.models.hub import is_here, is_hub_name
from zhupi.settings import Named, Names
from zhupi.steps.base import Step
from zhupi.steps.overwriting import files_to_read
from zhupi.steps.predict import PredictStep
from zhupi.storage.location import Location
from zhupi.storage.outputs import refuse_replacing
from zhupi.storage.paths import is_stored, lies_in, real_path
from zhupi.training.prepared import read_report
from zhupi.training.steps import TrainStep

log = logging.getLogger(__name__)

_MODEL_FILES = (DESCRIPTION, "config.json")
_USUAL_DEVICE = re.compile(r"auto|cpu|cuda(:\d+)?")


def check_steps(
    steps: Mapping[str, Step[Any]], chosen: Sequence[str], may_use_ray: bool = True, overwrite: bool = False
) -> None:
    """Checks the steps that are about to run. An input may be missing if one of them writes it in time.

    Args:
        steps: All of a pipeline's steps by name, in order.
        chosen: The names of those that will run, in order.
        may_use_ray: False if the engine is `local`.
        overwrite: Whether a step may replace an output that it did not write itself.

    Raises:
        InputError: If an input is missing, a value is impossible, or an output cannot be written or would
            replace an input or another step's output. The message names the step and the key.
    """
    earlier: dict[str, Step[Any]] = {}
    for name in chosen:
        step = steps[name]
        with _naming(name, "output"):
            step.destination.check_place()
        for value in step.settings.named():
            with _naming(name, value.place):
                _check_value(value)
                if value.names.is_input and not _is_coming(value, earlier):
                    _check_input(value, name, steps)
        with _naming(name, "output"):
            _check_output(step, earlier)
        with _naming(name), _without_warnings():
            _check_step(step, earlier, may_use_ray)
        with _naming(name, "output"):
            step.destination.check_ahead(step.may_overwrite(overwrite))
        earlier[name] = step


@contextmanager
def _naming(step: str, *key: str) -> Iterator[None]:
    try:
        yield
    except ZhupiError as error:
        raise InputError(": ".join([f"step {step}", *key, str(error)])) from None


def _check_value(value: Named) -> None:
    if value.names is Names.ENCODING:
        check_encoding(value.text)
    # Whether there is a GPU is known only where the step runs, which may be a cluster.
    elif value.names is Names.DEVICE and not _USUAL_DEVICE.fullmatch(value.text):
        from zhupi.models.devices import pick_device

        pick_device(value.text)


def _is_coming(value: Named, earlier: Mapping[str, Step[Any]]) -> bool:
    return any(_writes(step, value) for step in earlier.values())


def _writes(step: Step[Any], value: Named) -> bool:
    if not is_stored(step.output):
        return False
    if value.names.is_model:
        return lies_in(value.text, step.replaced)
    if value.names is Names.FILES:
        pattern = str(real_path(value.text))
        output = str(real_path(step.output))
        # The glob may match the output itself, or the shards in it.
        names = output, f"{output}/part-00000.parquet"
        if lies_in(step.output, value.text) or any(fnmatch(n, pattern.replace("**/", "*")) for n in names):
            return True
    return lies_in(value.text, step.output)


def _check_input(value: Named, name: str, steps: Mapping[str, Step[Any]]) -> None:
    text = value.text
    kind = Location(text).kind()
    if text == STDIN or (not text and value.is_optional and value.names is Names.FILE):
        return
    if not text:
        raise InputError("is empty; give a name")
    if value.names.is_model and (trainer := _run_at(text, steps)):
        raise InputError(f"{text}: is the folder of a training run; its model is {trainer.replaced}")
    is_prepared = value.names is Names.PREPARED
    is_glob = value.names is Names.FILES and not kind and glob.has_magic(text)
    if not kind and not (is_glob and glob.glob(text, recursive=True)):  # noqa: PTH207
        if writer := next((n for n, step in steps.items() if n != name and _writes(step, value)), None):
            raise InputError(f"{text}: is not there yet; run the step {writer}, which writes it, first")
        if value.names.is_model:
            _check_hub_name(value, name)
            return
        if not is_glob and not is_prepared:
            missing = "folder" if value.names is Names.FOLDER else "file"
            raise InputError(f"{text}: no such {missing}; check the path")
    if is_prepared:
        read_report(text)
    elif value.names is Names.FILES and kind != "file":
        with _without_warnings():
            list_files([text])
    elif (value.names.is_model or value.names is Names.FOLDER) and kind == "file":
        raise InputError(f"{text}: is a file; give a folder")
    elif value.names.is_model and not any((Location(text) / name).exists() for name in _MODEL_FILES):
        raise InputError(
            f"{text}: is not a zhupi model, nor any other; it lacks {' and '.join(_MODEL_FILES)}"
        )
    elif value.names is Names.FILE or kind == "file":
        _check_readable(text)


def _check_readable(name: str) -> None:
    # Opening a pipe would wait for its writer.
    if can_reread(name):
        with open_bytes(name):
            pass


def _run_at(folder: str, steps: Mapping[str, Step[Any]]) -> Step[Any] | None:
    runs = (step for step in steps.values() if isinstance(step, TrainStep))
    return next((step for step in runs if real_path(step.output) == real_path(folder)), None)


def _check_hub_name(value: Named, step: str) -> None:
    """`runs/best` could be on the hub. It is taken for a path if there is a folder `runs`."""
    name = value.text
    if is_here(name):
        return
    owner, _, _ = name.rpartition("/")
    if not is_hub_name(name) or (Path(owner).is_dir() if owner else value.names is Names.MODEL):
        raise InputError(f"{name}: no such model folder; give a folder or a hub name")
    log.info("Step %s: %s is no folder here, so it will be looked for on the model hub", step, name)


def _check_output(step: Step[Any], earlier: Mapping[str, Step[Any]]) -> None:
    if not is_stored(step.output):
        return
    for name, other in earlier.items():
        if real_path(other.output) == real_path(step.output) or lies_in(other.output, step.replaced):
            raise InputError(f"{step.output}: would replace the output of step {name}; name another output")
        for value in other.settings.named():
            if value.names.is_input and value.text and lies_in(value.text, step.replaced):
                raise InputError(f"{step.output}: would replace an input of step {name}; name another output")
    read = [value for value in step.settings.named() if value.names.is_input]
    refuse_replacing(step.replaced, [value.text for value in read if value.names is not Names.FILES])
    is_in_place = isinstance(step, PredictStep) and not step.spec.row_limit(step.settings)
    listed = [value.text for value in read if value.names is Names.FILES and not _is_coming(value, earlier)]
    with _without_warnings():
        files_to_read(listed, step.output, is_in_place)


def _check_step(step: Step[Any], earlier: Mapping[str, Step[Any]], may_use_ray: bool) -> None:
    if isinstance(step, TrainStep) and not may_use_ray and not Location(step.replaced).exists():
        step.settings.resources.refuse_without_ray()
    step.check(is_ready=lambda name: not _is_coming(Named("", Names.FILE_OR_FOLDER, name), earlier))


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The step gives them itself when it runs."""
    earlier = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(earlier)
