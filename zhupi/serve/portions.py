"""Running portions of requests through a stage's model, off the event loop. This needs no Ray."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from zhupi.distributed.failures import describe_without_text
from zhupi.errors import ModelError, ZhupiError
from zhupi.progress import abandoned_when


class Portion(NamedTuple):
    """A few of one request's rows, on their way to a stage."""

    stage: Any
    """The replica's stage, with the request's options applied."""
    items: list[Any]


class Outputs(NamedTuple):
    """A stage's results for one portion."""

    items: list[Any]
    """None for an item on which the model failed."""
    batch_rows: int
    """The size of the batch that the portion was part of."""
    fault: str | None = None
    """Where the model failed on one of the items, without any of their text."""
    load_error: str | None = None
    """Why the portion's model could not be loaded. There are then no items."""


class _Failed(NamedTuple):
    fault: str


class StageWorker:
    """Holds a stage's models. It loads that of `stage` at once, and runs `example` if one is given.

    Any other model is loaded by the first portion that needs it. If that fails, the next one tries again.
    """

    def __init__(self, stage: Any = None, example: Any = None) -> None:
        self._models: dict[str | None, Any] = {}
        self._loading = threading.Lock()
        if stage is not None:
            self._model_of(stage)
        if example is not None:
            stage.over(self._model_of(stage))([example])
        self._batches = ThreadPoolExecutor(1)
        self._long_texts = ThreadPoolExecutor(1)

    async def together(self, portions: list[Portion]) -> list[Outputs]:
        """Run the `portions` as one batch, and return the outputs of each."""
        return await asyncio.wrap_future(self._batches.submit(run_portions, self._model_of, portions))

    async def alone(self, portion: Portion) -> Outputs:
        """Run a `portion` with a very long text on a thread of its own, so that no batch waits for it.

        If the call is withdrawn, the model stops at its next batch of sentences.
        """
        client_left = threading.Event()

        def work() -> Outputs:
            with abandoned_when(client_left):
                return run_portions(self._model_of, [portion])[0]

        try:
            return await asyncio.wrap_future(self._long_texts.submit(work))
        finally:
            client_left.set()

    def _model_of(self, stage: Any) -> Any:
        name = getattr(stage, "model", None)
        with self._loading:
            if name not in self._models:
                self._models[name] = stage.load_model()
            return self._models[name]


def run_portions(model_of: Callable[[Any], Any], portions: Sequence[Portion]) -> list[Outputs]:
    """Return the outputs of each portion. Items with the same options go through their model together."""
    groups = defaultdict[Any, list[Any]](list)
    for portion in portions:
        groups[portion.stage] += portion.items
    rows = sum(map(len, groups.values()))
    done = {}
    load_errors = {}
    for stage, items in groups.items():
        try:
            done[stage] = iter(_run_group(stage, model_of(stage), items))
        except ZhupiError as error:
            load_errors[stage] = str(error)
    outputs = []
    for stage, items in portions:
        if stage in load_errors:
            outputs.append(Outputs([], rows, load_error=load_errors[stage]))
        else:
            outputs.append(_outputs([next(done[stage]) for _ in items], rows))
    return outputs


def _outputs(results: list[Any], batch_rows: int) -> Outputs:
    fault = next((result.fault for result in results if isinstance(result, _Failed)), None)
    return Outputs([None if isinstance(result, _Failed) else result for result in results], batch_rows, fault)


def _run_group(stage: Any, model: Any, items: list[Any]) -> list[Any]:
    """Run the `items` that share a `stage`. Options that cannot be applied fail these items alone."""
    try:
        work = stage.over(model)
    except Exception as error:
        return [_Failed(describe_without_text(error))] * len(items)
    return _isolating(work, items)


def _isolating(work: Any, items: list[Any]) -> list[Any]:
    """Run `work` on `items`. If it fails, halve them until the one at fault is alone."""
    try:
        return work(items)
    except ModelError:
        # The model as a whole has failed, as an endpoint that is down does.
        raise
    except Exception as error:
        if len(items) == 1:
            return [_Failed(describe_without_text(error))]
    middle = len(items) // 2
    return _isolating(work, items[:middle]) + _isolating(work, items[middle:])
