"""The settings of the steps that train a tagger, correct files and score the result."""

from typing import get_args

from pydantic import Field

from zhupi.config.files import FileStep
from zhupi.formats.read import FORMATS
from zhupi.gec.corpora import CorpusFormat
from zhupi.gec.corrector import CorrectorSettings
from zhupi.gec.evaluation import DevSettings
from zhupi.gec.scoring.annotate import MAX_CHARACTERS
from zhupi.gec.scoring.compare import Mode
from zhupi.gec.settings import Decoding, TaggerSettings
from zhupi.settings import Settings
from zhupi.training.settings import TrainingSettings


class TrainStep(TrainingSettings):
    model: TaggerSettings
    dev: DevSettings
    decoding: Decoding = Decoding()


class CorrectStep(CorrectorSettings, FileStep):
    """Also the settings of `zhupi correct`."""

    input_formats = tuple(dict.fromkeys([*FORMATS, "para", *get_args(CorpusFormat)]))

    column: str = Field(default="text", min_length=1)
    protect: str | None = None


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
