"""From a request's rows to their results: in portions, through each stage's deployment in turn."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from zhupi.distributed.failures import log_fault
from zhupi.errors import RowError
from zhupi.inference.stage import Chain, Rejection
from zhupi.serve.metrics import Metrics
from zhupi.serve.refusals import Refused, Unavailable
from zhupi.serve.settings import ServerSettings
from zhupi.serve.stand_in import StandIn
from zhupi.steps.spec import TaskSpec

# The page is served before Ray is imported.
if TYPE_CHECKING:
    from zhupi.serve.handles import TaskHandles

_LONG_FROM_PORTIONS = 5


class Answer(NamedTuple):
    """A row's result. If that has an `error`, `fault` is the same with its code."""

    result: Any
    fault: RowError | None


def deployment_name(task: str, stage: Any) -> str:
    """Return the name of the deployment that runs `stage` for `task`."""
    return task if stage.name == task else f"{task}-{stage.name}"


class Service:
    """Runs requests' rows through the stages' deployments.

    Attributes:
        deployed: The handles of each task that has been deployed, or its stand-in, by the task's name.
        failures: Why a task could not be loaded, by the task's name.
    """

    def __init__(self, settings: ServerSettings, metrics: Metrics) -> None:
        self._settings = settings
        self._metrics = metrics
        self._chain = lru_cache(maxsize=64)(self._make_chain)
        # An option can start a download, which must not take the threads of another task.
        self._admitters = {spec.name: ThreadPoolExecutor(4) for spec in settings.served()}
        self.deployed: dict[str, TaskHandles | StandIn] = {}
        self.failures: dict[str, str] = {}

    async def require(self, spec: TaskSpec[Any]) -> None:
        """Raise `Unavailable` if the task's models are still loading, or could not be loaded."""
        task = spec.name
        if cause := self.failures.get(task):
            raise Unavailable("task_failed", f"the task `{task}` could not be loaded: {cause}", task=task)
        if task not in self.deployed or await self.deployed[task].is_loading():
            raise Unavailable("task_loading", f"the task `{task}` is still loading; try again", task=task)

    async def result(self, spec: TaskSpec[Any], row: Sequence[Any], options: Mapping[str, Any]) -> Any:
        """Return the result for one `row`. Raises `Refused` if it is rejected, and else as `answers` does."""
        (answer,) = await self.answers(spec, [row], options)
        if answer.fault:
            raise Refused.of_only_row(answer.fault)
        return answer.result

    async def answers(
        self, spec: TaskSpec[Any], rows: Sequence[Sequence[Any]], options: Mapping[str, Any]
    ) -> list[Answer]:
        """Return an answer for each of `rows`, using the task's chain with the request's `options`.

        Raises `InputError` for an option that cannot be used, and `Unavailable` if a model is not loaded or
        does not answer.
        """
        await self.require(spec)
        admitting = self._admitters[spec.name].submit(self._admit, spec, rows, options)
        chain, admitted = await asyncio.wrap_future(admitting)
        answers = {}
        for index, item in enumerate(admitted):
            if isinstance(item, Rejection):
                answers[index] = Answer(item.result, item.fault)
        sound = [index for index in range(len(rows)) if index not in answers]
        portions = _cut(sound, rows, self._settings.portion_characters)

        async def work() -> None:
            for indices in portions:
                done = await self._through(spec.name, chain, {index: admitted[index] for index in indices})
                for index in indices:
                    answers[index] = _answer(done.get(index), chain, rows[index])

        workers = [asyncio.create_task(work()) for _ in range(self._settings.portions_at_once)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
        self._metrics.count_rows(spec.name, len(rows), sum(bool(answer.fault) for answer in answers.values()))
        return [answers[index] for index in range(len(rows))]

    async def readiness(self) -> dict[str, bool]:
        """Return, for each task, whether every stage has a replica that has loaded its model."""
        deployed = dict(self.deployed)
        answers = await asyncio.gather(*(handles.is_ready() for handles in deployed.values()))
        ready = dict(zip(deployed, answers, strict=True))
        return {spec.name: ready.get(spec.name, False) for spec in self._settings.served()}

    def _admit(
        self, spec: TaskSpec[Any], rows: Sequence[Sequence[Any]], options: Mapping[str, Any]
    ) -> tuple[Chain, list[Any]]:
        # As JSON, options that hold a list or a mapping can be the cache's key.
        chain = self._chain(spec, json.dumps(options))
        return chain, [chain.admit(values) for values in rows]

    def _make_chain(self, spec: TaskSpec[Any], options: str) -> Chain:
        return self._settings.chain(spec, **json.loads(options))

    async def _through(self, task: str, chain: Chain, items: dict[int, Any]) -> dict[int, Any]:
        """Run `items` through each stage, and return the results by index, without those that failed."""
        longest = max(len(getattr(item, "text", "")) for item in items.values())
        is_long = longest > _LONG_FROM_PORTIONS * self._settings.portion_characters
        for stage in chain.stages:
            if items:
                outputs = await self.deployed[task].run(stage, list(items.values()), is_long)
                self._metrics.count_batch(deployment_name(task, stage), outputs.batch_rows)
                if outputs.fault:
                    log_fault(outputs.fault)
                items = {i: item for i, item in zip(items, outputs.items, strict=True) if item is not None}
        return items


def _answer(result: Any, chain: Chain, row: Sequence[Any]) -> Answer:
    """`result` is None for a `row` on which a model failed."""
    if result is None:
        fault = RowError("the model failed on this input; the server's log says where", code="model_failed")
        return Answer(chain.rejected(row, str(fault)), fault)
    return Answer(result, RowError(result.error) if result.error else None)


def _cut(indices: Sequence[int], rows: Sequence[Sequence[Any]], characters: int) -> Iterator[list[int]]:
    portion: list[int] = []
    size = 0
    for index in indices:
        length = sum(len(value) for value in rows[index] if isinstance(value, str))
        if portion and size + length > characters:
            yield portion
            portion = []
            size = 0
        portion.append(index)
        size += length
    if portion:
        yield portion
