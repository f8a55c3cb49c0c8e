"""The kinds of step that a pipeline file may hold."""

from typing import Any

from zhupi.abduction.prepare.stories import ChooserData, GeneratorData
from zhupi.abduction.prepare.tuples import TupleSettings
from zhupi.abduction.scoring.tails import TailScoring
from zhupi.abduction.stored_facts import StoredFactSettings
from zhupi.complexity.extraction import FeatureSettings
from zhupi.complexity.fitting import FitSettings
from zhupi.complexity.ratings import RatingsSettings
from zhupi.complexity.sampling import SampleSettings
from zhupi.config import abduction, complexity
from zhupi.config.gec import CorrectStep, ScoreStep, TrainStep
from zhupi.gec.leaderboards import SubmitSettings
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.tuning import TuneSettings
from zhupi.settings import Settings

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
