"""Running a pipeline's steps. One that is up to date is passed over, so running again resumes."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from zhupi.abduction.prepare.stories import prepare_stories
from zhupi.abduction.prepare.tuples import TupleSettings, prepare_tuples
from zhupi.abduction.stored_facts import StoredFactSettings
from zhupi.api import abduction_steps, complexity_steps, gec_steps
from zhupi.api.apply import Summary
from zhupi.api.complexity import rate_files
from zhupi.api.correct import correct_files
from zhupi.api.stamps import Stamp
from zhupi.api.stories import apply_to_stories
from zhupi.complexity.extraction import FeatureSettings
from zhupi.config.complexity import RateStep
from zhupi.config.files import FileStep
from zhupi.config.gec import CorrectStep
from zhupi.config.steps import Step
from zhupi.errors import InputError
from zhupi.formats.destination import check_destination
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, silent
from zhupi.settings import suggest
from zhupi.storage.cache import on_disk
from zhupi.storage.location import Location
from zhupi.training.prepared import Preparation, is_prepared
from zhupi.training.settings import TrainingSettings

log = logging.getLogger(__name__)

_JOB_UPLOAD = "/working_dir_files/_ray_pkg_"
_UP_TO_DATE = "up to date"
_APPLIERS: dict[type, Callable[..., Summary]] = {CorrectStep: correct_files, RateStep: rate_files}


class Run:
    def __init__(self, engine: Engine, overwrite: bool = False, progress: Progress = silent) -> None:
        self._engine, self._overwrite, self._progress = engine, overwrite, progress
        self.rejected_rows = 0

    def steps(self, steps: Mapping[str, Step], only: Sequence[str] = ()) -> None:
        if unknown := [name for name in only if name not in steps]:
            raise InputError(f"--only {unknown[0]}: no such step; {suggest(unknown[0], steps)}")
        for name, step in steps.items():
            if not only or name in only:
                log.info("Step %s", name)
                if _JOB_UPLOAD in str(Location(step.output).absolute()):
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
            return abduction_steps.find_facts(step, self._engine, self._progress) or _UP_TO_DATE
        if isinstance(step, TrainingSettings):
            from zhupi.api.train import train

            return (
                "trained; the model is in best/" if train(step, self._engine, self._progress) else _UP_TO_DATE
            )
        assert step.output
        settings = step.model_dump_json(exclude={"overwrite", "device", "pools"}, exclude_defaults=True)
        stamp = Stamp(step.output, settings + gec_steps.tables_of(step), _inputs(step))
        if stamp.is_current:
            return _UP_TO_DATE
        with nullcontext((step, None)) if isinstance(step, FileStep) else on_disk(step) as (local, _):
            outcome, is_complete = self._make(local, self._overwrite or stamp.is_ours)
        stamp.write(current=is_complete)
        return outcome

    def _make(self, step: Step, overwrite: bool) -> tuple[str, bool]:
        """What was done, and whether nothing is missing from it."""
        if isinstance(step, FileStep):
            allowed: Step = step.model_copy(update={"overwrite": overwrite or step.overwrite})
            summary = _APPLIERS.get(type(step), apply_to_stories)(allowed, self._engine, self._progress)
            self.rejected_rows += summary.rejected
            return str(summary), not summary.rejected
        if isinstance(step, complexity_steps.Made):
            return complexity_steps.make(step, overwrite, self._progress), True
        if isinstance(step, gec_steps.Made):
            return gec_steps.make(step, overwrite, self._progress), True
        check_destination(step.output, overwrite)
        return abduction_steps.write_score(step, self._progress)

    def _prepare(self, step: Step, output: str) -> dict[str, Any]:
        if isinstance(step, FeatureSettings):
            return complexity_steps.extract_features(step, self._engine, self._progress)
        if isinstance(step, PrepareSettings):
            return gec_steps.prepare_pairs(step, output, self._engine, self._progress)
        return prepare_tuples(step) if isinstance(step, TupleSettings) else prepare_stories(step)


def _describe(report: Mapping[str, Any]) -> str:
    sentences = {f"{why} (sentences)": count for why, count in report.get("sentences_dropped", {}).items()}
    reasons = ", ".join(f"{count:,} {why}" for why, count in (report["rows_dropped"] | sentences).items())
    held_out = f" and {report['dev_rows']:,} for dev" if "dev_rows" in report else ""
    read = sum(report["read"].values())
    removed = f"; {count:,} evaluation stories removed" if (count := report.get("evaluation_stories")) else ""
    return f"{report['rows']:,} rows{held_out} from {read:,}; dropped: {reasons or 'nothing'}{removed}"


def _inputs(step: Step) -> list[str | Path]:
    if isinstance(step, gec_steps.Made | CorrectStep):
        return gec_steps.inputs_of(step)
    if isinstance(step, complexity_steps.Made | RateStep):
        return complexity_steps.inputs_of(step)
    return abduction_steps.inputs_of(step)
