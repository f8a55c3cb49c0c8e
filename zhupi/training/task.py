"""What differs between models in training."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from zhupi.training.data import Steps
from zhupi.training.settings import TrainingSettings

Row = Mapping[str, Any]
IGNORED = -100
"""A label that the loss passes over."""


class Task(Protocol):
    """Picklable until `build` is called, so that it can travel to workers."""

    metric: str
    """The key of `score` that picks the best checkpoint; higher is better."""
    training: TrainingSettings
    base: str
    """The model that it starts from."""

    def identity(self) -> dict[str, Any]:
        """The task's settings, to tell a resumed run from another."""

    def build(self) -> nn.Module:
        """A model whose `model(**batch).loss` is a mean over the batch's targets."""

    def plan(self, number: int) -> Steps:
        """The steps of the phase with this number. `Epochs` gives them for prepared data."""

    def count_targets(self, rows: Any) -> int:
        """What a step's summed loss is divided by: the targets in these rows of `plan`, or about as many."""

    def collate(self, rows: Any) -> dict[str, Tensor]:
        """A batch of a slice of a step's rows. It may run in a loader process, so it must keep no state."""

    def targets_in(self, batch: Mapping[str, Tensor]) -> int:
        """The number of targets that the batch's loss is a mean over."""

    def predict(self, model: nn.Module, part: slice, device: torch.device, bf16: bool) -> list[Any]:
        """Predictions for a part of the dev set. The model is a spare copy."""

    def score(self, predictions: Sequence[Any]) -> dict[str, float]:
        """The figures, by name, for the predictions of the whole dev set."""

    def warnings(self, scores: Mapping[str, float]) -> list[str]:
        """What the user should be told about these scores, such as a model that never edits."""

    def save(self, model: nn.Module, folder: Path, step: int, scores: Mapping[str, float]) -> None:
        """Write the model into a new folder, with a card that gives the step and the scores."""
