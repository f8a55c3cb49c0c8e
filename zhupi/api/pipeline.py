"""Running a pipeline's steps. One that is up to date is passed over, so running again resumes."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

from zhupi.abduction import prepare as abduction_data
from zhupi.abduction.stored_facts import StoredFactSettings
from zhupi.api import abduction_steps, complexity_steps
from zhupi.api.apply import Summary
from zhupi.api.complexity import rate_files
from zhupi.api.correct import correct_files
from zhupi.api.engines import Placement
from zhupi.api.score import score_files
from zhupi.api.stamps import Stamp
from zhupi.api.stories import apply_to_stories
from zhupi.complexity.extraction import FeatureSettings
from zhupi.config.complexity import RateStep
from zhupi.config.files import FileStep
from zhupi.config.steps import CorrectStep, ScoreStep, Step
from zhupi.errors import InputError
from zhupi.formats.destination import check_destination
from zhupi.formats.locations import list_files
from zhupi.formats.text import can_reread
from zhupi.gec.leaderboards import SubmitSettings, write_submission
from zhupi.gec.model.description import locate
from zhupi.gec.prepare.run import prepare
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.tuning import TuneSettings, tune
from zhupi.journal import journal_for
from zhupi.mirror import on_disk
from zhupi.places import absolute, is_uri
from zhupi.progress import Progress, silent
from zhupi.settings import suggest
from zhupi.storage import write_json
from zhupi.training.description import check_model_destination
from zhupi.training.prepared import Preparation, fingerprint, is_prepared
from zhupi.training.settings import TrainingSettings

log = logging.getLogger(__name__)

_RAY_FROM_BYTES = 5 << 20
_JOB_UPLOAD = "/working_dir_files/_ray_pkg_"
_UP_TO_DATE = "up to date"
_APPLIERS: dict[type, Callable[..., Summary]] = {CorrectStep: correct_files, RateStep: rate_files}


class Run:
    def __init__(self, placement: Placement, overwrite: bool = False, progress: Progress = silent) -> None:
        self._placement, self._overwrite, self._progress = placement, overwrite, progress
        self.rejected_rows = 0

    def steps(self, steps: Mapping[str, Step], only: Sequence[str] = ()) -> None:
        if unknown := [name for name in only if name not in steps]:
            raise InputError(f"--only {unknown[0]}: no such step; {suggest(unknown[0], steps)}")
        for name, step in steps.items():
            if not only or name in only:
                log.info("Step %s", name)
                if _JOB_UPLOAD in absolute(step.output):
                    log.warning(
                        "%s is in the job's copy of its folder, which Ray deletes; give a URI or a full path",
                        step.output,
                    )
                log.info("%s: %s", step.output, self._step(step))

    def _step(self, step: Step) -> str:
        if isinstance(step, Preparation):
            with on_disk(step) as (local, _):
                return _UP_TO_DATE if is_prepared(local) else _describe(self._prepare(local, step.output))
        if isinstance(step, StoredFactSettings):
            return abduction_steps.find_facts(step, self._placement, self._progress) or _UP_TO_DATE
        if isinstance(step, TrainingSettings):
            from zhupi.api.train import train

            return (
                "trained; the model is in best/"
                if train(step, self._placement, self._progress)
                else _UP_TO_DATE
            )
        assert step.output
        settings = step.model_dump_json(exclude={"overwrite", "device", "pools"}, exclude_defaults=True)
        if isinstance(step, ScoreStep | TuneSettings):
            settings += find_tables(step.tables if isinstance(step, ScoreStep) else step.dev.tables).name
        stamp = Stamp(step.output, settings, _inputs(step))
        if stamp.is_current:
            return _UP_TO_DATE
        rejected_before = self.rejected_rows
        with nullcontext((step, None)) if isinstance(step, FileStep) else on_disk(step) as (local, _):
            outcome = self._make(local, self._overwrite or stamp.is_ours)
        stamp.write(current=self.rejected_rows == rejected_before)
        return outcome

    def _make(self, step: Step, overwrite: bool) -> str:
        if isinstance(step, FileStep):
            allowed: Step = step.model_copy(update={"overwrite": overwrite or step.overwrite})
            summary = _APPLIERS.get(type(step), apply_to_stories)(allowed, self._placement, self._progress)
            self.rejected_rows += summary.rejected
            return str(summary)
        if isinstance(step, complexity_steps.Made):
            return complexity_steps.make(step, overwrite, self._progress)
        if isinstance(step, TuneSettings):
            check_model_destination(step.output, overwrite)
            best = tune(step, self._progress)
            return f"F0.5 {100 * best['f05']:.2f} with {best['decoding']}"
        check_destination(step.output, overwrite)
        if isinstance(step, abduction_steps.Scoring):
            return abduction_steps.write_score(step, self._progress)
        if isinstance(step, SubmitSettings):
            write_submission(step)
            return "written"
        annotator = Annotator(find_tables(step.tables), step.punctuation, step.max_characters)
        report = score_files(
            step.ref, step.hyp, annotator, step.mode, step.beta or step.mode.usual_beta
        ).report(resamples=1000)
        write_json(Path(step.output), report)
        return ", ".join(f"{name} {100 * report[name]:.2f}" for name in ("precision", "recall", "f"))

    def _prepare(self, step: Step, output: str) -> dict[str, Any]:
        """`output` is the step's own, or the URI that this is a copy of."""
        if isinstance(step, FeatureSettings):
            return complexity_steps.extract_features(step, self._placement, self._progress)
        if not isinstance(step, PrepareSettings):
            return abduction_data.prepare(step)
        sizes = (Path(corpus.path).stat().st_size for corpus in step.corpora if Path(corpus.path).is_file())
        is_large = sum(sizes) >= _RAY_FROM_BYTES or any(is_uri(corpus.path) for corpus in step.corpora)
        with ExitStack() as stack:
            journal = None
            if is_large and all(map(can_reread, step.inputs())):
                journal = stack.enter_context(journal_for(output, fingerprint(step, step.inputs())))
            return prepare(
                step, stack.enter_context(self._placement.runner(is_large, journal)), self._progress
            )


def _describe(report: Mapping[str, Any]) -> str:
    sentences = {f"{why} (sentences)": count for why, count in report.get("sentences_dropped", {}).items()}
    reasons = ", ".join(f"{count:,} {why}" for why, count in (report["rows_dropped"] | sentences).items())
    held_out = f" and {report['dev_rows']:,} for dev" if "dev_rows" in report else ""
    read = sum(report["read"].values())
    return f"{report['rows']:,} rows{held_out} from {read:,}; dropped: {reasons or 'nothing'}"


def _inputs(step: Step) -> list[str | Path]:
    match step:
        case TuneSettings():
            corpora = filter(None, [step.dev, step.clean])
            return [locate(step.model), *(path for c in corpora for path in (c.path, c.targets) if path)]
        case CorrectStep():
            return [locate(step.model), *list_files(step.inputs, step.output), *filter(None, [step.protect])]
        case ScoreStep():
            return [step.ref, step.hyp]
        case SubmitSettings():
            return [step.predictions]
    if isinstance(step, complexity_steps.Made | RateStep):
        return complexity_steps.inputs_of(step)
    return abduction_steps.inputs_of(step)
