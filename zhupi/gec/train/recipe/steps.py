"""The pipeline steps that only the recipe has. `gec.train` runs its mixes."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from zhupi.gec.settings import Decoding
from zhupi.gec.train.evaluation import DevSettings
from zhupi.gec.train.recipe.settings import (
    CollectSettings,
    MarkSettings,
    PickerPhase,
    PickerSettings,
    StudentPhase,
    StudentSettings,
)
from zhupi.steps.base import Context
from zhupi.training.prepared import read_report
from zhupi.training.settings import TrainingSettings
from zhupi.training.steps import PrepareStep, TrainStep

if TYPE_CHECKING:
    from zhupi.training.task import Task

_RAY_FROM_BYTES = 5 << 20
_RAY_FROM_SENTENCES = 100_000


class Collect(PrepareStep[CollectSettings]):
    """`gec.collect`: from pairs and prose to a collection of sentences, with its confusion tables."""

    settings_type = CollectSettings

    def prepare(self, settings: CollectSettings, context: Context) -> Mapping[str, Any]:
        """Write the collection, on Ray if the corpora are large, and return its report."""
        from zhupi.gec.train.recipe.collect import collect

        files = [Path(corpus.path) for corpus in settings.cleaning().corpora]
        size = sum(file.stat().st_size for file in files if file.is_file())
        is_large = size >= _RAY_FROM_BYTES and not settings.limit
        with context.engine.runner(is_large) as runner:
            return collect(settings, runner, context.progress)


class PickerTraining(TrainingSettings):
    """The settings of `gec.picker`."""

    data: tuple[PickerPhase, ...] = Field(min_length=1)
    model: PickerSettings


class TrainPicker(TrainStep[PickerTraining]):
    """`gec.picker`: from a collection's real pairs to a model of where writers go wrong."""

    settings_type = PickerTraining
    starter = "correct"

    def make_task(self) -> "Task":
        """Return the task that trains the picker."""
        from zhupi.gec.train.recipe.picker import PickerTask

        return PickerTask(self.settings.model, self.settings.training())


class Mark(PrepareStep[MarkSettings]):
    """`gec.mark`: a copy of a collection, with the errors that a picker finds likely in each sentence."""

    settings_type = MarkSettings

    def prepare(self, settings: MarkSettings, context: Context) -> Mapping[str, Any]:
        """Write the marked copy, on Ray if the collection is large, and return its report."""
        from zhupi.gec.train.recipe.mark import mark

        is_large = read_report(settings.collection)["rows"] >= _RAY_FROM_SENTENCES
        with context.engine.runner(is_large, device=settings.device) as runner:
            return mark(settings, runner, context.progress)


class StudentTraining(TrainingSettings):
    """The settings of `gec.distil`."""

    data: tuple[StudentPhase, ...] = Field(min_length=1)
    model: StudentSettings
    dev: DevSettings
    decoding: Decoding = Decoding()

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.lora:
            raise ValueError("a student is trained whole; leave out `lora`")
        if self.resources.zero_stage == 3:
            raise ValueError("a student's heads cannot be split over workers; use `zero_stage` 1 or 2")
        return self


class Distil(TrainStep[StudentTraining]):
    """`gec.distil`: from a corrector to a small one that imitates it."""

    settings_type = StudentTraining
    starter = "correct"

    def make_task(self) -> "Task":
        """Return the task that trains the student. Raises `InputError` if the dev set cannot be read."""
        from zhupi.gec.train.recipe.distil import StudentTask

        settings = self.settings
        return StudentTask(settings.model, settings.training(), settings.dev, settings.decoding)
