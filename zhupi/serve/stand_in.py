"""Answering for a task in the server's own process, during the seconds that Ray and Serve take to start."""

from typing import Any

from zhupi.models.gpus import is_surely_cpu
from zhupi.models.hub import STARTER
from zhupi.serve.portions import Outputs, Portion, StageWorker
from zhupi.serve.settings import ServerSettings


class StandIn:
    """Takes the place of a task's `TaskHandles` until it is deployed. The model of `stage` goes with it."""

    def __init__(self, stage: Any) -> None:
        self._worker = StageWorker(stage)

    async def is_loading(self) -> bool:
        """Return False, as it exists only once its model is loaded."""
        return False

    async def is_ready(self) -> bool:
        """Return True."""
        return True

    async def run(self, stage: Any, items: list[Any], is_long: bool) -> Outputs:
        """Run `items` through `stage`."""
        portion = Portion(stage, items)
        return await self._worker.alone(portion) if is_long else (await self._worker.together([portion]))[0]


def stand_ins(settings: ServerSettings) -> dict[str, StandIn]:
    """Load the served tasks whose model is a light starter on a CPU. Raises `ZhupiError` if that fails."""
    loaded = {}
    for spec in settings.served():
        own = getattr(settings, spec.name)
        if spec.has_light_starter and own.model == STARTER and is_surely_cpu(own.device):
            (stage,) = settings.chain(spec).stages
            loaded[spec.name] = StandIn(stage)
    return loaded
