"""The kinds of step that a pipeline file may hold, and their settings."""

from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from zhupi.formats.read import FORMATS, MAX_JSON_DEPTH
from zhupi.formats.write import choose_format
from zhupi.gec.corpora import CorpusFormat
from zhupi.gec.corrector import CorrectorSettings
from zhupi.gec.evaluation import DevSettings
from zhupi.gec.leaderboards import SubmitSettings
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.scoring.annotate import MAX_CHARACTERS
from zhupi.gec.scoring.compare import Mode
from zhupi.gec.settings import Decoding, TaggerSettings
from zhupi.gec.tuning import TuneSettings
from zhupi.settings import Settings, suggest
from zhupi.training.settings import TrainingSettings

Engine = Literal["auto", "local", "ray"]
_INPUT_FORMATS = dict.fromkeys([*FORMATS, "para", *get_args(CorpusFormat)])


class TrainStep(TrainingSettings):
    model: TaggerSettings
    dev: DevSettings
    decoding: Decoding = Decoding()

    def training(self) -> TrainingSettings:
        """With full paths, as workers have another working folder."""
        settings = self.model_dump(include=set(TrainingSettings.model_fields))
        data = [phase | {"path": str(Path(phase["path"]).resolve())} for phase in settings["data"]]
        return TrainingSettings.model_validate(
            settings | {"output": str(Path(self.output).resolve()), "data": data}
        )


class CorrectStep(CorrectorSettings):
    """Also the settings of `zhupi correct`."""

    inputs: tuple[str, ...] = ()
    output: str | None = None
    input_format: str | None = None
    output_format: str | None = None
    column: str = Field(default="text", min_length=1)
    encoding: str | None = None
    protect: str | None = None
    max_json_depth: int = Field(default=MAX_JSON_DEPTH, ge=1, le=500)
    overwrite: bool = False

    @model_validator(mode="after")
    def _known_formats(self) -> Self:
        if self.input_format and self.input_format not in _INPUT_FORMATS:
            raise ValueError(
                f"{self.input_format!r} is not an input format; {suggest(self.input_format, _INPUT_FORMATS)}"
            )
        choose_format(self.output, self.output_format)
        return self


class ScoreStep(Settings):
    ref: str
    hyp: str
    output: str
    """A JSON file, as `zhupi score gec --json --bootstrap` prints it."""
    tables: str | None = None
    mode: Mode = Mode.CORRECTION
    beta: float | None = Field(default=None, gt=0)
    punctuation: bool = True
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)


Step = PrepareSettings | TrainStep | TuneSettings | CorrectStep | ScoreStep | SubmitSettings
KINDS: dict[str, type[Step]] = {
    "gec.prepare": PrepareSettings,
    "gec.train": TrainStep,
    "gec.tune": TuneSettings,
    "gec.correct": CorrectStep,
    "gec.score": ScoreStep,
    "gec.submit": SubmitSettings,
}
