"""The pipeline steps of lexical complexity."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from zhupi.complexity.dataset import samples_file
from zhupi.complexity.extraction import FeatureSettings, extract
from zhupi.complexity.fitting import FitSettings, train
from zhupi.complexity.metrics import as_cells
from zhupi.complexity.questionnaires import QuestionnaireSettings, key_file, make_questionnaires
from zhupi.complexity.ratings import RatingsSettings, make_dataset
from zhupi.complexity.sampling import SampleSettings, sample_targets
from zhupi.complexity.scoring import RatingScoring, score_ratings
from zhupi.complexity.statistics import StatisticsSettings, describe_dataset
from zhupi.formats.listing import list_files
from zhupi.formats.write import write_plain_table
from zhupi.progress import counted
from zhupi.steps.base import Context, Outcome, Step
from zhupi.storage.outputs import MODEL, Kind
from zhupi.storage.versioned import write_json
from zhupi.training.steps import PrepareStep

_RAY_FROM_BYTES = 2 << 20


class SampleWords(Step[SampleSettings]):
    """`complexity.sample`: from a corpus to words and sentences for raters."""

    settings_type = SampleSettings

    def inputs(self) -> Sequence[str]:
        """Return the corpora's files."""
        return list_files(self.settings.corpora, self.output)

    def run(self, context: Context) -> Outcome:
        """Write the samples. Raises `ZhupiError` if a corpus cannot be read."""
        with self.on_disk() as settings:
            samples = sample_targets(settings, context.progress)
        return Outcome(f"{len(samples):,} samples of {len({sample['word'] for sample in samples}):,} words")


class DealQuestionnaires(Step[QuestionnaireSettings]):
    """`complexity.questionnaires`: from samples to a questionnaire for each rater."""

    settings_type = QuestionnaireSettings
    output_kind = Kind("questionnaires", "a questionnaire that zhupi dealt")

    def inputs(self) -> Sequence[str]:
        """Return the files of samples and of validation questions."""
        return [self.settings.samples, self.settings.gold]

    def run(self, context: Context) -> Outcome:
        """Write the questionnaires and their key. Raises `ZhupiError` for a bad row."""
        with self.on_disk() as settings:
            sheets = make_questionnaires(settings)
        samples = {question for sheet in sheets for question in sheet if not question.gold}
        return Outcome(
            f"{counted(len(sheets), 'questionnaire')} of up to {max(map(len, sheets)):,} questions, "
            f"for {counted(len(samples), 'sample')}"
        )


class CollectRatings(Step[RatingsSettings]):
    """`complexity.ratings`: from raters' answers to a dataset."""

    settings_type = RatingsSettings
    output_kind = Kind("dataset", "part of a dataset")

    def inputs(self) -> Sequence[str]:
        """Return the files of the raters' answers, and the key of their questionnaires."""
        key = [key_file(self.settings.questionnaires)] if self.settings.questionnaires else []
        return [*list_files(self.settings.ratings, self.output), *key]

    def run(self, context: Context) -> Outcome:
        """Write the dataset and its report. Raises `ZhupiError` for a bad answer."""
        with self.on_disk() as settings:
            report = make_dataset(settings)
        return Outcome(
            f"{report['samples']:,} samples from {report['answers']:,} answers; dropped: "
            f"{len(report['raters_dropped'])} of {report['raters']} raters, who failed a gold question, and "
            f"{report['samples_with_too_few_raters']:,} samples with too few raters"
        )


class DescribeDataset(Step[StatisticsSettings]):
    """`complexity.statistics`: from a dataset to its counts and mean scores, by source."""

    settings_type = StatisticsSettings

    def inputs(self) -> Sequence[str]:
        """Return the dataset's table of samples."""
        return [samples_file(self.settings.path)]

    def run(self, context: Context) -> Outcome:
        """Write the statistics as a table. Raises `ZhupiError` for a bad row."""
        with self.on_disk() as settings:
            write_plain_table(table := describe_dataset(settings), settings.output)
        return Outcome(
            "{samples:,} samples of {words:,} words; mean complexity {complexity}".format(**table[-1])
        )


class ExtractFeatures(PrepareStep[FeatureSettings]):
    """`complexity.features`: from datasets to each sample's features and vectors."""

    settings_type = FeatureSettings

    def pretrained_models(self) -> Sequence[str]:
        """Return the encoder."""
        return [self.settings.encoder]

    def prepare(self, settings: FeatureSettings, context: Context) -> Mapping[str, Any]:
        """Write the features, on Ray if the datasets are large, and return what was counted."""
        size = sum(path.stat().st_size for path in map(Path, settings.inputs()) if path.is_file())
        with context.engine.runner(size >= _RAY_FROM_BYTES, device=settings.device) as runner:
            return extract(settings, runner, context.progress)


class FitRater(Step[FitSettings]):
    """`complexity.train`: from features to a rater."""

    settings_type = FitSettings
    output_kind = MODEL

    def inputs(self) -> Sequence[str]:
        """Return the folder of features."""
        return [self.settings.features]

    def run(self, context: Context) -> Outcome:
        """Fit and save the rater. Raises `ZhupiError` if the features are unfit."""
        with self.on_disk() as settings:
            report = train(settings, context.progress)
        return Outcome(f"layer {report['layer']}; on word-disjoint folds, {_figures(report['folds'])}")


class ScoreSettings(RatingScoring):
    """The settings of `complexity.score`."""

    output: str


class ScoreRatings(Step[ScoreSettings]):
    """`complexity.score`: MAE, R² and Spearman's ρ for a file of predictions."""

    settings_type = ScoreSettings

    def inputs(self) -> Sequence[str]:
        """Return the ratings and the predictions."""
        return [samples_file(self.settings.ref), self.settings.hyp]

    def run(self, context: Context) -> Outcome:
        """Write the scores as JSON. Raises `ZhupiError` if the rows do not match."""
        with self.on_disk() as settings:
            write_json(Path(settings.output), report := score_ratings(settings))
        return Outcome(_figures(report))


STEPS: dict[str, type[Step[Any]]] = {
    "complexity.sample": SampleWords,
    "complexity.questionnaires": DealQuestionnaires,
    "complexity.ratings": CollectRatings,
    "complexity.statistics": DescribeDataset,
    "complexity.features": ExtractFeatures,
    "complexity.train": FitRater,
    "complexity.score": ScoreRatings,
}


def _figures(metrics: Mapping[str, Any]) -> str:
    return "MAE {}, R² {}, Spearman {}".format(*as_cells(metrics))
