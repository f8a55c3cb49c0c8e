"""From a request's rows to their results: in portions, through each stage's deployment in turn."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError

from zhupi.distributed.serving.metrics import Metrics
from zhupi.distributed.serving.replica import Outputs, Portion
from zhupi.distributed.serving.settings import ServerSettings
from zhupi.errors import ZhupiError
from zhupi.inference.stage import Chain, Rejection
from zhupi.steps.spec import TaskSpec

_ATTEMPTS = 3
_LONG_FROM_PORTIONS = 5
_READY_SECONDS = 3
_FAILED = "the model failed on this input; the server's log says where"


class Unavailable(ZhupiError):
    """A model is overloaded or restarting, so the request is worth repeating soon."""


def deployment_name(task: str, stage: Any) -> str:
    """Return the name of the deployment that runs `stage` for `task`."""
    return task if stage.name == task else f"{task}-{stage.name}"


class Service:
    """Runs requests' rows through the stages' deployments, whose `handles` it holds by name."""

    def __init__(self, settings: ServerSettings, handles: Mapping[str, Any], metrics: Metrics) -> None:
        self._settings, self._handles, self._metrics = settings, handles, metrics
        self._chain = lru_cache(maxsize=64)(self._make_chain)

    async def results(
        self, spec: TaskSpec[Any], rows: Sequence[Sequence[Any]], options: Mapping[str, Any]
    ) -> list[Any]:
        """Return a result for each of `rows`, using the task's chain with the request's `options`.

        A bad row's result has `error` set. Raises `InputError` for an option that cannot be used, and
        `Unavailable` if a model does not answer.
        """
        chain, admitted = await asyncio.to_thread(self._admit, spec, rows, options)
        results = {i: item.result for i, item in enumerate(admitted) if isinstance(item, Rejection)}
        sound = [index for index in range(len(rows)) if index not in results]
        portions = _cut(sound, rows, self._settings.portion_characters)

        async def work() -> None:
            for indices in portions:
                done = await self._through(spec.name, chain, {index: admitted[index] for index in indices})
                results.update({i: done.get(i) or chain.rejected(rows[i], _FAILED) for i in indices})

        workers = [asyncio.create_task(work()) for _ in range(self._settings.portions_at_once)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
        self._metrics.count_rows(spec.name, len(rows), sum(bool(result.error) for result in results.values()))
        return [results[index] for index in range(len(rows))]

    async def readiness(self) -> dict[str, bool]:
        """Return, for each task, whether every stage has a replica that has loaded its model."""
        answers = await asyncio.gather(*map(_answers, self._handles.values()))
        waiting = {name.partition("-")[0] for name, up in zip(self._handles, answers, strict=True) if not up}
        return {spec.name: spec.name not in waiting for spec in self._settings.served()}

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
                name = deployment_name(task, stage)
                method = self._handles[name].alone if is_long else self._handles[name].batched
                outputs = await _call(method, Portion(stage, list(items.values())))
                self._metrics.count_batch(name, outputs.batch_rows)
                items = {i: item for i, item in zip(items, outputs.items, strict=True) if item is not None}
        return items


def _cut(indices: Sequence[int], rows: Sequence[Sequence[Any]], characters: int) -> Iterator[list[int]]:
    portion: list[int] = []
    size = 0
    for index in indices:
        length = sum(len(value) for value in rows[index] if isinstance(value, str))
        if portion and size + length > characters:
            yield portion
            portion, size = [], 0
        portion.append(index)
        size += length
    if portion:
        yield portion


async def _call(method: Any, portion: Portion) -> Outputs:
    """Send `portion` to a replica. A stage keeps no state, so if the replica dies, another is tried."""
    for _ in range(_ATTEMPTS):
        try:
            return await method.remote(portion)
        except RayActorError:
            continue
        except (BackPressureError, DeploymentUnavailableError):
            break
    raise Unavailable("the model is overloaded or restarting; try again")


async def _answers(handle: Any) -> bool:
    try:
        return await asyncio.wait_for(handle.is_ready.remote(), _READY_SECONDS)
    except (TimeoutError, RayActorError, BackPressureError, DeploymentUnavailableError):
        return False
