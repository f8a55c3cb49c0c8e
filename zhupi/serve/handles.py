"""Calling the deployments of one task's stages."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError

from zhupi.serve.portions import Outputs, Portion
from zhupi.serve.refusals import Unavailable

log = logging.getLogger(__name__)

_ATTEMPTS = 3
_LOADED_SECONDS = 1
_READY_SECONDS = 3


class TaskHandles:
    """The Serve `handles` of one task's stages, by stage name.

    The task is ready when the stages named in `needed` are; the others are spare. `is_loaded` says that their
    models are known to be loaded. Otherwise the replicas are asked.
    """

    def __init__(self, handles: Mapping[str, Any], needed: Sequence[str], is_loaded: bool = False) -> None:
        self._handles = handles
        self._needed = needed
        self._is_loaded = is_loaded
        self._first_answer: asyncio.Task[bool] | None = None

    async def is_loading(self) -> bool:
        """Return whether the models are still loading for the first time. A later restart does not count."""
        if self._is_loaded:
            return False
        # The question stays open after the wait, so that it starts a deployment that has scaled to zero.
        if not self._first_answer or self._first_answer.cancelled():
            self._first_answer = asyncio.create_task(self._all_answer())
        done, _ = await asyncio.wait([self._first_answer], timeout=_LOADED_SECONDS)
        return not done

    async def is_ready(self) -> bool:
        """Return whether every stage has a replica that has loaded its model and answers now."""
        try:
            return not await self.is_loading() and await asyncio.wait_for(self._all_answer(), _READY_SECONDS)
        except TimeoutError:
            return False

    async def run(self, stage: Any, items: list[Any], is_long: bool) -> Outputs:
        """Run `items` through `stage`. A stage keeps no state, so if its replica dies, another is tried.

        Raises `Unavailable` if no replica answers, or if a model that loads on demand cannot be loaded.
        """
        handle = self._handles[stage.name]
        for _ in range(_ATTEMPTS):
            try:
                outputs = await _call(handle.alone if is_long else handle.batched, Portion(stage, items))
            except RayActorError:
                continue
            except (BackPressureError, DeploymentUnavailableError):
                break
            if outputs.load_error:
                detail = f"the step `{stage.name}` could not be loaded: {outputs.load_error}"
                log.warning("%s", detail)
                raise Unavailable("task_failed", detail)
            return outputs
        raise Unavailable("model_unavailable", "the model is overloaded or restarting; try again")

    async def _all_answer(self) -> bool:
        try:
            return all(await asyncio.gather(*(_call(self._handles[name].is_ready) for name in self._needed)))
        except (RayActorError, BackPressureError, DeploymentUnavailableError):
            return False


async def _call(method: Any, *arguments: Any) -> Any:
    """Call a deployment's `method`, and withdraw the call if its answer is no longer wanted."""
    response = method.remote(*arguments)
    try:
        return await response
    except asyncio.CancelledError:
        response.cancel()
        raise
