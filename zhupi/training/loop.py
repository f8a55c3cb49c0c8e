"""The training loop, for any task on any engine."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import torch
from torch import nn

from zhupi.errors import ZhupiError
from zhupi.models.weights import set_trainable, trainable
from zhupi.training.data import Batches
from zhupi.training.engine import State, TrainingEngine
from zhupi.training.feed import Feed, StepInput, count_loaders
from zhupi.training.metrics import Entry, Listener, MetricsLog
from zhupi.training.run_folder import Checkpoint, RunFolder, recipe_of
from zhupi.training.settings import TrainingSettings
from zhupi.training.task import Task

MakeEngine = Callable[[nn.Module, TrainingSettings], TrainingEngine]


class Trainer:
    """One worker's training of a task, on the engine that `make_engine` builds around its model.

    Raises:
        ZhupiError: The data, the base model or the checkpoint cannot be read.
    """

    def __init__(self, task: Task, make_engine: MakeEngine) -> None:
        self._task, self._settings = task, task.training
        self._folder = RunFolder(self._settings.output)
        self._batches = Batches(self._settings, task.plan)
        torch.manual_seed(self._settings.seed)
        model = task.build().train()
        checkpoint = self._folder.load_checkpoint(
            {name: tuple(p.shape) for name, p in trainable(model).items()}
        )
        self._engine = make_engine(model, self._settings)
        self._done, self._best_score = 0, -math.inf
        if checkpoint:
            self._done, self._best_score = checkpoint.step, checkpoint.best_score
            self._engine.restore(checkpoint.state, checkpoint.step, task.collate(self._batches[0][:1]))

    def run(self, listener: Listener) -> None:
        """Train from the checkpoint, if there is one, to the end. The first worker keeps the folder."""
        engine, settings = self._engine, recipe_of(self._task).settings
        metrics = MetricsLog(self._folder, settings, self._done, listener) if engine.rank == 0 else None
        feed = Feed(self._task, self._batches, engine.rank, engine.workers)
        loaders = count_loaders(self._settings.resources, engine.device)
        try:
            with closing(feed.steps(self._done, loaders)) as inputs:
                self._run(inputs, metrics.add if metrics else lambda entry: None)
        finally:
            if metrics:
                metrics.close()

    def _run(self, inputs: Iterator[StepInput], record: Listener) -> None:
        settings, steps = self._settings, len(self._batches)
        losses, tokens, seconds = [], 0, 0.0
        for step in range(self._done + 1, steps + 1):
            started, made = time.monotonic(), next(inputs)
            rate = self._batches.learning_rate(step - 1)
            losses.append(self._learn(step, made, rate))
            tokens += made.tokens
            seconds += time.monotonic() - started
            logs, evaluates, saves = (
                step % every == 0 or step == steps
                for every in (settings.log_every, settings.evaluate_every, settings.checkpoint_every)
            )
            if logs or evaluates or saves:
                loss = sum(self._engine.gather(sum(losses))) / len(losses)
                if not math.isfinite(loss):
                    raise ZhupiError(f"the loss is {loss} by step {step}; lower learning_rate in a new run")
                figures = {"loss": loss, "learning_rate": rate, "tokens_per_second": tokens / seconds}
                record({"step": step, "steps": steps, "train": figures})
                losses, tokens, seconds = [], 0, 0.0
            if evaluates or saves:
                state = self._engine.state()
                if evaluates:
                    record({"step": step, "steps": steps, **self._evaluate(step, state)})
                if self._engine.rank == 0:
                    self._folder.save_checkpoint(Checkpoint(step, self._best_score, state))

    def _learn(self, step: int, made: StepInput, learning_rate: float) -> float:
        engine, loss = self._engine, 0.0
        # Seeded by the step, dropout needs no saved state to resume.
        torch.manual_seed(hash((self._settings.seed, step, engine.rank)))
        for batch, share in made.passes:
            loss += engine.backward({name: torch.from_numpy(array) for name, array in batch.items()}, share)
        engine.step(learning_rate)
        return loss

    def _evaluate(self, step: int, state: State) -> Entry:
        engine, task = self._engine, self._task
        part = slice(engine.rank, None, engine.workers)
        parts = engine.gather(task.predict(self._copy(state), part, engine.device, engine.bf16))
        if engine.rank > 0:
            return {}
        predictions: list[Any] = [None] * sum(map(len, parts))
        for rank, predicted in enumerate(parts):
            predictions[rank :: engine.workers] = predicted
        scores = task.score(predictions)
        # On a tie the later checkpoint wins: it has seen more.
        best = scores[task.metric] >= self._best_score
        if best:
            self._best_score = scores[task.metric]
            with self._folder.replacing_best() as scratch:
                task.save(self._copy(state), scratch, step, scores)
        return {"dev": scores, "best": best, "warnings": task.warnings(scores)}

    def _copy(self, state: State) -> nn.Module:
        """A plain, whole model, whatever the engine has done to its own."""
        model = self._task.build()
        set_trainable(model, state.weights)
        return model.eval()
