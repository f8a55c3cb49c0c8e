"""The two kinds of step that every trainable model has: preparing its data, and training it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from zhupi.migrations.outputs import starter_of_run
from zhupi.models.hub import STARTER, locate
from zhupi.progress import counted
from zhupi.steps.base import UP_TO_DATE, Context, Outcome, Step
from zhupi.storage.location import Location
from zhupi.training.prepared import PREPARED, Preparation
from zhupi.training.settings import TRAINING, TrainingSettings

if TYPE_CHECKING:
    from zhupi.training.task import Task

Preparing = TypeVar("Preparing", bound=Preparation)
Training = TypeVar("Training", bound=TrainingSettings)


class PrepareStep(Step[Preparing]):
    """Writes a folder of prepared data."""

    output_kind = PREPARED

    @abstractmethod
    def prepare(self, settings: Preparing, context: Context) -> Mapping[str, Any]:
        """Write the folder `settings.output`, which is on this machine, and return its report."""

    def inputs(self) -> Sequence[str]:
        """The files that the data is made from."""
        return self.settings.inputs()

    def fingerprint(self, inputs: Sequence[str | Path]) -> str:
        """The digest that also names a stopped preparation's work."""
        return self.settings.fingerprint()

    def run(self, context: Context) -> Outcome:
        """Prepare the data, and say how many rows were kept and dropped."""
        with self.on_disk() as settings:
            return Outcome(_describe(self.prepare(settings, context)))


class TrainStep(Step[Training]):
    """Trains a model into a run's folder, or goes on from the checkpoint there."""

    output_kind = TRAINING
    starter: ClassVar[str]
    """The starter model that the task's base may name."""

    @abstractmethod
    def make_task(self) -> "Task":
        """The model's side of the training loop."""

    @cached_property
    def task(self) -> "Task":
        """The result of `make_task`, made once."""
        return self.make_task()

    @property
    def replaced(self) -> str:
        """The model. The rest of the run's folder may hold other things, such as its data."""
        return str(Location(self.output) / "best")

    def inputs(self) -> Sequence[str]:
        """Each phase's folder of prepared data."""
        return [phase.path for phase in self.settings.data]

    def update(self, context: Context) -> Outcome:
        """Train, unless the folder holds a run with today's settings that has reached its last step."""
        from zhupi.training.run_folder import RunFolder

        if RunFolder(self.output).has_finished(self.task):
            return UP_TO_DATE
        return self.run(context)

    def run(self, context: Context) -> Outcome:
        """Train to the end. Raises `InputError` if the folder holds a run with other settings."""
        from zhupi.training.metrics import announce
        from zhupi.training.run_folder import RunFolder

        with RunFolder(self.output).claimed_for(self.task):
            # One download here, not one on each worker.
            locate(self.task.base, self.starter)
            context.engine.train(self.task, partial(announce, progress=context.progress))
        return Outcome("trained; the model is in best/")

    def _starter_of_run(self) -> str:
        """The starter that a run in the output folder began with, or else today's."""
        from zhupi.training.run_folder import RunFolder

        folder = RunFolder(self.output)
        folder.pull()
        manifest = self.destination.manifest()
        if manifest and manifest.settings and (folder.best.exists() or folder.saved_step()):
            return starter_of_run(manifest.settings)
        return STARTER


def _describe(report: Mapping[str, Any]) -> str:
    sentences = {f"{why} (sentences)": count for why, count in report.get("sentences_dropped", {}).items()}
    reasons = ", ".join(f"{count:,} {why}" for why, count in (report["rows_dropped"] | sentences).items())
    held_out = f" and {report['dev_rows']:,} for dev" if "dev_rows" in report else ""
    read = sum(report["read"].values())
    removed = f"; {count:,} evaluation stories removed" if (count := report.get("evaluation_stories")) else ""
    return (
        f"{counted(report['rows'], 'row')}{held_out} from {read:,}; dropped: {reasons or 'nothing'}{removed}"
    )
