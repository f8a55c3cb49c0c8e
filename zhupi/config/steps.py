"""The kinds of step that a pipeline file may hold, and their settings."""

from typing import Any, Literal, get_args

from pydantic import Field

from zhupi.abduction.prepare import ChooserData, GeneratorData, TupleSettings
from zhupi.abduction.scoring.tails import TailScoring
from zhupi.abduction.stored_facts import StoredFactSettings
from zhupi.complexity.extraction import FeatureSettings
from zhupi.complexity.fitting import FitSettings
from zhupi.complexity.ratings import RatingsSettings
from zhupi.complexity.sampling import SampleSettings
from zhupi.config import abduction, complexity
from zhupi.config.files import FileStep
from zhupi.formats.read import FORMATS
from zhupi.gec.corpora import CorpusFormat
from zhupi.gec.corrector import CorrectorSettings
from zhupi.gec.evaluation import DevSettings
from zhupi.gec.leaderboards import SubmitSettings
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.scoring.annotate import MAX_CHARACTERS
from zhupi.gec.scoring.compare import Mode
from zhupi.gec.settings import Decoding, TaggerSettings
from zhupi.gec.tuning import TuneSettings
from zhupi.settings import Settings
from zhupi.training.settings import TrainingSettings

Engine = Literal["auto", "local", "ray"]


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


Step = Any
"""One of the kinds below. Each has an `output`."""
KINDS: dict[str, type[Settings]] = {
    "gec.prepare": PrepareSettings,
    "gec.train": TrainStep,
    "gec.tune": TuneSettings,
    "gec.correct": CorrectStep,
    "gec.score": ScoreStep,
    "gec.submit": SubmitSettings,
    "comet.prepare": TupleSettings,
    "comet.train": abduction.CometTrainStep,
    "comet.score": TailScoring,
    "cogen.facts": StoredFactSettings,
    "explain.prepare": GeneratorData,
    "explain.train": abduction.GeneratorTrainStep,
    "explain.predict": abduction.ExplainStep,
    "explain.score": abduction.ExplanationScoreStep,
    "choose.prepare": ChooserData,
    "choose.train": abduction.ChooserTrainStep,
    "choose.predict": abduction.ChooseStep,
    "choose.score": abduction.ChoiceScoreStep,
    "complexity.sample": SampleSettings,
    "complexity.ratings": RatingsSettings,
    "complexity.features": FeatureSettings,
    "complexity.train": FitSettings,
    "complexity.predict": complexity.RateStep,
    "complexity.score": complexity.RatingScoreStep,
}
