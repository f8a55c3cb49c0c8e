"""What the commands show on standard error: messages and progress."""

import logging
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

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
    """Print zhupi's log messages to standard error in the block, or only its warnings if `quiet`.

    Every command runs inside one such block. A nested one changes only the level.
    """
    logger = logging.getLogger("zhupi")
    level = logger.level
    propagates = logger.propagate
    handlers = logger.handlers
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
    """Yield a `Progress` that draws a bar on a terminal, and otherwise prints a line every 30 seconds.

    If `hidden`, it shows nothing.
    """
    if hidden:
        yield silent
        return
    if not sys.stderr.isatty():
        with _lines() as lines:
            yield lines
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[figures]}"),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def show(label: str, done: int, total: int | None, figures: str) -> None:
            if bar.tasks and (bar.tasks[0].description, bar.tasks[0].total) != (label, total):
                bar.remove_task(bar.task_ids[0])
            if not bar.tasks:
                bar.add_task(label, total=total, figures=figures)
            bar.update(bar.task_ids[0], completed=done, figures=figures)

        yield _Paced(show)


@contextmanager
def _lines() -> Iterator[Progress]:
    """A thread prints them, so that a job's log also shows what a long wait is for."""
    latest = "Starting"
    has_ended = threading.Event()

    def note(label: str, done: int, total: int | None, figures: str) -> None:
        nonlocal latest
        latest = f"{label} {figures}".rstrip()

    def print_lines() -> None:
        printed = ""
        unchanged = 0
        while not has_ended.wait(_SECONDS_BETWEEN_LINES):
            unchanged = unchanged + _SECONDS_BETWEEN_LINES if latest == printed else 0
            printed = latest
            since = f" (unchanged for {timedelta(seconds=unchanged)})" if unchanged else ""
            print(printed + since, file=sys.stderr, flush=True)

    threading.Thread(target=print_lines, daemon=True).start()
    try:
        yield _Paced(note)
    finally:
        has_ended.set()


class _Paced:
    """Shows progress with its rate and the time left, both measured from the first rows to omit start-up."""

    def __init__(self, show: Callable[[str, int, int | None, str], None]) -> None:
        self._show = show
        self._label = ""
        self._done = 0
        self._since: tuple[float, int] | None = None

    def __call__(self, label: str, done: int, total: int | None, note: str = "") -> None:
        now = time.monotonic()
        if label != self._label or done < self._done:
            self._label = label
            self._since = None
        elif self._since is None and done > self._done:
            self._since = now, done
        self._done = done
        figures = [f"{done:,}/{total:,}"] if total is not None else [f"{done:,}" if done else ""]
        if self._since and done > self._since[1] and now > self._since[0] + 1:
            rate = (done - self._since[1]) / (now - self._since[0])
            figures.append(f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2g}/s")
            if total is not None:
                figures.append(f"{timedelta(seconds=round((total - done) / rate))} left")
        self._show(label, done, total, ", ".join(filter(None, [*figures, note])))


def printable(text: str) -> str:
    """Return `text` with its control characters replaced, so that escape codes cannot drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
