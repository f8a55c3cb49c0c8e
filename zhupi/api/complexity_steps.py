"""Running the pipeline steps of lexical complexity."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zhupi.complexity.dataset import samples_file
from zhupi.complexity.extraction import FeatureSettings, extract
from zhupi.complexity.fitting import FitSettings, train
from zhupi.complexity.metrics import as_cells
from zhupi.complexity.ratings import RatingsSettings, make_dataset
from zhupi.complexity.sampling import SampleSettings, sample_targets
from zhupi.complexity.scoring import score_ratings
from zhupi.config.complexity import RateStep, RatingScoreStep
from zhupi.formats.destination import check_destination
from zhupi.formats.listing import list_files
from zhupi.models.description import check_model_destination
from zhupi.models.hub import locate
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress
from zhupi.storage.versioned import write_json

Made = FitSettings | RatingsSettings | SampleSettings | RatingScoreStep
_RAY_FROM_BYTES = 2 << 20


def extract_features(step: FeatureSettings, engine: Engine, progress: Progress) -> dict[str, Any]:
    size = sum(path.stat().st_size for path in map(Path, step.inputs()) if path.is_file())
    with engine.runner(size >= _RAY_FROM_BYTES, device=step.device) as runner:
        return extract(step, runner, progress)


def make(step: Made, overwrite: bool, progress: Progress) -> str:
    """Returns what was done."""
    if isinstance(step, FitSettings):
        check_model_destination(step.output, overwrite)
        report = train(step, progress)
        return f"layer {report['layer']}; on word-disjoint folds, {_figures(report['folds'])}"
    if isinstance(step, RatingsSettings):
        return _describe_dataset(make_dataset(step, overwrite))
    check_destination(step.output, overwrite)
    if isinstance(step, SampleSettings):
        samples = sample_targets(step, progress)
        return f"{len(samples):,} samples of {len({sample['word'] for sample in samples}):,} words"
    report = score_ratings(step)
    write_json(Path(step.output), report)
    return _figures(report)


def inputs_of(step: Made | RateStep) -> list[str | Path]:
    """The files whose change outdates the step's output."""
    match step:
        case FitSettings():
            return [step.features]
        case RatingsSettings():
            return [*list_files(step.ratings, step.output)]
        case SampleSettings():
            return [*list_files(step.corpora, step.output)]
        case RateStep():
            return [locate(step.model, "complexity"), *list_files(step.inputs, step.output)]
    return [samples_file(step.ref), step.hyp]


def _figures(metrics: Mapping[str, Any]) -> str:
    return "MAE {}, R² {}, Spearman {}".format(*as_cells(metrics))


def _describe_dataset(report: Mapping[str, Any]) -> str:
    return (
        f"{report['samples']:,} samples from {report['answers']:,} answers; dropped: "
        f"{len(report['raters_dropped'])} of {report['raters']} raters, who failed a gold question, and "
        f"{report['samples_with_too_few_raters']:,} samples with too few raters"
    )
