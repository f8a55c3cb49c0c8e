"""A step of a pipeline: what it reads, what it does, and what the runner gives it to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from zhupi.inference.jobs import Executor
from zhupi.inference.journal import Journal
from zhupi.inference.stage import PoolSettings, Runner
from zhupi.progress import Progress, silent
from zhupi.settings import Settings
from zhupi.storage.cache import CachedCopy
from zhupi.storage.fingerprints import fingerprint, weights_fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import RESULT, Kind, Output, Recipe
from zhupi.storage.paths import is_stored

if TYPE_CHECKING:
    from zhupi.training.metrics import Listener
    from zhupi.training.task import Task

StepSettings = TypeVar("StepSettings", bound=Settings)

_NOT_DECIDING = {"overwrite", "device", "pools", "concurrency"}


class Compute(Protocol):
    """Where a step's work runs. `zhupi.pipeline.engines.Engine` is the one that commands use."""

    def uses_ray(self, is_large: bool) -> bool:
        """Whether work of this size runs on Ray."""

    def executor(
        self,
        journal: Journal,
        is_large: bool,
        pools: Mapping[str, PoolSettings] | None = None,
        device: str = "auto",
    ) -> AbstractContextManager[Executor]:
        """What runs jobs for as long as a block lasts."""

    def runner(self, is_large: bool, device: str = "auto") -> AbstractContextManager[Runner]:
        """What applies stages to rows that the program already has, for as long as a block lasts."""

    def train(self, task: "Task", listener: "Listener") -> None:
        """Train a task from its checkpoint to its end, and pass each entry of its log to `listener`."""


@dataclass(frozen=True)
class Context:
    """What a step is given when it runs."""

    engine: Compute
    progress: Progress = silent
    overwrite: bool = False
    """Whether the user has asked for an existing output to be replaced."""
    is_step: bool = False
    """Whether this is a pipeline's step, which replaces its own untouched output unasked."""


class Outcome(NamedTuple):
    """What a step did."""

    message: str
    is_complete: bool = True
    """False if a part is missing, so that the next run tries again."""
    rejected_rows: int = 0


UP_TO_DATE = Outcome("up to date")


class Step(ABC, Generic[StepSettings]):
    """One kind of step. A subclass names its `settings_type`, and has `inputs()` and `run()`.

    Args:
        settings: The step's keys in the pipeline file. They include `output`.
    """

    settings_type: ClassVar[type[Settings]]
    output_kind: ClassVar[Kind] = RESULT

    def __init__(self, settings: StepSettings) -> None:
        self.settings = settings

    @classmethod
    def parse(cls, values: Any, origin: str) -> Self:
        """The step with these keys. Raises `InputError`, which names `origin` and the key at fault."""
        settings: Any = cls.settings_type.parse(values, origin)
        return cls(settings)

    @property
    def output(self) -> str:
        """The path or URI that the step writes."""
        return vars(self.settings)["output"]

    @property
    def replaced(self) -> str:
        """The file or folder that running the step replaces as a whole."""
        return self.output

    @property
    def destination(self) -> Output:
        """The output, which knows whether it may be replaced and whether it is up to date."""
        return Output(self.output, self.output_kind)

    def may_overwrite(self, is_asked: bool) -> bool:
        """Whether the command line or the step's own key `overwrite` allows that."""
        return is_asked or vars(self.settings).get("overwrite", False)

    def check(self, is_ready: Callable[[str], bool]) -> None:
        """Raise `ZhupiError` for a fault that only this kind of step knows of, before any step has run.

        `is_ready` is false for a file or a model that an earlier step is still to write.
        """

    @abstractmethod
    def inputs(self) -> Sequence[str | Path]:
        """The files and folders whose change makes the output stale."""

    @abstractmethod
    def run(self, context: Context) -> Outcome:
        """Write the output. Raises `ZhupiError` for anything that the user can mend."""

    def update(self, context: Context) -> Outcome:
        """Run the step unless its output is up to date, and record what the output was made from."""
        output = self.destination
        recipe = self.recipe()
        if output.is_up_to_date(recipe):
            return UP_TO_DATE
        output.make_way(self.may_overwrite(context.overwrite), is_step=True)
        outcome = self.run(replace(context, is_step=True))
        output.record(recipe, outcome.is_complete)
        return outcome

    def recipe(self) -> Recipe:
        """What the output would be made from now."""
        left_out = {"output", *_NOT_DECIDING}
        settings = self.settings.model_dump(mode="json", exclude=left_out, exclude_defaults=True)
        if models := self.pretrained_models():
            settings["weights"] = list(map(weights_fingerprint, models))
        inputs = self.inputs()
        if not all(is_stored(str(name)) for name in inputs):
            # Hashing a pipe would use it up.
            return Recipe(settings)
        return Recipe(settings, self.fingerprint(inputs))

    def pretrained_models(self) -> Sequence[str]:
        """Models beyond the inputs, by hub name or folder. New weights in a folder make the output stale."""
        return ()

    def fingerprint(self, inputs: Sequence[str | Path]) -> str:
        """A digest of the deciding settings and the inputs."""
        return fingerprint(self.deciding_settings(), inputs)

    def deciding_settings(self) -> str:
        """The settings that decide the output. Defaults are left out, so that new keys make nothing stale."""
        return self.settings.model_dump_json(exclude=_NOT_DECIDING, exclude_defaults=True)

    @contextmanager
    def on_disk(self) -> Iterator[StepSettings]:
        """The settings with a path as their output. A URI's is a copy, which is uploaded at the end."""
        copy = CachedCopy(self.output)
        copy.pull()
        is_uri = Location(self.output).is_uri
        yield self.settings.model_copy(update={"output": str(copy.path)}) if is_uri else self.settings
        copy.push()
