"""What computes a step: the interface, and plain PyTorch on one device."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor, nn

from zhupi.models.devices import cast_frozen_to_bf16, pick_device, wants_bf16
from zhupi.models.kernels import use_fastest_cpu_kernels
from zhupi.models.weights import set_trainable, trainable
from zhupi.training.settings import TrainingSettings

MOMENTS = ("exp_avg", "exp_avg_sq")


class State(NamedTuple):
    """Whole fp32 tensors by parameter name, so that any engine with any worker count can take them."""

    weights: dict[str, Tensor]
    moments: dict[str, Tensor]
    """Adam's, as `exp_avg/NAME` and `exp_avg_sq/NAME`."""


class TrainingEngine(Protocol):
    """Every worker calls every method, in the same order."""

    rank: int
    workers: int
    device: torch.device
    bf16: bool

    def backward(self, batch: Mapping[str, Tensor], share: float) -> float:
        """Add a micro-batch's gradient. `share` is its part of the step's targets; returns loss x share."""

    def step(self, learning_rate: float) -> None:
        """Clip the gradients, update the weights at this rate, and clear the gradients."""

    def state(self) -> State:
        """The whole trainable weights and the optimizer's moments, on the CPU."""

    def restore(self, state: State, step: int, batch: Mapping[str, Tensor]) -> None:
        """`batch` is any valid one, for an engine that allocates its state in its first step."""

    def gather(self, value: Any) -> list[Any]:
        """Each worker's value, in rank order."""


def make_optimizer(model: nn.Module, settings: TrainingSettings) -> torch.optim.AdamW:
    """AdamW over the model's trainable parameters. Biases and norms get no weight decay."""
    parameters = trainable(model).values()
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(
        [group for group in groups if group["params"]], settings.learning_rate, fused=True
    )


def set_learning_rate(optimizer: Any, learning_rate: float) -> None:
    """Set the rate of all the optimizer's groups."""
    for group in optimizer.param_groups:
        group["lr"] = learning_rate


class PlainEngine:
    """The `TrainingEngine` of a single worker. Raises `InputError` if the settings' device cannot be used."""

    rank, workers = 0, 1

    def __init__(self, model: nn.Module, settings: TrainingSettings) -> None:
        self.device = pick_device(settings.resources.device)
        self.bf16 = wants_bf16(settings.resources.precision, self.device)
        self._model, self._settings = model.to(self.device), settings
        if self.bf16:
            cast_frozen_to_bf16(model)
        elif self.device.type == "cpu":
            use_fastest_cpu_kernels(model)
        self._optimizer = make_optimizer(model, settings)
        self._parameters = trainable(model)

    def backward(self, batch: Mapping[str, Tensor], share: float) -> float:
        """Add a micro-batch's gradient, weighted by `share`, and return its weighted loss."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            loss = (
                self._model(**{name: tensor.to(self.device) for name, tensor in batch.items()}).loss * share
            )
        loss.backward()
        return loss.item()

    def step(self, learning_rate: float) -> None:
        """Clip the gradients, update the weights at this rate, and clear the gradients."""
        nn.utils.clip_grad_norm_(self._parameters.values(), self._settings.max_gradient_norm)
        set_learning_rate(self._optimizer, learning_rate)
        self._optimizer.step()
        self._optimizer.zero_grad()

    def state(self) -> State:
        """The trainable weights and Adam's moments, on the CPU. Before any step the moments are zero."""
        moments = {
            f"{moment}/{name}": self._optimizer.state[parameter]
            .get(moment, torch.zeros_like(parameter))
            .cpu()
            for name, parameter in self._parameters.items()
            for moment in MOMENTS
        }
        return State({name: p.detach().cpu() for name, p in self._parameters.items()}, moments)

    def restore(self, state: State, step: int, batch: Mapping[str, Tensor]) -> None:
        """Take the weights and the moments that were saved after `step`."""
        set_trainable(self._model, state.weights)
        for name, parameter in self._parameters.items():
            moments = {m: state.moments[f"{m}/{name}"].to(self.device, copy=True) for m in MOMENTS}
            self._optimizer.state[parameter] = {
                "step": torch.tensor(float(step), device=self.device),
                **moments,
            }

    def gather(self, value: Any) -> list[Any]:
        """This worker's value, as a list of one."""
        return [value]
