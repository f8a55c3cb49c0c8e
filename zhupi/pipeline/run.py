"""Running a pipeline's steps. One that is up to date is passed over, so running again resumes."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from zhupi.errors import InputError
from zhupi.pipeline.check import check_steps
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, silent
from zhupi.settings import suggest
from zhupi.steps.base import Context, Step

log = logging.getLogger(__name__)


class Run:
    """Runs steps, and counts in `rejected_rows` the rows that they rejected.

    Args:
        engine: Where the steps' work runs.
        overwrite: Whether a step may replace an output that it did not write itself.
        progress: Is told how far each step has come.
    """

    def __init__(self, engine: Engine, overwrite: bool = False, progress: Progress = silent) -> None:
        self._context = Context(engine, progress, overwrite)
        self.rejected_rows = 0

    def check(self, steps: Mapping[str, Step[Any]], only: Sequence[str] = ()) -> None:
        """Raise `InputError` for what is sure to stop the steps, or `only` those named. Nothing is run."""
        if unknown := [name for name in only if name not in steps]:
            raise InputError(f"--only {unknown[0]}: no such step; {suggest(unknown[0], steps)}")
        chosen = [name for name in steps if not only or name in only]
        check_steps(steps, chosen, self._context.engine.uses_ray(is_large=True), self._context.overwrite)

    def steps(self, steps: Mapping[str, Step[Any]], only: Sequence[str] = ()) -> None:
        """Check the steps, or `only` those named, and run them in order. Raises `ZhupiError` if one fails."""
        self.check(steps, only)
        for name, step in steps.items():
            if not only or name in only:
                log.info("Step %s", name)
                outcome = step.update(self._context)
                self.rejected_rows += outcome.rejected_rows
                log.info("%s: %s", step.output, outcome.message)
