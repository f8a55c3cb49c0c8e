"""A step of a pipeline: what it reads, what it does, and what the runner gives it to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

from zhupi.inference.journal import Journal
from zhupi.inference.shards import Executor
from zhupi.inference.stage import PoolSettings, Runner
from zhupi.progress import Progress, silent
from zhupi.settings import Settings
from zhupi.steps.provenance import Provenance, Sidecar
from zhupi.storage.cache import CachedCopy
from zhupi.storage.location import Location

if TYPE_CHECKING:
    from zhupi.training.metrics import Listener
    from zhupi.training.task import Task

StepSettings = TypeVar("StepSettings", bound=Settings)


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
    """Whether the step may replace an output that exists."""


class Outcome(NamedTuple):
    """What a step did."""

    message: str
    is_complete: bool = True
    """False if a part is missing, so that the next run tries again."""
    rejected_rows: int = 0


class Step(ABC, Generic[StepSettings]):
    """One kind of step. A subclass names its `settings_type`, and has `inputs()` and `run()`.

    Args:
        settings: The step's keys in the pipeline file. They include `output`.
    """

    settings_type: ClassVar[type[Settings]]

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

    def provenance(self) -> Provenance:
        """What the output was made from. Unless a step says otherwise, a hidden file beside it tells."""
        return Sidecar(self.output, self.deciding_settings(), self.inputs())

    def deciding_settings(self) -> str:
        """The settings that decide the output. Defaults are left out, so that new keys make nothing stale."""
        return self.settings.model_dump_json(exclude={"overwrite", "device", "pools"}, exclude_defaults=True)

    @contextmanager
    def on_disk(self) -> Iterator[StepSettings]:
        """The settings with a path as their output. A URI's is a copy, which is uploaded at the end."""
        copy = CachedCopy(self.output)
        copy.pull()
        is_uri = Location(self.output).is_uri
        yield self.settings.model_copy(update={"output": str(copy.path)}) if is_uri else self.settings
        copy.push()
