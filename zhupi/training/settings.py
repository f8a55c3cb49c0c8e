"""Settings of the training loop, the same for every model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from zhupi.errors import InputError
from zhupi.models.adapter import LoraSettings
from zhupi.settings import FloatPrecision, PreparedName, PretrainedName, Settings
from zhupi.storage.location import Location
from zhupi.storage.outputs import Kind

TRAINING = Kind(
    "training",
    "from a training run with an intact run.json",
    files=r"metrics\.jsonl|tensorboard/.*",
    progress=r"checkpoint\.safetensors|best(/.*)?",
    manifest="run.json",
)


class BaseSettings(Settings):
    """The model that a training starts from."""

    base: PretrainedName
    """A pretrained model's hub name or folder, or a zhupi model to train further."""
    dropout: float | None = Field(default=None, ge=0, lt=1)
    """The default is the model's own dropout."""


class Phase(Settings):
    """One stretch of a run: its data, its length, and any batch size or schedule of its own."""

    path: PreparedName
    """A folder of prepared data."""
    epochs: float = Field(default=1, gt=0)
    batch_tokens: int | None = Field(default=None, ge=1)
    """Unless given, the run's batch size."""
    learning_rate: float | None = Field(default=None, gt=0)
    """Begins a new schedule with this peak. Unless given, the schedule of the phase before goes on."""
    decay_share: float = Field(default=1, gt=0, le=1)
    """The last part of the schedule, in which the rate falls. Until then it stays at its peak."""

    def amount(self) -> str:
        """How long the phase lasts, for a model's card."""
        return f"{self.epochs:g} epoch{'' if self.epochs == 1 else 's'}"


class Resources(Settings):
    """Where a run computes. A run may resume with other resources."""

    workers: int = Field(default=1, ge=1)
    zero_stage: Literal[1, 2, 3] | None = None
    """DeepSpeed's. Unless given: plain PyTorch for one worker in process, else stage 2."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    cpus_per_worker: float = Field(default=1, gt=0)
    offload: bool = False
    """Keep the optimizer, and at stage 3 the weights, in CPU memory."""
    micro_batches: int = Field(default=1, ge=1)
    """Passes that each worker splits its share of a batch into, to save memory."""
    loaders: int | None = Field(default=None, ge=0)
    """Processes that make each worker's batches ahead of time. Unless given: up to 4 on a GPU, else none."""
    precision: FloatPrecision = "auto"
    max_failures: int = Field(default=3, ge=0)

    @property
    def needs_ray(self) -> bool:
        """Whether the run cannot be done in one plain process."""
        return self.workers > 1 or self.zero_stage is not None

    def refuse_without_ray(self) -> None:
        """Raise `InputError` if the run needs Ray. It is called where the engine is `local`."""
        if self.needs_ray:
            raise InputError(
                "resources.workers over 1 and resources.zero_stage need Ray; leave out --engine local"
            )


class TrainingSettings(Settings):
    """The keys that every training step has. `output` is the run's folder."""

    output: str
    data: tuple[Phase, ...] = Field(min_length=1)
    """Trained on one after the other."""
    batch_size: int | None = Field(default=None, ge=1)
    batch_tokens: int | None = Field(default=None, ge=1)
    """A step's rows or tokens, over all workers together. Give one of the two."""
    max_steps: int | None = Field(default=None, ge=1)
    learning_rate: float = Field(gt=0)
    warmup_share: float = Field(default=0.03, ge=0, le=1)
    weight_decay: float = Field(default=0.01, ge=0)
    max_gradient_norm: float = Field(default=1.0, gt=0)
    lora: LoraSettings | None = None
    seed: int = Field(default=0, ge=0)
    evaluate_every: int = Field(default=1000, ge=1)
    checkpoint_every: int = Field(default=200, ge=1)
    log_every: int = Field(default=10, ge=1)
    resources: Resources = Resources()

    @model_validator(mode="after")
    def _one_batch_measure(self) -> Self:
        if (self.batch_size is None) == (self.batch_tokens is None):
            raise ValueError("give exactly one of batch_size and batch_tokens")
        for phase in self.data[1:]:
            if phase.decay_share != 1 and not phase.learning_rate:
                raise ValueError("a later phase's `decay_share` needs its `learning_rate`")
        return self

    def batch_limits(self, phase: Phase) -> tuple[int, int]:
        """The rows and the tokens in a step of this phase. One of the two is 0."""
        return (
            (0, phase.batch_tokens) if phase.batch_tokens else (self.batch_size or 0, self.batch_tokens or 0)
        )

    def training(self) -> "TrainingSettings":
        """Without a step's own keys, and with full paths, as workers have another working folder."""
        settings = self.model_dump(include=set(TrainingSettings.model_fields) - {"data"})
        data = [p.model_copy(update={"path": str(Location(p.path).absolute())}) for p in self.data]
        output = str(Location(self.output).absolute())
        return TrainingSettings.model_validate(settings | {"output": output, "data": data})
