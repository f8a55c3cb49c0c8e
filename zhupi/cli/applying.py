"""What the model commands do alike."""

import logging
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from zhupi.cli import display, options
from zhupi.errors import InputError

if TYPE_CHECKING:
    from zhupi.api.apply import Show, Summary
    from zhupi.config.files import FileStep

log = logging.getLogger(__name__)


def check_source(inputs: Sequence[str] | None, text: str | None, verb: str) -> None:
    if inputs and text is not None:
        raise InputError("give INPUT or --text, not both")
    if not inputs and text is None and sys.stdin.isatty():
        raise InputError(f"nothing to {verb}; give a file or --text")


def run(
    apply: Callable[..., "Summary"], step: "FileStep", view: "Show", quiet: bool, is_one_row: bool
) -> int:
    """`apply` takes `progress` and `show`, and `view` is for a terminal. Returns the exit code."""
    to_terminal = step.output is None and sys.stdout.isatty()
    show = view if to_terminal and step.output_format is None else None
    with display.messages(quiet):
        with display.progress(hidden=quiet or to_terminal) as progress:
            summary = apply(progress=progress, show=show)
        if not is_one_row:
            log.info("%s", summary)
    return options.SOME_ROWS_REJECTED if summary.rejected else 0
