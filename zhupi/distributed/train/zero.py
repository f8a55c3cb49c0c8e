"""The training engine on DeepSpeed's ZeRO."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, distributed, nn

from zhupi.models.devices import wants_bf16
from zhupi.models.weights import trainable
from zhupi.training.engine import MOMENTS, State, make_optimizer, set_learning_rate
from zhupi.training.settings import TrainingSettings


def deepspeed_config(settings: TrainingSettings, bf16: bool, on_gpu: bool) -> dict[str, Any]:
    """Return DeepSpeed's configuration for a run's `settings`, its precision and its kind of device."""
    resources = settings.resources
    zero: dict[str, Any] = {"stage": resources.zero_stage or 2}
    if not on_gpu:
        # The default buckets take gigabytes.
        zero |= {"reduce_bucket_size": 5_000_000, "allgather_bucket_size": 5_000_000}
    if resources.offload:
        zero["offload_optimizer"] = {"device": "cpu", "pin_memory": on_gpu}
        if zero["stage"] == 3:
            zero["offload_param"] = {"device": "cpu", "pin_memory": on_gpu}
    return {
        # Required, but unused: the loop cuts the batches.
        "train_micro_batch_size_per_gpu": 1,
        "gradient_accumulation_steps": resources.micro_batches,
        "gradient_clipping": settings.max_gradient_norm,
        "bf16": {"enabled": bf16},
        "zero_optimization": zero,
        "zero_force_ds_cpu_optimizer": False,
    }


class ZeroEngine:
    """One worker's training engine. It needs a process group, such as Ray Train sets up."""

    def __init__(self, model: nn.Module, settings: TrainingSettings, device: torch.device) -> None:
        import deepspeed

        # Compiling this shared-memory shortcut takes minutes; gloo does the same work.
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
        self.rank, self.workers, self.device = distributed.get_rank(), distributed.get_world_size(), device
        on_gpu, precision = self.device.type == "cuda", settings.resources.precision
        self.bf16 = wants_bf16(precision, self.device) if on_gpu else precision == "bf16"
        self._parameters, self._passes = trainable(model), settings.resources.micro_batches
        self._optimizer = make_optimizer(model, settings)
        config = deepspeed_config(settings, self.bf16, on_gpu)
        exact = {name: parameter.data for name, parameter in self._parameters.items() if self.bf16}
        self._engine = deepspeed.initialize(model=model, optimizer=self._optimizer, config=config)[0]
        self._stage = config["zero_optimization"]["stage"]
        # DeepSpeed makes its fp32 weights from the bf16 ones. Each would start in the middle of its rounding
        # interval, where many small updates are needed before the model sees any, and learning would lag.
        self._set_weights(exact)
        if self._stage < 3:
            # DeepSpeed links Adam's state to the parameters after one group's step, and misses the others.
            for partition in (p for group in self._optimizer.param_groups for p in group["params"]):
                moments = {moment: torch.zeros_like(partition) for moment in MOMENTS}
                self._optimizer.state[partition] = {
                    "step": torch.zeros((), device=partition.device),
                    **moments,
                }

    def backward(self, batch: Mapping[str, Tensor], share: float) -> float:
        """Add the gradient of a micro-batch, which has `share` of the step's targets.

        Returns its loss times `share`.
        """
        loss = self._engine(**{name: tensor.to(self.device) for name, tensor in batch.items()}).loss * share
        # DeepSpeed averages over workers and passes, and the shares already add up to one.
        self._engine.backward(loss * self.workers * self._passes)
        if not self._engine.is_gradient_accumulation_boundary():
            self._engine.step()
        return loss.item()

    def step(self, learning_rate: float) -> None:
        """Update the weights from the gradients so far, at `learning_rate`."""
        set_learning_rate(self._optimizer, learning_rate)
        self._engine.step()

    def state(self) -> State:
        """Return the trainable weights and Adam's moments, gathered from all workers onto the CPU."""
        from deepspeed.utils import safe_get_full_fp32_param, safe_get_full_optimizer_state

        state = State({}, {})
        for name, parameter in self._parameters.items():
            state.weights[name] = safe_get_full_fp32_param(parameter).cpu()
            for moment in MOMENTS:
                state.moments[f"{moment}/{name}"] = safe_get_full_optimizer_state(parameter, moment).cpu()
        return state

    def restore(self, state: State, step: int, batch: Mapping[str, Tensor]) -> None:
        """Resume from `state`, which was saved after `step` steps. `batch` may be any valid batch."""
        from deepspeed import utils

        set_moment = (
            utils.safe_set_local_optimizer_state if self._stage == 3 else utils.safe_set_full_optimizer_state
        )
        self._set_weights(state.weights)
        # A step that moves nothing allocates Adam's state, and copies the master weights into the model.
        for _ in range(self._passes):
            self.backward(batch, 1.0)
        self.step(0.0)
        for name, parameter in self._parameters.items():
            for moment in MOMENTS:
                set_moment(parameter, self._own_part(state.moments[f"{moment}/{name}"]), moment)
        for entry in self._optimizer.state.values():
            entry["step"] = torch.full_like(entry["step"], step)

    def _set_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Set the optimizer's fp32 weights, which the next step copies into the model."""
        from deepspeed import utils

        set_weight = utils.safe_set_local_fp32_param if self._stage == 3 else utils.safe_set_full_fp32_param
        for name, weight in weights.items():
            set_weight(self._parameters[name], self._own_part(weight))

    def _own_part(self, tensor: Tensor) -> Tensor:
        """Stage 3's setter of whole tensors fails on a size that the workers do not divide."""
        if self._stage == 3:
            padded = nn.functional.pad(tensor.flatten(), (0, -tensor.numel() % self.workers))
            tensor = padded.chunk(self.workers)[self.rank]
        return tensor.to(self.device)

    def gather(self, value: Any) -> list[Any]:
        """Return each worker's `value`, in rank order."""
        values = [None] * self.workers
        distributed.all_gather_object(values, value)
        return values
