"""The settings of COGEN's steps."""

from typing import Self

from pydantic import Field, model_validator

from zhupi.abduction.chooser import ChooserSettings
from zhupi.abduction.explainer import ExplainerSettings
from zhupi.abduction.model.description import BaseSettings, CometBaseSettings
from zhupi.abduction.scoring.choices import ChoiceScoring
from zhupi.abduction.scoring.explanations import ExplanationScoring
from zhupi.abduction.story_files import FORMATS
from zhupi.config.files import FileStep
from zhupi.formats.write import choose_format
from zhupi.training.settings import TrainingSettings


class CometTrainStep(TrainingSettings):
    model: CometBaseSettings


class GeneratorTrainStep(TrainingSettings):
    model: BaseSettings


class ChooserTrainStep(TrainingSettings):
    model: BaseSettings


class _StoryFiles(FileStep):
    input_formats = (*FORMATS, "text")

    column: tuple[str, ...] = ()
    """The columns that hold obs1, obs2 and so on, if they have other names."""
    first: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _not_parallel_text(self) -> Self:
        if choose_format(self.output, self.output_format) == "para":
            raise ValueError("the format para holds corrections, not stories; write .jsonl")
        return self


class ExplainStep(ExplainerSettings, _StoryFiles):
    """Also the settings of `zhupi explain`."""


class ChooseStep(ChooserSettings, _StoryFiles):
    """Also the settings of `zhupi choose`."""


class ExplanationScoreStep(ExplanationScoring):
    output: str


class ChoiceScoreStep(ChoiceScoring):
    output: str
