"""From what the user asked for to the pipeline that does it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

from zhupi.errors import InputError
from zhupi.formats.text import can_reread
from zhupi.gec.data.pair_files import PairFile
from zhupi.gec.model.description import locate, read_architecture
from zhupi.gec.rewrite.description import kind_of
from zhupi.gec.steps import TrainRewriter, locate_generator
from zhupi.models.hub import STARTER, is_on_hub, portable_name
from zhupi.pipeline.load import parse_pipeline, relative_to, with_values
from zhupi.settings import Settings
from zhupi.steps.base import Step
from zhupi.storage.fingerprints import fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import Recipe
from zhupi.storage.paths import lies_in, real_path

PIPELINE = "pipeline.yaml"
_HEADER = f"""\
# Written by `zhupi finetune`. `zhupi run {PIPELINE}` resumes this run, and `--set vars.run=FOLDER` repeats
# it in another folder. The step `compare` writes the scores, and its `model` is the new one.
"""
_WHOLE = {"lora": None, "learning_rate": 3e-5}
_NOT_DECIDING = {"output", "resources", "device", "checkpoint_every", "log_every"}
_ABOUT_THRESHOLDS = re.compile(r"steps\.tune\.(?!if_spelling=)")
_SCORERS_INPUTS = {"model", "corpora", "reported_on", "tables", "inherit"}


class FinetuneSettings(Settings):
    """What `zhupi finetune` was asked for. A value that is None is the pipeline's own."""

    pairs: PairFile
    output: str
    dev: PairFile | None = None
    test: PairFile | None = None
    model: str = STARTER
    base: str | None = None
    """A causal or sequence-to-sequence model to train, in place of the tagger `model`."""
    whole: bool = False
    """Train all of the base's weights, and no adapter."""
    epochs: float | None = None
    workers: int | None = None
    device: str | None = None
    tables: str | None = None
    overrides: tuple[str, ...] = ()
    """Changes to the pipeline, each written as `key=value`."""


@dataclass(frozen=True)
class Plan:
    """A pipeline file's `text` and its `steps`, which work in the folder `run`."""

    text: str
    steps: dict[str, Step[Any]]
    run: Location
    has_own_thresholds: bool
    """Whether the user has set a threshold or a limit of the step `tune`."""

    @property
    def inputs(self) -> list[str]:
        """The user's files of pairs, and the model to start from."""
        return [*map(str, self.steps["split"].inputs()), self.base]

    @property
    def base(self) -> str:
        """The model to start from."""
        model = self.steps["train"].settings.model
        return model.base if self.is_rewriter else model.encoder

    @property
    def is_rewriter(self) -> bool:
        """Whether the model writes sentences again, and is no tagger."""
        return isinstance(self.steps["train"], TrainRewriter)

    def text_for(self, model: str) -> str:
        """The pipeline as the `model`'s folder holds it. That may be published, so it names no full path."""
        return self.text if self.run.is_uri else _HEADER + relative_to(real_path(model), self.text)

    @cached_property
    def recipe(self) -> Recipe:
        """All that decides the model and its scores: the pairs, the base and each step's settings."""
        settings = {
            name: step.settings.model_dump(mode="json", exclude=_NOT_DECIDING, exclude_defaults=True)
            for name, step in self.steps.items()
        }
        is_named = self.base == STARTER or (self.is_rewriter and is_on_hub(self.base))
        base = self.base if is_named else fingerprint("", [locate(self.base)])
        # A scorer with its usual settings follows from the rest, so a model that was made without one stands.
        if "scorer" in settings and settings["scorer"].keys() <= _SCORERS_INPUTS:
            usually_inherits = not self.has_own_thresholds
            if self.steps["scorer"].settings.inherit == usually_inherits:
                del settings["scorer"]
        deciding = json.dumps([list(settings.values()), base])
        # The settings hold full paths, so the model's manifest gets only their digest.
        return Recipe({}, fingerprint(deciding, self.steps["split"].inputs()))


def make_plan(settings: FinetuneSettings) -> Plan:
    """Fill in the package's pipeline. Its paths are absolute, so that the saved file runs from any folder.

    Raises:
        ZhupiError: If a setting is wrong, or the model to start from is not a corrector.
    """
    if Location(settings.output).without_query != settings.output:
        raise InputError(f"{settings.output}: the output cannot have ?options; set them in the environment")
    run = Location(settings.output).sibling("{}.run")
    has_own_thresholds = any(map(_ABOUT_THRESHOLDS.match, settings.overrides))
    if settings.base:
        name, own = _for_rewriter(settings.base, settings.whole)
    else:
        name, own = _for_tagger(settings.model, has_own_thresholds)
    variables = settings.model_dump(include={"epochs", "workers", "device"}, exclude_none=True) | {
        **{name: _variable(getattr(settings, name)) for name in ("pairs", "dev", "test")},
        "run": str(run),
        "tables": settings.tables and _absolute(settings.tables),
        **own,
    }
    template = files("zhupi.pipeline.finetune").joinpath(name).read_text(encoding="utf-8")
    text = _HEADER + with_values(template, variables, settings.overrides)
    steps = parse_pipeline(text, "finetune")
    for name, step in steps.items():
        if not lies_in(step.output, str(run)):
            raise InputError(f"--set: the step {name} must write inside {run}; name the model with -o")
    return Plan(text, steps, run, has_own_thresholds)


def _for_tagger(model: str, has_own_thresholds: bool) -> tuple[str, dict[str, Any]]:
    """The pipeline's file, and the variables that only it has."""
    folder = locate(model)
    if kind_of(folder) == "generator":
        raise InputError(f"{model}: is a causal or sequence-to-sequence model; give it as --base")
    shape = read_architecture(folder)
    heads = {
        "system": ("tied" if shape.characters else "focal-decoupled") if shape.decoupled else "focal",
        "label_head": "tied" if shape.characters else "linear",
        "scale_attention": shape.scale_attention,
    }
    # A scorer would decide in place of the thresholds that were asked for.
    return PIPELINE, {"model": portable_name(model), "heads": heads, "inherit_scorer": not has_own_thresholds}


def _for_rewriter(base: str, whole: bool) -> tuple[str, dict[str, Any]]:
    locate_generator(base)
    return "rewriter.yaml", {"model": portable_name(base), **(_WHOLE if whole else {})}


def _variable(file: PairFile | None) -> dict[str, Any] | None:
    if file is None:
        return None
    paths = {key: path for key in ("path", "targets") if (path := getattr(file, key)) is not None}
    for path in paths.values():
        if not can_reread(path) and (path == "-" or Location(path).exists()):
            raise InputError(f"{path}: is a pipe, which a resumed run could not read again; give a file")
    return file.model_dump(exclude_defaults=True) | {key: _absolute(path) for key, path in paths.items()}


def _absolute(path: str) -> str:
    """A link keeps its own name, whose extension tells the format."""
    return path if Location(path).is_uri else str(Path(path).absolute())
