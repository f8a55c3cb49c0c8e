"""A training run on disk: run.json, checkpoint.safetensors, metrics.jsonl, tensorboard/ and best/."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

from zhupi.errors import ModelError
from zhupi.models.weights import read_tensors, take, write_tensors
from zhupi.storage.atomic import claimed, flush, replacing
from zhupi.storage.cache import CachedCopy
from zhupi.storage.fingerprints import weights_fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import MODEL, Output, Recipe
from zhupi.training.data import Batches
from zhupi.training.engine import MOMENTS, State
from zhupi.training.prepared import read_report
from zhupi.training.settings import TRAINING
from zhupi.training.task import Task

_FREE_TO_CHANGE = {"output", "data", "resources", "evaluate_every", "checkpoint_every", "log_every"}


class Checkpoint(NamedTuple):
    """All that a run needs to go on after a step."""

    step: int
    best_score: float
    state: State


class RunFolder:
    """The files of the training run at `path`. For a URI, the paths are those of a copy on this machine."""

    def __init__(self, path: str | Path) -> None:
        self._name, copy = str(path), CachedCopy(str(path))
        self.path, self.pull, self.push = copy.path, copy.pull, copy.push
        self._output = Output(path, TRAINING)
        self.best = self.path / "best"
        self.metrics = self.path / "metrics.jsonl"
        self.tensorboard = self.path / "tensorboard"
        self._checkpoint = self.path / "checkpoint.safetensors"

    def has_finished(self, task: Task) -> bool:
        """Whether the run that is here has the task's settings, and has reached its last step."""
        self.pull()
        if not self.best.exists() or not self._output.manifest() or self.changed_setting(task):
            return False
        return self.saved_step() == len(Batches(task.training, task.plan))

    def changed_setting(self, task: Task) -> str | None:
        """The first setting that keeps `task` from resuming the run that is here, or None if it can."""
        return self._output.changed_setting(recipe_of(task))

    @contextmanager
    def claimed_for(self, task: Task) -> Iterator[None]:
        """Hold the folder for this run. Refuses one that belongs to another, or whose model was edited."""
        is_uri = Location(self._name).is_uri
        # Not in a copy, which a pull may remove.
        with claimed(self.path.parent if is_uri else self.path, self._name):
            self._output.begin(recipe_of(task))
            self.pull()
            # In a store, a kill can leave a model half uploaded, which would pass for an edit.
            if not is_uri:
                Output(self.best, MODEL).check(overwrite=True)
            yield

    @contextmanager
    def replacing_best(self) -> Iterator[Path]:
        """Yield a temporary path, and make the model that the block saves there the run's best."""
        with replacing(self.best) as scratch:
            yield scratch
            Output(scratch, MODEL).record()

    def discard(self) -> None:
        """Delete the run's work, so that it starts again. What a person put or changed here stays."""
        folder = Location(self._name)
        Output(str(folder / self.best.name), MODEL).make_way(overwrite=True)
        for path in (self._checkpoint, self.best, self.metrics, self.tensorboard):
            (folder / path.name).delete()

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        """One file, replaced at once, so that a kill at any moment leaves a whole checkpoint."""
        tensors = {f"weight/{name}": tensor for name, tensor in checkpoint.state.weights.items()}
        tensors["step"] = torch.tensor(checkpoint.step)
        tensors["best_score"] = torch.tensor(checkpoint.best_score, dtype=torch.float64)
        if self.metrics.exists():
            flush(self.metrics)
        with replacing(self._checkpoint) as scratch:
            write_tensors(tensors | checkpoint.state.moments, scratch)
        self.push()

    def saved_step(self) -> int:
        """The checkpoint's step, or 0 without one. Raises `ModelError` if it is damaged."""
        return int(self._read_checkpoint().get("step", 0)) if self._checkpoint.exists() else 0

    def _read_checkpoint(self) -> dict[str, torch.Tensor]:
        place = Location(self._name) / self._checkpoint.name
        return read_tensors(self._checkpoint, f"restore {place}, or remove it to train again from the start")

    def load_checkpoint(self, shapes: Mapping[str, tuple[int, ...]]) -> Checkpoint | None:
        """The checkpoint, if there is one. Raises `ModelError` if it is damaged, or has other `shapes`."""
        path = self._checkpoint
        if not path.exists():
            return None
        tensors = self._read_checkpoint()
        if "best_score" not in tensors:
            raise ModelError(f"{path}: not a training checkpoint; remove it to start again")
        weights = {name: take(tensors, f"weight/{name}", shape, path) for name, shape in shapes.items()}
        moments = {
            f"{m}/{n}": take(tensors, f"{m}/{n}", shape, path) for n, shape in shapes.items() for m in MOMENTS
        }
        return Checkpoint(
            int(take(tensors, "step", (), path)), float(tensors["best_score"]), State(weights, moments)
        )

    def read_metrics(self) -> list[dict[str, Any]]:
        """The log's whole lines. A kill or a writer at work can leave half of one, and a power cut zeros."""
        entries = []
        for line in self.metrics.read_bytes().split(b"\n")[:-1] if self.metrics.exists() else ():
            with suppress(ValueError):
                entries.append(json.loads(line))
        return [entry for entry in entries if isinstance(entry, dict) and "step" in entry]


def recipe_of(task: Task) -> Recipe:
    """All that decides what the task learns."""
    # A phase's newer settings count only when they are given, so that older runs stay the same.
    data = [
        {"digest": read_report(phase.path)["digest"], "epochs": phase.epochs}
        | phase.model_dump(mode="json", exclude={"path"}, exclude_defaults=True)
        for phase in task.training.data
    ]
    loop = task.training.model_dump(mode="json", exclude=_FREE_TO_CHANGE)
    return Recipe(task.identity() | loop | {"data": data, "base_weights": weights_fingerprint(task.base)})
