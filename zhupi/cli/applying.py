"""What the commands that apply a model have in common."""

import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from zhupi.cli import display, options
from zhupi.errors import InputError

if TYPE_CHECKING:
    from zhupi.steps.predict import Show
    from zhupi.steps.spec import TaskSpec

log = logging.getLogger(__name__)


def check_source(inputs: Sequence[str] | None, text: str | None, verb: str) -> None:
    """Raise `InputError` unless exactly one of files, `--text` and a pipe is given."""
    if inputs and text is not None:
        raise InputError("give INPUT or --text, not both")
    if not inputs and text is None and sys.stdin.isatty():
        raise InputError(f"nothing to {verb}; give a file or --text")


def run(
    spec: "TaskSpec[Any]",
    arguments: Mapping[str, Any],
    view: "Show",
    always_shows: bool = False,
    more_fields: Mapping[str, Any] | None = None,
) -> int:
    """Run a task's command, and return its exit code.

    Args:
        spec: The task.
        arguments: The command's arguments. Apart from `engine`, `address` and `quiet`, each is named like a
            setting, or like a field of the task's input record. The latter stand in for the files.
        view: Shows a result on a terminal.
        always_shows: Whether `view` is used for a pipe too.
        more_fields: Further fields of the record that stands in for the files.
    """
    from zhupi.formats.rows import Row
    from zhupi.pipeline.engines import Engine
    from zhupi.steps.base import Context
    from zhupi.steps.predict import predict

    flags: dict[str, Any] = {**arguments, "inputs": arguments["inputs"] or ["-"]}
    engine = Engine(flags.pop("engine").value, flags.pop("address"))
    quiet = flags.pop("quiet")
    fields = {name: flags.pop(name, None) for name in spec.input_record.model_fields}
    settings = spec.file_settings().updated("", **flags)
    columns = dict(zip(spec.columns(), spec.columns(settings), strict=False))
    given = {columns.get(name, name): value for name, value in fields.items() if value is not None}
    given |= more_fields or {}
    row = Row(given, "--text" if "text" in fields else "the story") if given else None

    to_terminal = settings.output is None and sys.stdout.isatty()
    show = view if always_shows or (to_terminal and settings.output_format is None) else None
    with display.messages(quiet):
        with ExitStack() as waiting:
            is_hidden = quiet or (to_terminal and bool(row or not show))
            progress = waiting.enter_context(display.progress(is_hidden))
            if show and to_terminal:
                show = partial(_show_after, waiting, view)
            summary = predict(spec, settings, Context(engine, progress), row, show)
        if not row:
            log.info("The sample: %s" if settings.sample else "%s", summary)
    return options.SOME_ROWS_REJECTED if summary.rejected else 0


def _show_after(waiting: ExitStack, view: "Show", record: dict[str, Any], columns: Sequence[str]) -> None:
    """On a terminal, the progress bar covers the wait for the model, and makes way for the first result."""
    waiting.close()
    view(record, columns)
