"""What the drivers in jobs/ do alike."""

from collections.abc import Callable

from zhupi.api.engines import Placement
from zhupi.api.pipeline import Run
from zhupi.cli import display
from zhupi.cli.exits import exit_code_of, sigterm_as_ctrl_c


def print_report(name: str, placement: Placement, make: Callable[[Run], str]) -> int:
    """`make` runs pipelines, and gives the report. Returns the exit code."""

    def work() -> None:
        with display.progress() as progress:
            report = make(Run(placement, progress=progress))
        print(report)

    with sigterm_as_ctrl_c():
        return exit_code_of(name, work)
