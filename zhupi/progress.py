"""How long-running work reports its progress, which only the CLI draws, and how a server stops it."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

_client_left: ContextVar[threading.Event | None] = ContextVar("client_left", default=None)
_tally: ContextVar[Counter[str] | None] = ContextVar("tally", default=None)


class Abandoned(BaseException):
    """Nobody waits for this work any more. Like `KeyboardInterrupt`, it passes `except Exception`."""


class Progress(Protocol):
    """A callback that is told what is being done, and how many of `total` units are `done`.

    `total` is None if it is not known.
    """

    def __call__(self, label: str, done: int, total: int | None, note: str = "") -> None: ...


def silent(label: str, done: int, total: int | None, note: str = "") -> None:
    """Ignore a report of progress. This is the default `Progress`."""


@contextmanager
def abandoned_when(client_left: threading.Event) -> Iterator[None]:
    """Within the block, and on this thread, `stop_if_abandoned` raises once the event is set."""
    token = _client_left.set(client_left)
    try:
        yield
    finally:
        _client_left.reset(token)


def stop_if_abandoned() -> None:
    """Raise `Abandoned` if the client of this thread's work has left. Call it in any loop that runs long."""
    client_left = _client_left.get()
    if client_left and client_left.is_set():
        raise Abandoned


@contextmanager
def tallying(counts: Counter[str]) -> Iterator[None]:
    """Within the block, and on this thread, `tally` adds to `counts`."""
    token = _tally.set(counts)
    try:
        yield
    finally:
        _tally.reset(token)


def tally(**counts: int) -> None:
    """Note work that shows in no result, such as the tokens paid for, for a run's summary."""
    total = _tally.get()
    if total is not None:
        total.update(counts)


def counted(number: int, noun: str) -> str:
    """Return `number` with `noun` in the singular or the plural, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
