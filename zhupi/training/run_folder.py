"""A training run on disk: run.json, checkpoint.safetensors, metrics.jsonl, tensorboard/ and best/."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import torch

from zhupi.errors import InputError, ModelError
from zhupi.models.weights import read_tensors, take, write_tensors
from zhupi.steps.provenance import Provenance
from zhupi.storage.atomic import claimed, flush, replacing
from zhupi.storage.cache import CachedCopy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_versioned, write_json
from zhupi.training.data import Batches
from zhupi.training.engine import MOMENTS, State
from zhupi.training.prepared import read_report
from zhupi.training.task import Task

FORMAT_VERSION = 1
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
        self.best = self.path / "best"
        self.metrics = self.path / "metrics.jsonl"
        self.tensorboard = self.path / "tensorboard"
        self._checkpoint = self.path / "checkpoint.safetensors"

    def provenance(self, task: Task) -> Provenance:
        """The settings of the finished run that is here, beside the task's."""
        self.pull()
        path, identity = self.path / "run.json", _identity(task)
        recorded = None
        if (
            path.exists()
            and self.best.exists()
            and self.saved_step() == len(Batches(task.training, task.plan))
        ):
            recorded = self._recorded_settings()
        return Provenance(recorded, lambda: _cut_to(identity, recorded))

    @contextmanager
    def claimed_for(self, task: Task) -> Iterator[None]:
        """Hold the folder for this run, and refuse it if it belongs to another."""
        # Not in a copy, which a pull may remove.
        with claimed(self.path.parent if Location(self._name).is_uri else self.path, self._name):
            self.pull()
            self._record(task)
            self.push()
            yield

    def _recorded_settings(self) -> Any:
        remedy = "restore it, or choose another output to train again"
        return read_versioned(self.path / "run.json", FORMAT_VERSION, remedy=remedy).get("settings")

    def changed_setting(self, task: Task) -> str | None:
        """The first setting that keeps `task` from resuming the run that is here, or None if it can."""
        if not (self._checkpoint.exists() or self.best.exists()):
            return None
        earlier, identity = self._recorded_settings() or {}, _identity(task)
        return next(
            (key for key in earlier if earlier[key] != _cut_to(identity.get(key), earlier[key])), None
        )

    def _record(self, task: Task) -> None:
        path = self.path / "run.json"
        if not path.exists() and self.best.exists():
            raise InputError(f"{self.best}: exists and is not from a training run; choose another output")
        if changed := self.changed_setting(task):
            raise InputError(
                f"{self._name}: holds a run with another `{changed}`; "
                "restore that setting to resume it, or choose another output"
            )
        write_json(path, {"format_version": FORMAT_VERSION, "settings": _identity(task)})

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


def _identity(task: Task) -> dict[str, Any]:
    # A phase's newer settings count only when they are given, so that older runs stay the same.
    data = [
        {"digest": read_report(phase.path)["digest"], "epochs": phase.epochs}
        | phase.model_dump(mode="json", exclude={"path"}, exclude_defaults=True)
        for phase in task.training.data
    ]
    return task.identity() | task.training.model_dump(mode="json", exclude=_FREE_TO_CHANGE) | {"data": data}


def _cut_to(settings: Any, recorded: Any) -> Any:
    """Today's settings without those that are newer than the run, in groups such as `decoding` too."""
    if isinstance(settings, dict) and isinstance(recorded, dict):
        return {key: _cut_to(settings.get(key), value) for key, value in recorded.items()}
    return settings
