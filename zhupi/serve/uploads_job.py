"""One upload's work. It runs on a thread of its own, so that the server goes on answering."""

import asyncio
import tempfile
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from zhupi.formats.rows import batched
from zhupi.progress import abandoned_when, stop_if_abandoned
from zhupi.serve.refusals import Refused
from zhupi.serve.service import Answer, Service
from zhupi.steps.spec import TaskSpec

_TEXTS_AT_ONCE = 6
"""So many essays share a batch, for which other clients have to wait."""


class Step(NamedTuple):
    """How far a job has come: `done` of the `total` files in this `step`, and a `share` of the whole."""

    step: str
    done: int
    total: int
    share: float


class Product(NamedTuple):
    """The file that a job made, and `facts` about it for the client. `content` is None if there is none."""

    name: str
    media_type: str
    content: bytes | None
    facts: dict[str, Any]


class Job:
    """What an upload's thread uses to reach the served models and its client. Make it on the event loop."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._loop = asyncio.get_running_loop()
        self._events = asyncio.Queue[Step | Product | BaseException]()
        self._client_left = threading.Event()
        self._waiting: Future[Any] = Future()

    def start(self, work: Callable[["Job", Path], Product], on_end: Callable[[], None]) -> None:
        """Run `work` with a temporary folder. That is deleted before `on_end` is called."""

        def run() -> None:
            outcome: Product | BaseException
            try:
                with (
                    tempfile.TemporaryDirectory(prefix="zhupi-upload-") as folder,
                    abandoned_when(self._client_left),
                ):
                    outcome = work(self, Path(folder))
            except BaseException as error:
                outcome = error
            on_end()
            self._tell(outcome)

        threading.Thread(target=run, name="upload", daemon=True).start()

    async def events(self) -> AsyncIterator[Step | Product]:
        """Yield the job's steps and then its product, or raise what it raised."""
        while isinstance(event := await self._events.get(), Step):
            yield event
        if isinstance(event, BaseException):
            raise event
        yield event

    def cancel(self) -> None:
        """Stop the work at its next `stop_if_abandoned`, or at once if it is waiting for a model."""
        self._client_left.set()
        self._waiting.cancel()

    def report(self, step: Step) -> None:
        """Tell the client of a `step`. Raises `Abandoned` if the job was cancelled."""
        stop_if_abandoned()
        self._tell(step)

    def results(
        self, spec: TaskSpec[Any], texts: Iterable[str], options: Mapping[str, Any]
    ) -> Generator[Any, None, None]:
        """Yield a served model's result for each text. Raises `Refused` if it rejects one."""
        for answer in self.answers(spec, texts, options):
            if answer.fault:
                raise Refused.of_only_row(answer.fault)
            yield answer.result

    def answers(
        self, spec: TaskSpec[Any], texts: Iterable[str], options: Mapping[str, Any]
    ) -> Iterator[Answer]:
        """Yield a served model's answer for each text, which may be a rejection."""

        async def together(group: Iterable[str]) -> list[list[Answer]]:
            rows = (spec.values({"text": text}, spec.columns()) for text in group)
            return await asyncio.gather(*(self._service.answers(spec, [row], options) for row in rows))

        for group in batched(texts, _TEXTS_AT_ONCE):
            self._waiting = asyncio.run_coroutine_threadsafe(together(group), self._loop)
            if self._client_left.is_set():
                self._waiting.cancel()
            yield from (answer for (answer,) in self._waiting.result())

    def _tell(self, event: Step | Product | BaseException) -> None:
        # The loop is closed if the server has stopped.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)
