"""Running the pipeline steps of grammar correction."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from zhupi.config.gec import CorrectStep, ScoreStep
from zhupi.formats.destination import check_destination
from zhupi.formats.listing import list_files
from zhupi.formats.text import can_reread
from zhupi.gec.leaderboards import SubmitSettings, write_submission
from zhupi.gec.model.description import locate
from zhupi.gec.prepare.run import prepare
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.report import score_files
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.tuning import TuneSettings, tune
from zhupi.inference.journal import journal_for
from zhupi.models.description import check_model_destination
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress
from zhupi.storage.location import Location
from zhupi.storage.versioned import write_json
from zhupi.training.prepared import fingerprint

Made = TuneSettings | ScoreStep | SubmitSettings
_RAY_FROM_BYTES = 5 << 20


def prepare_pairs(step: PrepareSettings, output: str, engine: Engine, progress: Progress) -> dict[str, Any]:
    """`output` is the step's own, or the URI that this is a copy of."""
    sizes = (Path(corpus.path).stat().st_size for corpus in step.corpora if Path(corpus.path).is_file())
    is_large = sum(sizes) >= _RAY_FROM_BYTES or any(Location(corpus.path).is_uri for corpus in step.corpora)
    with ExitStack() as stack:
        journal = None
        if is_large and all(map(can_reread, step.inputs())):
            journal = stack.enter_context(journal_for(output, fingerprint(step, step.inputs())))
        return prepare(step, stack.enter_context(engine.runner(is_large, journal)), progress)


def make(step: Made, overwrite: bool, progress: Progress) -> str:
    """Returns what was done."""
    if isinstance(step, TuneSettings):
        check_model_destination(step.output, overwrite)
        best = tune(step, progress)
        return f"F0.5 {100 * best['f05']:.2f} with {best['decoding']}"
    check_destination(step.output, overwrite)
    if isinstance(step, SubmitSettings):
        write_submission(step)
        return "written"
    annotator = Annotator(find_tables(step.tables), step.punctuation, step.max_characters)
    score = score_files(step.ref, step.hyp, annotator, step.mode, step.beta or step.mode.usual_beta)
    write_json(Path(step.output), report := score.report(resamples=1000))
    return ", ".join(f"{name} {100 * report[name]:.2f}" for name in ("precision", "recall", "f"))


def tables_of(step: object) -> str:
    """The name of the scorer's tables, for a step whose output depends on them."""
    if isinstance(step, ScoreStep | TuneSettings):
        return find_tables(step.tables if isinstance(step, ScoreStep) else step.dev.tables).name
    return ""


def inputs_of(step: Made | CorrectStep) -> list[str | Path]:
    """The files whose change outdates the step's output."""
    match step:
        case TuneSettings():
            corpora = filter(None, [step.dev, step.clean])
            return [locate(step.model), *(path for c in corpora for path in (c.path, c.targets) if path)]
        case CorrectStep():
            return [locate(step.model), *list_files(step.inputs, step.output), *filter(None, [step.protect])]
        case ScoreStep():
            return [step.ref, step.hyp]
    return [step.predictions]
