"""What the commands show on standard error: messages and progress."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zhupi.progress import Progress, silent

_SECONDS_BETWEEN_LINES = 30
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "zhupi: warning: " if record.levelno >= logging.WARNING else ""
        # Looked up each time, as a progress bar swaps the stream to print above itself.
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


@contextmanager
def messages(quiet: bool = False) -> Iterator[None]:
    """Every command runs inside one. An inner one changes only the level."""
    logger = logging.getLogger("zhupi")
    level, propagates, handlers = logger.level, logger.propagate, logger.handlers
    logger.handlers = [*(other for other in handlers if not isinstance(other, _Messages)), _Messages()]
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.propagate = False
    try:
        yield
    finally:
        logger.handlers = handlers
        logger.setLevel(level)
        logger.propagate = propagates


@contextmanager
def progress(hidden: bool = False) -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then."""
    if hidden or not sys.stderr.isatty():
        yield silent if hidden else _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[note]}"),
    )
    options: dict[str, Any] = {"transient": True, "redirect_stdout": False, "speed_estimate_period": 600}
    with bars.Progress(*columns, console=Console(stderr=True), **options) as bar:

        def show(label: str, done: int, total: int | None, note: str = "") -> None:
            if bar.tasks and (bar.tasks[0].description != label or done < bar.tasks[0].completed):
                bar.remove_task(bar.task_ids[0])
            if not bar.tasks:
                bar.add_task(label, total=total, completed=done, note=note)
            bar.update(bar.task_ids[0], completed=done, note=note)

        yield show


class _Lines:
    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, label: str, done: int, total: int | None, note: str = "") -> None:
        if time.monotonic() - self._last >= _SECONDS_BETWEEN_LINES:
            self._last = time.monotonic()
            count = f"{done:,}" if total is None else f"{done:,}/{total:,}"
            print(f"{label} {count} {note}".rstrip(), file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """A file's escape codes must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
