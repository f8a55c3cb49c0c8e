"""The pipeline steps of COGEN's three models."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from zhupi.abduction.art import labels_beside
from zhupi.abduction.model.description import ChooserBaseSettings, CometBaseSettings, GeneratorBaseSettings
from zhupi.abduction.prepare.stories import ChooserData, ExampleSettings, GeneratorData, prepare_stories
from zhupi.abduction.prepare.tuples import TupleSettings, prepare_tuples
from zhupi.abduction.scoring.choices import ChoiceScoring, score_choices
from zhupi.abduction.scoring.explanations import ExplanationScoring, score_explanations
from zhupi.abduction.scoring.tails import TailScoring, score_tails
from zhupi.abduction.stored_facts import FACTS, StoredFactSettings, store_facts
from zhupi.abduction.story_files import other_half
from zhupi.models.hub import STARTER, locate
from zhupi.steps.base import Context, Outcome, Step, StepSettings
from zhupi.storage.atomic import claimed
from zhupi.storage.versioned import write_json
from zhupi.training.settings import TrainingSettings
from zhupi.training.steps import PrepareStep, TrainStep

if TYPE_CHECKING:
    from zhupi.training.task import Task


class PrepareTuples(PrepareStep[TupleSettings]):
    """`comet.prepare`: from ATOMIC's files to COMET's training rows."""

    settings_type = TupleSettings

    def prepare(self, settings: TupleSettings, context: Context) -> Mapping[str, Any]:
        """Write the rows, and return their report."""
        return prepare_tuples(settings)


class FindFacts(Step[StoredFactSettings]):
    """`cogen.facts`: COMET's facts for each story of a corpus."""

    settings_type = StoredFactSettings
    output_kind = FACTS

    def inputs(self) -> Sequence[str]:
        """The files of stories, and those of the stories to leave out."""
        return self.settings.inputs()

    def fingerprint(self, inputs: Sequence[str | Path]) -> str:
        """The digest that also names a stopped run's work."""
        return self.settings.fingerprint()

    def run(self, context: Context) -> Outcome:
        """Find the facts that are not stored yet, and say how many stories there are."""
        with self.on_disk() as settings, claimed(Path(settings.output)):
            self.destination.begin(self.recipe())
            report = store_facts(settings, context, self.output)
        removed = report["evaluation_stories"]
        return Outcome(f"facts for {report['stories']:,} stories; {removed:,} evaluation stories removed")


class PrepareExplanations(PrepareStep[ExampleSettings]):
    """`explain.prepare`: from stories and their facts to the generator's training rows."""

    settings_type: ClassVar[type[ExampleSettings]] = GeneratorData

    def prepare(self, settings: ExampleSettings, context: Context) -> Mapping[str, Any]:
        """Write the rows, and return their report."""
        return prepare_stories(settings)


class PrepareChoices(PrepareExplanations):
    """`choose.prepare`: from stories and their facts to the chooser's training rows."""

    settings_type = ChooserData


class CometTraining(TrainingSettings):
    """The settings of `comet.train`."""

    model: CometBaseSettings


class GeneratorTraining(TrainingSettings):
    """The settings of `explain.train`."""

    model: GeneratorBaseSettings


class StoryModelTraining(TrainingSettings):
    """The settings of `choose.train`."""

    model: ChooserBaseSettings


class TrainComet(TrainStep[CometTraining]):
    """`comet.train`: a model that gives facts about an event."""

    settings_type, starter = CometTraining, "comet"

    def make_task(self) -> "Task":
        """Return COMET's side of the training loop."""
        from zhupi.abduction.tasks import CometTask

        return CometTask(self.settings.model, self.settings.training())


class TrainGenerator(TrainStep[GeneratorTraining]):
    """`explain.train`: a model that writes hypotheses."""

    settings_type, starter = GeneratorTraining, "explain"

    def make_task(self) -> "Task":
        """Return the generator's side of the training loop."""
        from zhupi.abduction.tasks import GeneratorTask

        return GeneratorTask(self.settings.model, self.settings.training())


class TrainChooser(TrainStep[StoryModelTraining]):
    """`choose.train`: a model that picks the likelier hypothesis."""

    settings_type, starter = StoryModelTraining, "choose"

    def make_task(self) -> "Task":
        """Return the chooser's side of the training loop. A run that began from a starter keeps that one."""
        from zhupi.abduction.tasks import ChooserTask

        model = self.settings.model
        if model.base == STARTER:
            model = model.updated("", base=self._starter_of_run())
        return ChooserTask(model, self.settings.training())


class _Score(Step[StepSettings]):
    @abstractmethod
    def _report(self, context: Context) -> dict[str, Any]: ...

    def run(self, context: Context) -> Outcome:
        with self.on_disk() as settings:
            report = self._report(context)
            write_json(Path(vars(settings)["output"]), report)
        figures = (f"{name} {value:.4g}" for name, value in report.items() if isinstance(value, float))
        return Outcome(", ".join(figures), is_complete=not report.get("not_computed"))


class ScoreTails(_Score[TailScoring]):
    """`comet.score`: a COMET's ROUGE-L, beside the published model's."""

    settings_type = TailScoring

    def inputs(self) -> Sequence[str | Path]:
        """The references and the model's folder."""
        return [self.settings.ref, locate(self.settings.comet, "comet")]

    def _report(self, context: Context) -> dict[str, Any]:
        return score_tails(self.settings, context.progress)


class ExplanationScoreSettings(ExplanationScoring):
    """The settings of `explain.score`."""

    output: str


class ScoreExplanations(_Score[ExplanationScoreSettings]):
    """`explain.score`: the metrics of αNLG for a file of hypotheses."""

    settings_type = ExplanationScoreSettings

    def inputs(self) -> Sequence[str]:
        """The references, the hypotheses, and any file that gives their order."""
        return [*_scored_files(self.settings), *filter(None, [self.settings.lines_of])]

    def pretrained_models(self) -> Sequence[str]:
        """The models behind the metrics."""
        return [self.settings.bertscore_model, self.settings.judge, *filter(None, [self.settings.bleurt])]

    def _report(self, context: Context) -> dict[str, Any]:
        return score_explanations(self.settings)


class ChoiceScoreSettings(ChoiceScoring):
    """The settings of `choose.score`."""

    output: str


class ScoreChoices(_Score[ChoiceScoreSettings]):
    """`choose.score`: the accuracy of a file of choices."""

    settings_type = ChoiceScoreSettings

    def inputs(self) -> Sequence[str]:
        """The labels and the choices."""
        return _scored_files(self.settings)

    def _report(self, context: Context) -> dict[str, Any]:
        return score_choices(self.settings)


STEPS: dict[str, dict[str, type[Step[Any]]]] = {
    "explain": {
        "comet.prepare": PrepareTuples,
        "comet.train": TrainComet,
        "comet.score": ScoreTails,
        "cogen.facts": FindFacts,
        "explain.prepare": PrepareExplanations,
        "explain.train": TrainGenerator,
        "explain.score": ScoreExplanations,
    },
    "choose": {"choose.prepare": PrepareChoices, "choose.train": TrainChooser, "choose.score": ScoreChoices},
}


def _scored_files(settings: ExplanationScoring | ChoiceScoring) -> list[str]:
    return [
        settings.ref,
        settings.hyp,
        *filter(None, [labels_beside(settings.ref), other_half(settings.ref)]),
    ]
