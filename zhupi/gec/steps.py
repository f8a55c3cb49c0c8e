"""The pipeline steps of grammar correction."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from zhupi.errors import InputError
from zhupi.gec.data.prepare.run import prepare
from zhupi.gec.data.prepare.settings import PrepareSettings
from zhupi.gec.data.prepare.split import SplitSettings, split_pairs, write_parts
from zhupi.gec.model.description import locate
from zhupi.gec.rewrite.description import kind_of, prompt_of
from zhupi.gec.rewrite.prompts import own_prompt
from zhupi.gec.scoring.annotate import MAX_CHARACTERS, Annotator
from zhupi.gec.scoring.compare import Mode
from zhupi.gec.scoring.leaderboards import SubmitSettings, write_submission
from zhupi.gec.scoring.report import score_files
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.settings import Decoding, TaggerSettings
from zhupi.gec.train.comparison import CompareSettings, compare_models
from zhupi.gec.train.evaluation import DevSettings
from zhupi.gec.train.recipe.settings import TaggerPhase
from zhupi.gec.train.recipe.steps import Collect, Distil, Mark, TrainPicker
from zhupi.gec.train.scorer_fitting import ScorerSettings, add_scorer
from zhupi.gec.train.tuning import TuneSettings, tune
from zhupi.models.hub import STARTER
from zhupi.settings import EncodingName, FolderName, PathName, Settings
from zhupi.steps.base import Context, Outcome, Step
from zhupi.storage.outputs import MODEL, Kind
from zhupi.storage.versioned import write_json
from zhupi.training.settings import BaseSettings, TrainingSettings
from zhupi.training.steps import PrepareStep, TrainStep

if TYPE_CHECKING:
    from zhupi.training.task import Task


class SplitPairs(Step[SplitSettings]):
    """`gec.split`: a user's pairs in three parts, to train, to tune and to score on."""

    settings_type = SplitSettings
    output_kind = Kind("split", "from gec.split")

    def inputs(self) -> Sequence[str]:
        """Returns the files of pairs."""
        return self.settings.inputs()

    def run(self, context: Context) -> Outcome:
        """Writes the parts. Raises `InputError` if a file cannot be read, or has too few pairs."""
        with self.on_disk() as settings:
            write_parts(parts := split_pairs(settings), Path(settings.output))
        return Outcome(str(parts))


class PreparePairs(PrepareStep[PrepareSettings]):
    """`gec.prepare`: from corpora to tagged training rows."""

    settings_type = PrepareSettings

    def prepare(self, settings: PrepareSettings, context: Context) -> Mapping[str, Any]:
        """Writes the tagged rows, and returns the counts of what was read, dropped and kept."""
        return prepare(settings, context, self.output)


class TaggerTraining(TrainingSettings):
    """The settings of `gec.train`."""

    data: tuple[TaggerPhase, ...] = Field(min_length=1)
    model: TaggerSettings
    dev: DevSettings
    decoding: Decoding = Decoding()


class TrainTagger(TrainStep[TaggerTraining]):
    """`gec.train`: from tagged rows, or from a collection, to a corrector."""

    settings_type = TaggerTraining
    starter = "correct"

    def make_task(self) -> "Task":
        """Returns the tagger's task. A run that began from a starter goes on from the same one."""
        from zhupi.gec.train.task import TaggerTask

        settings = self.settings
        model = settings.model
        if model.encoder == STARTER:
            model = model.updated("", encoder=self._starter_of_run())
        return TaggerTask(model, settings.training(), settings.dev, settings.decoding)


class RewriterSettings(BaseSettings):
    """The model that a rewriter's training starts from, and how it is prompted."""

    prompt: str | None = None
    """The instruction, in which `{text}` stands for the sentence. Unless given, the base's usual one."""


class RewriterTraining(TrainingSettings):
    """The settings of `gec.train_rewriter`."""

    model: RewriterSettings
    dev: DevSettings


class TrainRewriter(TrainStep[RewriterTraining]):
    """`gec.train_rewriter`: from rows of text to a causal or sequence-to-sequence corrector."""

    settings_type = RewriterTraining
    starter = "correct"

    def make_task(self) -> "Task":
        """Returns the rewriter's task. Raises `ZhupiError` if the base is no generator."""
        from zhupi.gec.train.rewriter import RewriterTask

        model = self.settings.model
        folder = locate_generator(model.base)
        prompt = prompt_of(folder, model.base) if model.prompt is None else own_prompt(model.prompt)
        return RewriterTask(model, self.settings.training(), self.settings.dev, prompt)


def locate_generator(base: str) -> Path:
    """Returns the folder of a causal or sequence-to-sequence model. Raises `ZhupiError` for any other."""
    folder = locate(base)
    if kind_of(folder) != "generator":
        raise InputError(
            f"{base}: is no causal or sequence-to-sequence model; give one as the base, "
            "or train a tagger further with `zhupi finetune --model`"
        )
    return folder


class Tune(Step[TuneSettings]):
    """`gec.tune`: a copy of a corrector, with the thresholds that do best on a dev set."""

    settings_type = TuneSettings
    output_kind = MODEL

    def inputs(self) -> Sequence[str | Path]:
        """Returns the model's folder and the corpora to tune on."""
        grid = self.settings.if_spelling
        corpora = filter(None, [self.settings.dev, self.settings.clean, grid.pairs if grid else None])
        return [locate(self.settings.model), *(path for c in corpora for path in (c.path, c.targets) if path)]

    def deciding_settings(self) -> str:
        """Returns the settings, with the scorer's tables, since other tables give other scores."""
        return super().deciding_settings() + find_tables(self.settings.dev.tables).name

    def run(self, context: Context) -> Outcome:
        """Writes the tuned model. Raises `ZhupiError` if no setting meets the limits."""
        with self.on_disk() as settings:
            best = tune(settings, context.progress)
        name = "F1" if settings.spelling_only else "F0.5"
        return Outcome(f"{name} {100 * best[settings.metric]:.2f} with {best['decoding']}")


class FitScorer(Step[ScorerSettings]):
    """`gec.scorer`: a copy of a corrector, with a scorer that gives each edit its chance of being right."""

    settings_type = ScorerSettings
    output_kind = MODEL

    def inputs(self) -> Sequence[str | Path]:
        """Returns the model's folder and the corpora."""
        corpora = filter(None, [*self.settings.corpora, self.settings.reported_on])
        return [locate(self.settings.model), *(path for c in corpora for path in (c.path, c.targets) if path)]

    def deciding_settings(self) -> str:
        """Returns the settings, with ChERRANT's tables, which decide what counts as right."""
        return super().deciding_settings() + find_tables(self.settings.tables).name

    def run(self, context: Context) -> Outcome:
        """Writes the model. Raises `ZhupiError` if it or a corpus cannot be read."""
        with self.on_disk() as settings:
            return Outcome(add_scorer(settings, context.progress))


class ScoreSettings(Settings):
    """The settings of `gec.score`."""

    ref: PathName
    hyp: PathName
    output: str
    """A JSON file, as `zhupi score gec --json --bootstrap` prints it."""
    tables: FolderName | None = None
    mode: Mode = Mode.CORRECTION
    beta: float | None = Field(default=None, gt=0)
    punctuation: bool = True
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)
    encoding: EncodingName | None = None
    column: tuple[str, str] | None = None
    """The references' columns of the sentence and of its correction, if there is a doubt."""


class Score(Step[ScoreSettings]):
    """`gec.score`: ChERRANT's scores for a file of corrections."""

    settings_type = ScoreSettings

    def inputs(self) -> Sequence[str]:
        """Returns the files of references and of corrections."""
        return [self.settings.ref, self.settings.hyp]

    def deciding_settings(self) -> str:
        """Returns the settings, with the scorer's tables, since other tables give other scores."""
        return super().deciding_settings() + find_tables(self.settings.tables).name

    def run(self, context: Context) -> Outcome:
        """Writes the scores. Raises `InputError` if the two files' rows do not match."""
        with self.on_disk() as settings:
            annotator = Annotator(find_tables(settings.tables), settings.punctuation, settings.max_characters)
            beta = settings.beta or settings.mode.usual_beta
            scored = score_files(
                settings.ref,
                settings.hyp,
                annotator,
                settings.mode,
                beta,
                encoding=settings.encoding,
                column=settings.column,
            )
            write_json(Path(settings.output), report := scored.report(resamples=1000))
        return Outcome(", ".join(f"{name} {100 * report[name]:.2f}" for name in ("precision", "recall", "f")))


class Compare(Step[CompareSettings]):
    """`gec.compare`: the scores and the false alarms of two correctors on the same pairs."""

    settings_type = CompareSettings
    output_kind = Kind("scores", "from gec.compare")

    def inputs(self) -> Sequence[str | Path]:
        """Returns the two models' folders and the corpora."""
        settings = self.settings
        corpora = filter(None, [settings.test, settings.tuned_on, settings.trained_on])
        files = (path for corpus in corpora for path in (corpus.path, corpus.targets) if path)
        return [locate(settings.baseline), locate(settings.model), *files]

    def deciding_settings(self) -> str:
        """Returns the settings, with the scorer's tables, since other tables give other scores."""
        return super().deciding_settings() + find_tables(self.settings.test.tables).name

    def run(self, context: Context) -> Outcome:
        """Writes the scores and both models' corrections. Raises `ZhupiError` if an input cannot be read."""
        with self.on_disk() as settings:
            scores = compare_models(settings, context.progress)
        return Outcome("F0.5 " + ", ".join(f"{100 * scores[k]['f05']:.2f} {k}" for k in ("before", "after")))


class Submit(Step[SubmitSettings]):
    """`gec.submit`: the archive that a leaderboard takes."""

    settings_type = SubmitSettings

    def inputs(self) -> Sequence[str]:
        """Returns the file of corrections."""
        return [self.settings.predictions]

    def run(self, context: Context) -> Outcome:
        """Writes the archive. Raises `ZhupiError` if the corrections cannot be read."""
        with self.on_disk() as settings:
            write_submission(settings)
        return Outcome("written")


STEPS: dict[str, type[Step[Any]]] = {
    "gec.split": SplitPairs,
    "gec.prepare": PreparePairs,
    "gec.collect": Collect,
    "gec.picker": TrainPicker,
    "gec.mark": Mark,
    "gec.train": TrainTagger,
    "gec.train_rewriter": TrainRewriter,
    "gec.distil": Distil,
    "gec.tune": Tune,
    "gec.scorer": FitScorer,
    "gec.score": Score,
    "gec.compare": Compare,
    "gec.submit": Submit,
}
